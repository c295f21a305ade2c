import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal

WPAC = "iera5_w700_130-150E_20-0N_n"


@pytest.mark.parametrize(
    ("files", "target", "select", "step", "rows", "series", "first"),
    [
        ("po/Adda*train.csv", "cyclostationary_mean_tg_3", [], "step", 411, 3, 0.7230015),
        ("po/VHI_Adda.csv", "mean", [], "8-day step", 988, 2, 0.039373353),
        ("po/lakes*", "cyclostat_level_Lugano", [], "8-day step", 912, 42, 0.0316),
        ("noaa/nina34.data", "nina34", [], "month", 867, 1, 24.55),
        ("noaa/nino34.long.data", "nino34.long", [], "month", 1825, 1, 25.58),
        ("noaa/*", "anom", [], "month", 865, 4, -1.53),
        ("walker/iersst*", "iersst_nino3.4a", [], "month", 2025, 1, -0.666466),
        ("walker/ier*", WPAC, [], "month", 873, 4, -0.01275562),
        ("cf/ahccd*", "pr", ["location=amos"], "day", 23_360, 2, None),
        ("cf/daily*", "pr", ["location=Montreal"], "day", 1461, 24, None),
        ("cf/*2095.nc", "pr", [], "day", 360, 2, None),
        ("cf/q_sim.nc", "q_obs", [], "day", 3654, 3, None),
        ("cf/tas_Amon*", "tas", [], "month", 600, 1, None),
    ],
)
def test_files_are_read_as_they_are(
    files, target, select, step, rows, series, first, prepare, shared_data
):
    paths = sorted(shared_data.glob(files))
    prepared = prepare(*paths, target_column_name=target, select=select, anomalies="auto")
    assert (prepared.step, prepared.train.values.shape) == (step, (rows, series))
    if first is not None:
        assert_allclose(
            (prepared.train.values + prepared.train.baseline)[0, prepared.target], first
        )


def test_ticino_is_left_as_it_is(prepare, shared_data):
    train, test = (shared_data / f"po/Ticino_{part}.csv" for part in ("train", "test"))
    prepared = prepare(train, test=[test], anomalies="auto")
    assert_array_equal(prepared.train.values, pd.read_csv(train))
    assert_array_equal(prepared.test.values, pd.read_csv(test))
    assert prepare(train, anomalies="auto", test_fraction=0.25).record.removed == []


def test_the_three_spellings_of_nino_line_up(prepare, shared_data):
    paths = [*shared_data.glob("noaa/*"), shared_data / "walker/iersst_nino3.4a.txt"]
    prepared = prepare(*paths, target_column_name="ANOM", anomalies="auto")
    changes = np.diff(prepared.train.values, axis=0)
    for column in changes.T:
        by_lag = [
            np.corrcoef(np.roll(column, lag), changes[:, prepared.target])[0, 1]
            for lag in (-1, 0, 1)
        ]
        assert np.argmax(by_lag) == 1


def test_the_nearest_station_keeps_its_values_and_units(prepare, shared_data):
    path = shared_data / "cf/daily_surface_cancities_1990-1993.nc"
    prepared = prepare(path, target_column_name="tas", features="pr", select=["lat=45", "lon=73W"])
    with xr.open_dataset(path) as dataset:
        assert_array_equal(prepared.train.values[:, 1], dataset["tas"].sel(location="Montréal"))
    assert prepared.record.units == {"pr": "kg m-2 s-1", "tas": "K"}
