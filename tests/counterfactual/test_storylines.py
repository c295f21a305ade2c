"""Storylines of the basin, whose flow gains 1 per unit of rain a month later, and keeps 0.4."""

import numpy as np
import pytest
import xarray as xr
from pytest import approx
from scipy.signal import lfilter

import hawk
from hawk.examples.basin import TARGET, basin

EDGES = [
    f"{cause}:{TARGET}:{lag}"
    for cause, lag in {"rainfall": 1, "snow_depth": 2, "air_temperature": 1, TARGET: 1}.items()
]
TABLE = basin(2400)
TEST = TABLE[1800:]


def story(intervention, table=TABLE, **options):
    options = {"edges": EDGES, "refits": 50} | options
    return hawk.counterfactual(dataset_train=table, intervention=intervention, **options)


def true_flow(rain):
    return TEST[TARGET].to_numpy() + lfilter([0, 1], [1, -0.4], rain - TEST.rainfall.to_numpy())


@pytest.mark.parametrize(
    ("intervention", "rain"),
    [
        ("rainfall=100", 100),
        ("rainfall*=0.8", 0.8 * TEST.rainfall.to_numpy()),
    ],
)
def test_the_path_is_the_true_one(intervention, rain):
    cases, truth = story(intervention).get("cases"), true_flow(rain)
    assert cases.factual.tolist() == approx(TEST[TARGET].tolist())
    assert abs(cases.counterfactual - truth).mean() < 0.15 * abs(cases.factual - truth).mean()


def test_a_driver_may_be_held_at_its_seasonal_cycle():
    result = story("rainfall=usual")
    rain = result.get("samples").counterfactual_rainfall.mean("draw").to_numpy()
    assert abs(rain - 110 + 20 * np.cos(2 * np.pi * np.arange(600) / 12)).mean() < 3
    assert abs(result.get("cases").counterfactual - true_flow(rain)).mean() < 2


def test_no_change_reproduces_the_period_despite_gaps():
    table = TABLE.drop(TABLE.index[2000:2003])
    table.iloc[2100, 0] = np.nan
    cases = story("rainfall+=0", table).get("cases")
    assert cases.counterfactual.tolist() == approx(table[TARGET][-len(cases) :].tolist(), abs=1e-9)


def test_the_lasting_effect_and_the_files(tmp_path):
    result = story([], treatment="rainfall", outcome=TARGET)
    effect = result.to_dict()["effect"]
    assert effect["low"] < 1 / 0.6 < effect["high"] < effect["low"] + 0.3
    with xr.open_dataset(result.save(tmp_path, ["samples", "preview", "noises"])["samples"]) as own:
        assert (own.time == TEST.index).all()


def test_the_graph_may_come_from_pcmci():
    found = hawk.pcmci(dataset_train=TABLE, target_column_name=TARGET, max_lag=2).to_dict()
    directed = [link for link in found["links"] if link["type"] == "directed"]
    settled = {"links": found, "edges": f"rainfall:{TARGET}"}  # a chance link, without direction
    for graph in (settled, {"edges": directed, "outcome": TARGET}):
        result = story("rainfall+=10", **graph).to_dict()
        assert result["options"]["outcome"] == TARGET
        assert result["change"][TARGET]["estimate"] == approx(10 / 0.6, rel=0.07)
        assert result["change"]["lake_level"]["estimate"] == approx(0.1, rel=0.15)


def test_a_link_needs_a_direction_only_where_it_matters():
    def with_link(one, other, *edges):
        links = [{"source": one, "target": other, "lag": 0, "type": "undirected"}]
        return story("rainfall+=10", links=links, edges=[*EDGES, *edges], outcome=TARGET).to_dict()

    with pytest.raises(hawk.InputError, match="between 'rainfall' and 'snow_depth' has no direc"):
        with_link("rainfall", "snow_depth")
    assert with_link("rainfall", "snow_depth", "snow_depth:rainfall")["change"].keys() == {TARGET}
    assert with_link("air_temperature", "snow_depth")["change"].keys() == {TARGET}
    beyond = with_link("lake_level", "wind_speed", f"{TARGET}:lake_level:1")
    assert not {"lake_level", "wind_speed"} & beyond["counterfactual"].keys()


def test_a_shared_season_is_not_taken_for_an_effect():
    options = {"edges": "wind_speed:air_temperature", "treatment": "wind_speed"}
    effect = story([], outcome="air_temperature", **options).to_dict()["effect"]
    assert effect["estimate"] == approx(0, abs=0.15)
