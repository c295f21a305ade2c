"""Fields as they come, the messages for those that do not fit, and the outputs."""

import numpy as np
import pytest
import xarray as xr

import hawk
from hawk.examples.teleconnection import teleconnection

FIELD, INDICES, _ = teleconnection(30, months=240)
SOIL = xr.Dataset({"soil": FIELD.rain.shift(time=-2) + teleconnection(30, 240, 1, ())[0].rain})
FIGURES = ("plot_drivers", "plot_leading", "plot_lags", "plot_skill")


def rain_map(*datasets, **options):
    return hawk.causal_map(dataset_train=list(datasets), **{"target_column_name": "rain"} | options)


def test_a_driver_is_matched_cell_by_cell_however_its_grid_is_stored():
    turned = SOIL.assign_coords(lon=(SOIL.lon + 180) % 360 - 180).sortby("lon")
    turned = turned.isel(lat=slice(None, None, -1)).transpose("lon", "time", "lat")
    plain = rain_map(FIELD, SOIL).get("maps")
    assert plain.significant.sel(driver="soil", lag=2).sum() == 60
    other = rain_map(FIELD, turned.rename(lat="latitude", lon="longitude")).get("maps")
    xr.testing.assert_allclose(plain, other)


def test_files_by_period_and_a_test_file_give_the_maps_of_one_file(tmp_path):
    for name, steps in {"b": slice(100), "a": slice(100, 180), "test": slice(180, None)}.items():
        packing = {"rain": {"zlib": True, "chunksizes": (1, 6, 12)}}
        FIELD.isel(time=steps).to_netcdf(tmp_path / f"{name}.nc", encoding=packing)
    test = [tmp_path / "test.nc", INDICES[180:]]
    parts = rain_map(tmp_path / "a.nc", tmp_path / "b.nc", INDICES[:180], dataset_test=test)
    one = rain_map(
        FIELD.isel(time=slice(180)),
        INDICES[:180],
        dataset_test=[FIELD.isel(time=slice(180, None)), INDICES[180:]],
    )
    xr.testing.assert_allclose(parts.get("maps"), one.get("maps"))


def test_masked_constant_short_and_coded_cells_are_skipped():
    field = FIELD.copy(deep=True)
    field.rain[:, 2, 0] = 4
    field.rain[5:, 2, 1] = np.nan
    field.rain[:, 2, 2] = np.arange(240) % 12
    field.rain[:, 2, 3] = -999
    field.rain[7, 2, 4] = -999
    result = rain_map(field, INDICES)
    assert result.to_dict()["cells"] == {"analysed": 56, "skipped": 16}
    assert result.get("maps").strength[0, 0, 2, :5].isnull().to_numpy().tolist() == [1, 1, 1, 1, 0]
    assert any("-999" in note for note in result.to_dict()["data"]["notes"])


@pytest.mark.parametrize(
    ("datasets", "options", "message"),
    [
        ([FIELD, SOIL.assign_coords(lon=SOIL.lon + 1)], {}, r"grids do not match: 'soil'.*12 lon"),
        ([FIELD, SOIL.isel(lat=slice(3))], {}, "grids do not match: 'soil'.*3 lat"),
        ([FIELD, INDICES], {"target_column_name": "enso"}, "single series.*Use pcmci.*: rain"),
        ([FIELD], {}, "no candidate driver"),
        ([FIELD * 0, INDICES], {}, "No cell of 'rain' can be analysed"),
        ([FIELD.rename(lat="lag"), INDICES], {}, "has the coordinate lag"),
        ([FIELD, INDICES], {"max_lag": 100}, "max_lag"),
    ],
)
def test_what_cannot_be_mapped_is_named(datasets, options, message):
    with pytest.raises(hawk.InputError, match=message):
        rain_map(*datasets, **options)


def test_the_maps_survive_netcdf(tmp_path):
    result = rain_map(FIELD, INDICES)
    saved = xr.load_dataset(result.save(tmp_path, ["maps"])["maps"])
    xr.testing.assert_equal(saved, result.get("maps"))
    assert saved.significant.dims == ("driver", "lag", "lat", "lon")
    assert saved.leading_driver.flag_meanings == "none enso nao iod"
    assert saved.lat.units == "degrees_north"


def test_the_hatched_cells_are_the_significant_ones():
    result = rain_map(FIELD, INDICES)
    hatching = result.get("plot_drivers").axes[0].patches[0].get_path()
    cells = result.get("maps").significant.sel(driver="enso").any("lag").to_series()
    assert cells.any()
    assert [hatching.contains_point((lon, lat)) for lat, lon in cells.index] == cells.tolist()


STATIONS = FIELD.stack(station=("lat", "lon")).reset_index("station").isel(station=[30, 31, 42, 60])
NAMES = ("station", ["Punta $Arenas$", "_Quito", "Nairobi", "Oslo"])
SHAPES = {
    "stations": STATIONS.assign_coords(name=NAMES),
    "names only": STATIONS.drop_vars(["lat", "lon"]).assign_coords(station=NAMES),
    "members": xr.concat([FIELD, FIELD * 2], "member"),
    "curved": FIELD.rename(lat="y", lon="x")
    .assign_coords(lat=lambda own: own.y * 0.5 + own.x / 20, lon=lambda own: own.x / 3 + own.y / 5)
    .drop_vars(["x", "y"]),
}


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("shape", SHAPES)
def test_any_shape_of_field_is_mapped_and_drawn(shape):
    indices = INDICES.rename(columns={"enso": "_El Niño $3.4$ " + "anomaly " * 10 + "index"})
    result = rain_map(SHAPES[shape], indices, max_lag=1, test_fraction=0.25 * (shape != "stations"))
    assert result.get("maps").r2.dims == tuple(d for d in SHAPES[shape].rain.dims if d != "time")
    assert result.to_dict()["drivers"][0]["name"].startswith("_El Niño")
    assert "_El Niño $3.4$" in result.get("plot_leading").legends[0].texts[0].get_text()
    assert result.get("plot_drivers").axes[0].dataLim.height > 0.5
    for figure in FIGURES:
        assert result.to_bytes(figure).startswith(b"\x89PNG")


def test_a_model_grid_on_a_360_day_calendar(shared_data):
    files = sorted((shared_data / "cf").glob("*_day_HadGEM2-CC_*.nc"))
    result = hawk.causal_map(dataset_train=files, target_column_name="tasmax")
    assert result.to_dict()["cells"] == {"analysed": 1294, "skipped": 2}
    cell = result.get("maps").sel(driver="pr", lag=1).isel(lat=5, lon=28)
    place = [f"lat={cell.lat.item()}", f"lon={cell.lon.item()}"]
    links = hawk.pcmci(dataset_train=files, target_column_name="tasmax", select=place)
    assert cell.strength == pytest.approx(
        links.get("target_links").query("lag == 1").strength.item()
    )


def test_a_north_wind_cools_halifax(shared_data):
    cities = shared_data / "cf" / "daily_surface_cancities_1990-1993.nc"
    result = hawk.causal_map(dataset_train=cities, target_column_name="tas", features=["vas"])
    link = result.get("maps").sel(location="Halifax", driver="vas", lag=0)
    assert link.significant == 1
    assert link.strength > 0.2
