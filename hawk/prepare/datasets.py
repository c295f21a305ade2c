"""The training and the test data, each as one piece with the variables that were asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import IO

import numpy as np

from hawk import limits
from hawk.errors import InputError
from hawk.options.files import Source
from hawk.options.series import SeriesOptions
from hawk.prepare.align import coarsest
from hawk.prepare.frequency import UNDATED, Axis, Frequency
from hawk.prepare.join import join, settle_names
from hawk.prepare.names import find_name, match_name
from hawk.prepare.overlap import copied_runs, refuse_copies, refuse_shared_times
from hawk.prepare.piece import Piece, Wish, table_piece
from hawk.prepare.split import training_rows
from hawk.read.sources import Arrays, open_source
from hawk.read.units import require_same_units
from hawk.wording import listed, suggestion


@dataclass
class Datasets:
    target: str
    train: Piece  # also holds the units, the notes and what was set aside
    test: Piece
    trains: list[Piece]  # the files, each on its own axis
    tests: list[Piece]  # none if the test rows were cut off the others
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


def read_pieces(sources: Sequence[Source], wish: Wish) -> list[Piece]:
    pieces, held = [], 0
    for position, source in enumerate(sources):
        with open_source(source, wish.missing_value, position) as opened:
            if isinstance(opened, Arrays):
                from hawk.prepare.fields import arrays_piece  # loads xarray

                pieces.append(arrays_piece(opened, wish))
            else:
                pieces.append(table_piece(opened, wish))
        held += pieces[-1].values.size
        limits.require_at_most(held, limits.VALUES, "values in the files", "Give fewer files.")
    settle_names(pieces)
    return pieces


def wish_of(options: SeriesOptions, named: Sequence[str], only_named: bool) -> Wish:
    return Wish(named, only_named, options.selection, options.time_column, options.missing_value)


def read_datasets(options: SeriesOptions, scratch: IO[bytes] | None = None) -> Datasets:
    """With a `scratch` file, fields are kept there cell by cell, and their means stand for them."""
    named = [options.target_column_name, *options.features]
    wish = replace(wish_of(options, named, bool(options.features)), scratch=scratch)
    return with_test_data(read_pieces(options.dataset_train, wish), wish, options)


def with_test_data(trains: list[Piece], wish: Wish, options: SeriesOptions) -> Datasets:
    """The training files that were read with this `wish`, joined, and their test rows."""
    _refuse_unused(options.selection, trains)
    if options.time_column is not None:
        columns = list(dict.fromkeys(name for piece in trains for name in piece.columns))
        match_name(options.time_column, columns, "Time column", _labels(trains), "time_column")
    target = _match(options.target_column_name, trains, "Target", "target_column_name")
    if options.features:
        _keep(
            trains, {target, *(_match(n, trains, "Feature", "features") for n in options.features)}
        )
    names = [name for piece in trains for name in piece.names]
    tests = read_pieces(options.dataset_test, replace(wish, named=names, only_named=True))
    if tests:
        _match_test(target, trains, tests)
    frequency = _frequency(trains, tests)

    train = join(trains, frequency)
    train.notes = [note for piece in trains + tests for note in piece.notes] + train.notes
    train.set_aside = {
        name: reason
        for piece in trains
        for name, reason in piece.set_aside.items()
        if name not in train.names
    }
    if tests:
        test = join(tests, frequency)
        return Datasets(target, train, _own_test(train, test), trains, tests, test.axis.steps)
    cut = training_rows(len(train.values), options.test_fraction)
    train, test = (
        replace(train, axis=Axis(frequency, train.axis.steps[rows]), values=train.values[rows])
        for rows in (slice(cut), slice(cut, None))
    )
    return Datasets(target, train, test, trains, [], test.axis.steps)


def _labels(pieces: list[Piece]) -> str:
    return listed((piece.label for piece in pieces), most=4, last="or")


def _refuse_unused(select: dict[str, str], pieces: list[Piece]) -> None:
    for key in select:
        if not any(key in piece.selected for piece in pieces):
            known = listed(dict.fromkeys(d for piece in pieces for d in piece.dimensions))
            raise InputError(
                f"There is no dimension or column '{key}' to select in {_labels(pieces)}. "
                + (f"The dimensions are {known}." if known else "Leave out select."),
                "select",
            )


def _match(typed: str, pieces: list[Piece], role: str, option: str) -> str:
    offered = list(dict.fromkeys(name for piece in pieces for name in piece.offered))
    if find_name(typed, offered) is None:
        for piece in pieces:
            if name := find_name(typed, list(piece.set_aside)):
                raise InputError(
                    f"{role} '{name}' of {piece.label} cannot be used. {piece.set_aside[name]} "
                    f"The series are: {listed(offered, most=50) or 'none'}.",
                    option,
                )
    return match_name(typed, offered, role, _labels(pieces), option)


def _keep(pieces: list[Piece], names: set[str]) -> None:
    for piece in pieces:
        columns = [at for at, name in enumerate(piece.names) if name in names]
        if len(columns) < len(piece.names):
            piece.names, piece.values = (
                [piece.names[at] for at in columns],
                piece.values[:, columns],
            )


def _match_test(target: str, trains: list[Piece], tests: list[Piece]) -> None:
    """Spell the test's columns as the training data do, and require each that holds a series."""
    offered = list(dict.fromkeys(name for piece in tests for name in piece.offered))
    spelling = {}
    for piece in trains:
        for name, column in zip(piece.names, piece.values.T, strict=True):
            own = find_name(name, offered)
            if own is not None:
                spelling[own] = name
            elif name in (target, *piece.fields) or np.fmin.reduce(column) < np.fmax.reduce(column):
                remedy = "Add it" if name == target else "Add it, or name the others in features"
                raise InputError(
                    f"Column '{name}' of {piece.label} is missing from the test data, "
                    f"{_labels(tests)}, or holds no numbers there."
                    f"{suggestion(name, offered)} {remedy}.",
                    "dataset_test",
                )
    _keep(tests, set(spelling))
    for piece in tests:
        piece.rename(spelling)


def _frequency(trains: list[Piece], tests: list[Piece]) -> Frequency:
    if not any(piece.axis.frequency.is_dated for piece in trains if piece.names):
        for piece in tests:  # step numbers may look like years
            piece.axis = Axis(UNDATED, piece.axis.steps)
        return UNDATED
    pieces = [piece for piece in trains + tests if piece.names]
    for piece in pieces:
        if not piece.axis.frequency.is_dated:
            raise InputError(
                f"{piece.label} has no time column, but other files have, so it cannot be lined "
                "up with them. Add a date column, or name it with time_column."
            )
    return coarsest([piece.axis for piece in pieces])


def _own_test(train: Piece, test: Piece) -> Piece:
    require_same_units(test.units, test.label, train.units, train.label)
    train.notes += test.notes
    values = np.full((len(test.values), len(train.names)), np.nan)
    columns = [train.names.index(name) for name in test.names]
    values[:, columns] = test.values
    axis = test.axis
    if axis.frequency.is_dated:
        refuse_shared_times(train.axis, axis)
    else:
        refuse_copies(copied_runs(train.values[:, columns], test.values))
        if not (train.is_timed and test.is_timed and axis.steps[0] > train.axis.steps[-1]):
            axis = Axis(UNDATED, axis.steps - axis.steps[0] + train.axis.steps[-1] + 1)
    return replace(test, names=train.names, values=values, axis=axis)
