"""Packed values, units and directions."""

import subprocess
import sys

import netCDF4
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose

import hawk
from hawk import InputError

X = np.random.default_rng(0).standard_normal(80)


def write_packed(path, **attributes):
    stored = np.rint(100 * X).astype("i2")
    stored[[3, 9, 20, 30, 31]] = 32766, -1001, netCDF4.default_fillvals["i2"], -1000, 1000
    with netCDF4.Dataset(path, "w") as file:
        file.createDimension("time", len(X))
        variable = file.createVariable("target", "i2", "time")
        variable.setncatts({"add_offset": np.float32(280)} | attributes)
        variable.set_auto_maskandscale(False)
        variable[:] = stored
    return path


@pytest.mark.parametrize("scale", [np.float32(0.01), -0.01])
@pytest.mark.parametrize(
    "stated", [{}, {"valid_range": np.int16([-1000, 1000])}, {"valid_max": np.int16(1000)}]
)
def test_packed_values_are_masked_as_netcdf4_masks_them(scale, stated, joined, tmp_path):
    path = write_packed(tmp_path / "packed.nc", scale_factor=scale, **stated)
    with netCDF4.Dataset(path) as file:
        expected = file["target"][:].compressed()
    for source in (path, xr.load_dataset(path)):
        assert_allclose(joined(source)[0]["target"], expected, rtol=1e-6)


def test_a_range_in_unpacked_values_keeps_the_values_within_it(joined, tmp_path):
    path = write_packed(tmp_path / "a.nc", scale_factor=0.01, valid_range=np.float32([150, 350]))
    assert len(joined(path)[0]) == len(X) - 2


@pytest.mark.parametrize(
    ("first", "second", "scale", "offset"),
    [
        ("%", "1", 100, 0),
        ("1", "percent", 0.01, 0),
        ("deg C", "K", 1, -273.15),
        ("K", "°F", 5 / 9, 459.67 * 5 / 9),
        ("Pa", "mb", 100, 0),
        ("mm", "0.1 mm", 0.1, 0),
        ("ppm", "1e-9", 0.001, 0),
        ("mm/day", "m s**-1", 86_400_000, 0),
        ("hPa", "mbar", 1, 0),
        ("m³/s", "m3 s-1", 1, 0),
        ("m.s-1", "m/s", 1, 0),
        ("W m⁻²", "W/m^2", 1, 0),
        ("kg/(m2 s)", "kg m-2 s-1", 1, 0),
        ("°C", "degrees_Celsius", 1, 0),
        ("MM", "mm", 1, 0),
        ("Sheep per field", "sheep_per_field", 1, 0),
    ],
)
def test_units_are_converted_to_those_of_the_first_file(
    first, second, scale, offset, joined, netcdf
):
    values = 280 + X
    frame, notes = joined(
        netcdf(range(40), target=(values[:40], {"units": first})),
        netcdf(range(40, 80), target=((values[40:] - offset) / scale, {"units": second})),
    )
    assert_allclose(frame["target"], values)
    assert (f"converted from {second} to {first}" in notes) == ((scale, offset) != (1, 0))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("kg m-2", "kg m2"),
        ("mm", "mm/day"),
        ("degree", "%"),
        ("psu", "1e-3"),
        ("m", "sheep"),
        ("m", "m**9**9**9"),
        ("m", "(m"),
        ("m", "0 m"),
    ],
)
def test_units_that_cannot_be_converted_are_refused(first, second, joined, netcdf):
    with pytest.raises(InputError, match="cannot convert"):
        joined(
            netcdf(range(40), target=(X[:40], {"units": first})),
            netcdf(range(40, 80), target=(X[40:], {"units": second})),
        )


@pytest.mark.parametrize("units", [("K", "degC"), ("degC", "K")])
def test_temperature_anomalies_get_no_offset(units, joined, netcdf):
    frame, notes = joined(
        netcdf(range(40), target=(X[:40], {"units": units[0]})),
        netcdf(range(40, 80), target=(X[40:], {"units": units[1]})),
    )
    assert_allclose(frame["target"], X)
    assert "converted" not in notes


def test_test_data_are_converted_and_the_callers_are_left_alone(prepare, netcdf):
    test = xr.load_dataset(netcdf(range(40, 80), target=(X[40:] / 100, {"units": "1"})))
    data = prepare(netcdf(range(40), target=(X[:40], {"units": "%"})), test=[test])
    assert_allclose(data.test.values[:, 0], X[40:])
    assert_allclose(test["target"], X[40:] / 100)
    assert data.record.units == {"target": "%"}
    assert "converted from 1 to %" in " ".join(data.record.notes)


def test_the_cells_of_a_map_are_converted():
    noise = np.random.default_rng(1).normal(0, 0.3, (80, 3))
    variables = {"x": ("time", X), "target": (("time", "station"), X[:, None] + noise)}
    data = xr.Dataset(variables, {"time": pd.date_range("2000", periods=80)})
    data["target"].attrs["units"] = "%"
    late = data.isel(time=slice(40, None))
    late["target"] = (late["target"] / 100).assign_attrs(units="1")
    found, expected = (
        hawk.causal_map(dataset_train=own).get("maps").strength
        for own in ([data.isel(time=slice(40)), late], data)
    )
    assert_allclose(found, expected, atol=1e-6)


def test_tables_in_one_unit_load_neither_xarray_nor_pint(tmp_path, noise):
    for name, start in (("a.csv", "1990"), ("b.csv", "2000")):
        text = noise(start=start).to_csv()
        (tmp_path / name).write_text(text.replace("\n", "\n-,mm,K\n", 1))
    code = f"""
import sys
from hawk.data.options import SeriesOptions
from hawk.data.prepare.series import prepare_series
files = [{str(tmp_path / "a.csv")!r}, {str(tmp_path / "b.csv")!r}]
assert prepare_series(SeriesOptions.parse({{"dataset_train": files}})).record.units
assert not {{"xarray", "pint"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


NORTHERLY = (10 * X[:40, None] + np.tile([-30, 30], 12)).ravel() % 360


@pytest.mark.parametrize(
    ("name", "attributes", "turn"),
    [
        ("x", {"standard_name": "wind_from_direction", "units": "degree"}, 360),
        ("wind_dir", {}, 360),
        ("DD", {"units": "°"}, 360),
        ("x", {"long_name": "Mean wave direction", "units": "rad"}, 2 * np.pi),
        ("dir", {"units": "W m-2"}, 0),
        ("zenith", {"units": "degree"}, 0),
    ],
)
def test_directions_take_a_circular_mean(name, attributes, turn, joined, netcdf):
    scale, daily = (turn or 360) / 360, netcdf(range(40), target=X[:40])
    series = {name: (NORTHERLY * scale, attributes)}
    frame, notes = joined(netcdf(range(960), None, "hours since 2000-01-01", **series), daily)
    expected = 10 * X[:40] % 360 if turn else NORTHERLY.reshape(40, 24).mean(1)
    assert_allclose(frame[name], expected * scale)
    assert ("circular mean" in notes) == bool(turn)


def test_a_field_of_directions_takes_a_circular_mean(prepare):
    values = NORTHERLY.reshape(40, 1, 24)[:, :, :2]
    coordinates = {"time": pd.date_range("2000", periods=40), "lat": [0], "lon": [0, 1]}
    field = xr.DataArray(values, coordinates, name="wind_direction")
    data = prepare(field, target_column_name="wind_direction")
    assert_allclose(data.train.values[:, 0], 10 * X[:40] % 360)
