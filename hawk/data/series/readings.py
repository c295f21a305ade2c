"""Targets that are read only now and then, such as a well beside daily rain."""

from dataclasses import replace

import numpy as np

from hawk.data.prepare.prepared import Period, Prepared

_SPARSE = 0.25  # the share of values that follow another, under which the last step is no guide


def is_sparse(values: np.ndarray) -> bool:
    present = ~np.isnan(values)
    return bool((present[1:] & present[:-1]).sum() < _SPARSE * present.sum())


def reading_interval(values: np.ndarray) -> int:
    """The usual number of steps from one value to the next."""
    return int(np.median(np.diff(np.flatnonzero(~np.isnan(values)))))


def at_readings(data: Prepared) -> Prepared:
    """For a sparse target, one row for each reading, with the other series' means since the last.

    Methods that need the step before have no samples otherwise.
    """
    target = data.train.values[:, data.target]
    if not is_sparse(target):
        return data
    spacing = reading_interval(target)
    note = (
        f"'{data.names[data.target]}' is read about once in {spacing} steps of one {data.step}. "
        "So in PCMCI+ and TEFS a lag is one reading, and the other series are means since the "
        "reading before."
    )

    def condensed(period: Period) -> Period:
        ends = np.flatnonzero(~np.isnan(period.values[:, data.target])) + 1
        starts = np.maximum(np.r_[0, ends][:-1], ends - 3 * spacing)

        def sums(values: np.ndarray) -> np.ndarray:
            totals = np.cumsum(np.pad(values, ((1, 0), (0, 0))), axis=0)
            return totals[ends] - totals[starts]

        counts = sums(~np.isnan(period.values))
        means = sums(np.nan_to_num(period.values)) / np.where(counts, counts, np.nan)
        means[:, data.target] = period.values[ends - 1, data.target]
        return Period(np.asfortranarray(means), period.wanted[ends - 1])

    record = replace(data.record, notes=[*data.record.notes, note])
    train, test = condensed(data.train), condensed(data.test)
    return replace(data, train=train, test=test, step="reading", record=record, recipe=None)
