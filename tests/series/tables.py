"""Small tables with known truth, and awkward ones."""

import numpy as np
import pandas as pd

from hawk.examples.network import network

AWKWARD = (
    "plain",
    "ties",
    "constant",
    "copy",
    "near copy",
    "one feature",
    "noise",
    "gaps",
    "months",
)


def lagged_cause(rows, shape=lambda x: 0.9 * x, noise=0.5, seed=0):
    """target[t] = shape(x[t-1]) + noise, beside an unrelated series."""
    x, other, error = np.random.default_rng(seed).normal(size=(3, rows))
    return pd.DataFrame({"x": x, "other": other, "target": shape(np.roll(x, 1)) + noise * error})


def awkward(kind, seed, rows=240):
    """A table, and the options that go with it."""
    table, random = network(4, rows, 1, seed), np.random.default_rng(seed)
    options = {"anomalies": "none"}
    if kind == "ties":
        table = (2 * table).round() / 10
    elif kind == "constant":
        table["still"] = 4.0
    elif kind == "copy":
        table["twice"] = 2 * table["s001"] + 1
    elif kind == "near copy":
        table["twin"] = table["s001"] + 1e-3 * random.normal(size=rows)
    elif kind == "one feature":
        table = table[["s002", "target"]]
    elif kind == "noise":
        table[:] = random.normal(size=table.shape)
    elif kind == "gaps":
        table[["s001", "target"]] = table[["s001", "target"]].mask(random.random((rows, 2)) < 0.06)
    elif kind == "months":
        table.index = pd.date_range("1980", periods=rows, freq="MS")
        options["months"] = [11, 12, 1, 2, 3, 4]
    return table, options
