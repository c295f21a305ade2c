import numpy as np
import pandas as pd
import pytest
import xarray as xr

from hawk import InputError
from tests.reading import read_arrays


def field(name, lon=(0, 10, 20), start="2001-01-01", steps=6):
    values = np.arange(steps * len(lon), dtype=float).reshape(steps, -1)
    time = pd.date_range(start, periods=steps)
    return xr.Dataset({name: (("time", "lon"), values)}, {"time": time, "lon": list(lon)})


def test_variables_on_different_grids_keep_every_cell_and_say_so():
    data = read_arrays([field("wind"), field("sst", lon=(10, 20, 30, 40))])
    assert (data.wind.shape, data.sst.shape) == ((6, 3), (6, 4))
    assert "differ in lon, so each keeps its own grid" in data.notes[0]


def test_periods_that_overlap_in_part_say_what_was_used():
    data = read_arrays([field("wind"), field("sst", start="2001-01-03", steps=8)])
    np.testing.assert_array_equal(data.wind - data.sst, np.full((4, 3), 6))
    assert "the 4 that they share were used" in data.notes[0]


def test_uneven_samples_meet_the_step_in_which_they_lie():
    days = field("wind", steps=60)
    hours = np.array([5, 100, 170, 400, 410 + 24, 999])
    visits = pd.DataFrame({"date": pd.Timestamp("2001") + pd.to_timedelta(hours, "h"), "n": hours})
    data = read_arrays([visits, days])
    np.testing.assert_array_equal(data.wind, days.wind[hours // 24])


def test_fields_are_averaged_and_text_is_kept_where_a_step_has_one():
    days = field("wind", steps=90).assign(crew=("time", ["a"] * 40 + ["b"] * 50))
    data = read_arrays([days, days.wind.resample(time="MS").mean().rename("mean")])
    np.testing.assert_allclose(data.wind, data["mean"])
    assert data.crew.fillna("-").values.tolist() == ["a", "-", "b"]


def test_two_stations_with_the_same_dates_keep_every_row():
    other = field("wind")
    other["wind"][0, 0] = 9
    assert read_arrays([field("wind"), other]).sizes["time"] == 12


def stations(lat):
    return field("wind").drop_vars("lon").rename(lon="station").assign_coords(lat=("station", lat))


def numbered(name, count, dimension):
    return xr.Dataset({name: (dimension, np.ones(count))}, {dimension: range(count)})


@pytest.mark.parametrize(
    ("datasets", "message"),
    [
        ([field("wind"), field("wind", lon=(10, 20, 30))], "differ in lon, so one cannot"),
        ([stations([1, 2, 3]), stations([1, 2, 4])], "differ in lat, so one cannot"),
        ([field("wind"), field("sst", start="2005-01-01")], "share no time"),
        ([numbered("a", 9, "sample"), numbered("b", 8, "sample")], "9 samples and Dataset 2 has 8"),
        ([numbered("a", 9, "event"), numbered("b", 8, "event")], "do not fit together"),
    ],
)
def test_files_that_do_not_fit_are_refused_and_not_cut(datasets, message):
    with pytest.raises(InputError, match=message):
        read_arrays(datasets)
