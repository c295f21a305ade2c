from copy import deepcopy

import pytest

import hawk
from hawk.examples.planted import SURVEY_PROBLEM, field_trial, planted_chain


def changed(path, value, problem=None):
    problem = deepcopy(problem or planted_chain(3, 2)[0])
    place = problem
    for key in path[:-1]:
        place = place[key]
    if value is None:
        del place[path[-1]]
    else:
        place[path[-1]] = value
    return problem


def wide(count):
    low = [{"name": f"v{at}", "states": [0, 1], "cpt": [0.5, 0.5]} for at in range(count)]
    problem = planted_chain(3, 2)[0]
    problem["low"] += low
    problem["variable_map"] |= {variable["name"]: "X" for variable in low}
    return problem


SMALL = planted_chain(3, 2)[0]
SWAPPED = {"low": SMALL["high"], "high": SMALL["low"], "variable_map": dict(["Xx", "Yy", "Zz"])}


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        (changed(["low", 0, "parents"], ["z"]), "low-level model has a cycle: x → y → z → x"),
        (changed(["high", 1, "cpt", 1], [0.5, 0.4]), "'Y' sums to 0.9 for X = 1, and must sum"),
        (changed(["high", 1, "cpt", 1], [1.5, -0.5]), "'Y' holds a negative"),
        (changed(["high", 1, "cpt", 1], [1, None]), "'Y' holds a negative or missing"),
        (changed(["high", 1, "cpt", 1], [1]), "'Y' is not a regular array"),
        (changed(["high", 1, "cpt"], [0.5, 0.5]), "'Y' is 2, but should be 2 × 2"),
        (changed(["variable_map", "y"], None), "not onto: no low-level variable maps to 'Y'"),
        (changed(["variable_map", "w"], "Y"), "the key 'w' is not in the low-level model"),
        (SWAPPED, r"'x' has more states \(3\) than the 2 low-level states of X"),
        (wide(70), "Too many joint low-level states behind 'X'"),
        (changed(["low", 1, "parents"], ["w"]), "parents of 'y', the name 'w' is not in"),
        (changed(["low", 1, "parent"], ["x"]), "'parent' in low, entry 2.* Did you mean 'parents'"),
        (changed(["low", 1, "name"], "x"), "names 'x' more than once"),
        (changed(["low", 1, "states"], [0, 1, 1]), "states of 'y' names '1' more than once"),
        (changed(["low", 1, "states"], None), "'y' has a cpt but no states"),
        (changed(["low", 1, "bins"], [3, 2, 1]), "rising edges"),
        (changed(["low", 1, "cpt"], None), "'y' has no cpt.*dataset_train"),
        (changed(["diagrams"], [{"do": ["X"], "on": ["X"]}]), "Diagram 1 names 'X' more than once"),
        (changed(["diagrams"], [{"do": ["X"], "on": "Y"}]), "diagrams, entry 1, on: .*list"),
        (changed(["high"], None), "lacks high"),
        ([SMALL], "must be a JSON object"),
    ],
)
def test_a_bad_problem_is_named(problem, message):
    with pytest.raises(hawk.InputError, match=message):
        hawk.abstraction(problem=problem)


STATION, SURVEY = field_trial(300)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dataset_train": STATION.drop(columns="water_mm")}, "'water_mm' is not in dataset_train"),
        ({"dataset_test": SURVEY.assign(irrigation="much")}, "dataset_test holds 'much'"),
        ({"dataset_abstract": None}, "'irrigation' has no cpt.*dataset_abstract"),
        ({"ordered": "irigation"}, "Did you mean 'irrigation'"),
        (
            {"problem": changed(["low", 0, "states"], [0, 50, 100, 150, 200], SURVEY_PROBLEM)},
            "holds '250', which is not a state of 'water_mm'",
        ),
        (
            {"dataset_abstract": SURVEY.assign(irrigation=["lots", *SURVEY.irrigation[1:]])},
            "holds 'lots' where a number is needed",
        ),
    ],
)
def test_bad_samples_are_named(options, message):
    sound = {"problem": SURVEY_PROBLEM, "dataset_train": STATION, "dataset_abstract": SURVEY}
    with pytest.raises(hawk.InputError, match=message):
        hawk.abstraction(**sound | options, test_fraction=0)
