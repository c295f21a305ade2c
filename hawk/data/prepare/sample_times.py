"""When samples were taken. Unlike the steps of a series, their times may repeat or be uneven."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import xarray as xr

from hawk.core.errors import InputError
from hawk.data.prepare.fields import array_timing
from hawk.data.prepare.frequency import UNDATED, Frequency
from hawk.data.prepare.intervals import time_axis
from hawk.data.prepare.runs import members_for
from hawk.data.read.arrays import BOUNDS
from hawk.data.read.calendars import DAY, Stamps, from_objects
from hawk.data.read.coordinates import is_dated
from hawk.data.read.table import Table
from hawk.data.read.time_columns import Timing, find_time


@dataclass(frozen=True)
class Times:
    steps: np.ndarray  # of each row, in the order of the file
    frequency: Frequency = UNDATED
    fault: InputError | None = None  # why a lag cannot be counted in these steps
    is_timed: bool = False  # by regular dates or step numbers, rather than by position

    def counted_like(self, other: Times) -> np.ndarray | None:
        """These rows in the steps of `other`, if both have dates in one calendar."""
        own, theirs = self.frequency, other.frequency
        if not (own.is_dated and theirs.is_dated and own.calendar == theirs.calendar):
            return None
        return self.steps if own == theirs else theirs.steps_of(own.centres(self.steps))


def times_along(dataset: xr.Dataset, dimension: str, label: str) -> Times:
    """Counted on the axis that a series with these times would have."""
    positions = np.arange(dataset.sizes[dimension])
    try:
        timing = _timing(dataset, dimension, label)
    except InputError as fault:
        return Times(positions, fault=fault)
    if timing.runs is not None:
        axis, order = time_axis(timing, label)
        members = members_for(list(timing.runs.categories), axis.steps)
        steps = members.place(timing.runs.codes[order], axis.steps)[np.argsort(order)]
        return Times(steps, replace(UNDATED, members=members), is_timed=True)
    times = timing.counter if timing.stamps is None else timing.stamps.seconds
    if times is None:
        return Times(positions)
    _, firsts, ranks = np.unique(times, return_index=True, return_inverse=True)
    stamps = timing.stamps and timing.stamps[firsts]
    try:
        axis, order = time_axis(replace(timing, stamps=stamps, counter=times[firsts]), label)
    except InputError as fault:
        if timing.stamps is None:
            return Times(ranks, fault=fault)
        days = Frequency("fixed", DAY, calendar=timing.stamps.calendar)
        return Times(days.steps_of(timing.stamps.centres), days, fault)
    repeats = InputError(
        f"{label} has duplicate times, so a lag cannot be counted. Keep one row for each time."
    )
    steps = np.zeros(len(firsts), np.int64)
    steps[order] = axis.steps
    return Times(steps[ranks], axis.frequency, repeats if len(firsts) < len(times) else None, True)


def sample_stamps(dataset: xr.Dataset, dimension: str) -> Stamps:
    stamps = from_objects(dataset[dimension].to_numpy())
    if BOUNDS[0] not in dataset.coords:
        return stamps
    return replace(stamps, bounds=np.column_stack([dataset[edge] for edge in BOUNDS]))


def _timing(dataset: xr.Dataset, dimension: str, label: str) -> Timing:
    if dimension not in dataset.indexes:  # a table's step numbers, and the labels of its runs
        columns = {
            str(name): own.to_numpy()
            for name, own in dataset.coords.variables.items()
            if own.dims == (dimension,)
        }
        return find_time(Table(pd.DataFrame(columns, range(dataset.sizes[dimension])), label, ""))
    timing = array_timing(dataset, dimension, label, [])
    if is_dated(dataset, dimension):
        timing.stamps = sample_stamps(dataset, dimension)
    return timing
