"""The verdict on real records whose causes are known."""

import pytest

import hawk
from benchmarks.accuracy import SMALL_GRID
from benchmarks.claims import verdict_claims
from benchmarks.systems.records import records


@pytest.fixture
def systems(shared_data):
    sets = [*records(shared_data, False).values(), *records(shared_data, True).values()]
    return {system.name: system for found in sets for system in found}


def claims(system, target):
    return verdict_claims(system.table, target, test_fraction=0)


@pytest.mark.parametrize(
    "name", ["basin_01022500", "basin_02064000", "well_nb1", "well_twente", "well_pumped"]
)
def test_rain_is_named_and_water_never_drives_the_weather(name, systems):
    (water,) = (system := systems[name]).sinks
    found = claims(system, water)
    assert "rain" in found.causes | found.undetermined
    assert not found.effects
    assert not [one for one in system.table if one != water and water in claims(system, one).causes]


def test_a_gauge_drives_its_own_river_and_not_the_next(systems):
    found = {name: claims(systems["bavaria"], name) for name in systems["bavaria"].table}
    assert {name: one.causes for name, one in found.items() if one.causes} == {
        "dillingen": {"kempten"}
    }
    assert found["kempten"].effects == {"dillingen"}


def test_no_two_gauges_each_cause_the_other(systems):
    system = systems["danube_isar"]
    pairs = {(cause, name) for name in system.table for cause in claims(system, name).causes}
    assert len(pairs) >= 5
    assert not pairs & {pair[::-1] for pair in pairs}


def test_free_running_models_do_not_drive_each_other(systems):
    system = systems["models_0"]
    assert not any(claims(system, name).causes for name in system.table)


def test_the_wind_drives_the_rising_air_of_the_walker_circulation(shared_data):
    files = sorted((shared_data / "walker").glob("iera5_*"))
    wind, _, rising = (file.stem for file in files)
    assert wind in verdict_claims(files, rising).causes
    assert rising not in verdict_claims(files, wind).causes


@pytest.mark.parametrize("city", ["Halifax", "Saskatoon"])
def test_humidity_and_extremes_define_the_mean_temperature(city, shared_data):
    found = hawk.causal(
        dataset_train=shared_data / "cf" / "daily_surface_cancities_1990-1993.nc",
        target_column_name="tas",
        select=f"location={city}",
        test_fraction=0,
        **SMALL_GRID,
    ).to_dict()
    assert found["definitions"] == ["hurs", "huss", "tasmax", "tasmin", "tdps"]


def test_a_lake_follows_its_inflow_and_release(shared_data):
    found = hawk.causal(
        dataset_train=shared_data / "po" / "lakes_Ticino_with_aggreg.csv",
        target_column_name="cyclostat_level_Lugano",
        test_fraction=0,
        **SMALL_GRID,
    ).to_dict()
    assert {one["name"]: (one["direction"], one["sign"]) for one in found["drivers"]} == {
        "cyclostat_inflow_Lugano": ("causes", "positive"),
        "cyclostat_release_Lugano": ("causes", "negative"),
    }
    assert min(one["stability"] for one in found["drivers"]) > 0.9
