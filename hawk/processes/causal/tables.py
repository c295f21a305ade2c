"""The tables of `causal`."""

from collections.abc import Iterable
from dataclasses import asdict

import pandas as pd

from hawk.data.series.lagged import lag_ranges
from hawk.processes.causal.grid import TefsRun
from hawk.processes.causal.verdict.result import Verdict


def driver_table(verdict: Verdict) -> pd.DataFrame:
    columns = ["name", "lags", "direction", "sign", "shape", "strength", "p_value", "stability"]
    rows = [
        vars(driver)
        | {"lags": " ".join(lag_ranges(driver.lags))}
        | {"also_found_by": ", ".join(driver.methods) or None}
        for driver in verdict.drivers
    ]
    return pd.DataFrame(rows, columns=[*columns, "also_found_by"])


def slope_table(verdict: Verdict) -> pd.DataFrame:
    rows = [
        vars(link) | {"name": driver.name, "first_lag": link.lags[0], "last_lag": link.lags[-1]}
        for driver in verdict.drivers
        for link in driver.links
    ]
    columns = ["name", "first_lag", "last_lag", "direction", "sign", "slope", "low", "high", "net"]
    return pd.DataFrame(rows, columns=columns)


def gain_table(verdict: Verdict) -> pd.DataFrame:
    models = [(f"Own past and {driver.name}", driver.skill) for driver in verdict.drivers]
    if len(models) != 1:
        models.append(("Own past and all drivers" if models else "Own past", verdict.skill))
    return pd.DataFrame(
        [{"inputs": label, **asdict(skill)} for label, skill in models if skill],
        columns=["inputs", "r2", "gain", "low", "high"],
    )


def ranking_table(runs: list[TefsRun]) -> pd.DataFrame:
    def spaced(lags: Iterable[int]) -> str:
        return " ".join(map(str, lags))

    return pd.DataFrame(
        {
            "feature_lags": spaced(one.entry.lagfeatures),
            "target_lags": spaced(one.entry.lagtarget),
            "direction": one.entry.direction,
            "rank": position,
            "name": feature.name,
            "transfer_entropy": feature.transfer_entropy,
            "selected": feature.name in one.entry.selected,
            "r2": one.curve.test_r2[position],
        }
        for one in runs
        for position, feature in enumerate(one.entry.ranking, 1)
    )
