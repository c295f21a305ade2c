"""Stations with random causal graphs."""

import numpy as np
import pandas as pd
import xarray as xr

NAMES = ("x", "b", "soil", "target", "air")


def tangled(stations, steps=300, gaps=0.0):
    """Each station has its own random graph among two shared series and three fields."""
    random = np.random.default_rng(stations)
    values = random.standard_normal((steps, stations, 5))
    values[:, :, :2] = values[:, :1, :2]
    weights = random.choice([-0.35, 0, 0, 0, 0.35], (3, stations, 5, 5))
    weights[0] = np.triu(weights[0] * 2, 1)
    weights[1:] *= 0.5
    weights[..., :2] = 0
    for step in range(2, steps):
        for effect in range(2, 5):
            past = values[step - 2 : step + 1][::-1]
            values[step, :, effect] += np.einsum("lsv,lsv->s", past, weights[..., effect])
    values[:, :, 2:][random.random((steps, stations, 3)) < gaps] = np.nan
    data = {name: ("time", values[:, 0, at]) for at, name in enumerate(NAMES[:2])}
    for at, name in enumerate(NAMES[2:], 2):
        data[name] = ("time", "station"), values[:, :, at]
    return xr.Dataset(data, {"time": pd.date_range("1980", periods=steps, freq="MS")})
