"""Real records with known causes, from the folder that HAWK_TEST_DATA names."""

import json

import pandas as pd
import xarray as xr

from benchmarks.systems import System

# No choice in the verdict was made on these.
HELD_OUT = {
    *("basin_02064000", "well_pumped", "danube_middle", "danube_inn"),
    *("flood_4", "flood_5", "flood_6", "models_2", "models_3"),
}


def _tables(folder, prefix):
    for file, truth in json.loads((folder / "truth" / "truth.json").read_text()).items():
        if file.startswith(prefix):
            table = pd.read_csv(folder / "truth" / file, index_col=0, parse_dates=True)
            links, sinks = [*map(tuple, truth["links"])], tuple(truth.get("drives_nothing", ()))
            yield System(file.removesuffix(".csv"), table, links, sinks=sinks)


def _bavaria(folder):
    layout = {"sep": ";", "decimal": ",", "skiprows": 10, "index_col": 0, "parse_dates": True}
    gauges = {
        name: pd.read_csv(folder / "truth" / f"{name}.csv", **layout)["Mittelwert"]
        for name in ("kempten", "dillingen", "lenggries")
    }
    return System("bavaria", pd.DataFrame(gauges), [("kempten", "dillingen")])


def _free_running_models(folder):
    """Climate models share their forcing, and cannot drive each other."""
    with xr.open_dataset(folder / "cf" / "cmip5_tas_pnw_mon.nc") as file:
        runs = file["tas"].sel(run="run1").load()
    joined = runs.sel(scen="historical", drop=True).fillna(runs.sel(scen="rcp85", drop=True))
    table = joined.to_pandas().dropna(axis=1, thresh=235).dropna()
    for group in range(4):
        yield System(f"models_{group}", table.iloc[:, group::4].iloc[:, :6], [])


def records(folder, held_out):
    sets = {
        "Basins and wells": _tables(folder, ("basin", "well")),
        "Daily river gauges": [*_tables(folder, "danube"), _bavaria(folder)],
        "Hourly flood gauges": _tables(folder, "flood"),
        "Free-running climate models": _free_running_models(folder),
    }
    return {
        name: [system for system in systems if (system.name in HELD_OUT) == held_out]
        for name, systems in sets.items()
    }
