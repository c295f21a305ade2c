import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression
from tefs.estimation import estimate_cmi

import hawk
from benchmarks import stock
from hawk.core.finding import DataRecord
from hawk.data.prepare.prepared import Period, Prepared
from hawk.examples.basin import TARGET, basin
from hawk.examples.families import case
from hawk.examples.network import network
from hawk.stats.surrogates import SurrogateTest
from hawk.stats.tefs.entropy import SHRINK, TransferEntropy
from hawk.stats.tefs.search import Ranking, Step
from tests.series.tables import AWKWARD, awkward, lagged_cause

DIRECTIONS = ("forward", "backward")


def tefs(table, **options):
    return hawk.tefs(dataset_train=table, **options).to_dict()


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize("seed", range(2))
def test_both_engines_give_the_same_order_and_values(kind, seed):
    table, options = awkward(kind, seed, rows=160)
    options |= {"surrogates": 0, "max_lag_target": 1 + seed, "contemporaneous": not seed}
    fast, reference = (tefs(table, engine=engine, **options) for engine in ("fast", "reference"))
    for way in DIRECTIONS:
        rankings = (pd.DataFrame(found[way]["ranking"]) for found in (fast, reference))
        pd.testing.assert_frame_equal(*rankings, rtol=0, atol=1e-9)
        assert fast[way]["selected"] == reference[way]["selected"]


def test_the_order_is_that_of_the_untouched_package():
    table = network(5, 200, 1, seed=5)
    found = tefs(table, surrogates=0, anomalies="none", test_fraction=0)
    for way in DIRECTIONS:
        assert [entry["name"] for entry in found[way]["ranking"]] == stock.tefs_order(table, way)


@settings(max_examples=14)
@given(
    seed=st.integers(0, 10**6),
    rows=st.sampled_from([65, 513, 1700]),
    neighbours=st.sampled_from([1, 10, 50]),
    decimals=st.sampled_from([0, 1, 9]),
)
def test_the_kernels_give_the_stock_estimate(seed, rows, neighbours, decimals):
    values = (np.random.default_rng(seed).normal(size=(rows, 3)) @ (np.eye(3) + 0.4)).round(
        decimals
    )
    period, names = Period(values, np.ones(rows, bool)), ["a", "b", "target"]
    data = Prepared(names, 2, period, period, "step", DataRecord(names, rows, rows))
    entropy = TransferEntropy(data, (0,), (1,), neighbours)
    now, past = values[1:] * SHRINK, values[:-1, 2] * SHRINK
    expected = estimate_cmi(now[:, 0], now[:, 2], np.c_[past, now[:, 1]], neighbours)
    assert entropy.gains([1], [0])[0] == pytest.approx(expected, abs=1e-9)
    assert entropy.losses([0, 1])[0] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("direction", "scores", "threshold", "selected"),
    [
        ("forward", [0.3, 0.1, -0.1, 0.2], None, [0, 1]),
        ("forward", [0.3, 0.1, 0.1, 0.1], 0.45, [0, 1]),
        ("forward", [-0.1, 0.2], None, []),
        ("backward", [-0.2, 0.01, -0.1, 0.3], None, [3, 2, 1]),
        ("backward", [-0.2, 0.01, -0.1, 0.3], 0.05, [3, 2, 1]),
        ("backward", [-0.2, -0.1], None, []),
    ],
)
def test_where_selection_stops(direction, scores, threshold, selected):
    steps = [Step(feature, {feature: score}) for feature, score in enumerate(scores)]
    assert Ranking(None, direction, steps).selected(threshold) == selected


def test_a_cause_is_significant_and_noise_is_not():
    found = tefs(lagged_cause(400))
    for way in DIRECTIONS:
        assert found[way]["significant"] == ["x"]
        assert found[way]["ranking"][0]["p_value"] == 1 / 200
        assert found[way]["ranking"][1]["p_value"] > 0.01
    assert tefs(lagged_cause(400), surrogates=0)["forward"]["significant"] is None


@pytest.mark.parametrize(
    "family", ["no driver, strong autocorrelation", "no driver, shared seasons"]
)
def test_nothing_is_significant_without_a_driver(family):
    # At a high alpha, few runs can tell the rate: 10 are expected, and twice alpha gives 20.
    tables = (
        case(family, seed, rows=200).table[["x0", "x1", "x2", "target"]] for seed in range(100)
    )
    runs = [tefs(table, alpha=0.1, surrogates=19) for table in tables]
    assert all(sum(bool(run[way]["significant"]) for run in runs) <= 17 for way in DIRECTIONS)


def test_a_proxy_and_an_effect_of_the_past_are_not_significant():
    def names(seed):
        table = lagged_cause(300, seed=seed)
        blur = np.random.default_rng(seed + 99).normal(size=(2, 300))
        table["proxy"] = table["x"] + 0.7 * blur[0]
        table["effect"] = np.roll(table["target"], 1) + 0.5 * blur[1]
        return tefs(table, direction="forward", surrogates=99)["forward"]["significant"]

    assert sum(names(seed) == ["x"] for seed in range(20)) >= 19


@given(seed=st.integers(0, 10**6), chance=st.floats(0, 0.2))
def test_stopping_early_never_changes_a_decision(seed, chance):
    hits = np.random.default_rng(seed).random(199) < chance**1.5
    test = SurrogateTest(199, 0.05)
    p_value = test.p_value(lambda numbers: hits[numbers])
    assert (p_value <= 0.05) == ((hits.sum() + 1) / 200 <= 0.05)


def test_features_that_never_overlap_are_ranked_and_named():
    table = lagged_cause(400)
    table["early"], table["late"] = np.random.default_rng(3).normal(size=(2, 400))
    table.loc[150:, "early"] = table.loc[:160, "late"] = np.nan
    found = tefs(table, test_fraction=0)
    assert [found[way]["significant"] for way in DIRECTIONS] == [["x"], ["x"]]
    assert "too few complete samples" in found["warnings"][0]


def test_the_wrapper_scores_each_prefix_as_scikit_learn_does():
    table = network(5, 400, 1, seed=2)
    train, test = table[:300], table[300:].reset_index(drop=True)
    found = hawk.tefs_wrapper(
        dataset_train=train, dataset_test=test, surrogates=0, anomalies="none"
    ).to_dict()
    assert found["steps"][0]["name"] is None
    for size, step in enumerate(found["steps"]):
        names = [earlier["name"] for earlier in found["steps"][1 : size + 1]]
        fit, score = (
            (np.c_[part[names][1:], part[[*names, "target"]][:-1]], part["target"][1:])
            for part in (train, test)
        )
        assert step["r2"] == pytest.approx(LinearRegression().fit(*fit).score(*score), abs=1e-9)
    assert step["r2"] == pytest.approx(found["baselines"]["All features and AR"]["r2"])


def test_the_wrapper_recommends_the_drivers():
    # In a shorter record the weakest driver ties with ENSO in the ranking.
    found = hawk.tefs_wrapper(
        dataset_train=basin(6000), target_column_name=TARGET, max_lag_features=2, surrogates=0
    ).to_dict()
    assert set(found["recommended"]) == {"rainfall", "snow_depth", "air_temperature"}


def test_the_wrapper_adds_no_feature_for_a_negligible_gain():
    main, slight, noise = np.random.default_rng(0).normal(size=(3, 600))
    table = pd.DataFrame({"x": main, "slight": slight, "target": main + (slight + noise) / 100})
    assert hawk.tefs_wrapper(dataset_train=table, surrogates=0).to_dict()["recommended"] == ["x"]


@pytest.mark.parametrize("strength", [0.25, 0.6])
def test_glancing_at_surrogates_changes_no_p_value(strength, monkeypatch):
    cause, other, noise = np.random.default_rng(3).normal(size=(3, 3000))
    table = pd.DataFrame({"x": cause, "other": other, "target": strength * cause + noise})
    options = {"max_lag_features": 0, "direction": "forward", "alpha": 0.05, "surrogates": 39}
    glanced = hawk.tefs(dataset_train=table, **options).to_dict()["forward"]
    monkeypatch.setattr("hawk.stats.tefs.significance._FEWEST_POINTS", 10**9)
    assert hawk.tefs(dataset_train=table, **options).to_dict()["forward"] == glanced
    assert glanced["ranking"][0]["name"] == "x"


@pytest.mark.parametrize("family", ["linear", "proxies", "gaps"])
def test_a_direction_has_the_same_p_values_alone_as_beside_the_other(family):
    def p_values(direction):
        found = hawk.tefs(dataset_train=case(family, 3, 600).table, direction=direction).to_dict()
        return [entry["p_value"] for entry in found["backward"]["ranking"]]

    assert p_values("both") == p_values("backward")
