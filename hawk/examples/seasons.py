"""Rain and flow that share a season and a trend, which triples their apparent link."""

import numpy as np
import pandas as pd

SLOPE = 0.5  # of the flow on the rain


def river(
    rows: int = 1200, stations: int = 1, frequency: str = "MS", seed: int = 0
) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    dates = pd.date_range("1920", periods=rows // stations, freq=frequency).repeat(stations)
    season, trend = np.cos(2 * np.pi * dates.day_of_year / 365).to_numpy(), np.linspace(0, 1, rows)
    rain = 10 + 3 * season + 2 * trend + random.normal(size=rows)
    flow = SLOPE * rain + 4 * season + 3 * trend + 0.5 * random.normal(size=rows)
    dam = random.choice(["open", "shut"], rows)
    return pd.DataFrame({"date": dates, "rain": rain, "flow": flow - (dam == "shut"), "dam": dam})
