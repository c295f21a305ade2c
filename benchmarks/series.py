"""PCMCI+ and TEFS through the Python API, beside the stock libraries on one core each."""

import sys
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from tigramite.independence_tests.cmiknn import CMIknn
from tigramite.independence_tests.parcorr import ParCorr
from tigramite.independence_tests.robust_parcorr import RobustParCorr

import hawk
from benchmarks import stock
from benchmarks.measuring import cores, print_table, seconds, timed
from hawk.examples.network import network

AS_IT_IS = {"anomalies": "none", "test_fraction": 0}


class Case(NamedTuple):
    name: str
    ours: Callable  # both return an answer that the other's should equal
    theirs: Callable


def pcmci(variables, rows, max_lag, test="ParCorr", gaps=0.0):
    table = network(variables, rows, max_lag, seed=101)
    table = table.mask(np.random.default_rng(0).random(table.shape) < gaps)
    theirs = {
        "ParCorr": ParCorr,
        "RobustParCorr": RobustParCorr,
        "CMIknn": partial(CMIknn, sig_samples=500, sig_blocklength=10, workers=1),
    }[test]
    name = f"PCMCI+ {test}, {variables} variables × {rows:,} rows, lag {max_lag}"

    def ours():
        found = hawk.pcmci(dataset_train=table, max_lag=max_lag, test=test, **AS_IT_IS).to_dict()
        return stock.link_set(found["links"])

    return Case(
        name + (f", {gaps:.0%} missing" if gaps else ""),
        ours,
        lambda: stock.pcmci_links(table, theirs(), max_lag),
    )


def tefs(features, rows, peer=stock.tefs_order, remark=""):
    table, directions = network(features + 1, rows, 1, seed=102), ("forward", "backward")

    def ours():
        found = hawk.tefs(dataset_train=table, surrogates=0, **AS_IT_IS).to_dict()
        return [[entry["name"] for entry in found[way]["ranking"]] for way in directions]

    name = f"TEFS in both directions, {features} features × {rows:,} rows{remark}"
    return Case(name, ours, lambda: [peer(table, way) for way in directions])


def compared(case):
    name, ours, theirs = case
    with cores(1):
        answer, fast = timed(ours, 10)  # the first loads the kernels
        expected, slow = timed(theirs)
    with cores(2):
        both = timed(ours, 10)[1]
    same = "yes" if answer == expected else "no"
    return name, seconds(slow), seconds(fast), f"{slow / fast:.0f}×", same, f"{fast / both:.2f}×"


def compare(cases, only):
    headings = ["Work", "Stock", "Hawk", "Ratio", "Same answer", "Gain from a second core"]
    print_table(headings, (compared(case) for case in cases if only in case.name))


def main(only=""):
    cases = [
        pcmci(20, 2000, 5),
        pcmci(40, 5000, 5),
        pcmci(20, 2000, 5, gaps=0.05),
        pcmci(10, 2000, 3, "RobustParCorr"),
        pcmci(3, 800, 1, "CMIknn"),
        tefs(10, 900),
        tefs(10, 5000),
    ]
    compare(cases, only)


if __name__ == "__main__":
    main(*sys.argv[1:])
