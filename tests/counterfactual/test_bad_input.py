"""Each bad input gets a message that names it."""

import pandas as pd
import pytest

import hawk
from hawk.examples import femur
from hawk.examples.basin import basin

NORMAL = {"distribution": "normal"}
COIN = {"distribution": "bernoulli", "p": 0.5}


def refused(message, **options):
    with pytest.raises(hawk.InputError, match=message):
        hawk.counterfactual(**{"draws": 500, "refits": 20} | options)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2 * xx", "'xx' is not in the model. Did you mean 'x'"),
        ("y + 1", "cycle: y → y"),
        ("x.real", "'.', which is outside the language"),
        ("print(x)", "calls 'print'"),
        ("[x]", "outside the language"),
        ("x # comment", "outside the language"),
        ("2,5 * x", "decimal point"),
        ("2x", "write \\* for every product"),
        ("", "cannot be read"),
        ("x * 'a'", "outside the language"),
        ("x(2)", "calls 'x'"),
        ("(x)(2)", "outside the language"),
        ("max(*x)", "gives max 1 argument"),
        ("0 < x < 1", "chains comparisons"),
        ("x == 'wet'", "none of its states"),
        ("x + " * 1001 + "x", "limit is 4,000"),
        ("(" * 500 + "x" + ")" * 500, "nested deeper"),
        ("-" * 3000 + "x", "nested deeper"),
        ("9^9^9^9 + x", "infinite or undefined"),
        ("log(x)", "infinite or undefined"),
    ],
)
def test_expressions(text, message):
    refused(
        message, model={"variables": {"x": NORMAL, "y": {"equation": text}}}, intervention="x=1"
    )


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"distribution": "norml"}, "Did you mean 'normal'"),
        (NORMAL | {"std": 1}, "unknown key 'std'. Did you mean 'sd'"),
        (NORMAL | {"mean": 0, "sd": "x"}, "spread that is not above zero"),
        (NORMAL | {"mean": 5}, "needs sd"),
        (COIN | {"p": 1.5}, "probabilities that are negative or"),
        (COIN | {"states": ["a", 1]}, "2 different states"),
        ({"distribution": "categorical", "probabilities": [0.5, 0.6]}, "do not add up"),
        (3, "needs a name and an object"),
    ],
)
def test_variables(entry, message):
    refused(message, model={"variables": {"x": NORMAL, "y": entry}}, intervention="x=1")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"evidence": "hieght=1"}, "Did you mean 'height'"),
        ({"evidence": "height"}, "as name=value"),
        ({"evidence": "height=1,5"}, "decimal point"),
        ({"evidence": "height=nan"}, "finite number"),
        ({"evidence": ["height=1", "Height=2"]}, "twice"),
        ({"evidence": "sex=mle"}, "Did you mean 'male'"),
        ({"intervention": "sex+=1"}, "has states"),
        ({"intervention": []}, "no question"),
        ({"treatment": "sex"}, "needs an outcome"),
        ({"outcome": "femur"}, "is also set"),
        ({"edges": "sex:femur"}, "edges has no use"),
        ({"model": None}, "no causal model"),
        ({"model": {"sex": COIN}}, "must hold its variables"),
        ({"dataset_test": pd.DataFrame({"a": [1.5]})}, "none of the model's variables"),
    ],
)
def test_questions(options, message):
    refused(message, **{"model": femur.MODEL, "intervention": "femur=46"} | options)


@pytest.mark.parametrize(
    ("entry", "evidence"),
    [
        ({"distribution": "uniform", "low": 0, "high": "1 + x"}, "y=3"),
        ({"distribution": "lognormal"}, "y=-1"),
        (COIN | {"p": "x"}, ["x=0", "y=1"]),
        ({"equation": "2 * x"}, "y=1"),
    ],
)
def test_impossible_evidence(entry, evidence):
    model = {"variables": {"x": COIN, "y": entry}}
    refused("evidence .* is impossible", model=model, evidence=evidence, intervention="x=1")


def test_too_many_hidden_states():
    variables = {f"c{at}": COIN for at in range(40)}
    model = {"variables": variables | {"y": NORMAL | {"mean": "+".join(variables), "sd": 1}}}
    refused("combinations of hidden states", model=model, evidence="y=3", intervention="c0=1")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"edges": [*femur.EDGES, "height:sex"]}, "cycle: sex → femur → height → sex"),
        ({"edges": "femur:hight"}, "Did you mean 'height'"),
        ({"edges": "femur"}, "as cause:effect"),
        ({"edges": "femur:height:-1"}, "must be from 0 to"),
        (
            {"edges": "femur:height:1", "evidence": "height=160"},
            "whole test period is the evidence",
        ),
        ({"edges": "femur:height:1", "rows": "samples"}, "need a time series"),
        ({"hidden": "age"}, "'age' is not in the graph"),
        ({"links": [{"source": "femur"}]}, "link 1 target"),
        ({"links": {"maps": 1}}, "Give the result of pcmci"),
        ({"dataset_train": femur.people(12)}, "only 12 rows"),
        ({"dataset_train": femur.people(99).assign(femur=1.5)}, "'femur' is constant"),
        ({"dataset_train": basin().assign(femur=1.5), "edges": "femur:rainfall:1"}, "constant"),
    ],
)
def test_graphs_and_data(options, message):
    usual = {"dataset_train": femur.people(200), "edges": femur.EDGES, "intervention": "femur=46"}
    refused(message, **usual | options)
