"""Line files up in time, for series, fields and samples alike. Values are steps × columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hawk.core.errors import InputError
from hawk.core.wording import listed
from hawk.data.prepare.directions import as_angles, as_vectors
from hawk.data.prepare.frequency import Axis, Frequency
from hawk.data.read.calendars import DAY, Stamps, month_start

_ALIKE = 1.05  # frequencies within this ratio are the same one, as weeks with and without restart


def coarsest(axes: Sequence[Axis]) -> Frequency:
    """The frequency that all of them can be averaged to."""
    least = min(axis.frequency.per_year for axis in axes)
    alike = [axis for axis in axes if axis.frequency.per_year <= least * _ALIKE]

    def rank(axis: Axis) -> tuple[float, bool, int]:
        # The shortest year leaves no day without a value.
        return -round(axis.frequency.per_year, 2), axis.frequency.span > 0, len(axis.steps)

    return max(alike, key=rank).frequency


def is_finer(own: Frequency, common: Frequency) -> bool:
    return own.per_year > common.per_year * _ALIKE


@dataclass(frozen=True)
class Resampling:
    """Which rows of a file fall into each step of the common frequency."""

    own: Axis
    axis: Axis
    rows: np.ndarray | slice  # those that fall into any
    firsts: np.ndarray  # where each step starts among them

    @classmethod
    def of(cls, axis: Axis, frequency: Frequency, label: str) -> Resampling:
        own = axis.frequency
        if _count_alike(own, frequency):
            return cls(axis, Axis(frequency, axis.steps), slice(None), np.arange(len(axis.steps)))
        centres, inside = own.centres(axis.steps), np.ones(len(axis.steps), bool)
        if frequency.kind == "fixed" and own.calendar != frequency.calendar:
            centres, inside = _by_date(centres, frequency.calendar, label)
        is_by_date = own.kind == frequency.kind == "fixed" and own.size == frequency.size <= DAY
        steps = (replace(frequency, offset=0) if is_by_date else frequency).steps_of(centres)
        if frequency.span and is_finer(own, frequency):
            inside &= centres.seconds < frequency.ends(steps).seconds
        steps, firsts = np.unique(steps[inside], return_index=True)
        return cls(axis, Axis(frequency, steps), slice(None) if inside.all() else inside, firsts)

    @property
    def averages(self) -> bool:
        return is_finer(self.own.frequency, self.axis.frequency)

    def mean(self, values: np.ndarray, turns: np.ndarray | None = None) -> np.ndarray:
        """A mean needs more than half of its interval. Columns with a full turn are directions."""
        values = values[self.rows]
        if not len(values) or (len(values) == len(self.firsts) and not self.averages):
            return values
        means = self._mean(values)
        if turns is not None and (circular := np.flatnonzero(turns)).size:
            vectors = self._mean(as_vectors(values[:, circular], turns[circular]))
            means[:, circular] = as_angles(vectors, turns[circular])
        return means

    def notes(self, label: str, directions: Sequence[str] = ()) -> list[str]:
        own, common = self.own.frequency, self.axis.frequency
        if self.averages:
            circular = f" Directions took a circular mean: {listed(directions, most=5)}."
            circular = circular if directions else ""
            return [
                f"{label} has a value for each {own.name}, and was averaged to the coarsest "
                f"frequency, one for each {self.axis.step_in_words}.{circular}"
            ]
        if own.is_dated and replace(own, calendar=common.calendar) != common:
            return [
                f"The steps of {label} ({self.own.step_in_words}) cover other times than "
                f"another file's ({self.axis.step_in_words}), and were paired by their middles."
            ]
        return []

    def _mean(self, values: np.ndarray) -> np.ndarray:
        present, frequency = ~np.isnan(values), self.axis.frequency
        counts = np.add.reduceat(present, self.firsts, axis=0, dtype=np.int32)
        kind = np.result_type(float, values)
        sums = np.add.reduceat(np.where(present, values, 0), self.firsts, axis=0, dtype=kind)
        needed = np.zeros(len(self.firsts))
        if self.averages:
            needed += self.own.frequency.per_year / frequency.per_year / 2
        if frequency.span:
            needed *= frequency.span / frequency.size
        elif frequency.kind == "in_year":  # its last step may be short
            steps = self.axis.steps
            needed *= (
                frequency.ends(steps).seconds - frequency.starts(steps).seconds
            ) / frequency.size
        return sums * np.where(counts > needed[:, None], 1, np.nan) / np.maximum(counts, 1)


def at_steps(own: np.ndarray, values: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """The rows at `steps`, out of those at `own`; NaN where there is none."""
    if np.array_equal(own, steps):
        return values
    rows = np.minimum(np.searchsorted(own, steps), len(own) - 1)
    return np.where((own[rows] == steps)[:, None], values[rows], np.nan)


def _count_alike(own: Frequency, other: Frequency) -> bool:
    if own.kind == other.kind == "months" and own.size == other.size:
        return own.offset == other.offset or own.size == 12  # years count by their middles
    return own == other or not other.is_dated


def _by_date(stamps: Stamps, calendar: str, label: str) -> tuple[Stamps, np.ndarray]:
    """The same dates in another calendar, and which of them it has."""
    if "360_day" in (stamps.calendar, calendar):
        raise InputError(
            f"{label} is in the {stamps.calendar} calendar and another file in the {calendar} "
            "one, so their days cannot be matched. Give at least one of them as monthly means."
        )
    moved = Stamps(month_start(stamps.months, calendar) + stamps.into_month, calendar)
    return moved, moved.months == stamps.months
