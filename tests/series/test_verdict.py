import numpy as np
import pandas as pd
import pytest
from scipy.linalg import toeplitz
from scipy.signal import lfilter

import hawk
from benchmarks.accuracy import verdict
from benchmarks.claims import verdict_claims
from benchmarks.systems.flaws import flawed
from hawk.examples.basin import DRIVERS, TARGET, basin
from hawk.examples.families import FAMILIES, case
from hawk.processes.causal.kernels.factor_model import deviance_and_gradient
from tests.series.tables import lagged_cause


def causal(table, **options):
    return hawk.causal(dataset_train=table, **options).to_dict()


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_gets_its_true_drivers(family):
    systems = [case(family, seed, rows=2000) for seed in range(4)]
    wrong = [set(verdict(dataset_train=s.table, test_fraction=0)) ^ set(s.drivers) for s in systems]
    assert sum(map(len, wrong)) <= 1


def test_the_basin_verdict_in_full():
    found = causal(basin(), target_column_name=TARGET)
    drivers = {driver["name"]: driver for driver in found["drivers"]}
    assert {name: driver["lags"] for name, driver in drivers.items()} == DRIVERS
    assert found["drivers"][0]["name"] == "rainfall"
    assert drivers["air_temperature"]["strength"] < 0 < drivers["rainfall"]["strength"]
    assert drivers["rainfall"]["methods"] == ["PCMCI+", "TEFS forward", "TEFS backward"]
    for driver in drivers.values():
        assert (driver["direction"], driver["shape"]) == ("causes", "linear")
        assert driver["p_value"] < 1e-6
        assert driver["stability"] > 0.9
    assert 0.2 < found["skill"]["low"] < found["skill"]["gain"] < found["skill"]["high"] < 0.8


def test_a_u_shape_has_no_sign_and_still_predicts():
    (driver,) = causal(lagged_cause(600, shape=np.abs))["drivers"]
    assert (driver["name"], driver["sign"], driver["shape"]) == ("x", "mixed", "nonlinear")
    assert driver["skill"]["low"] > 0.3


def test_a_threshold_on_raw_values_is_found_under_a_seasonal_cycle():
    dates = pd.date_range("1950", periods=900, freq="MS")
    noise = np.random.default_rng(0).normal(size=(3, 900))
    heat = 3 * np.sin(2 * np.pi * dates.month.to_numpy() / 12) + noise[0]
    columns = {"heat": heat, "other": noise[1], "target": np.roll(abs(heat), 1) + noise[2]}
    (driver,) = causal(pd.DataFrame(columns, dates))["drivers"]
    assert (driver["name"], driver["lags"]) == ("heat", [1])


def test_a_same_step_pair_of_white_noise_has_no_direction():
    x, error = np.random.default_rng(0).normal(size=(2, 800))
    found = causal(pd.DataFrame({"x": x, "target": x + error}))
    assert [(one["name"], one["direction"]) for one in found["drivers"]] == [("x", "undetermined")]


def test_a_chain_of_same_step_effects_is_left_out():
    table = lagged_cause(1000)
    noise = np.random.default_rng(1).normal(size=(2, 1000))
    table["child"] = table["target"] + noise[0]
    table["grandchild"] = table["child"] + 0.5 * noise[1]
    found = causal(table)
    assert [driver["name"] for driver in found["drivers"]] == ["x"]
    assert "child" in found["effects"]


def test_a_close_rival_lowers_stability():
    table = lagged_cause(400, noise=2)
    alone = causal(table)["drivers"][0]["stability"]
    table["twin"] = table["x"] + 0.05 * np.random.default_rng(5).normal(size=400)
    (driver,) = causal(table)["drivers"]
    assert driver["stability"] < 0.9 < alone


def test_a_copy_in_other_units_does_not_hide_a_driver():
    table = lagged_cause(400)
    table["x_fahrenheit"] = 1.8 * table["x"] + 32
    found = causal(table)
    assert [driver["name"] for driver in found["drivers"]] == found["pcmci"][1]["selected"] == ["x"]
    assert found["data"]["set_aside"] == [{"name": "x_fahrenheit", "reason": "It is a copy of x."}]


def test_a_target_that_is_an_exact_sum_names_its_parts():
    table = lagged_cause(400)
    table["target"] = np.roll(table["x"], 1) + np.roll(table["other"], 2)
    table["third"] = np.random.default_rng(8).normal(size=400)
    assert {one["name"]: one["lags"] for one in causal(table)["drivers"]} == {
        "x": [1],
        "other": [2],
    }


@pytest.mark.parametrize(
    "family",
    [
        "lag of 6 to 10 months",
        "store that fills for weeks",
        "sign changes with the season",
        "target read fortnightly",
        "yes or no",
        "definitions",
        "curved trend",
        "jump in all instruments",
        "running means",
        "multiplicative noise, from rain",
    ],
)
def test_the_one_true_cause_is_found_despite_each_flaw(family):
    claims = [verdict_claims(flawed(family, seed).table, "target") for seed in (2, 3, 4)]
    assert [(one.causes, one.undetermined) for one in claims] == [({"x"}, set())] * 3


@pytest.mark.parametrize(
    "family",
    [
        "multiplicative noise, to flow",
        "slow hidden mode",
        "noisy gauge",
        "monthly means of fast links",
    ],
)
def test_a_proxy_or_an_effect_is_not_called_a_cause(family):
    systems = [flawed(family, seed) for seed in range(10)]
    claims = [verdict_claims(one.table, "target", test_fraction=0) for one in systems]
    assert sum(bool(one.causes - {"x"}) for one in claims) <= 1


def test_45_years_are_enough_for_a_correlation_of_two_thirds():
    claims = [verdict_claims(flawed("45 years", seed).table, "target") for seed in range(40)]
    assert sum("x" in one.causes | one.undetermined for one in claims) >= 30


def test_a_well_read_fortnightly_gets_every_output(tmp_path):
    result = hawk.causal(dataset_train=flawed("target read fortnightly", 0).table)
    assert result.to_dict()["pcmci"][-1]["selected"] == ["x"]
    assert "days earlier; raises it" in result.summary
    assert all(path.stat().st_size for path in result.save(tmp_path).values())


@pytest.mark.parametrize("words", [("no", "yes"), ("False", "True"), ("N", "Y"), ("No ", "YES")])
def test_a_target_in_words_of_yes_and_no(words, tmp_path):
    table = flawed("yes or no", 0).table
    table["target"] = [words[int(value)] for value in table["target"]]
    table.iloc[[5, 9], table.columns.get_loc("target")] = [None, "?"]
    table.to_csv(tmp_path / "events.csv")
    (driver,) = causal(tmp_path / "events.csv")["drivers"]
    assert (driver["name"], driver["sign"]) == ("x", "positive")


def test_an_undated_cycle_is_removed_on_the_logarithmic_scale_too():
    table = flawed("multiplicative noise, from rain", 0).table.reset_index(drop=True)
    cycle = np.sin(2 * np.pi * np.arange(len(table)) / 50)
    table["target"] *= np.exp(cycle)
    table[["noise0", "noise1"]] += 3 * cycle[:, None]
    found = causal(table)
    assert (found["logarithms"], found["data"]["removed"]) == (["target"], ["cycle of 50 steps"])
    assert [driver["name"] for driver in found["drivers"]] == ["x"]


def test_a_feedback_is_named_both_ways():
    shocks, states = np.random.default_rng(0).normal(size=(800, 2)), [np.zeros(2)]
    for shock in shocks:
        states.append([[0.6, -0.4], [0.4, 0.6]] @ states[-1] + shock)
    found = causal(pd.DataFrame(states, columns=["x", "target"]))
    assert [(one["name"], one["direction"]) for one in found["drivers"]] == [("x", "causes")]
    assert found["effects"] == ["x"]
    assert "a feedback" in found["summary"]


def test_a_store_whose_clock_runs_ahead_does_not_drive_its_inflow():
    random = np.random.default_rng(0)
    rain = random.gamma(0.5, 6, 2000) * (random.random(2000) < 0.4)
    inflow = 0.4 * rain + 0.6 * np.roll(rain, -1)  # most of tomorrow's reading fell today
    head = lfilter([1], [1, -0.98], inflow + 0.5 * random.normal(size=2000))
    table = pd.DataFrame({"rain": rain, "head": head})
    assert not verdict_claims(table, "rain").causes
    found = verdict_claims(table, "head")
    assert found.causes | found.undetermined == {"rain"}


def test_a_hidden_common_cause_is_called_neither_cause_nor_effect():
    def claims(seed):
        hidden, *noise = np.random.default_rng(seed).normal(size=(3, 1000))
        x, target = (
            lfilter([1], [1, -memory], hidden + own)
            for memory, own in zip((0.7, 0.4), noise, strict=True)
        )
        found = causal(pd.DataFrame({"x": x, "target": target}))
        return found["effects"] + [
            one["name"] for one in found["drivers"] if one["direction"] == "causes"
        ]

    assert sum(bool(claims(seed)) for seed in range(10)) <= 1


def test_a_proxy_does_not_take_the_place_of_a_variable_with_a_hidden_common_cause():
    def named(seed):
        hidden, own, target_own, blur = np.random.default_rng(seed).normal(size=(4, 1500))
        x, target = (
            lfilter([1], [1, -0.7], hidden + own),
            lfilter([1], [1, -0.4], hidden + target_own),
        )
        found = causal(pd.DataFrame({"x": x, "proxy": x + 0.5 * blur, "target": target}))
        return [one["name"] for one in found["drivers"]]

    assert not any("proxy" in named(seed) for seed in range(10))


def test_the_kalman_filter_gives_the_normal_likelihood():
    early, late = np.random.default_rng(0).normal(size=(2, 3, 400))
    memory, loadings, noises = 0.7, np.array([0.8, -0.5]), np.array([0.6, 1.3])
    parameters = np.array([memory, *loadings, *np.log(noises), 0, 0.2, 0.1, -0.3, 0.4])
    errors = np.r_[[1, -0.2, -0.1] @ early, [1, 0.3, -0.4] @ late]
    factor = toeplitz(memory ** np.arange(400)) / (1 - memory**2)
    covariance = np.kron(np.outer(loadings, loadings), factor) + np.diag(noises.repeat(400))
    exact = np.linalg.slogdet(covariance)[1] + errors @ np.linalg.solve(covariance, errors)
    assert deviance_and_gradient(parameters, early, late)[0] + 2 == pytest.approx(
        exact / 400, abs=3e-3
    )
