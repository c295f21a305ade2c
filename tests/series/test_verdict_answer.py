"""What the verdict says beside the names: slopes, definitions, near misses, and its own doubts."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import hawk
from benchmarks.systems.flaws import flawed
from tests.series.tables import lagged_cause


def causal(table, **options):
    return hawk.causal(dataset_train=table, **options).to_dict()


def names(found):
    return {driver["name"]: driver["direction"] for driver in found["drivers"]}


def test_each_lag_has_its_own_sign_and_slope_in_the_datas_units():
    x, error = np.random.default_rng(0).normal(size=(2, 1500))
    target = -0.8 * np.roll(x, 1) + 0.4 * np.roll(x, 3) + error
    found = causal(pd.DataFrame({"x": 10 * x, "target": 1000 * target}))
    (driver,) = found["drivers"]
    assert [(link["lags"], link["sign"]) for link in driver["links"]] == [
        ([1], "negative"),
        ([3], "positive"),
    ]
    for link, slope in zip(driver["links"], (-80, 40), strict=True):
        assert slope - 15 < link["low"] < slope < link["high"] < slope + 15
    assert driver["sign"] == "mixed"
    assert "1 step earlier lowers it; 3 steps earlier raises it" in found["summary"]


def test_a_lag_that_only_offsets_the_targets_memory_is_told_as_such():
    x, error = np.random.default_rng(0).normal(size=(2, 1500))
    target = lfilter([1], [1, -0.8], np.roll(x, 1) - 0.3 * np.roll(x, 2) + error)
    found = causal(pd.DataFrame({"x": x, "target": target}))
    second = found["drivers"][0]["links"][1]
    assert (second["slope"], second["net"]) == pytest.approx((-0.3, 0.5), abs=0.08)
    assert "only shortens" in found["summary"]


def test_a_span_gives_the_slope_on_its_mean():
    x, error = np.random.default_rng(0).normal(size=(2, 3000))
    found = causal(
        pd.DataFrame({"x": x, "target": lfilter(np.r_[[0] * 7, [0.1] * 12], 1, x) + error})
    )
    (link,) = found["drivers"][0]["links"]
    assert link["lags"] == list(range(7, 19))
    assert link["low"] < 1.2 < link["high"]


def test_the_response_curve_follows_a_u_shape():
    table = lagged_cause(3000, shape=np.abs)
    (link,) = causal(table.assign(x=5 * table["x"] + 100))["drivers"][0]["links"]
    values = np.array([point["value"] for point in link["response"]])
    effects = [point["effect"]["estimate"] for point in link["response"]]
    assert effects == pytest.approx(np.abs(values - 100) / 5 - np.sqrt(2 / np.pi), abs=0.1)


def test_an_effect_that_changes_sign_is_given_by_season():
    dates = pd.date_range("1950", periods=720, freq="MS")
    x, error = np.random.default_rng(0).normal(size=(2, 720))
    slope = np.select([dates.month.isin([12, 1, 2]), dates.month.isin([6, 7, 8])], [1, -1])
    found = causal(pd.DataFrame({"x": x, "target": slope * np.roll(x, 1) + error}, dates))
    (link,) = found["drivers"][0]["links"]
    slopes = {season: one["estimate"] for season, one in link["seasons"].items()}
    assert slopes == pytest.approx({"DJF": 1, "MAM": 0, "JJA": -1, "SON": 0}, abs=0.2)
    assert "raises it in DJF, lowers it in JJA" in found["summary"]


def test_no_driver_names_the_nearest_miss_and_what_could_have_been_seen():
    found = causal(lagged_cause(100, shape=lambda x: 0.25 * x, noise=1, seed=0))
    assert not found["drivers"]
    assert (found["near_misses"][0]["name"], found["near_misses"][0]["lags"]) == ("x", [1])
    assert found["near_misses"][0]["strength"] < found["detectable_strength"] < 0.5
    assert "Closest came x" in found["summary"]


def test_a_sum_is_a_definition_and_the_driver_is_sought_among_the_rest():
    table = lagged_cause(500)
    table["snow"] = np.random.default_rng(1).normal(size=500).round(1)
    table["rain"] = (table["target"] - table["snow"]).round(2)
    found = causal(table)
    assert (found["definitions"], names(found)) == (["rain", "snow"], {"x": "causes"})
    assert "target ≈ rain + snow)" in found["summary"]


def test_all_that_can_stand_in_a_formula_are_definitions():
    random = np.random.default_rng(0)
    low, spread = random.normal(5, 3, 400).round(1), random.uniform(5, 12, 400).round(1)
    columns = {"tmin": low, "tmax": low + spread, "dtr": spread, "target": low + spread / 2}
    found = causal(pd.DataFrame(columns))
    assert found["definitions"] == ["dtr", "tmax", "tmin"]
    assert found["drivers"] == found["effects"] == []
    assert "0.5 × tmax + 0.5 × tmin" in found["summary"]


def test_exogenous_parts_of_a_sum_are_its_causes():
    rain, snow = np.random.default_rng(0).normal(size=(2, 300))
    table = pd.DataFrame({"rain": rain, "snow": snow, "target": (rain + snow).round(2)})
    found = causal(table, exogenous=["rain", "snow"])
    assert (found["definitions"], names(found)) == ([], {"rain": "causes", "snow": "causes"})


def test_a_ratio_is_a_definition():
    table = lagged_cause(500, noise=1)
    table["rain"] = np.random.default_rng(1).uniform(50, 150, 500)
    table["runoff"] = (table["target"] + 10) * table["rain"]
    assert causal(table)["definitions"] == ["rain", "runoff"]


@pytest.mark.parametrize("center", [False, True])
def test_a_running_mean_of_the_target_is_a_definition(center):
    table = lagged_cause(500)
    table["smooth"] = table["target"].rolling(5, center=center).mean().round(2)
    found = causal(table)
    assert (found["definitions"], names(found)) == (["smooth"], {"x": "causes"})


def test_a_strong_link_with_noise_is_no_definition():
    x, error = np.random.default_rng(0).normal(size=(2, 500))
    found = causal(pd.DataFrame({"x": x, "target": x + 0.15 * error}))
    assert (found["definitions"], list(names(found))) == ([], ["x"])


@pytest.mark.parametrize("known", [{"exogenous": "X"}, {"forbid": "target:x"}])
def test_what_the_user_knows_settles_a_same_step_link(known):
    x, error = np.random.default_rng(0).normal(size=(2, 800))
    found = causal(pd.DataFrame({"x": x, "target": x + error}), **known)
    assert names(found) == {"x": "causes"}
    assert [link["type"] for link in found["pcmci"][-1]["links"]] == ["directed"]


def test_a_forbidden_driver_is_in_no_method():
    found = causal(lagged_cause(400), forbid="x:target")
    assert not found["drivers"]
    assert not any("x" in run["selected"] for run in found["pcmci"] + found["tefs"])


@pytest.mark.parametrize(("min_lag", "lags"), [(0, [0, 5]), (1, [5]), (2, [5]), (5, [5])])
def test_no_lag_is_shorter_than_min_lag(min_lag, lags):
    x, error = np.random.default_rng(0).normal(size=(2, 800))
    target = 0.3 * x + np.roll(x, 5) + 2 * error
    found = causal(pd.DataFrame({"x": x, "target": target}), min_lag=min_lag)
    assert [driver["lags"] for driver in found["drivers"]] == [lags]
    assert all(
        link["lag"] >= min_lag
        for run in found["pcmci"]
        for link in run["links"]
        if link["source"] != link["target"]
    )
    assert all(min(run["lagfeatures"]) >= min_lag for run in found["tefs"])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"exogenous": "target"}, "is exogenous"),
        ({"exogenous": "y"}, "'y' is not in"),
        ({"min_lag": 4, "max_lag": 2}, "no lag is left"),
    ],
)
def test_knowledge_that_leaves_nothing_is_refused(options, words):
    with pytest.raises(hawk.InputError, match=words):
        causal(lagged_cause(200), **options)


def test_max_lag_bounds_the_search():
    table = flawed("lag of 6 to 10 months", 0).table
    assert (names(causal(table)), names(causal(table, max_lag=2))) == ({"x": "causes"}, {})


@pytest.mark.parametrize("process", [hawk.causal, hawk.pcmci])
def test_links_use_every_row_and_scores_none_of_the_test_rows(process):
    table = lagged_cause(400, shape=np.zeros_like)
    table.loc[300:, "target"] += 2 * table["x"].shift()
    found = process(dataset_train=table).to_dict()
    apart = process(dataset_train=table[:300], dataset_test=table[300:]).to_dict()
    graph, graph_apart = (one.get("pcmci", [one])[-1] for one in (found, apart))
    assert (graph["selected"], graph_apart["selected"]) == (["x"], [])
    assert graph["scores"] == pytest.approx(graph_apart["scores"])
    assert (found["data"]["rows_train"], found["data"]["rows_test"]) == (300, 100)
    if process is hawk.causal:
        assert (list(names(found)), found["skill"]) == (["x"], pytest.approx(apart["skill"]))


def test_the_summary_says_when_pcmci_disagrees():
    assert "disagrees" not in causal(lagged_cause(600))["summary"]
    found = causal(lagged_cause(600, shape=np.abs))
    assert "PCMCI+, up to lag 1, disagrees: it finds no link from x" in found["summary"]


def test_the_summary_says_when_the_model_is_worse_than_the_mean():
    train, test = lagged_cause(400), lagged_cause(200, shape=lambda x: -0.9 * x, seed=1)
    assert "worse than their mean" in causal(train, dataset_test=test)["summary"]
    assert "worse" not in causal(train)["summary"]
