"""Several files as one dataset: one for each variable, for each period, or both."""

from collections import defaultdict
from itertools import combinations

import numpy as np

from hawk import limits
from hawk.errors import InputError
from hawk.prepare.align import at_steps, is_finer, resample
from hawk.prepare.file_series import FileSeries, require_few_series
from hawk.prepare.frequency import Axis, Frequency
from hawk.prepare.names import respelled
from hawk.read.units import require_same_units
from hawk.wording import counted, listed


def settle_names(files: list[FileSeries]) -> None:
    """Give one variable one spelling, and tell apart different series that share a name."""
    known: dict[str, str] = {}
    for file in files:
        file.rename(respelled(file.names, known))
    clashes: dict[int, set[str]] = defaultdict(set)
    for (i, one), (j, other) in combinations(enumerate(files), 2):
        if (
            one.is_timed
            and other.is_timed
            and one.stem != other.stem
            and _mostly_overlap(one, other)
        ):
            for name in set(one.names) & set(other.names):
                if not np.array_equal(_column(one, name), _column(other, name), equal_nan=True):
                    clashes[i].add(name)
                    clashes[j].add(name)
    for position, names in clashes.items():
        file = files[position]
        renamed = {name: f"{file.stem}_{name}" for name in file.names if name in names}
        file.rename(renamed)
        file.notes.append(
            f"Other files have other values under the same names at the same times, so those of "
            f"{file.label} are called {listed(renamed.values(), most=5)}."
        )


def join(files: list[FileSeries], frequency: Frequency) -> FileSeries:
    """One file on the span that all variables share."""
    files = [file for file in files if file.names]
    names = list(dict.fromkeys(name for file in files for name in file.names))
    whole = FileSeries(listed((file.label for file in files), most=4), "", names)
    require_few_series(len(names), whole.label)
    whole.units = _units(files)
    whole.is_timed = all(file.is_timed for file in files)
    if not frequency.is_dated and not (whole.is_timed and _steps_tell(files)):
        _number_rows(files, whole)
    for file in files:
        if is_finer(file.axis.frequency, frequency):
            whole.notes.append(
                f"{file.label} has a value for each {file.axis.frequency.name}, and was averaged "
                f"to the coarsest frequency, one for each {frequency.name}."
            )
    parts = _at_frequency(files, frequency)
    for part in parts:
        _trim(part)
    steps = _common_steps(parts, whole)
    limits.require_table(len(steps), len(names), whole.label)
    whole.axis, whole.values = Axis(frequency, steps), _on_steps(parts, names, steps)
    return whole


def on_axis(files: list[FileSeries], axis: Axis) -> np.ndarray:
    """The values of files with the same columns, on an axis that `join` has given."""
    return _on_steps(_at_frequency(files, axis.frequency), files[0].names, axis.steps)


def _at_frequency(files: list[FileSeries], frequency: Frequency) -> list[FileSeries]:
    parts = [_merged(group) for group in _by_period(files)]
    for part in parts:
        part.axis, part.values = resample(part.axis, part.values, frequency, part.label)
    return parts


def _column(file: FileSeries, name: str) -> np.ndarray:
    return file.values[:, file.names.index(name)]


def _mostly_overlap(one: FileSeries, other: FileSeries) -> bool:
    if not (one.axis.frequency.is_dated and other.axis.frequency.is_dated):
        return False
    ends = [p.axis.frequency.centres(p.axis.steps[[0, -1]]).seconds for p in (one, other)]
    shared = min(end for _, end in ends) - max(start for start, _ in ends)
    return bool(2 * shared > min(end - start for start, end in ends))


def _units(files: list[FileSeries]) -> dict[str, str]:
    units: dict[str, str] = {}
    for file in files:
        own = {name: file.units[name] for name in file.names if name in file.units}
        require_same_units(own, file.label, units, "another file")
        units |= own
    return units


def _steps_tell(files: list[FileSeries]) -> bool:
    """Whether step numbers place the files, rather than start again in each."""
    return not any(
        set(one.names) == set(other.names) and one.axis.steps[0] == other.axis.steps[0]
        for one, other in combinations(files, 2)
    )


def _number_rows(files: list[FileSeries], whole: FileSeries) -> None:
    """With no time, files with the same columns follow each other, and others lie side by side."""
    ends: dict[frozenset[str], int] = defaultdict(int)
    for file in files:
        steps = file.axis.steps - file.axis.steps[0] + ends[frozenset(file.names)]
        file.axis = Axis(file.axis.frequency, steps)
        ends[frozenset(file.names)] = int(steps[-1]) + 1
    if len(set(ends.values())) > 1:
        raise InputError(
            f"{whole.label} have no time column, different columns and different numbers of "
            f"rows ({listed(ends.values())}), so they cannot be lined up. Add a date column."
        )
    if len(files) > 1:
        how = "one after the other" if len(ends) == 1 else "row by row"
        whole.notes.append(f"With no dates to go by, {whole.label} were joined {how}.")


def _by_period(files: list[FileSeries]) -> list[list[FileSeries]]:
    """Files that continue each other are joined first, so that a mean may reach across them."""
    groups: dict[object, list[FileSeries]] = defaultdict(list)
    for file in files:
        groups[frozenset(file.names), file.axis.frequency].append(file)
    return list(groups.values())


def _merged(group: list[FileSeries]) -> FileSeries:
    steps = _union([file.axis.steps for file in group])
    label, names = listed((file.label for file in group), most=4), group[0].names
    limits.require_table(len(steps), len(names), label)
    axis = Axis(group[0].axis.frequency, steps)
    return FileSeries(label, "", names, _on_steps(group, names, steps), axis)


def _union(steps: list[np.ndarray]) -> np.ndarray:
    return steps[0] if len(steps) == 1 else np.unique(np.concatenate(steps))


def _trim(file: FileSeries) -> None:
    """Index files pad their first and last years with missing values."""
    if file.axis.frequency.is_dated and np.isnan(file.values[[0, -1]]).all(axis=1).any():
        filled = np.flatnonzero(~np.isnan(file.values).all(axis=1))
        if len(filled):
            rows = slice(filled[0], filled[-1] + 1)
            file.axis = Axis(file.axis.frequency, file.axis.steps[rows])
            file.values = file.values[rows]


def _common_steps(parts: list[FileSeries], whole: FileSeries) -> np.ndarray:
    spans = [
        [part.axis.steps[[0, -1]] for part in parts if name in part.names] for name in whole.names
    ]
    first = max(min(start for start, _ in own) for own in spans)
    last = min(max(end for _, end in own) for own in spans)
    if first > last:
        covers = (f"{p.label} has {listed(p.names, most=5)} for {p.axis.span}" for p in parts)
        raise InputError(
            f"The variables have no time in common: {'; '.join(covers)}. Give every variable "
            "for the same period, under the same name in each file."
        )
    every = _union([part.axis.steps for part in parts])
    steps = every[(every >= first) & (every <= last)]
    if len(steps) < len(every):
        span = Axis(parts[0].axis.frequency, steps).span
        whole.notes.append(
            f"The span that all variables share was used, {span}, "
            f"which leaves out {counted(len(every) - len(steps), 'time step')}."
        )
    return steps


def _on_steps(files: list[FileSeries], names: list[str], steps: np.ndarray) -> np.ndarray:
    """Where files overlap, they must agree."""
    if len(files) == 1:
        return at_steps(files[0].axis.steps, files[0].values, steps)
    values = np.full((len(steps), len(names)), np.nan)
    places = {name: place for place, name in enumerate(names)}
    for file in files:
        inside = np.isin(file.axis.steps, steps)
        columns = np.array([places[name] for name in file.names])
        cells = np.ix_(np.searchsorted(steps, file.axis.steps[inside]), columns)
        old, new = values[cells], file.values[inside]
        differs = np.abs(old - new) > 1e-6 * np.abs(old)
        if differs.any():
            row, column = np.argwhere(differs)[0]
            when = file.axis.frequency.text(int(file.axis.steps[inside][row]))
            raise InputError(
                f"The files have duplicate times: '{file.names[column]}' at {when} is in "
                f"{file.label} and, with another value, in an earlier file. Remove the overlap, "
                "or give different variables different names."
            )
        values[cells] = np.where(np.isnan(old), new, old)
    return values
