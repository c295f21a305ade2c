"""Archives with one time step to a file, where only the files together tell the frequency."""

from collections import defaultdict

import numpy as np

from hawk.core.errors import InputError
from hawk.core.wording import counted
from hawk.data.prepare.file_series import FileSeries
from hawk.data.prepare.frequency import Axis
from hawk.data.prepare.intervals import interval_axis
from hawk.data.prepare.names import folded
from hawk.data.read.calendars import Stamps


def place_single_steps(files: list[FileSeries]) -> list[FileSeries]:
    """The files, each with its axis, and without those that only hold an initial state."""
    groups: dict[frozenset[str], list[FileSeries]] = defaultdict(list)
    for file in files:
        groups[frozenset(map(folded, file.offered))].append(file)
    for group in groups.values():
        if singles := [file for file in group if file.single_step is not None]:
            _place(singles, [file.axis for file in group if file.axis.frequency.is_dated])
    return [file for file in files if len(file.axis.steps)]


def _place(files: list[FileSeries], longer: list[Axis]) -> None:
    label = files[0].label
    if files[1:]:
        label += f" and {counted(len(files) - 1, 'more file')}"
    stamps = _together([file.single_step for file in files if file.single_step], label)
    if longer and len(files) <= 2:  # the ends of a record that is otherwise in longer files
        frequency = longer[0].frequency
        axis, order = Axis(frequency, frequency.steps_of(stamps.centres)), np.arange(len(files))
    else:
        axis, order = interval_axis(stamps, label)
    for row, position in enumerate(order):
        file = files[position]
        file.axis = Axis(axis.frequency, axis.steps[row : row + 1])
        file.notes = [note.replace(file.label, label) for note in file.notes]
        file.label = label


def _together(parts: list[Stamps], label: str) -> Stamps:
    if len({part.calendar for part in parts}) > 1:
        raise InputError(f"{label} have different calendars. Convert them to one.")
    bounds = [part.bounds for part in parts if part.bounds is not None]
    if len(bounds) < len(parts):
        return Stamps(np.concatenate([part.centres.seconds for part in parts]), parts[0].calendar)
    seconds = np.concatenate([part.seconds for part in parts])
    return Stamps(seconds, parts[0].calendar, np.concatenate(bounds))
