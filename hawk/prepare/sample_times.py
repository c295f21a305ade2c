"""When samples were taken. Unlike the steps of a series, their times may repeat or be uneven."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from hawk.errors import InputError
from hawk.prepare.fields import time_axis
from hawk.prepare.frequency import UNDATED, Frequency
from hawk.read.calendars import DAY, from_objects
from hawk.read.coordinates import is_dated


@dataclass(frozen=True)
class Times:
    steps: np.ndarray  # of each row, in the order of the file
    frequency: Frequency = UNDATED
    fault: InputError | None = None  # why a lag cannot be counted in these steps

    def counted_like(self, other: Times) -> np.ndarray | None:
        """These rows in the steps of `other`, if both have dates in one calendar."""
        own, theirs = self.frequency, other.frequency
        if not (own.is_dated and theirs.is_dated and own.calendar == theirs.calendar):
            return None
        return self.steps if own == theirs else theirs.steps_of(own.centres(self.steps))


def times_along(dataset: xr.Dataset, dimension: str, label: str) -> Times:
    if dimension not in dataset.indexes:
        return Times(np.arange(dataset.sizes[dimension]))
    times = dataset[dimension].to_numpy()
    if pd.isna(times).any():
        fault = InputError(f"Some samples of {label} have no time. Remove them.")
        return Times(np.arange(len(times)), fault=fault)
    distinct, ranks = np.unique(times, return_inverse=True)
    try:
        axis = time_axis(xr.Dataset(coords={dimension: distinct}), label, dimension)[1]
    except InputError as fault:
        if not is_dated(dataset, dimension):
            return Times(ranks, fault=fault)
        stamps = from_objects(times)
        days = Frequency("fixed", DAY, calendar=stamps.calendar)
        return Times(days.steps_of(stamps), days, fault)
    repeats = InputError(
        f"{label} has duplicate times, so a lag cannot be counted. Keep one row for each time."
    )
    return Times(axis.steps[ranks], axis.frequency, repeats if len(distinct) < len(times) else None)
