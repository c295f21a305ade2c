"""Monthly rainfall over the globe, driven in known regions by two of three climate indices."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from scipy.signal import lfilter

# Driver, lag, then the latitude, longitude, radius and strength of its region.
REGIONS = (
    ("enso", 1, 0, 200, 35, 0.9),
    ("enso", 1, -10, 120, 25, -0.8),
    ("nao", 0, 55, 0, 25, 0.7),
)


def teleconnection(
    step: float = 10,
    months: int = 600,
    seed: int = 0,
    regions: tuple = REGIONS,
    masked: bool = True,
) -> tuple[xr.Dataset, pd.DataFrame, xr.DataArray]:
    """The field, the indices, and each true effect by driver and lag.

    Everything has memory, seasons and a trend. `iod` follows `enso`, so it is correlated with the
    rain and drives none of it. The far south is `masked`.
    """
    random = np.random.default_rng(seed)
    lat, lon = np.arange(step / 2 - 90, 90, step), np.arange(step / 2, 360, step)
    shocks = random.standard_normal((3, months))
    enso, nao = lfilter([0.6], [1, -0.8], shocks[0]), lfilter([0.95], [1, -0.3], shocks[1])
    iod = lfilter([0.6], [1, -0.5], shocks[2] + 0.7 * np.r_[0, enso[:-1]])
    time = pd.date_range("1971-01-01", periods=months, freq="MS", name="time")
    indices = pd.DataFrame({"enso": enso, "nao": nao, "iod": iod}, time)
    coordinates = {
        "lat": ("lat", lat, {"units": "degrees_north", "standard_name": "latitude"}),
        "lon": ("lon", lon, {"units": "degrees_east", "standard_name": "longitude"}),
    }
    effects = xr.DataArray(
        np.zeros((3, 4, len(lat), len(lon))),
        {"driver": list(indices), "lag": range(4), **coordinates},
        ("driver", "lag", "lat", "lon"),
    )
    rain = random.standard_normal((months, len(lat), len(lon)), np.float32)
    for driver, lag, north, east, radius, strength in regions:
        away = np.hypot(lat[:, None] - north, ((lon - east + 180) % 360 - 180) / 1.5) / radius
        effect = np.where(away < 1, strength * (1 - away**2 / 2), 0)
        effects.loc[driver, lag] += effect
        cause = indices[driver].shift(lag, fill_value=0).to_numpy()
        rain[:, away < 1] += np.outer(cause, effect[away < 1])
    memory = random.uniform(0.1, 0.8, rain.shape[1:]).astype("f4")
    for month in range(1, months):
        rain[month] += memory * rain[month - 1]
    season = np.outer(np.cos(2 * np.pi * np.arange(months) / 12), np.sin(np.radians(lat)))
    rain += (12 - 3 * season + np.linspace(0, 1, months)[:, None])[..., None]
    if masked:
        rain[:, lat < -70] = effects.values[:, :, lat < -70] = np.nan
    field = {"rain": (("time", "lat", "lon"), rain, {"units": "mm/day"})}
    return xr.Dataset(field, {"time": time, **coordinates}), indices, effects


def showers(wet: float, cells: int, steps: int = 600, seed: int = 0) -> xr.Dataset:
    """Two unrelated fields, `rain` and `snow`, that are zero but for a `wet` share of the steps."""
    random = np.random.default_rng(seed)
    shape, time = (2, steps, cells), pd.date_range("1971", periods=steps, freq="MS")
    rain, snow = random.gamma(0.6, size=shape) * (random.random(shape) < wet)
    fields = {"rain": (("time", "cell"), rain), "snow": (("time", "cell"), snow)}
    return xr.Dataset(fields, {"time": time})


def request(folder: Path) -> dict[str, Any]:
    field, indices, _ = teleconnection(months=360)
    field.to_netcdf(folder / "rain.nc")
    indices.round(4).to_csv(folder / "indices.csv")
    return {
        "dataset_train": [folder / "rain.nc", folder / "indices.csv"],
        "target_column_name": "rain",
        "max_lag": 2,
    }
