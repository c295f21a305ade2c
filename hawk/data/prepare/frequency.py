"""The regular step of a series, and the number of each row's step."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from hawk.core.errors import InputError
from hawk.data.read.calendars import DAY, MONTH_NAMES, Stamps, month_start, usual_step, year_length


@dataclass(frozen=True)
class Members:
    """Runs that share one axis: each starts `stride` steps after the one before."""

    labels: tuple[str, ...]
    stride: int
    first: int  # the lowest step number within a run
    origin: int = 0  # the step of the axis at which the first run starts

    def place(self, runs: np.ndarray, steps: np.ndarray) -> np.ndarray:
        return self.origin + runs.astype(np.int64) * self.stride + steps - self.first


@dataclass(frozen=True)
class Frequency:
    """How time is cut into numbered steps.

    `fixed` steps last `size` seconds, and `months` steps `size` months; both start at `offset`.
    `in_year` and `in_month` steps last `size` seconds, and start again after `count` of them.
    `undated` steps are only counted.

    The interval of a step is all of it, or its first `span` seconds or months, as for winter means.
    Years, days and parts of days have the number of the calendar's own one that holds their middle.
    """

    kind: Literal["fixed", "months", "in_year", "in_month", "undated"]
    size: int = 1
    offset: int = 0
    count: int = 1
    calendar: str = "standard"
    span: int = 0
    members: Members | None = None

    @property
    def is_dated(self) -> bool:
        return self.kind != "undated"

    @property
    def per_year(self) -> float:
        if self.kind == "fixed":
            return year_length(self.calendar) / self.size
        return {"months": 12 / self.size, "in_month": 12 * self.count}.get(self.kind, self.count)

    @property
    def name(self) -> str:
        if self.kind == "undated":
            return "step"
        if self.kind == "months":
            if self.size % 12:
                return {1: "month", 3: "season"}.get(self.size, f"{self.size}-month step")
            return "year" if self.size == 12 else f"{self.size // 12}-year step"
        if self.size == 7 * DAY:
            return "week"
        units = {"day": DAY, "hour": 3600, "minute": 60, "second": 1}
        unit = next(unit for unit, length in units.items() if self.size % length == 0)
        return unit if self.size == units[unit] else f"{self.size // units[unit]}-{unit} step"

    def steps_of(self, stamps: Stamps) -> np.ndarray:
        """The step in which each moment lies."""
        if self.kind == "fixed":
            return (stamps.seconds - self.offset) // self.size
        if self.kind == "months":
            return (stamps.months - self.offset) // self.size
        yearly = self.kind == "in_year"
        rounds = stamps.months // (12 if yearly else 1)
        into = stamps.into_year if yearly else stamps.into_month
        return rounds * self.count + np.minimum(into // self.size, self.count - 1)

    def starts(self, steps: np.ndarray) -> Stamps:
        if self.kind == "fixed":
            return Stamps(steps * self.size + self.offset, self.calendar)
        if self.kind == "months":
            return Stamps(
                month_start(steps * self.size + self.offset, self.calendar), self.calendar
            )
        rounds, within = np.divmod(steps, self.count)
        months = rounds * (12 if self.kind == "in_year" else 1)
        return Stamps(month_start(months, self.calendar) + within * self.size, self.calendar)

    def ends(self, steps: np.ndarray) -> Stamps:
        if self.span:
            return replace(self, offset=self.offset + self.span).starts(steps)
        return self.starts(steps + 1)

    def centres(self, steps: np.ndarray) -> Stamps:
        return Stamps((self.starts(steps).seconds + self.ends(steps).seconds) // 2, self.calendar)

    def text(self, step: int) -> str:
        if self.members:
            run, within = divmod(step - self.members.origin, self.members.stride)
            return f"step {within + self.members.first:,} of run {self.members.labels[run]}"
        if not self.is_dated:
            return f"step {step:,}"
        if (self.kind, self.size) == ("months", 12):
            return f"{step + 1970:04}"
        start = self.starts(np.array([step])).text(0)
        return start[: -6 if self.size % 12 == 0 else -3] if self.kind == "months" else start


UNDATED = Frequency("undated")


@dataclass(frozen=True)
class Axis:
    frequency: Frequency
    steps: np.ndarray  # int64, rising; a jump is a gap in time

    @property
    def step_in_words(self) -> str:
        """With its interval, where the name does not tell it: 'year, Nov to Mar'."""
        own, first = self.frequency, self.steps[:1]
        if not (len(first) and (own.offset or own.span)):
            return own.name
        start, end = own.starts(first), own.ends(first)
        if own.kind != "months":
            return f"{own.name}, such as {start.text(0)} to {end.text(0)}"
        months = dict.fromkeys(
            MONTH_NAMES[m % 12].title() for m in (*start.months, *end.months - 1)
        )
        return f"{own.name}, {'' if own.size == 12 else 'such as '}{' to '.join(months)}"

    @property
    def member(self) -> np.ndarray:
        """The run of each step, as a position among the frequency's members."""
        members = self.frequency.members
        return (self.steps - members.origin) // members.stride if members else 0 * self.steps

    @property
    def span(self) -> str:
        return " to ".join(self.frequency.text(int(step)) for step in self.steps[[0, -1]])


def dated_axis(stamps: Stamps, label: str) -> tuple[Axis, np.ndarray]:
    """The axis of these times, and the order that sorts their rows."""
    order = np.argsort(stamps.seconds, kind="stable")
    stamps = stamps[order]
    _refuse_repeats(np.diff(stamps.seconds) == 0, stamps, label)
    step = usual_step(stamps.seconds)
    if not step:
        raise InputError(f"{label} has a single time step, which is too few rows. Give a series.")
    for reading in (_by_months, _by_fixed_days, _by_parts_of_month, _by_parts_of_year, _by_clock):
        axis = reading(stamps, step)
        if axis is not None and (np.diff(axis.steps) > 0).all():
            return axis, order
    gaps = np.diff(stamps.seconds) / step
    row = int(np.abs(gaps - np.maximum(np.rint(gaps), 1)).argmax())
    size = Frequency("fixed", tidy_step(step)).name
    raise InputError(
        f"The times in {label} are not regular: most are one {size} apart, but "
        f"{stamps.text(row)} is followed by {stamps.text(row + 1)}. Remove duplicate times, "
        "or average the rows to a regular step."
    )


def counted_axis(counter: np.ndarray, label: str) -> tuple[Axis, np.ndarray]:
    """The same for a column of step numbers, or of times in no calendar."""
    order = np.argsort(counter, kind="stable")
    counter = counter[order]
    step = usual_step(counter) or 1
    jumps = np.diff(counter) / step
    odd = (np.rint(jumps) < 1) | (np.abs(jumps - np.rint(jumps)) > 0.25) | ~(jumps < 1e9)
    if odd.any() or not abs(counter[0] / step) < 1e15:
        row = int(odd.argmax()) if odd.any() else 0
        raise InputError(
            f"The time column of {label} has duplicate or irregular times, at {counter[row]:g}. "
            "Give one row for each regular step."
        )
    steps = np.cumsum([np.rint(counter[0] / step), *np.rint(jumps)]).astype(np.int64)
    return Axis(UNDATED, steps), order


def _refuse_repeats(repeats: np.ndarray, stamps: Stamps, label: str) -> None:
    if repeats.any():
        raise InputError(
            f"{label} has duplicate times: {stamps.text(int(repeats.argmax()))} appears more than "
            "once. Keep one row for each time, or give the times in full, in UTC if they are "
            "hours. Of several stations, choose one with select, such as station=NAME."
        )


def _by_months(stamps: Stamps, step: float) -> Axis | None:
    if step < 27.5 * DAY:
        return None
    months, day = stamps.months, float(np.median(stamps.into_month)) / DAY
    size = max(1, round(step / (30.44 * DAY)))
    if size % 12 == 0:
        offset = int(months[0]) // 12 * 12 % size
    else:  # a season is stamped at its start, its end or its middle
        before = 0 if day < 5 else size - 1 if day > 25 else size // 2
        offset = (int(np.bincount(months % size).argmax()) - before) % size
    frequency = Frequency("months", size, offset, calendar=stamps.calendar)
    is_near = abs(step / DAY - 30.44 * size) < 3 + size
    return Axis(frequency, frequency.steps_of(stamps)) if is_near else None


def _by_fixed_days(stamps: Stamps, step: float) -> Axis | None:
    """Whole days, at whichever hour they are stamped."""
    days, size = stamps.seconds // DAY, round(step / DAY)
    if abs(step / DAY - size) > 0.15 or not size or (np.diff(days) % size).any():
        return None
    frequency = Frequency("fixed", size * DAY, int(days[0] % size) * DAY, calendar=stamps.calendar)
    return Axis(frequency, frequency.steps_of(stamps))


def _by_parts_of_month(stamps: Stamps, step: float) -> Axis | None:
    """Ten-day periods, half months, and six pentads to a month."""
    count = round(30.4 * DAY / step)
    if count not in (2, 3, 6) or len(np.unique(stamps.into_month // DAY)) > count + 3:
        return None
    frequency = Frequency("in_month", 30 // count * DAY, count=count, calendar=stamps.calendar)
    return Axis(frequency, frequency.steps_of(stamps))


def _by_parts_of_year(stamps: Stamps, step: float) -> Axis | None:
    """Composites that start again each January, such as the 8-day ones of MODIS."""
    size = round(step / DAY)
    if size < 2:
        return None
    days = stamps.into_year // DAY
    shift = int(np.bincount(days % size).argmax())
    within = np.rint((days - shift) / size).astype(np.int64)
    is_off = np.abs(days - shift - within * size) > 1
    if within.min() < 0 or (is_off & (days < 365 - size)).any():
        return None
    count = max(int(within.max()) + 1, round(365 / size))
    frequency = Frequency("in_year", size * DAY, count=count, calendar=stamps.calendar)
    return Axis(frequency, stamps.months // 12 * count + within)


def _by_clock(stamps: Stamps, step: float) -> Axis | None:
    """Any fixed step, with stamps that may be a little early or late."""
    size, first = tidy_step(step), int(stamps.seconds[0])
    position = (stamps.seconds - first) / size
    if np.abs(position - np.rint(position)).max() > 0.35:
        return None
    # Steps within a day start on the clock, whether they are stamped at 00:00 or at 00:30.
    offset = 0 if DAY % size == 0 else first % size
    start = (first - offset + size // 10) // size
    frequency = Frequency("fixed", size, offset, calendar=stamps.calendar)
    return Axis(frequency, start + np.rint(position).astype(np.int64))


def tidy_step(step: float) -> int:
    unit = next((u for u in (DAY, 3600, 60) if abs(step / u - max(1, round(step / u))) < 0.1), 1)
    return round(step / unit) * unit
