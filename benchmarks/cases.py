"""A request for each process, at a usual size or with its rows or variables multiplied.

Each function returns the options, with data in place of files, and the fastest peer or None.
"""

from copy import deepcopy
from itertools import pairwise

import numpy as np
import pandas as pd
from tigramite.independence_tests.parcorr import ParCorr

from benchmarks import stock
from hawk.examples.network import network
from hawk.examples.pacific import pacific
from hawk.examples.planted import SURVEY_PROBLEM, field_trial
from hawk.examples.teleconnection import teleconnection
from hawk.examples.windmill import WEATHER, weather

SEED = 2001  # none that the methods were developed on
ON_TREES = stock.tefs_order_on_trees


def _series(rows, variables):
    table = network(10 * variables, 1000 * rows, 2, SEED).round(5)
    table.index = pd.date_range("1950", periods=len(table), name="date")
    split = len(table) * 3 // 4
    return {"dataset_train": table}, table[:split], table[split:]


def causal(rows, variables):
    request, train, test = _series(rows, variables)
    return request, lambda: stock.causal_grid(train, test, ParCorr(), 1, ON_TREES)


def pcmci(rows, variables):
    request, train, _ = _series(rows, variables)
    return request, lambda: stock.pcmci_links(train, ParCorr(), 3)


def tefs(rows, variables):
    """With the significance test, which no peer has."""
    return _series(rows, variables)[0], None


def tefs_wrapper(rows, variables):
    request, train, test = _series(rows, variables)
    return request | {"surrogates": 0}, lambda: stock.wrapper_curves(train, test, ON_TREES)


def causal_map(rows, variables):
    """The variables are cells."""
    field, indices, _ = teleconnection(10 / variables**0.5, 280 * rows, SEED)

    def loop():
        for cell in field.rain.stack(cell=("lat", "lon")).dropna("cell").T:
            stock.pcmci_links(indices.assign(rain=cell)[: 210 * rows], ParCorr(), 3)

    return {"dataset_train": [field, indices.round(4)], "target_column_name": "rain"}, loop


def abstraction(rows, variables):
    """The variables are states of the detailed model."""
    problem = deepcopy(SURVEY_PROBLEM)
    problem["low"][-1]["bins"] = np.linspace(1, 7, 6 * variables + 1).tolist()
    return {
        "problem": problem,
        "dataset_train": field_trial(3000 * rows, SEED)[0],
        "dataset_abstract": field_trial(300 * rows, SEED + 1)[1],
    }, None


def cfl(rows, variables):
    fields = pacific(1500 * rows, 5 / variables**0.5, seed=SEED)
    return {"dataset_train": fields, "cause": ["wind"], "effect": ["sst"]}, None


def replin(rows, variables):
    return {
        "dataset_train": weather(4000 * rows, 0.05, 16 * variables, SEED).round(4),
        **WEATHER,
    }, None


def counterfactual(rows, variables):
    """A model is fitted to a chain of variables, and each test row is a case."""
    table = network(4 * variables, 2000 * rows, 0, SEED).sample(frac=1, random_state=SEED)
    names = list(table)
    return {
        "dataset_train": table.round(4),
        "edges": [f"{cause}:{effect}" for cause, effect in pairwise(names)],
        "treatment": names[0],
        "outcome": names[-1],
    }, None
