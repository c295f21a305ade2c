"""Samples of variables at their lags."""

from collections.abc import Iterable, Sequence

import numpy as np

from hawk.core.errors import InputError
from hawk.core.wording import counted, listed
from hawk.data.prepare.prepared import Period, Prepared

type Node = tuple[int, int]  # (variable, lag)

FEWEST_SAMPLES = 10


def nodes_of(variables: Iterable[int], lags: Sequence[int]) -> list[Node]:
    return [(variable, lag) for variable in variables for lag in lags]


def lagged(period: Period, nodes: Sequence[Node]) -> np.ndarray:
    """Nodes × wanted times, with NaN where a lag reaches a gap or before the start."""
    steps = len(period.values)
    samples = np.full((len(nodes), steps), np.nan)
    for row, (variable, lag) in zip(samples, nodes, strict=True):
        row[lag:] = period.values[: max(steps - lag, 0), variable]
    return samples if period.wanted.all() else samples[:, period.wanted]


def complete(samples: np.ndarray) -> np.ndarray:
    """Which times have a value in every row."""
    return ~np.isnan(samples).any(axis=0)


def require_samples(data: Prepared, count: int, needed: int, options: str) -> None:
    if count < needed:
        raise InputError(
            f"Too few rows: these lags leave {counted(count, 'usable sample')} of the "
            f"{counted(data.record.rows_train, 'training row')}, and at least {needed} are needed. "
            f"Lower {options}, or give a longer record with fewer gaps."
        )


def lag_ranges(lags: Sequence[int]) -> list[str]:
    """Each lag, but a run of four or more as '4–9'."""
    runs = np.split(np.array(lags), np.flatnonzero(np.diff(lags) != 1) + 1)
    return [
        text
        for run in runs
        for text in ([f"{run[0]}–{run[-1]}"] if len(run) > 3 else map(str, run))
    ]


def lags_in_words(lags: Sequence[int], step: str) -> str:
    """'in the same month', '2 months earlier', '0 and 4–9 days earlier'."""
    if list(lags) == [0]:
        return f"in the same {step}"
    if step[0].isdigit():
        step = "step"  # not "1 8-day step"
    if len(lags) == 1:
        return f"{counted(lags[0], step)} earlier"
    return f"{listed(lag_ranges(lags))} {step}s earlier"
