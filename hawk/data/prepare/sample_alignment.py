"""Files of samples, lined up in time by the rules for series."""

import math
from functools import reduce

import numpy as np
import pandas as pd
import xarray as xr

from hawk.core.errors import InputError
from hawk.core.wording import listed
from hawk.data.prepare.align import Resampling, coarsest, is_finer
from hawk.data.prepare.directions import full_turn
from hawk.data.prepare.frequency import Axis, Frequency
from hawk.data.prepare.sample_times import Times, sample_stamps, times_along
from hawk.data.prepare.split import LEAST_ROWS
from hawk.data.read.arrays import BOUNDS
from hawk.data.read.coordinates import is_dated, is_time


def line_up(
    parts: list[xr.Dataset], labels: list[str], along: str, notes: list[str]
) -> list[xr.Dataset]:
    """Each part at the steps that all of them share. Empty if no regular time pairs them."""
    if not is_time(parts[0], along):
        return []
    times = [times_along(part, along, label) for part, label in zip(parts, labels, strict=True)]
    if len({own.frequency.is_dated for own in times}) > 1:
        return []
    regular = [Axis(own.frequency, own.steps) for own in times if own.is_timed]
    is_paired = all(
        own.frequency == times[0].frequency and np.array_equal(own.steps, times[0].steps)
        for own in times
    )
    if is_paired and len(regular) == len(times):
        return _with_times_of(0, parts, along)
    if not regular or (len(regular) < len(times) and not times[0].frequency.is_dated):
        return []
    frequency = coarsest(regular)
    if any(own.frequency.members != frequency.members for own in times):
        raise InputError(
            f"{listed(labels)} do not hold the same runs, so they cannot be lined up. Give every "
            "variable for every run, in the same order."
        )
    placed = [
        _at_frequency(part, along, own, frequency, label, notes)
        for part, own, label in zip(parts, times, labels, strict=True)
    ]
    shared = reduce(np.intersect1d, (steps for steps, _ in placed))
    parts = [part.isel({along: np.searchsorted(steps, shared)}) for steps, part in placed]
    leader = next(at for at, own in enumerate(times) if own.is_timed and own.frequency == frequency)
    return _with_times_of(leader, parts, along)


def at_one_frequency(
    periods: list[xr.Dataset], labels: list[str], along: str, notes: list[str]
) -> list[xr.Dataset]:
    """Periods of one record, such as early months and recent days, at their coarsest step."""
    if not all(is_dated(own, along) and own.sizes[along] >= LEAST_ROWS for own in periods):
        return periods
    times = [times_along(own, along, label) for own, label in zip(periods, labels, strict=True)]
    frequency = coarsest([Axis(own.frequency, own.steps) for own in times])
    is_unclear = any(own.fault or own.frequency.calendar != frequency.calendar for own in times)
    if is_unclear or not any(is_finer(own.frequency, frequency) for own in times):
        return periods
    averaged = []
    for period, own, label in zip(periods, times, labels, strict=True):
        steps, period = _at_frequency(period, along, own, frequency, label, notes)
        edges = (along, frequency.starts(steps).seconds), (along, frequency.ends(steps).seconds)
        averaged.append(period.assign_coords(dict(zip(BOUNDS, edges, strict=True))))
    return averaged


def without_overlap(periods: list[xr.Dataset], along: str) -> list[xr.Dataset]:
    """A stretch that two files both hold counts once. With other values, they are other samples."""
    if not all(is_dated(own, along) and own.indexes[along].is_unique for own in periods):
        return periods
    kept = periods[:1]
    for period in periods[1:]:
        is_new = ~period.indexes[along].isin(kept[-1].indexes[along])
        if not is_new.all():
            again = period.isel({along: ~is_new})
            before = kept[-1].sel({along: again.indexes[along]}).variables
            if all(own.equals(before[name]) for name, own in again.data_vars.variables.items()):
                period = period.isel({along: is_new})
        kept.append(period)
    return kept


def _at_frequency(
    part: xr.Dataset, along: str, times: Times, frequency: Frequency, label: str, notes: list[str]
) -> tuple[np.ndarray, xr.Dataset]:
    order = np.argsort(times.steps, kind="stable")
    axis = Axis(times.frequency, times.steps[order])
    if not times.is_timed or (times.fault and not is_finer(times.frequency, frequency)):
        # Uneven times have no interval to average over, but each lies in one step.
        if not is_dated(part, along) or pd.isna(part[along].to_numpy()).any():
            raise times.fault or ValueError
        steps = frequency.steps_of(sample_stamps(part, along).centres)
        order = np.argsort(steps, kind="stable")
        axis = Axis(frequency, steps[order])
    if not np.diff(axis.steps).all():
        raise InputError(
            f"{label} has several rows for one {axis.frequency.name}, so it cannot be lined up "
            "with files that have other times. Keep one row for each, or put all in one table."
        )
    resampling = Resampling.of(axis, frequency, label)
    part = part.isel({along: order})
    firsts = part.isel({along: resampling.rows}).isel({along: resampling.firsts})
    variables = {str(n): own for n, own in part.data_vars.variables.items() if along in own.dims}
    turns = {name: full_turn(name, own.attrs) for name, own in variables.items()}
    notes += resampling.notes(label, [name for name, turn in turns.items() if turn])
    if resampling.averages and len(resampling.firsts):
        means = {
            name: _mean(own, along, resampling, turns[name]) for name, own in variables.items()
        }
        firsts = firsts.assign(means)
    return resampling.axis.steps, firsts


def _mean(variable: xr.Variable, along: str, resampling: Resampling, turn: float) -> xr.Variable:
    """Text has no mean, so it is kept only where a whole step has the same."""
    variable = variable.transpose(along, ...)
    values = variable.to_numpy().reshape(-1, math.prod(variable.shape[1:]))
    if values.dtype.kind in "fiub":
        means = resampling.mean(values, np.full(values.shape[1], turn))
    else:
        values = values[resampling.rows].astype(object)
        codes = pd.factorize(values.ravel())[0].reshape(values.shape)
        low, high = (end.reduceat(codes, resampling.firsts) for end in (np.minimum, np.maximum))
        means = np.where(low == high, values[resampling.firsts], np.nan)
    return xr.Variable(variable.dims, means.reshape(-1, *variable.shape[1:]), variable.attrs)


def _with_times_of(leader: int, parts: list[xr.Dataset], along: str) -> list[xr.Dataset]:
    """Only one part tells the time, since the others may stamp the same steps differently."""
    taken = {along, *BOUNDS, *parts[leader].coords}
    return [
        part
        if at == leader
        else part.drop_vars([n for n in taken & set(part.coords) if along in part[n].dims])
        for at, part in enumerate(parts)
    ]
