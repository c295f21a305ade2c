import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import hawk
from benchmarks.accuracy import verdict
from hawk.examples.basin import DRIVERS, TARGET, basin
from hawk.examples.families import FAMILIES, case
from tests.series.tables import lagged_cause


def causal(table, **options):
    return hawk.causal(dataset_train=table, **options).to_dict()


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_gets_its_true_drivers(family):
    systems = [case(family, seed, rows=2000) for seed in range(4)]
    wrong = [set(verdict(dataset_train=s.table, test_fraction=0)) ^ set(s.drivers) for s in systems]
    assert sum(map(len, wrong)) <= 1


@pytest.mark.parametrize("family", [name for name in FAMILIES if name.startswith("no driver")])
def test_no_driver_is_found_where_there_is_none(family):
    found = [verdict(dataset_train=case(family, seed, rows=400).table) for seed in range(40)]
    assert sum(map(bool, found)) <= 2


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


def test_the_interval_of_the_gain_covers_the_truth():
    true_gain = 0.81 / (0.81 + 0.25)
    skills = [causal(lagged_cause(800, seed=seed))["skill"] for seed in range(30)]
    assert sum(skill["low"] <= true_gain <= skill["high"] for skill in skills) >= 25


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
