"""The time axis of a file. Where it has time bounds, they decide each step's interval."""

import numpy as np

from hawk.core.wording import counted
from hawk.data.prepare.frequency import (
    UNDATED,
    Axis,
    Frequency,
    counted_axis,
    dated_axis,
    tidy_step,
)
from hawk.data.read.calendars import DAY, Stamps, usual_step
from hawk.data.read.time_columns import Timing

_FARTHEST_ZONE = 14 * 3600  # a local month may start this long before or after the month in UTC
_WHOLE = 0.75  # bounds from the first to the last reading cover at least this share of their step


def time_axis(timing: Timing, label: str) -> tuple[Axis, np.ndarray]:
    """The axis, and the timed rows in its order. The steps of runs rise only within each run."""
    if timing.stamps is not None:
        return interval_axis(timing.stamps, label)
    if timing.counter is None:
        rows = np.arange(len(timing.rows))
        return Axis(UNDATED, rows), rows
    if timing.runs is None:
        return counted_axis(timing.counter, label)
    distinct, ranks = np.unique(timing.counter, return_inverse=True)
    order = np.lexsort((ranks, timing.runs.codes))
    return Axis(UNDATED, counted_axis(distinct, label)[0].steps[ranks[order]]), order


def interval_axis(stamps: Stamps, label: str) -> tuple[Axis, np.ndarray]:
    if stamps.bounds is None:
        return dated_axis(stamps, label)
    rows = np.flatnonzero(~stamps.are_initial_states)
    rows = rows[np.argsort(stamps.bounds[rows, 0], kind="stable")]
    start, end = stamps.bounds[rows].T
    starts, step = Stamps(start, stamps.calendar), usual_step(start)
    # Bounds of no length, or from one common start, say nothing of the steps.
    if not (step and (end > start).all() and (np.diff(start) > 0).all()):
        return dated_axis(Stamps(stamps.seconds, stamps.calendar), label)
    axis = _fixed(starts, end, step) or _months(starts, end, step, stamps[rows])
    if axis is None or (np.diff(axis.steps) <= 0).any():  # such as ten-day periods
        axis = dated_axis(starts, label)[0]
    return axis, rows


def initial_states_in_words(count: int, label: str) -> str:
    return f"Left out of {label}, for time bounds of no length: {counted(count, 'record')}."


def _fixed(starts: Stamps, end: np.ndarray, step: float) -> Axis | None:
    size, start = tidy_step(step), starts.seconds
    inner = starts[1:] if len(start) > 2 else starts  # the first step may be cut short
    position = (inner.seconds - inner.seconds[0]) / size
    is_monthly = step >= 27.5 * DAY and np.ptp(inner.into_month) < DAY
    if is_monthly or np.abs(position - np.rint(position)).max() * size > min(size / 20, 3600):
        return None
    length = int(np.median(end - start))
    span = length if length < _WHOLE * size else 0
    # A running mean is longer than its step, and belongs to the step in its middle.
    offset = int(inner.seconds[0]) + max(length - size, 0) // 2
    offset = (round(offset / 60) * 60 if size >= 3600 else offset) % size
    if DAY % size == 0 and offset + (span or size) // 2 >= size:
        offset -= size
    frequency = Frequency("fixed", size, offset, calendar=starts.calendar, span=span)
    return Axis(frequency, frequency.steps_of(Stamps((start + end) // 2, starts.calendar)))


def _months(starts: Stamps, end: np.ndarray, step: float, stamps: Stamps) -> Axis | None:
    size = round(step / (30.44 * DAY))
    if step < 27.5 * DAY or abs(step / DAY - 30.44 * size) >= 3 + size:
        return None
    first = Stamps(starts.seconds + _FARTHEST_ZONE, starts.calendar).months
    last = Stamps(end - _FARTHEST_ZONE, starts.calendar).months
    span = max(int(np.median(last - first)) + 1, 1)
    if (excess := span - size) > 0:  # a running mean, or bounds halfway between the dates
        first = np.clip(stamps.months - size // 2, first + excess // 2, first + (excess + 1) // 2)
    # Bounds from the first to the last monthly date are a month short.
    span = 0 if span >= size or 2 <= span == size - 1 else span
    offset = int(np.bincount(first % size).argmax())
    if size == 12 and offset + (span or size) // 2 >= size:
        offset -= size
    frequency = Frequency("months", size, offset, calendar=starts.calendar, span=span)
    return Axis(frequency, (first - offset) // size)
