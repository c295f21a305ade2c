"""Runs of one system, laid out on one axis so far apart that no lag reaches from one to another."""

from collections import defaultdict

import numpy as np
import pandas as pd

from hawk.core import limits
from hawk.core.errors import InputError
from hawk.core.wording import counted, listed
from hawk.data.prepare.file_series import FileSeries
from hawk.data.prepare.frequency import Axis, Frequency, Members
from hawk.data.prepare.split import LONGEST_GAP


def members_for(labels: list[str], steps: np.ndarray) -> Members:
    """Room for runs that have these step numbers."""
    length = int(np.ptp(steps)) + 1
    limits.require_at_most(length, 1000 * limits.ROWS, "steps in a run", "Number them 0, 1, 2.")
    # A multiple of their length, so that a cycle which fits into each run stays in phase.
    stride = length * (2 + LONGEST_GAP // length)
    return Members(tuple(labels), stride, first=int(steps.min()))


def separate_runs(files: list[FileSeries], notes: list[str]) -> Frequency:
    """Give each file its axis. Files with other variables must hold the same runs."""
    groups: dict[frozenset[str], list[FileSeries]] = defaultdict(list)
    for file in files:
        groups[frozenset(file.names)].append(file)
    labelled = [(group, _labels(group)) for group in groups.values()]
    known = [label for own in labelled[0][1] for label in own]
    members = members_for(known, np.concatenate([file.axis.steps for file in files]))
    frequency = Frequency("undated", members=members)
    for group, labels in labelled:
        held = [label for own in labels for label in own]
        if set(held) != set(known) or not all(file.is_timed for file in group):
            raise InputError(
                f"{files[0].label} and {group[-1].label} do not hold the same runs, so they cannot "
                "be lined up. Give every variable for every run, with its step numbers."
            )
        for file, own in zip(group, labels, strict=True):
            runs = pd.Index(known).get_indexer(pd.Index(own))
            steps = members.place(
                runs[0 if file.runs is None else file.runs.codes], file.axis.steps
            )
            order = np.argsort(steps)
            file.axis, file.values = Axis(frequency, steps[order]), file.values[order]
            for stored in file.fields.values():
                stored.order = stored.order[order]
    notes.append(runs_in_words(listed((file.label for file in files), most=4), len(known)))
    return frequency


def runs_in_words(label: str, count: int) -> str:
    return (
        f"The step numbers of {label} start again, so the rows were taken as "
        f"{counted(count, 'run')}. No lag reaches from one run into another."
    )


def _labels(files: list[FileSeries]) -> list[list[str]]:
    """The runs of each file: by their own labels, or numbered if two files use the same."""
    labels = [["1"] if file.runs is None else list(file.runs.categories) for file in files]
    count = sum(map(len, labels))
    if len({label for own in labels for label in own}) == count:
        return labels
    numbers = iter(range(1, count + 1))
    return [[str(next(numbers)) for _ in own] for own in labels]
