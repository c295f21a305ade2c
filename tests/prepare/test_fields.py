import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose

from hawk import InputError

LAT, LON = np.array([0.0, 30, 60]), np.array([0.0, 90, 180, 270])


def field(calendar="standard", step="MS", rows=48):
    time = xr.date_range("2000-01-01", periods=rows, freq=step, calendar=calendar, use_cftime=True)
    values = np.random.default_rng(0).normal(280, 5, (rows, 3, 4))
    variables = {"target": (("time", "lat", "lon"), values, {"units": "K"})}
    return xr.Dataset(variables, {"time": time, "lat": LAT, "lon": LON})


def mean_of(dataset):
    return dataset["target"].weighted(np.cos(np.radians(dataset["lat"]))).mean(["lat", "lon"])


@pytest.fixture
def saved(tmp_path):
    def save(dataset, **options):
        dataset.to_netcdf(path := tmp_path / f"{len(list(tmp_path.iterdir()))}.nc", **options)
        return path

    return save


@pytest.mark.parametrize(
    "calendar", ["standard", "proleptic_gregorian", "noleap", "all_leap", "360_day", "julian"]
)
def test_every_calendar_is_regular(calendar, prepare, saved):
    dataset = field(calendar, "D", 800)
    prepared = prepare(saved(dataset), months=[2])
    assert_allclose(prepared.train.values[:, 0], mean_of(dataset))
    assert (prepared.train.wanted == (dataset["time"].dt.month == 2)).all()
    assert (prepared.step, prepared.record.units) == ("day", {"target": "K"})
    assert "area-weighted mean" in " ".join(prepared.record.notes)


def test_packed_and_filled_values(prepare, saved):
    dataset = field()
    dataset["target"][3, 1, 1] = dataset["target"][9] = np.nan
    packing = {"dtype": "i2", "scale_factor": 0.001, "add_offset": 280, "_FillValue": -32767}
    for source, options in [
        (saved(dataset, encoding={"target": packing}, format="NETCDF3_CLASSIC"), {}),
        (saved(dataset.fillna(9.96921e36)), {}),
        (saved(dataset.fillna(1e20).astype("f4")), {}),
        (saved(dataset.fillna(-7.7).astype("f4")), {"missing_value": -7.7}),
        (dataset["target"].transpose("lon", "time", "lat"), {}),
    ]:
        assert_allclose(prepare(source, **options).train.values[:, 0], mean_of(dataset), atol=1e-3)


def test_a_curved_grid_is_weighted_and_searched(prepare):
    dataset = field().assign_coords(lat=[58.0, 60, 62], lon=[10.0, 11, 12, 13])
    north, east = np.meshgrid(dataset["lat"], dataset["lon"], indexing="ij")
    curved = xr.Dataset(
        {"target": (("time", "y", "x"), dataset["target"].data)},
        {"time": dataset["time"], "nav_lat": (("y", "x"), north), "nav_lon": (("y", "x"), east)},
    )
    assert_allclose(prepare(curved).train.values[:, 0], mean_of(dataset), atol=2e-3)
    point = prepare(curved, select=["lat=61.8", "lon=11.2"])
    assert_allclose(point.train.values[:, 0], dataset["target"][:, 2, 1])


def test_select_takes_a_level_and_the_nearest_point(prepare, saved):
    dataset = xr.concat([field(), field() * 2], "plev").assign_coords(plev=[85000.0, 50000.0])
    path = saved(dataset)
    prepared = prepare(path, select=["plev=50000", "latitude=33", "lon=-80"])
    assert_allclose(prepared.train.values[:, 0], dataset["target"][1, :, 1, 3])
    for select, message in [
        ([], "each plev: 85000 and 50000.*plev=85000"),
        (["plev=850"], "no plev '850'"),
        (["plev=50000", "lat=-60"], "lies outside"),
        (["plev=50000", "lat=north"], "in degrees"),
        (["plev=50000", "height=2"], "no dimension .*plev"),
    ]:
        with pytest.raises(InputError, match=message):
            prepare(path, select=select)


def test_months_stamped_at_their_end_or_counted_in_months(prepare, saved, noise):
    dataset, rain = field("noleap", rows=49), noise(48, start="2000")["rain"]
    time = dataset["time"].to_numpy()
    late = dataset.isel(time=slice(48)).assign_coords(time=time[1:])
    late["edges"] = ("time", "side"), np.column_stack([time[:-1], time[1:]])
    late["time"].attrs["bounds"] = "edges"
    late["time"].encoding["units"] = "days since 2000-01-01"
    counted = field().assign_coords(
        time=("time", np.arange(48) + 0.5, {"units": "months since 2000-01-01"})
    )
    for source in (late, counted):
        values = prepare(saved(source), rain).train.values
        assert_allclose(values, np.column_stack([mean_of(dataset)[:48], rain]))


def test_days_of_two_calendars_are_matched_by_date(prepare, noise):
    rain = noise(100, "D", "2000")["rain"]
    values = prepare(field("noleap", "D", 99), rain).train.values
    assert_allclose(values[:, 1], rain.drop("2000-02-29"))
    with pytest.raises(InputError, match="360_day"):
        prepare(field("360_day", "D"), rain)


def test_units_of_another_quantity_in_the_test_data_are_refused(prepare):
    train, test = field().isel(time=slice(30)), field().isel(time=slice(30, None))
    test["target"].attrs = {"units": "hPa"}
    with pytest.raises(InputError, match="same units"):
        prepare(train, test=[test])
