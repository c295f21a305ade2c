"""Several files as one dataset: one for each variable, for each period, or both."""

from collections import defaultdict

import numpy as np

from hawk.core import limits
from hawk.core.errors import InputError
from hawk.core.wording import counted, listed
from hawk.data.prepare.align import Resampling, at_steps
from hawk.data.prepare.file_series import FileSeries, require_few_series
from hawk.data.prepare.frequency import Axis, Frequency
from hawk.data.prepare.names import respelled
from hawk.data.prepare.runs import separate_runs
from hawk.data.read.units import Conversion, Measured, conversion


def settle_names(files: list[FileSeries]) -> None:
    """Give one variable one spelling, and tell apart different series that share a name."""
    known: dict[str, str] = {}
    for file in files:
        file.rename(respelled(file.names, known))
    clashes: dict[int, set[str]] = defaultdict(set)
    for i, j in _mostly_overlapping(files):
        one, other = files[i], files[j]
        for name in set(one.names) & set(other.names) if one.stem != other.stem else ():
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


def convert_units(files: list[FileSeries]) -> None:
    """Give each variable the units of the first file that states any."""
    known: dict[str, Measured] = {}
    for file in files:
        for column, name in enumerate(file.names):
            if name not in file.units:
                continue
            own = Measured(file.units[name], file.label, file.values[:, column])
            convert = conversion(name, own, known.setdefault(name, own), file.notes)
            file.units[name] = known[name].unit
            if convert != Conversion():
                if not file.conversions:  # the values may be the caller's own
                    file.values = file.values.copy()
                file.values[:, column], file.conversions[name] = convert(own.values), convert
                if name in file.directions:
                    file.directions[name] *= convert.scale


def join(files: list[FileSeries], frequency: Frequency) -> FileSeries:
    """All the files as one, on the span that all variables share."""
    files = [file for file in files if file.names]
    names = list(dict.fromkeys(name for file in files for name in file.names))
    whole = FileSeries(_label(files), "", names)
    require_few_series(len(names), whole.label)
    whole.units = {n: file.units[n] for file in files for n in file.names if n in file.units}
    whole.is_timed = all(file.is_timed for file in files)
    if not frequency.is_dated:
        if any(file.runs is not None for file in files) or (whole.is_timed and _restart(files)):
            frequency = separate_runs(files, whole.notes)
        elif not whole.is_timed:
            _number_rows(files, whole)
    parts = _at_frequency(files, frequency)
    whole.notes += [note for part in parts for note in part.notes]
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
        resampling = Resampling.of(part.axis, frequency, part.label)
        turns = np.array([part.directions.get(name, 0) for name in part.names], float)
        part.notes = resampling.notes(part.label, [n for n in part.names if n in part.directions])
        part.axis, part.values = resampling.axis, resampling.mean(part.values, turns)
        if not len(part.values):
            raise InputError(
                f"{part.label} has no value within the time bounds of the other files. "
                "Give every variable for the same times."
            )
    return parts


def _column(file: FileSeries, name: str) -> np.ndarray:
    return file.values[:, file.names.index(name)]


def _label(files: list[FileSeries]) -> str:
    return listed(dict.fromkeys(file.label for file in files), most=4)


def _mostly_overlapping(files: list[FileSeries]) -> list[list[int]]:
    """The positions of each two files that have dates, and mostly the same ones."""
    axes = {at: file.axis for at, file in enumerate(files) if file.axis.frequency.is_dated}
    axes = {at: axis for at, axis in axes.items() if len(axis.steps) > 1}
    ends = [axis.frequency.centres(axis.steps[[0, -1]]).seconds for axis in axes.values()]
    start, end = np.reshape(ends, (-1, 2)).T
    shared = np.minimum.outer(end, end) - np.maximum.outer(start, start)
    is_mostly = 2 * shared > np.minimum.outer(end - start, end - start)
    return np.array([*axes], int)[np.argwhere(np.triu(is_mostly, 1))].tolist()


def _restart(files: list[FileSeries]) -> bool:
    """Whether step numbers start again in each file, rather than place the files."""
    return len({(frozenset(file.names), file.axis.steps[0]) for file in files}) < len(files)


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
    label, names = _label(group), group[0].names
    limits.require_table(len(steps), len(names), label)
    axis = Axis(group[0].axis.frequency, steps)
    directions = {name: turn for file in group for name, turn in file.directions.items()}
    return FileSeries(label, "", names, _on_steps(group, names, steps), axis, directions=directions)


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
