"""The states of a variable, and how the values in a column fall into them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from hawk.data.prepare.categories import as_numbers, spelled, spelling_key
from hawk.processes.abstraction.result import State

MISSING = -1


@dataclass(frozen=True)
class StateSpace:
    """The finite domain of a variable: numbers, categories or bins."""

    states: list[State]
    edges: np.ndarray | None = None  # of the bins, where a continuous column is binned

    def __len__(self) -> int:
        return len(self.states)

    @property
    def values(self) -> np.ndarray | None:
        """Each state as a number in its column's units, or None for categories."""
        if self.edges is not None:
            return (self.edges[:-1] + self.edges[1:]) / 2
        if any(isinstance(state, str) for state in self.states):
            return None
        return np.array(self.states, dtype=float)

    @property
    def ranks(self) -> np.ndarray:
        """Each state's place in order: numbers by size, categories as listed."""
        values = self.values
        return np.arange(len(self)) if values is None else values.argsort().argsort()

    @property
    def labels(self) -> list[str]:
        if self.edges is None:
            return [*map(spelled, self.states)]
        edges = rounded(self.edges)
        return [f"{spelled(edges[at])} to {spelled(edges[at + 1])}" for at in range(len(self))]

    def nearest(self, column: pd.Series) -> np.ndarray:
        """The state of each value: its bin, the nearest number, or the category of that name."""
        if self.values is None:
            exact = {label: at for at, label in enumerate(self.labels)}
            loose = {spelling_key(label): at for label, at in exact.items()}
            codes, found = pd.factorize(column)
            known = [exact.get(t, loose.get(spelling_key(t), MISSING)) for t in map(spelled, found)]
            return np.array([*known, MISSING])[codes]
        numbers = as_numbers(column)
        order = np.argsort(self.values)
        rising = self.values[order]
        cuts = (rising[:-1] + rising[1:]) / 2 if self.edges is None else self.edges[1:-1]
        return np.where(np.isnan(numbers), MISSING, order[np.searchsorted(cuts, numbers, "right")])

    def unknown_values(self, column: pd.Series) -> pd.Series:
        """The values that are neither a state nor missing."""
        codes = self.nearest(column)
        known = codes != MISSING
        if self.values is not None and self.edges is None:
            known &= np.isclose(self.values[codes], as_numbers(column), rtol=1e-6, atol=0)
        return column[column.notna() & ~known]


def rounded(rising: np.ndarray) -> list[float]:
    """With enough digits to tell neighbours well apart."""
    step = np.diff(rising).min() if len(rising) > 1 else abs(rising[0]) or 1.0
    return [round(float(value), 2 - int(np.floor(np.log10(step)))) for value in rising]
