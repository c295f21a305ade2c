"""Rows with dates that are taken as samples. Rain and flow share a season and a trend."""

import pytest

import hawk
from hawk.examples.seasons import SLOPE, river


def ask(data, **options):
    return hawk.counterfactual(dataset_train=data, refits=50, **options).to_dict()


@pytest.mark.parametrize("shape", [{}, {"stations": 4}, {"frequency": "D", "rows": 3000}])
def test_the_season_does_not_pass_for_an_effect_on_one_case(shape):
    question = {"edges": "rain:flow", "evidence": ["rain=12", "flow=9"], "intervention": "rain=11"}
    found = ask(river(**shape), **question)
    assert found["change"]["flow"]["estimate"] == pytest.approx(-SLOPE, abs=0.06)
    assert found["diagnostics"]["method"] == "closed form"
    assert found["warnings"] == []
    assert ask(river(**shape), **question, anomalies="none")["change"]["flow"]["estimate"] < -1.4


@pytest.mark.parametrize("test_columns", [None, ["date", "rain", "dam"], ["rain", "flow", "dam"]])
def test_nor_for_an_average_effect_beside_a_text_variable(test_columns):
    data, options = river(), {"treatment": "rain", "outcome": "flow", "mechanisms": "linear"}
    if test_columns:
        data, options["dataset_test"] = data[:900], data[900:][test_columns]
    found = ask(data, edges=["rain:flow", "dam:flow"], **options)
    assert found["effect"]["low"] < SLOPE < found["effect"]["high"] < found["effect"]["low"] + 0.1
    assert found["effect"]["unadjusted"] > 1.4
    assert found["data"]["variables"] == ["rain", "dam", "flow"]


def test_a_calendar_variable_in_the_graph_keeps_its_own_effect():
    data = river().assign(year=lambda own: own.date.dt.year, month=lambda own: own.date.dt.month)
    edges = ["year:rain", "year:flow", "rain:flow"]
    options = {"edges": edges, "outcome": "flow", "test_fraction": 0, "mechanisms": "linear"}
    data = data.drop(columns="date")
    per_year = (3 + 2 * SLOPE) / 100
    assert ask(data, treatment="year", **options)["effect"]["estimate"] == pytest.approx(
        per_year, rel=0.06
    )
    assert ask(data, treatment="rain", **options)["effect"]["estimate"] == pytest.approx(
        SLOPE, abs=0.06
    )
