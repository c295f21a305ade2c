"""Maps under forbid, exogenous and min_lag."""

from itertools import product

import numpy as np
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st

import hawk
from hawk.examples.teleconnection import teleconnection
from hawk.processes.causal_map.discoveries import discoveries
from tests.causal_map.stations import NAMES, tangled

FIELD, INDICES, _ = teleconnection(15)
# b may always drive the target, so that a candidate is left.
EDGES = [f"{cause}:{effect}" for cause, effect in product(NAMES, NAMES)]
EDGES.remove("b:target")


def rain_map(**options):
    return hawk.causal_map(dataset_train=[FIELD, INDICES], target_column_name="rain", **options)


@settings(max_examples=25)
@given(
    stations=st.integers(4, 7),
    forbid=st.lists(st.sampled_from(EDGES), min_size=1, max_size=8, unique=True),
    exogenous=st.lists(st.sampled_from(["x", "b", "soil", "air"]), max_size=2, unique=True),
    min_lag=st.sampled_from([0, 0, 0, 0, 1, 2]),
    gaps=st.sampled_from([0, 0, 0.03]),
    alpha=st.sampled_from([0.01, 0.2]),
)
def test_the_compiled_search_finds_the_links_of_tigramite(stations, gaps, **options):
    options |= {"max_lag": max(options["min_lag"], 1), "test_fraction": 0}
    data = tangled(stations, gaps=gaps)
    fast, stock = (
        hawk.causal_map(dataset_train=data, engine=engine, **options).get("maps")
        for engine in ("fast", "reference")
    )
    xr.testing.assert_equal(fast[["link", "significant"]], stock[["link", "significant"]])
    xr.testing.assert_allclose(fast.p_value, stock.p_value)
    # Where it removes a link of known direction, tigramite may keep another test's strength.
    xr.testing.assert_allclose(*(maps.strength.where(maps.link > 0) for maps in (fast, stock)))
    assert not [name for name in fast.driver.to_numpy() if f"{name}:target" in options["forbid"]]
    assert fast.p_value[:, : options["min_lag"]].isnull().all()


@pytest.mark.parametrize("known", [{"exogenous": "x"}, {"forbid": "target:x"}])
def test_knowledge_directs_a_link_that_the_data_cannot(known):
    random = np.random.default_rng(0)
    x, noise = random.standard_normal(400), random.standard_normal((400, 3))
    data = xr.Dataset({"x": ("time", x), "target": (("time", "station"), x[:, None] + noise)})
    plain, informed = (hawk.causal_map(dataset_train=data, max_lag=0, **own) for own in ({}, known))
    assert plain.to_dict()["drivers"][0]["cells_undetermined"] == 3
    assert informed.to_dict()["drivers"][0]["cells_undetermined"] == 0
    assert "It is driven by x in 3 cells" in informed.summary


def test_a_forbidden_driver_has_no_map_and_no_part_in_the_skill():
    result = rain_map(forbid="enso:rain")
    maps, data = result.get("maps"), result.to_dict()["data"]
    assert maps.driver.to_numpy().tolist() == ["nao", "iod"]
    assert any("forbid rules out" in note and "enso" in note for note in data["notes"])
    cell = {"lat": 7.5, "lon": 202.5}
    assert maps.r2_gain.sel(cell) < 0.01 < 0.05 < rain_map().get("maps").r2_gain.sel(cell)


def test_lags_below_min_lag_are_no_tests(tmp_path):
    result = rain_map(min_lag=1, alpha=0.2)
    maps, found = result.get("maps"), result.to_dict()
    assert maps[["strength", "p_value", "p_value_robust"]].sel(lag=0).to_dataarray().isnull().all()
    assert not maps.significant.sel(lag=0).any()
    assert {row["lag"] for row in found["lags"]} == {1, 2, 3}
    assert (found["drivers"][0]["name"], found["drivers"][0]["main_lag"]) == ("enso", 1)
    assert found["cells"] == rain_map().to_dict()["cells"]

    p_values, significant = (
        own.to_numpy().reshape(12, -1) for own in (maps.p_value_robust, maps.significant)
    )
    is_made = ~np.isnan(p_values).all(axis=1)
    assert (significant[is_made] == discoveries(p_values[is_made], 0.2)).all()
    p_values = np.where(is_made[:, None], p_values, 1)
    assert significant.sum() > discoveries(p_values, 0.2).sum()
    assert all(path.stat().st_size for path in result.save(tmp_path).values())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"exogenous": "rain"}, "'rain' is exogenous"),
        ({"forbid": ["enso:rain", "nao:rain", "iod:rain"]}, "forbid rules out every link"),
        ({"exogenous": "ensoo"}, "Did you mean 'enso'"),
        ({"min_lag": 4}, "min_lag is 4"),
    ],
)
def test_knowledge_that_leaves_nothing_to_map_is_refused(options, message):
    with pytest.raises(hawk.InputError, match=message):
        rain_map(**options)
