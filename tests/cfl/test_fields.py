import json

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from click.testing import CliRunner
from sklearn.metrics import adjusted_rand_score

import hawk
from hawk.cli import main
from hawk.examples.bars import CHANCES, visual_bars
from hawk.examples.pacific import FOLLOWS, pacific, request

PACIFIC = pacific(3000, step=5)


def linear(data=PACIFIC, **options):
    options = {"cause": "wind", "effect": "sst", "estimator": "linear"} | options
    return hawk.cfl(dataset_train=data, **options)


def test_visual_bars_have_four_observed_states_and_two_causal_ones():
    train, test = visual_bars(10_000, experiments=1000), visual_bars(3000, seed=1)
    run = hawk.cfl(
        dataset_train=train,
        dataset_test=test,
        cause="image",
        effect="target",
        experiment_column="experiment",
    )
    result = run.to_dict()
    assert result["estimator"] == "convolutional"
    assert adjusted_rand_score(test.true_state, result["test_cause_states"]) >= 0.97
    assert np.array(result["table"])[:, 1] == pytest.approx(CHANCES, abs=0.02)
    assert result["causal"]["states"] == [[0, 1], [2, 3]]
    assert np.array(result["causal"]["table"])[:, 1] == pytest.approx([0.25, 0.85], abs=0.04)
    assert "observational" in result["summary"]
    for state, rows in enumerate(result["interventions"]):
        assert len(rows) >= 50
        assert (train.true_state[rows] == state).mean() > 0.97
    assert run.to_bytes("cause_patterns").startswith(b"\x89PNG")


def test_the_example_through_the_command(tmp_path):
    path = request(tmp_path)["dataset_train"]
    words = ["--dataset-train", path, "--cause", "wind", "--effect", "sst", "-o", tmp_path / "out"]
    ran = CliRunner().invoke(main, ["run", "cfl", *map(str, words)])
    assert ran.exit_code == 0, ran.output
    result = json.loads((tmp_path / "out/result.json").read_text())
    assert result["test_rows"] == list(range(2250, 3000))
    assert adjusted_rand_score(PACIFIC.wind_regime[2250:], result["test_cause_states"]) > 0.8
    assert adjusted_rand_score(PACIFIC.sst_regime[2250:], result["test_effect_states"]) > 0.95
    assert np.max(result["table"], axis=1) == pytest.approx([FOLLOWS] * 4, abs=0.07)
    assert "seasonal cycle" in result["data"]["removed"]

    patterns, rows = (
        xr.load_dataset(tmp_path / "out/patterns.nc"),
        pd.read_csv(tmp_path / "out/states.csv"),
    )
    warmest = (rows.effect_state == 3) & (rows.use == "train")
    expected = PACIFIC.sst[warmest.to_numpy()].mean("time")
    np.testing.assert_allclose(patterns.effect_sst_mean[3], expected, rtol=1e-5)
    assert expected.isnull().any()
    assert patterns.effect_sst_anomaly.units == "degC"
    peak = patterns.effect_sst_anomaly[3].sel(lat=0)
    assert abs(peak.idxmax() - 255) <= 5
    assert peak.max() == pytest.approx(2.4, abs=0.4)


def test_a_lag_counts_time_steps_and_not_rows():
    data = pacific(3000, step=5, lag=20)
    random = np.random.default_rng(0)
    gappy = data.isel(time=random.permutation(3000)[:2800])
    assert linear(gappy, lag=20).to_dict()["scores"]["accuracy"] > 0.75
    assert linear(gappy).to_dict()["scores"]["r2"] < 0.02


def test_nothing_is_learned_from_test_rows():
    spoilt = PACIFIC.copy(deep=True)
    spoilt.sst[2250:] += 40
    spoilt.wind[2250:] *= -3
    plain, result = linear(lag=2).to_dict(), linear(spoilt, lag=2).to_dict()
    for key in ("table", "validation_r2", "interventions", "importance"):
        assert result[key] == plain[key]
    assert result["scores"] != plain["scores"]


def test_test_data_on_a_turned_grid_give_the_same_states():
    train, test = PACIFIC.isel(time=slice(2250)), PACIFIC.isel(time=slice(2250, None))
    turned = test.isel(lat=slice(None, None, -1)).transpose("lon", "time", "lat")
    states = linear(train, dataset_test=turned).to_dict()["test_cause_states"]
    assert states == linear().to_dict()["test_cause_states"]
    with pytest.raises(hawk.InputError, match="'wind' is not on the same grid"):
        linear(train, dataset_test=test.assign_coords(lon=test.lon + 1))


def test_rows_with_gaps_get_no_state_and_stray_gaps_do_no_harm():
    data = PACIFIC.copy(deep=True)
    data.wind.values[np.random.default_rng(0).random(data.wind.shape) < 0.01] = np.nan
    data.wind[-1] = np.nan
    *states, last = linear(data, cause_states=4).to_dict()["test_cause_states"]
    assert last is None
    assert adjusted_rand_score(PACIFIC.wind_regime[2250:-1], states) > 0.7


def test_levels_stations_and_columns_together():
    stations = PACIFIC.sst.stack(site=("lat", "lon")).reset_index("site")[:, ::3]
    data = xr.Dataset(
        {
            "wind": xr.concat([PACIFIC.wind, -PACIFIC.wind], "level").rename(lat="y", lon="x"),
            "sst": stations,
            "$x$ / y": PACIFIC.wind[:, 0, 0].drop_vars(["lat", "lon"]),
        }
    )
    result = linear(data, cause=["wind", "$x$ / y"])
    assert result.to_dict()["scores"]["accuracy"] > 0.75
    assert result.get("patterns").cause_wind_mean.dims == ("cause_state", "level", "y", "x")
    for output in ("patterns", "cause_patterns", "effect_patterns"):
        assert len(result.to_bytes(output)) > 5000


def test_model_output_on_a_360_day_calendar(shared_data):
    files = sorted((shared_data / "cf").glob("*_day_HadGEM2-CC_*.nc"))
    result = linear(files, cause="tasmax", effect="pr", cause_states=3, effect_states=2)
    assert np.shape(result.to_dict()["table"]) == (3, 2)
    assert result.get("states").time[59].startswith("2095-02-30")
    assert result.get("patterns").effect_pr_anomaly.notnull().any()


def test_unequal_sample_counts_are_named():
    data = xr.Dataset({"wind": (("a", "x"), np.ones((90, 3))), "sst": ("b", np.ones(80))})
    with pytest.raises(hawk.InputError, match=r"'wind' has 90 samples.*'sst' has 80 samples"):
        linear(data)
    numbered = data.assign_coords(a=range(90), b=range(80))
    with pytest.raises(hawk.InputError, match="the Dataset has 90 samples and Dataset 2 has 80"):
        linear([numbered[["wind"]].rename(a="sample"), numbered[["sst"]].rename(b="sample")])


def test_files_on_different_grids_keep_all_their_cells():
    wind = PACIFIC[["wind"]].assign_coords(height=10.0)
    sea = PACIFIC[["sst"]].isel(lon=slice(0, None, 2), time=slice(100, None))
    result = linear([wind, sea.assign_coords(height=0.0).rename(time="valid_time")])
    patterns = result.get("patterns")
    assert patterns.cause_wind_mean.shape[1:] == wind.wind.shape[1:]
    assert patterns.effect_sst_mean.shape[1:] == sea.sst.shape[1:]
    assert "the 2,900 that they share were used" in result.to_dict()["data"]["notes"][1]
