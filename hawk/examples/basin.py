"""A river basin with known drivers, month by month."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter

TARGET = "river_flow"
DRIVERS = {"rainfall": [1], "snow_depth": [2], "air_temperature": [1]}


def basin(months: int = 720, seed: int = 0) -> pd.DataFrame:
    """Flow follows rain, snow and heat. The lake follows the flow; ENSO acts only through rain."""
    random = np.random.default_rng(seed)

    def persistent(memory: float, forcing: np.ndarray | float = 0.0) -> np.ndarray:
        return lfilter([1], [1, -memory], forcing + random.standard_normal(months))

    def earlier(series: np.ndarray, lag: int) -> np.ndarray:
        return np.concatenate([np.zeros(lag), series[:-lag]])

    enso, heat, wind = persistent(0.85), persistent(0.4), persistent(0.3)
    rain = persistent(0.1, 0.25 * earlier(enso, 1))
    snow = persistent(0.5, -0.3 * earlier(heat, 1))
    flow = persistent(0.4, 0.8 * earlier(rain, 1) + 0.4 * earlier(snow, 2) - 0.4 * earlier(heat, 1))
    lake = persistent(0.6, 0.6 * earlier(flow, 1))

    summer = -np.cos(2 * np.pi * np.arange(months) / 12)
    warming = np.arange(months) / 600
    columns = {
        "rainfall": 110 + 20 * summer + 20 * rain,
        "snow_depth": 70 - 35 * summer + 6 * snow,
        "air_temperature": 9 + 8 * summer + warming + 1.2 * heat,
        "enso_index": 0.5 * enso,
        "wind_speed": 4.5 - 0.8 * summer + 0.6 * wind,
        "lake_level": 193 + 0.4 * summer + 0.1 * lake,
        TARGET: 280 + 70 * summer + 25 * flow,
    }
    dates = pd.date_range("1961-01-01", periods=months, freq="MS", name="date")
    return pd.DataFrame(columns, index=dates).round(3)


def request(folder: Path) -> dict[str, Any]:
    table = basin()
    train, test = folder / "basin_train.csv", folder / "basin_test.csv"
    table[:540].to_csv(train)
    table[540:].to_csv(test)
    return {"dataset_train": train, "dataset_test": test, "target_column_name": TARGET}


def causal_request(folder: Path) -> dict[str, Any]:
    return request(folder) | {"pcmci_max_lag": 2, "tefs_max_lag_features": "2"}
