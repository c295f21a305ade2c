"""Bring series to one frequency and one span. Values are arrays of steps × columns."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hawk.errors import InputError
from hawk.prepare.frequency import Axis, Frequency
from hawk.read.calendars import Stamps, month_start

_ALIKE = 1.05  # frequencies within this ratio are the same one, as weeks with and without restart


def coarsest(axes: Sequence[Axis]) -> Frequency:
    """The frequency that all of them can be averaged to."""
    least = min(axis.frequency.per_year for axis in axes)
    alike = [axis for axis in axes if axis.frequency.per_year <= least * _ALIKE]
    # The shortest year leaves no day without a value.
    leader = max(alike, key=lambda axis: (-round(axis.frequency.per_year, 2), len(axis.steps)))
    return leader.frequency


def is_finer(own: Frequency, common: Frequency) -> bool:
    return own.per_year > common.per_year * _ALIKE


def resample(
    axis: Axis, values: np.ndarray, frequency: Frequency, label: str
) -> tuple[Axis, np.ndarray]:
    """The values at another frequency. A mean needs more than half of its period."""
    own = axis.frequency
    if own == frequency or (
        own.kind == "months" and own == replace(frequency, calendar=own.calendar)
    ):
        return Axis(frequency, axis.steps), values
    centres = own.centres(axis.steps)
    if frequency.kind == "fixed" and own.calendar != frequency.calendar:
        centres, exists = _by_date(centres, frequency.calendar, label)
        centres, values = centres[exists], values[exists]
    steps, firsts = np.unique(frequency.steps_of(centres), return_index=True)
    if not len(steps):
        return Axis(frequency, steps), values
    present = ~np.isnan(values)
    counts = np.add.reduceat(present, firsts, axis=0, dtype=np.int32)
    sums = np.add.reduceat(np.where(present, values, 0), firsts, axis=0, dtype=float)
    needed = own.per_year / frequency.per_year / 2 if is_finer(own, frequency) else 0
    if frequency.kind == "in_year":  # its last step may be short
        lengths = frequency.starts(steps + 1).seconds - frequency.starts(steps).seconds
        needed = needed * (lengths / frequency.size)[:, None]
    return Axis(frequency, steps), sums / np.where(counts > needed, counts, np.nan)


def at_steps(own: np.ndarray, values: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """The rows at `steps`, out of those at `own`; NaN where there is none."""
    if np.array_equal(own, steps):
        return values
    rows = np.minimum(np.searchsorted(own, steps), len(own) - 1)
    return np.where((own[rows] == steps)[:, None], values[rows], np.nan)


def _by_date(stamps: Stamps, calendar: str, label: str) -> tuple[Stamps, np.ndarray]:
    """The same dates in another calendar, and which of them it has."""
    if "360_day" in (stamps.calendar, calendar):
        raise InputError(
            f"{label} is in the {stamps.calendar} calendar and another file in the {calendar} "
            "one, so their days cannot be matched. Give at least one of them as monthly means."
        )
    moved = Stamps(month_start(stamps.months, calendar) + stamps.into_month, calendar)
    return moved, moved.months == stamps.months
