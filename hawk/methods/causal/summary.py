"""The verdict in words and in tables."""

from typing import Any

import pandas as pd

from hawk.methods.series.lagged import lags_in_words
from hawk.methods.verdict.drivers import Verdict
from hawk.prepare.prepared import Prepared
from hawk.wording import counted, listed

_SIGNS = {"positive": "raises it", "negative": "lowers it", "mixed": "raises or lowers it"}


def summary(data: Prepared, verdict: Verdict, max_lag: int) -> str:
    target, sentences = data.names[data.target], []
    causes = [
        f"{driver['name']} ({lags_in_words(driver['lags'], data.step)}; {_SIGNS[driver['sign']]})"
        for driver in verdict.drivers
        if driver["direction"] == "causes"
    ]
    unsure = [driver["name"] for driver in verdict.drivers if driver["direction"] != "causes"]
    if causes:
        sentences.append(f"{target} is driven by {listed(causes, 8)}.")
    if unsure:
        sentences.append(
            f"Within the same {data.step}, {target} is linked with {listed(unsure, 8)}, but the "
            "data do not tell which is cause and which is effect."
        )
    if not verdict.drivers:
        sentences.append(
            f"No driver of {target} was found among {counted(len(data.features), 'candidate')}, "
            f"looking up to {counted(max_lag, data.step)} back."
        )
    if verdict.effects:
        sentences.append(
            f"Within the same {data.step}, the data point from {target} to "
            f"{listed(verdict.effects, 8)}, not the other way."
        )
    if verdict.companions:
        sentences.append(
            f"The same-{data.step} link with {listed(verdict.companions, 8)} looks like an effect "
            f"of {target}, or like a hidden cause of both."
        )
    if verdict.drivers and (skill := verdict.skill):
        measured = "anomalies" if data.record.removed else "rows"
        sentences.append(
            f"On the held-out {measured}, R² is {skill['r2']:.2f}, against "
            f"{skill['baseline_r2']:.2f} from its own past alone (a gain of {skill['low']:.2f} to "
            f"{skill['high']:.2f}, with 95% confidence)."
        )
    return " ".join(sentences)


def driver_table(drivers: list[dict[str, Any]]) -> pd.DataFrame:
    columns = ["name", "lags", "direction", "sign", "shape", "strength", "p_value", "stability"]
    table = pd.DataFrame(drivers, columns=columns)
    table["lags"] = [" ".join(map(str, driver["lags"])) for driver in drivers]
    table["also_found_by"] = [", ".join(driver["methods"]) or None for driver in drivers]
    return table


def gain_table(verdict: Verdict) -> pd.DataFrame:
    models = [(f"Own past and {driver['name']}", driver["skill"]) for driver in verdict.drivers]
    if len(models) != 1:
        models.append(("Own past and all drivers" if models else "Own past", verdict.skill))
    return pd.DataFrame(
        [{"inputs": label, **skill} for label, skill in models if skill],
        columns=["inputs", "r2", "gain", "low", "high"],
    )
