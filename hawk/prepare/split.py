"""Training and test rows, and their places on a regular grid of time steps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hawk import limits
from hawk.errors import InputError
from hawk.prepare.frequency import Axis
from hawk.wording import counted, listed

LEAST_ROWS = 20
_LONGEST_GAP = 2 * limits.LAG + 1  # no lag reaches across it, so a longer one may be cut to it
_COPIED_ROWS = 8


@dataclass(frozen=True)
class Grid:
    """One row for each step, missing ones included."""

    rows: np.ndarray  # where each real step lies
    wanted: np.ndarray

    def spread(self, values: np.ndarray, fill: float = np.nan) -> np.ndarray:
        if len(self.rows) == len(self.wanted):
            return np.ascontiguousarray(values, float)
        spread = np.full((len(self.wanted), values.shape[1]), fill, float)
        spread[self.rows] = values
        return spread


def training_rows(count: int, test_fraction: float) -> int:
    """How many of the first rows are for training."""
    return count - round(count * test_fraction)


def regular_grid(axis: Axis, months: Sequence[int], columns: int) -> Grid:
    steps = axis.steps
    rows = np.cumsum(np.minimum(np.diff(steps, prepend=steps[:1]), _LONGEST_GAP + 1))
    size = int(rows[-1]) + 1 if len(rows) else 0
    remedy = f"A step is one {axis.frequency.name}; average the rows to a longer one."
    limits.require_at_most(size, limits.ROWS, "time steps, with the missing ones", remedy)
    limits.require_at_most(size * columns, limits.VALUES, "values, with the missing ones", remedy)
    wanted = np.full(size, not months)
    if months:
        wanted[rows] = _in_months(axis, months)
    return Grid(rows, wanted)


def require_rows(count: int, where: str, remedy: str = "Give a longer series") -> None:
    if count < LEAST_ROWS:
        raise InputError(
            f"There are too few rows to train on: {where} {counted(count, 'row')}, and at least "
            f"{LEAST_ROWS} are needed. {remedy}."
        )


def refuse_shared_times(train: Axis, test: Axis) -> None:
    shared = np.intersect1d(train.steps, test.steps, assume_unique=True)
    if len(shared):
        raise InputError(
            f"The training and test data overlap in {counted(len(shared), 'time step')}, "
            f"{Axis(train.frequency, shared).span}, so the scores would not be held out. Remove "
            "those rows from one of them, or leave out dataset_test.",
            "dataset_test",
        )


def refuse_shared_rows(train: np.ndarray, test: np.ndarray) -> None:
    """With no dates, overlap shows as a run of rows that both have, and that is no mere habit."""
    if min(len(train), len(test)) < _COPIED_ROWS:
        return
    rows = [pd.util.hash_pandas_object(pd.DataFrame(part), index=False) for part in (train, test)]
    if 10 * rows[0].nunique() < 9 * len(train):
        return
    seen = rows[1].isin(rows[0].drop_duplicates(keep=False)).to_numpy()
    place = pd.Series(rows[0].index, rows[0]).groupby(level=0).first()
    offsets = place.reindex(rows[1][seen]).to_numpy() - np.flatnonzero(seen)
    if len(offsets) and (count := np.unique(offsets, return_counts=True)[1].max()) >= _COPIED_ROWS:
        raise InputError(
            f"The training and test data overlap: {counted(int(count), 'row')} of the test data "
            "repeat training rows in the same order, so the scores would not be held out. Remove "
            "them from one of the two, or leave out dataset_test.",
            "dataset_test",
        )


def _in_months(axis: Axis, months: Sequence[int]) -> np.ndarray:
    frequency = axis.frequency
    if not frequency.is_dated or frequency.per_year <= 1:
        lack = "one value for each " + frequency.name if frequency.is_dated else "no dates"
        raise InputError(
            f"The months {listed(months)} cannot be picked, because the data have {lack}. "
            "Leave out months, or give data with a date column.",
            "months",
        )
    covered = np.arange(frequency.size if frequency.kind == "months" else 1)
    own = (frequency.starts(axis.steps).months[:, None] + covered) % 12 + 1
    return np.isin(own, months).max(axis=1)
