"""Models fitted to rows whose mechanisms are known."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import hawk
from benchmarks.counterfactual import confounded, game
from hawk.examples import femur

FRONT_DOOR = ["u:x", "u:y", "x:m", "m:y"]


def fit(table, edges, **options):
    options = {"refits": 40, "draws": 4000} | options
    return hawk.counterfactual(dataset_train=table, edges=edges, **options)


def effect_of(table, edges, **options):
    return fit(table, edges, treatment="x", outcome="y", **options).to_dict()["effect"]


@pytest.mark.parametrize("evidence", femur.EXACT)
def test_the_femur_answers_from_rows(evidence):
    asked = {"evidence": evidence, "intervention": "femur=46", "draws": 20_000, "refits": 20}
    result = fit(femur.people(100_000), femur.EDGES, test_fraction=0, **asked).to_dict()
    male, mean, sd = femur.EXACT[evidence]
    # At this size, a fitted slope is off by about 0.016, and the change is of 2 to 5 cm.
    error = 0.08 + 4 * sd / 20_000**0.5
    height = result["counterfactual"]["height"]
    assert (height["mean"], height["sd"]) == approx((mean, sd), abs=error)
    assert result["factual"]["sex"]["mean"] == approx(male, abs=0.015)
    assert result["mechanisms"]["height"] == {
        "parents": "femur, sex",
        "form": "linear",
        "noise": "normal",
    }


def test_a_curve_and_a_skewed_noise_are_recognised_and_each_row_keeps_its_own_noise():
    random = np.random.default_rng(0)
    x, noise = random.uniform(-3, 3, 3000), random.exponential(0.5, 3000)
    result = fit(pd.DataFrame({"x": x, "y": 2 * np.sin(x) + noise}), "x:y", intervention="x=1")
    found, cases = result.to_dict(), result.get("cases")
    assert found["mechanisms"]["y"]["form"] in ("smooth", "flexible")
    assert found["mechanisms"]["y"]["noise"] == "empirical"
    assert abs(cases.counterfactual - 2 * np.sin(1) - noise[cases.row]).mean() < 0.06
    assert found["scores"]["y"]["coverage"] == approx(0.9, abs=0.04)
    assert found["interventional"]["y"]["quantiles"]["0.025"] > 2 * np.sin(1) - 0.15


def test_beyond_the_data_a_curve_follows_its_overall_line():
    x = np.linspace(-2, 2, 400)
    table = pd.DataFrame({"x": x, "y": x**3 + 0.1 * np.random.default_rng(0).standard_normal(400)})
    effect = effect_of(table, "x:y", treatment_values=[10, 11], test_fraction=0)
    assert effect["estimate"] == approx(np.polyfit(x, table.y, 1)[0], rel=0.01)


def test_a_guide_runs_through_fitted_curves():
    random = np.random.default_rng(0)
    x, group = random.standard_normal(4000), random.integers(2, size=4000)
    y = np.tanh(x) * (1 + group) + random.laplace(0, 0.2, 4000)
    table = pd.DataFrame({"x": x, "group": group, "y": y})
    result = fit(table, ["x:y", "group:y"], evidence="y=0.8", intervention="group=1").to_dict()
    near = table[abs(y - 0.8) < 0.1]
    assert result["diagnostics"]["method"] == "guide"
    assert result["factual"]["x"]["mean"] == approx(near.x.mean(), abs=0.1)
    assert result["factual"]["group"]["mean"] == approx(near.group.mean(), abs=0.08)


def test_test_rows_do_not_shape_the_fit():
    train, test = confounded(0), confounded(1)
    one, other = (
        effect_of(train, FRONT_DOOR, dataset_test=rows) for rows in (test, test.assign(y=0.5))
    )
    assert one == other


def test_an_unchanged_driver_reproduces_every_row():
    cases = fit(confounded(0), FRONT_DOOR, intervention="u+=0").get("cases")
    assert cases.counterfactual.tolist() == approx(confounded(0).y[cases.row].tolist())


@pytest.mark.parametrize("hidden", [[], ["u"]])
def test_the_effect_through_the_back_door_and_the_front_door(hidden):
    effect = effect_of(confounded(0, 8000).drop(columns=hidden), FRONT_DOOR, hidden=hidden)
    assert effect["estimate"] == approx(3, abs=0.15)
    assert effect["low"] < 3 < effect["high"] < effect["low"] + 0.5
    assert effect["unadjusted"] > 5


def test_a_case_behind_the_front_door_keeps_its_hidden_cause():
    table = confounded(0, 8000)
    cases = fit(table, FRONT_DOOR, hidden="u", intervention="x=1").get("cases")
    truth = (table.y + 3 * (1 - table.x))[cases.row]
    assert cases.counterfactual.tolist() == approx(truth.tolist(), abs=0.8)
    assert np.mean(cases.counterfactual - truth.to_numpy()) == approx(0, abs=0.1)


def test_a_collider_of_hidden_causes_is_not_adjusted_for():
    a, b, *noises = np.random.default_rng(0).standard_normal((5, 6000))
    x = a + noises[0]
    table = pd.DataFrame({"x": x, "c": a + b + 0.1 * noises[1], "y": x + 3 * b + noises[2]})
    effect = effect_of(table, ["a:x", "a:c", "b:c", "b:y", "x:y"], hidden=["a", "b"])
    assert effect["estimate"] == approx(1, abs=0.1)


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        (["h:x", "h:y", "x:y"], "not identifiable.*hidden 'h'"),
        (["h:x", "h:y", "u:x", "x:y"], "not identifiable"),
        (["h:x", "h:m", "x:m", "m:y"], "not identifiable.*'m'"),
        (
            ["h:u", "h:x", "g:u", "g:y", "u:m", "m:x", "x:y"],
            "is identifiable, but only by a nested",
        ),
    ],
)
def test_an_effect_that_cannot_be_had_is_refused(edges, message):
    hidden = sorted({edge[0] for edge in edges} & {"g", "h"})
    with pytest.raises(hawk.InputError, match=message):
        effect_of(confounded(0), edges, hidden=hidden)


def test_text_states_as_treatment_and_outcome():
    random = np.random.default_rng(0)
    x = random.choice(["a", "b", "c"], 6000)
    y = np.where(random.random(6000) < np.where(x == "c", 0.6, 0.2), "wet", "dry")
    table = pd.DataFrame({"x": x, "y": y})
    effect = effect_of(table, "x:y", treatment_values=["a", "c"])
    assert effect["low"] < 0.4 < effect["high"] < effect["low"] + 0.12
    with pytest.raises(hawk.InputError, match="Name the two to compare"):
        effect_of(table, "x:y")


@pytest.mark.parametrize(
    ("edges", "options", "message"),
    [
        (FRONT_DOOR, {"intervention": "m=40"}, "m lies outside its range"),
        (
            FRONT_DOOR,
            {"intervention": "m=1", "evidence": ["u=0", "m=0", "y=900"]},
            "one in a million",
        ),
        (["u:x", "x:m", "m:y"], {"intervention": "m=1"}, "noises of u and y"),
    ],
)
def test_warnings(edges, options, message):
    assert message in " ".join(fit(confounded(0), edges, **options).to_dict()["warnings"])


def test_the_online_game(shared_data):
    _, estimate, low, high, unadjusted = next(game(shared_data, refits=40))
    assert float(estimate) == approx(178, abs=3)
    assert float(low) < 178 < float(high)
    assert float(unadjusted) == approx(834.6, abs=0.1)
