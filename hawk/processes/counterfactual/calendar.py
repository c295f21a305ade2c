"""The calendar as a common cause of samples that have dates.

Variables that share a season or a trend would pass for causes of each other. A storyline takes
anomalies instead, but evidence on one case comes with no date to take them at.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from hawk.core.wording import listed
from hawk.data.prepare.anomalies import fit_baseline
from hawk.data.prepare.columns import removed_in_words
from hawk.data.prepare.frequency import Axis
from hawk.data.prepare.split import LEAST_ROWS
from hawk.processes.counterfactual.fitting import TrainingRows
from hawk.processes.counterfactual.model import Values

_MOST_COMPONENTS = 12
_NEGLIGIBLE = 0.01  # a component's variance, over that of the anomalies
# The share of variance under which a variable only tells the date, as a season or a year does.
_LEFT_OF_STATES, _LEFT_OF_NUMBERS = 0.02, 1e-5


@dataclass(frozen=True)
class Calendar:
    """The principal components of the variables' cycles and trends, each with unit variance."""

    train: Values
    test: Values  # none if the test rows have no dates
    own: list[str]  # the user's variables that tell the date, and whose share is left to them
    notes: list[str]

    def among(self, parents: Mapping[str, list[str]]) -> dict[str, list[str]]:
        """The graph, with the components as causes of everything else."""
        return {name: [] for name in self.train} | {
            name: causes if name in self.own else [*causes, *self.train]
            for name, causes in parents.items()
        }


def find_calendar(
    train: TrainingRows, axis: Axis, test_steps: np.ndarray | None, taken: Collection[str]
) -> Calendar | None:
    owners, values = _columns(train)
    if not len(owners) or len(train) < LEAST_ROWS:  # the fit will name what is lacking
        return None
    baseline = fit_baseline(axis, values, axis.steps[:0] if test_steps is None else test_steps)
    count, fitted = len(train), baseline.values
    left = np.nanvar(values - fitted[:count], axis=0)
    least = np.where(np.isin(owners, list(train.levels)), _LEFT_OF_STATES, _LEFT_OF_NUMBERS)
    is_own = ~np.isin(owners, owners[left > least * np.nanvar(values, axis=0)])
    cycles = fitted[:, ~is_own] / np.sqrt(left[~is_own].clip(1e-300))
    stated = np.column_stack([np.ones(len(fitted)), fitted[:, is_own]])
    cycles -= stated @ np.linalg.lstsq(stated[:count], cycles[:count])[0]
    variances, directions = np.linalg.eigh(cycles[:count].T @ cycles[:count] / count)
    kept = np.flatnonzero(variances > _NEGLIGIBLE)[::-1][:_MOST_COMPONENTS]
    if not len(kept):
        return None
    stem = "calendar"
    while any(name.startswith(f"{stem} ") for name in taken):
        stem += "_"
    components = (cycles @ directions[:, kept] / np.sqrt(variances[kept])).T
    named = {f"{stem} {number}": own for number, own in enumerate(components, 1)}
    return Calendar(
        {name: own[:count] for name, own in named.items()},
        {} if test_steps is None else {name: own[count:] for name, own in named.items()},
        owners[is_own].tolist(),
        [
            f"The rows have dates, so the model takes {removed_in_words(baseline)} as common "
            f"causes, named {listed(named)}.",
            *baseline.notes,
        ],
    )


def _columns(train: TrainingRows) -> tuple[np.ndarray, np.ndarray]:
    """Columns that vary, with an indicator for each state, and the variable behind each."""
    columns = [
        (name, own)
        for name, values in train.columns.items()
        for own in [
            np.where(np.isnan(values), np.nan, values == level)
            for level in train.levels.get(name, ())[1:]
        ]
        or [values]
        if np.fmin.reduce(own) < np.fmax.reduce(own)
    ]
    return np.array([name for name, _ in columns]), np.array([own for _, own in columns]).T
