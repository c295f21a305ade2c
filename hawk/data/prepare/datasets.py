"""The training and the test data, each joined, with the variables that were asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import IO

import numpy as np

from hawk.core import limits
from hawk.core.errors import InputError
from hawk.core.files import Source
from hawk.core.wording import listed, suggestion
from hawk.data.options import SeriesOptions
from hawk.data.prepare.align import coarsest
from hawk.data.prepare.archives import place_single_steps
from hawk.data.prepare.file_series import FileSeries, ReadOptions, table_series
from hawk.data.prepare.frequency import UNDATED, Axis, Frequency
from hawk.data.prepare.join import convert_units, join, settle_names
from hawk.data.prepare.names import find_name, match_name
from hawk.data.prepare.overlap import copied_runs, refuse_copies, refuse_shared_times
from hawk.data.prepare.split import LONGEST_GAP, training_rows
from hawk.data.read.sources import Arrays, open_source


@dataclass
class Datasets:
    target: str
    train: FileSeries  # also holds the units, the notes and what was set aside
    test: FileSeries
    trains: list[FileSeries]  # the files, each on its own axis
    tests: list[FileSeries]  # none if the test rows were cut off the others
    test_steps: np.ndarray  # as in the files; undated test rows are renumbered

    @property
    def is_cut(self) -> bool:
        """Whether the test rows are the last ones of dataset_train."""
        return len(self.test.values) > 0 and not self.tests

    def uncut(self) -> Datasets:
        """A copy of data that `is_cut`, with every row as a training row."""
        frequency, none = self.train.axis.frequency, self.test.axis.steps[:0]
        train = replace(
            self.train,
            axis=Axis(frequency, np.r_[self.train.axis.steps, self.test.axis.steps]),
            values=np.vstack([self.train.values, self.test.values]),
            notes=[*self.train.notes],
            set_aside={**self.train.set_aside},
        )
        test = replace(self.test, axis=Axis(frequency, none), values=self.test.values[:0])
        return replace(self, train=train, test=test, test_steps=none)


def read_files(sources: Sequence[Source], reading: ReadOptions) -> list[FileSeries]:
    files, held = [], 0
    for position, source in enumerate(sources):
        with open_source(source, reading.missing_value, position, len(sources)) as opened:
            if isinstance(opened, Arrays):
                from hawk.data.prepare.fields import array_series  # loads xarray

                files.append(array_series(opened, reading))
            else:
                files.append(table_series(opened, reading))
        held += files[-1].values.size
        limits.require_at_most(held, limits.VALUES, "values in the files", "Give fewer files.")
    files = place_single_steps(files)
    settle_names(files)
    return files


def read_options(options: SeriesOptions, named: Sequence[str], only_named: bool) -> ReadOptions:
    return ReadOptions(
        named, only_named, options.selection, options.time_column, options.missing_value
    )


def read_datasets(options: SeriesOptions, scratch: IO[bytes] | None = None) -> Datasets:
    """With a `scratch` file, fields are kept there cell by cell, and their means stand for them."""
    named = [options.target_column_name, *options.features]
    reading = replace(read_options(options, named, bool(options.features)), scratch=scratch)
    return with_test_data(read_files(options.dataset_train, reading), reading, options)


def with_test_data(
    trains: list[FileSeries], reading: ReadOptions, options: SeriesOptions
) -> Datasets:
    """The training files that were read with this `reading`, joined, and their test rows."""
    _refuse_unused(options.selection, trains)
    if options.time_column is not None:
        columns = list(dict.fromkeys(name for file in trains for name in file.columns))
        match_name(options.time_column, columns, "Time column", _labels(trains), "time_column")
    target = _match(options.target_column_name, trains, "Target", "target_column_name")
    if options.features:
        _keep(
            trains, {target, *(_match(n, trains, "Feature", "features") for n in options.features)}
        )
    names = [name for file in trains for name in file.names]
    tests = read_files(options.dataset_test, replace(reading, named=names, only_named=True))
    if tests:
        _match_test(target, trains, tests)
    convert_units(trains + tests)
    frequency = _frequency(trains, tests)

    train = join(trains, frequency)
    train.notes = [note for file in trains + tests for note in file.notes] + train.notes
    train.set_aside = {
        name: reason
        for file in trains
        for name, reason in file.set_aside.items()
        if name not in train.names
    }
    if tests:
        test = join(tests, frequency)
        return Datasets(target, train, _own_test(train, test), trains, tests, test.axis.steps)
    cut = training_rows(len(train.values), options.test_fraction)
    train, test = (
        replace(
            train, axis=replace(train.axis, steps=train.axis.steps[rows]), values=train.values[rows]
        )
        for rows in (slice(cut), slice(cut, None))
    )
    return Datasets(target, train, test, trains, [], test.axis.steps)


def _labels(files: list[FileSeries]) -> str:
    return listed(dict.fromkeys(file.label for file in files), most=4, last="or")


def _refuse_unused(select: dict[str, str], files: list[FileSeries]) -> None:
    for key in select:
        if not any(key in file.selected for file in files):
            known = listed(dict.fromkeys(d for file in files for d in file.dimensions))
            raise InputError(
                f"There is no dimension or column '{key}' to select in {_labels(files)}. "
                + (f"The dimensions are {known}." if known else "Leave out select."),
                "select",
            )


def _match(typed: str, files: list[FileSeries], role: str, option: str) -> str:
    offered = list(dict.fromkeys(name for file in files for name in file.offered))
    if find_name(typed, offered) is None:
        for file in files:
            if name := find_name(typed, list(file.set_aside)):
                raise InputError(
                    f"{role} '{name}' of {file.label} cannot be used. {file.set_aside[name]} "
                    f"The series are: {listed(offered, most=50) or 'none'}.",
                    option,
                )
    return match_name(typed, offered, role, _labels(files), option)


def _keep(files: list[FileSeries], names: set[str]) -> None:
    for file in files:
        columns = [at for at, name in enumerate(file.names) if name in names]
        if len(columns) < len(file.names):
            file.names, file.values = (
                [file.names[at] for at in columns],
                file.values[:, columns],
            )


def _match_test(target: str, trains: list[FileSeries], tests: list[FileSeries]) -> None:
    """Spell the test's columns as the training data do, and require each that holds a series."""
    offered = list(dict.fromkeys(name for file in tests for name in file.offered))
    spelling = {}
    for file in trains:
        for name, column in zip(file.names, file.values.T, strict=True):
            own = find_name(name, offered)
            if own is not None:
                spelling[own] = name
            elif name in (target, *file.fields) or np.fmin.reduce(column) < np.fmax.reduce(column):
                remedy = "Add it" if name == target else "Add it, or name the others in features"
                raise InputError(
                    f"Column '{name}' of {file.label} is missing from the test data, "
                    f"{_labels(tests)}, or holds no numbers there."
                    f"{suggestion(name, offered)} {remedy}.",
                    "dataset_test",
                )
    _keep(tests, set(spelling))
    for file in tests:
        file.rename(spelling)


def _frequency(trains: list[FileSeries], tests: list[FileSeries]) -> Frequency:
    if not any(file.axis.frequency.is_dated for file in trains if file.names):
        for file in tests:  # step numbers may look like years
            file.axis = Axis(UNDATED, file.axis.steps)
        return UNDATED
    files = [file for file in trains + tests if file.names]
    for file in files:
        if not file.axis.frequency.is_dated:
            raise InputError(
                f"{file.label} has no time column, but other files have, so it cannot be lined "
                "up with them. Add a date column, or name it with time_column."
            )
    return coarsest([file.axis for file in files])


def _own_test(train: FileSeries, test: FileSeries) -> FileSeries:
    train.notes += test.notes
    values = np.full((len(test.values), len(train.names)), np.nan)
    columns = [train.names.index(name) for name in test.names]
    values[:, columns] = test.values
    axis = test.axis
    if axis.frequency.is_dated:
        refuse_shared_times(train.axis, axis)
    else:
        refuse_copies(copied_runs(train.values[:, columns], test.values))
        members = axis.frequency.members
        if members or train.axis.frequency.members:  # further runs
            shift = int(train.axis.steps[-1] - axis.steps[0]) + LONGEST_GAP + 1
            moved = members and replace(members, origin=shift)
            axis = Axis(replace(UNDATED, members=moved), axis.steps + shift)
        elif not (train.is_timed and test.is_timed and axis.steps[0] > train.axis.steps[-1]):
            axis = Axis(UNDATED, axis.steps - axis.steps[0] + train.axis.steps[-1] + 1)
    return replace(test, names=train.names, values=values, axis=axis)
