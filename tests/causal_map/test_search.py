"""Each cell gets the answer of `pcmci`, and the field the truth that was planted."""

import pickle

import numpy as np
import pytest
import xarray as xr

import hawk
from hawk import api
from hawk.core.context import Context
from hawk.examples.teleconnection import showers, teleconnection
from hawk.processes.causal_map import method as process
from hawk.processes.causal_map import search
from hawk.processes.causal_map.discoveries import discoveries
from tests.causal_map.stations import tangled

FIELD, INDICES, EFFECTS = teleconnection(15)
PLANTED = {"dataset_train": [FIELD, INDICES], "target_column_name": "rain"}


@pytest.mark.parametrize(
    ("stations", "gaps", "options"),
    [
        (40, 0, {"alpha": 0.05}),
        (12, 0.04, {}),
        (12, 0, {"test": "RobustParCorr"}),
        (6, 0.04, {"test": "RobustParCorr"}),
        (8, 0, {"months": [12, 1, 2, 3, 4], "anomalies": "none"}),
        (7, 0, {"max_lag": 0}),
    ],
)
def test_each_cell_has_the_links_of_pcmci(stations, gaps, options):
    data, options = tangled(stations, gaps=gaps), {"max_lag": 2} | options
    maps = hawk.causal_map(dataset_train=data, **options).get("maps")
    for station in range(stations):
        single = hawk.pcmci(dataset_train=data.isel(station=station), **options)
        links = single.get("target_links").set_index(["source", "lag"])
        own = maps.isel(station=station)[["link", "strength", "p_value"]].to_dataframe()
        own["type"] = np.take(maps.link.flag_meanings.split(), own.link)
        found = own[~own.type.isin(["none", "reversed"])]
        assert found.type.to_dict() == links.type.to_dict()
        for name in ("strength", "p_value"):
            assert found[name].to_dict() == pytest.approx(links[name].to_dict(), rel=1e-5)
        leaving = single.get("links").query(
            "source == 'target' and lag == 0 and type == 'directed'"
        )
        assert {name for name, _ in own.index[own.type == "reversed"]} == set(leaving.target)


def test_the_reference_engine_gives_the_same_maps():
    fast, stock = (
        hawk.causal_map(dataset_train=tangled(5), max_lag=1, engine=engine).get("maps")
        for engine in ("fast", "reference")
    )
    xr.testing.assert_allclose(fast, stock)


def test_an_unknown_edge_mark_is_an_error_and_not_a_missing_link(monkeypatch):
    stock = search.search

    def with_a_bidirected_link(*arguments):
        found = stock(*arguments)
        found["graph"][0, :, 0] = "<->"
        return found

    monkeypatch.setattr(search, "search", with_a_bidirected_link)
    with pytest.raises(KeyError, match="<->"):
        hawk.causal_map(dataset_train=tangled(5), max_lag=1, engine="reference")


def test_cmiknn_finds_a_driver_that_acts_through_its_square():
    random = np.random.default_rng(0)
    index, noise = random.standard_normal(250), random.standard_normal((250, 3))
    target = 0.5 * noise + np.outer(np.roll(index, 1) ** 2, [1, 1, 0])
    data = xr.Dataset({"index": ("time", index), "target": (("time", "station"), target)})
    maps = hawk.causal_map(dataset_train=data, test="CMIknn", max_lag=1).get("maps")
    assert maps.significant[0].to_numpy().tolist() == [[0, 0, 0], [1, 1, 0]]


def test_the_planted_pattern_is_found_with_its_signs_and_lags():
    result = hawk.causal_map(**PLANTED)
    maps, effects = result.get("maps"), EFFECTS.fillna(0)
    found, true = maps.significant > 0, effects != 0
    assert (found & true).sum() >= 0.95 * true.sum()
    assert (found & ~true).sum() <= 1
    assert (np.sign(maps.strength) == np.sign(effects)).where(found & true, True).all()
    assert maps.strength.sel(lat=-82.5).isnull().all()
    assert maps.leading_driver.sel(lat=7.5, lon=202.5) == list(maps.driver).index("enso")
    assert [one["main_lag"] for one in result.to_dict()["drivers"]] == [1, 0, None]
    assert "iod is significant nowhere" in result.summary


def test_skill_is_that_of_a_regression_scored_on_the_test_rows():
    maps = hawk.causal_map(**PLANTED, anomalies="none", max_lag=1).get("maps")
    cell = maps.sel(lat=7.5, lon=202.5)
    table = INDICES.assign(rain=FIELD.rain.sel(lat=7.5, lon=202.5).to_numpy())
    linked = cell.link.to_series().loc[lambda link: link.between(1, 3)].index
    for name, inputs in (("r2_baseline", []), ("r2", linked)):
        columns = [table[driver].shift(lag) for driver, lag in [("rain", 1), *inputs]]
        design, rain = np.c_[np.ones(600), np.transpose(columns)], table.rain.to_numpy()
        left = rain[451:] - design[451:] @ np.linalg.lstsq(design[1:450], rain[1:450])[0]
        assert cell[name] == pytest.approx(1 - (left**2).mean() / rain[451:].var(), abs=1e-5)


def test_a_field_without_drivers_shows_none_though_many_cells_pass_alpha():
    field, indices, _ = teleconnection(5, months=240, regions=())
    maps = hawk.causal_map(dataset_train=[field, indices], target_column_name="rain").get("maps")
    assert (maps.p_value < 0.01).sum() > 50
    assert not maps.significant.any()


@pytest.mark.parametrize("wet", [0.35, 0.05])
def test_storms_that_coincide_by_chance_are_no_link(wet):
    maps = hawk.causal_map(dataset_train=showers(wet, 2000), target_column_name="rain").get("maps")
    assert discoveries(maps.p_value[0].to_numpy(), 0.01).any()
    assert not maps.significant.any()


def test_ranks_do_not_link_the_dry_days_of_two_fields():
    options = {"target_column_name": "rain", "test": "RobustParCorr"}
    maps = hawk.causal_map(dataset_train=showers(0.35, 300), **options).get("maps")
    assert (maps.p_value < 0.01).mean() < 0.02
    assert not maps.significant.any()


@pytest.mark.parametrize("test", ["ParCorr", "RobustParCorr"])
def test_a_true_link_between_rainy_series_is_still_found(test):
    data = showers(0.35, 200)
    data["rain"] += 0.6 * data.snow.shift(time=1)
    result = hawk.causal_map(dataset_train=data, target_column_name="rain", test=test)
    assert result.to_dict()["drivers"][0]["share"] > 0.9
    assert not result.to_dict()["warnings"]


def test_a_strong_driver_buys_no_cells_for_an_idle_one():
    p_values = np.stack([np.full(1000, 1e-9), np.linspace(0.001, 1, 1000)])
    assert discoveries(p_values, 0.05).sum(axis=1).tolist() == [1000, 0]


def test_chunks_carry_their_data_and_give_the_same_maps_on_any_threads(monkeypatch):
    monkeypatch.setattr(process, "_CHUNK_VALUES", 60_000)
    parcels = []

    def elsewhere(function, chunks):
        parcels.extend(pickle.dumps((function, chunk)) for chunk in chunks)
        monkeypatch.setenv("HAWK_THREADS", "3")
        return iter([own(chunk) for own, chunk in map(pickle.loads, parcels[::-1])][::-1])

    monkeypatch.setenv("HAWK_THREADS", "1")
    here = hawk.causal_map(**PLANTED).get("maps")
    there = api.run("causal_map", PLANTED, Context(spread=elsewhere, workers=8)).get("maps")
    assert len(parcels) == 3
    xr.testing.assert_identical(here, there)


def test_a_single_rainy_series_is_ranked_as_pcmci_ranks_it():
    data = showers(0.35, 4)
    first = {name: 0 for name in data.rain.dims if name != "time"}
    data["snow"] = data.snow.isel(first, drop=True)
    data["rain"] += data.snow.shift(time=1, fill_value=0)
    options = {"target_column_name": "rain", "test": "RobustParCorr", "max_lag": 1}
    maps = hawk.causal_map(dataset_train=data, **options).get("maps")
    links = hawk.pcmci(dataset_train=data.isel(first, drop=True), **options).get("target_links")
    expected = links.set_index(["source", "lag"]).strength["snow", 1]
    assert maps.strength.isel(first).sel(driver="snow", lag=1) == pytest.approx(expected, abs=1e-6)
