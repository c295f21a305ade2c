"""Wind and sea temperature over the tropical Pacific, with planted El Niño-like regimes."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from scipy.ndimage import gaussian_filter
from scipy.signal import lfilter

REGIMES = ("La Niña", "neutral", "central El Niño", "eastern El Niño")
FOLLOWS = 0.9  # the chance that the sea is in the regime of the wind
# For each regime: longitude and strength of the wind's anomaly, then of the sea's.
_CENTRES = ((185, -2.5, 230, -1.8), (200, 0, 200, 0), (160, 2.5, 190, 1.6), (205, 3, 255, 2.6))


def pacific(days: int = 13_140, step: float = 2.5, lag: int = 0, seed: int = 0) -> xr.Dataset:
    """Daily fields, of 9 × 55 cells by default. The sea follows the wind after `lag` days.

    The wind also has two strong modes that the sea ignores, so clustering it alone misleads.
    """
    random = np.random.default_rng(seed)
    lat, lon = np.arange(-10, 10.1, step), np.arange(142.5, 277.6, step)

    def bump(centre: float, width: float, north: float = 0.0) -> np.ndarray:
        return np.exp(-(((lat[:, None] - north) / 7) ** 2) - ((lon - centre) / width) ** 2)

    def weather(size: float) -> np.ndarray:
        white = random.standard_normal((days, len(lat), len(lon)), np.float32)
        smooth = gaussian_filter(white, (0, 2.5 / step, 2.5 / step))
        return size * (smooth / smooth.std() + 0.3 * white)

    spells = random.choice(len(REGIMES), days + lag, p=(0.25, 0.4, 0.2, 0.15))
    regimes = np.repeat(spells, random.integers(3, 15, len(spells)))[: days + lag]
    wind_regime = regimes[lag:]
    strays = random.random(days) > FOLLOWS
    shift = strays * random.integers(1, len(REGIMES), days)
    sea_regime = (regimes[:days] + shift) % len(REGIMES)

    season = np.cos(2 * np.pi * np.arange(days) / 365.25)[:, None, None] * lat[:, None] / 10
    wind = np.array([size * bump(at, 22) for at, size, _, _ in _CENTRES])[wind_regime]
    for mode in (bump(250, 25, north=7), bump(225, 30, north=-8)):
        wind += 2.5 * lfilter([1], [1, -0.8], random.standard_normal(days))[:, None, None] * mode
    wind += weather(0.9) + 2 * season - 5 * bump(220, 50)
    sea = np.array([size * bump(at, 28) for _, _, at, size in _CENTRES])[sea_regime]
    sea += weather(0.5) + 1.5 * season + 29 - 4 * bump(275, 50)
    sea[:, (lat[:, None] < -2) & (lon < 149)] = np.nan  # New Guinea

    grid = ("time", "lat", "lon")
    return xr.Dataset(
        {
            "wind": (grid, wind.astype("f4"), {"long_name": "zonal wind", "units": "m s-1"}),
            "sst": (grid, sea.astype("f4"), {"long_name": "sea temperature", "units": "degC"}),
            "wind_regime": ("time", wind_regime.astype("i1")),
            "sst_regime": ("time", sea_regime.astype("i1")),
        },
        {
            "time": pd.date_range("1979-01-01", periods=days),
            "lat": ("lat", lat, {"units": "degrees_north", "standard_name": "latitude"}),
            "lon": ("lon", lon, {"units": "degrees_east", "standard_name": "longitude"}),
        },
    )


def request(folder: Path) -> dict[str, Any]:
    path = folder / "pacific.nc"
    pacific(days=3000, step=5).to_netcdf(path)
    return {"dataset_train": path, "cause": ["wind"], "effect": ["sst"]}
