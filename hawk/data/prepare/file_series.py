"""The series of one file, on its own time axis."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import IO, TYPE_CHECKING

import numpy as np
import pandas as pd

from hawk.core import limits
from hawk.core.errors import InputError
from hawk.core.wording import listed
from hawk.data.prepare.directions import full_turn
from hawk.data.prepare.frequency import UNDATED, Axis
from hawk.data.prepare.intervals import initial_states_in_words, time_axis
from hawk.data.prepare.names import find_name, folded, match_name
from hawk.data.read.calendars import Stamps
from hawk.data.read.numbers import yes_or_no
from hawk.data.read.table import Table
from hawk.data.read.time_columns import Timing, find_time, is_row_numbers
from hawk.data.read.units import Conversion

if TYPE_CHECKING:
    from hawk.data.prepare.stored import StoredField


@dataclass
class FileSeries:
    label: str
    stem: str
    names: list[str] = field(default_factory=list)
    values: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))  # steps × names
    axis: Axis = field(default_factory=lambda: Axis(UNDATED, np.zeros(0, np.int64)))
    is_timed: bool = False  # by dates or by step numbers, rather than by the order of the rows
    offered: list[str] = field(default_factory=list)  # the series that could have been asked for
    units: dict[str, str] = field(default_factory=dict)
    set_aside: dict[str, str] = field(default_factory=dict)  # the reason, by name
    notes: list[str] = field(default_factory=list)
    selected: set[str] = field(default_factory=set)  # the keys of `select` that applied
    columns: list[str] = field(default_factory=list)  # every name, for time_column to match
    dimensions: list[str] = field(default_factory=list)
    fields: dict[str, StoredField] = field(default_factory=dict)  # by name, if they were kept

    directions: dict[str, float] = field(default_factory=dict)  # a full turn, by name
    conversions: dict[str, Conversion] = field(default_factory=dict)  # that `fields` still need
    runs: pd.Categorical | None = None  # of each row, if the step numbers start again
    single_step: Stamps | None = None  # its date, if the axis takes other files to tell

    def set_time(self, timing: Timing) -> np.ndarray:
        """Take the axis from this timing. Gives the file's rows in the order of that axis."""
        rows, self.is_timed = np.flatnonzero(timing.rows), bool(timing.columns)
        if timing.stamps is not None and len(rows) == 1:
            self.single_step = timing.stamps
            return rows
        self.axis, order = time_axis(timing, self.label)
        self.runs = None if timing.runs is None else timing.runs[order]
        if len(order) < len(rows):
            self.notes.append(initial_states_in_words(len(rows) - len(order), self.label))
        return rows[order]

    def rename(self, names: dict[str, str]) -> None:
        self.names = [names.get(name, name) for name in self.names]
        self.offered = [names.get(name, name) for name in self.offered]
        self.units = {names.get(name, name): unit for name, unit in self.units.items()}
        self.fields = {names.get(name, name): kept for name, kept in self.fields.items()}
        self.directions = {names.get(name, name): turn for name, turn in self.directions.items()}


@dataclass(frozen=True)
class ReadOptions:
    """What is asked of each file."""

    named: Sequence[str] = ()  # series asked for by name
    only_named: bool = False
    select: dict[str, str] = field(default_factory=dict)
    time_column: str | None = None
    missing_value: float | None = None
    scratch: IO[bytes] | None = None  # where fields are to be kept, cell by cell

    def among(self, names: Sequence[str], stem: str) -> list[str]:
        """Those that were named, alone or after the stem of their file."""
        asked = {folded(name) for name in self.named}
        return [name for name in names if {folded(name), folded(f"{stem}_{name}")} & asked]


def require_few_series(count: int, label: str) -> None:
    remedy = "Name the candidate drivers with the option features."
    limits.require_at_most(count, limits.SERIES, f"series in {label}", remedy)


def table_series(table: Table, reading: ReadOptions) -> FileSeries:
    file = FileSeries(table.label, table.stem, units=table.units, notes=table.notes)
    _select_rows(table, reading, file)
    frame = table.frame
    if frame.empty:
        raise InputError(f"{table.label} has no rows of data. Export it again.")
    file.columns = list(frame)
    timing = _timing(table, reading.time_column)
    named = reading.among(list(frame), table.stem)
    for name in named:  # unasked, such a column is more often a flag than an event
        frame[name] = yes_or_no(frame[name])
    for name in frame:
        if name in timing.columns:
            file.set_aside[name] = "It gives the time."
        elif name in table.faults:
            if name in named or not reading.only_named:
                raise InputError(table.faults[name])
        elif name in timing.calendar_columns and (
            name not in named or frame[name].dtype.kind == "O"
        ):
            file.set_aside[name] = "It is a calendar column."
        elif frame[name].dtype.kind not in "fiub":
            file.set_aside[name] = "It holds text, not numbers."
        elif name not in named and is_row_numbers(name, frame[name]):
            file.set_aside[name] = "It holds row numbers."
        else:
            file.offered.append(name)
    file.names = [name for name in file.offered if name in named or not reading.only_named]
    require_few_series(len(file.names), table.label)

    turns = {name: full_turn(name, {"units": table.units.get(name)}) for name in file.names}
    file.directions = {name: turn for name, turn in turns.items() if turn}

    rows = file.set_time(timing)
    file.values = frame[file.names].to_numpy(float)
    if (np.diff(rows) < 0).any():
        file.notes.append(f"The rows of {table.label} were sorted by time.")
    if not np.array_equal(rows, np.arange(len(frame))):
        file.values = file.values[rows]
    return file


def _timing(table: Table, typed: str | None) -> Timing:
    """The named time column. Among several files, one that has its own kind of time may lack it."""
    names = list(table.frame)
    if typed is None or find_name(typed, names) is None:
        timing = find_time(table)
        if typed is None or timing.stamps is not None:
            if typed is not None:
                table.notes.append(
                    f"{table.label} has no column '{typed}', so its time was read from "
                    f"{listed(timing.columns)}."
                )
            return timing
    return find_time(table, match_name(typed, names, "Time column", table.label, "time_column"))


def _select_rows(table: Table, reading: ReadOptions, file: FileSeries) -> None:
    """A table of several stations, one below the other, is narrowed to one."""
    for key, typed in reading.select.items():
        name = find_name(key, list(table.frame))
        if name is None:
            continue
        labels = table.frame[name].astype("str").str.removesuffix(".0")
        known = list(labels.dropna().unique())
        label = find_name(typed.removesuffix(".0"), known)
        if label is None:
            raise InputError(
                f"No row of {table.label} has {name} '{typed}'. The labels are {listed(known)}.",
                "select",
            )
        table.frame = table.frame[labels == label].drop(columns=name).reset_index(drop=True)
        file.selected.add(key)
        file.notes.append(f"From {table.label}, the rows with {name} {label} were taken.")
