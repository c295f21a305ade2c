"""Training and test rows, and their places on a regular grid of time steps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hawk.core import limits
from hawk.core.errors import InputError
from hawk.core.wording import counted, listed
from hawk.data.prepare.frequency import Axis

LEAST_ROWS = 20
LONGEST_GAP = 2 * limits.LAG + 1  # no lag reaches across it, so a longer one may be cut to it
VALIDATION_FRACTION = 0.2


@dataclass(frozen=True)
class Grid:
    """One row for each step, missing ones included."""

    rows: np.ndarray  # where each real step lies
    wanted: np.ndarray

    def spread(self, values: np.ndarray, fill: float = np.nan) -> np.ndarray:
        if len(self.rows) == len(self.wanted):
            return values
        spread = np.full((len(self.wanted), values.shape[1]), fill, float, order="F")
        spread[self.rows] = values
        return spread


def training_rows(count: int, test_fraction: float) -> int:
    """How many of the rows are for training: at least one."""
    return max(count - round(count * test_fraction), 1)


def hold_out(
    count: int, fraction: float, seed: int, in_time: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Positions kept and positions held out, each ascending.

    Neighbours in time are alike, so there the last rows are held out, not random ones.
    """
    order = np.arange(count) if in_time else np.random.default_rng(seed).permutation(count)
    kept = training_rows(count, fraction)
    return np.sort(order[:kept]), np.sort(order[kept:])


def regular_grid(axis: Axis, months: Sequence[int], columns: int) -> Grid:
    steps = axis.steps
    rows = np.cumsum(np.minimum(np.diff(steps, prepend=steps[:1]), LONGEST_GAP + 1))
    size = int(rows[-1]) + 1 if len(rows) else 0
    remedy = f"A step is one {axis.frequency.name}; average the rows to a longer one."
    limits.require_at_most(size, limits.ROWS, "time steps, with the missing ones", remedy)
    limits.require_at_most(size * columns, limits.VALUES, "values, with the missing ones", remedy)
    wanted = np.full(size, not months)
    if months:
        wanted[rows] = _in_months(axis, months)
    return Grid(rows, wanted)


def require_rows(
    count: int, where: str, remedy: str, least: int = LEAST_ROWS, option: str | None = None
) -> None:
    if count < least:
        raise InputError(
            f"There are too few rows to train on: {where} {counted(count, 'row')}, and at least "
            f"{least} are needed. {remedy}.",
            option,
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
    covered = np.arange(frequency.span or frequency.size if frequency.kind == "months" else 1)
    # A day may start on the evening before its date.
    dates = (
        frequency.centres
        if frequency.kind == "fixed" and frequency.offset < 0
        else frequency.starts
    )
    own = (dates(axis.steps).months[:, None] + covered) % 12 + 1
    return np.isin(own, months).max(axis=1)
