"""The terms that a fitted mechanism adds up: lines or splines, for each state of its parents."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

# From the simplest up: the knots of each spline, and whether parents are multiplied in pairs.
FORMS = {"linear": (0, False), "smooth": (5, False), "smooth with interactions": (9, True)}
_MOST_PAIRED = 6
_ROWS_PER_TERM = 5
_LEAST_CELL_ROWS = 8

Levels = Mapping[str, tuple[float, ...]]  # of the discrete variables


@dataclass(frozen=True)
class Terms:
    """Shared terms, a shift for each state, and the shared terms again for each cell.

    A cell is a combination of the discrete parents' states. One with few rows has no terms of its
    own, and so follows the shared ones.
    """

    continuous: tuple[str, ...]
    centre: np.ndarray
    spread: np.ndarray
    knots: np.ndarray  # parents × knots, standardised
    pairs: tuple[np.ndarray, ...]
    discrete: Levels
    cells: np.ndarray  # cells × discrete parents

    @classmethod
    def fit(
        cls, parents: Sequence[str], levels: Levels, rows: Mapping[str, Any], form: str, most: int
    ) -> "Terms":
        """`most` bounds the terms that cells add."""
        discrete = {name: levels[name] for name in parents if name in levels}
        names = tuple(name for name in parents if name not in levels)
        centre = np.array([rows[name].mean() for name in names])
        spread = np.array([rows[name].std() or 1.0 for name in names])
        count, is_paired = FORMS[form]
        shares = np.linspace(0.2, count - 1.2, count) / max(count - 1, 1)
        knots = np.zeros((len(names), count))
        for at, name in enumerate(names if count else ()):
            distinct = np.unique((rows[name] - centre[at]) / spread[at])
            knots[at] = np.quantile(distinct if len(distinct) > 1 else [-1, 1], shares)
        pairs = np.triu_indices(len(names) * (is_paired and len(names) <= _MOST_PAIRED), 1)
        terms = cls(names, centre, spread, knots, pairs, discrete, np.zeros((0, len(discrete))))
        if not discrete:
            return terms
        cells, sizes = distinct_rows(np.column_stack([rows[name] for name in discrete]))
        largest = np.argsort(-sizes, kind="stable")[: most // terms.shared]
        is_large = sizes[largest] >= max(_LEAST_CELL_ROWS, _ROWS_PER_TERM * terms.shared)
        return replace(terms, cells=cells[largest[is_large]])

    @property
    def shared(self) -> int:
        splines = len(self.continuous) * max(self.knots.shape[1] - 2, 0)
        return 1 + len(self.continuous) + splines + len(self.pairs[0])

    def __call__(self, values: Mapping[str, Any], xp: Any = np) -> Any:
        """The terms along a last axis, those of the cells last."""
        shape = np.broadcast_shapes(
            *(np.shape(values[n]) for n in (*self.continuous, *self.discrete))
        )
        parts = [xp.ones((*shape, 1))]
        if self.continuous:
            x = xp.stack([xp.broadcast_to(values[name], shape) for name in self.continuous], -1)
            parts += self._curves((x - self.centre) / self.spread, xp)
        shared = xp.concatenate(parts, -1)
        if not self.discrete:
            return shared
        shifts = [
            xp.broadcast_to(values[name], shape)[..., None] == np.array(own[1:])
            for name, own in self.discrete.items()
        ]
        by_cell = self.membership(values, xp)[..., None] * shared[..., None, :]
        by_cell = by_cell.reshape(*shape, len(self.cells) * self.shared)
        return xp.concatenate([shared, *shifts, by_cell], -1)

    def membership(self, values: Mapping[str, Any], xp: Any = np) -> Any:
        inside = xp.ones(len(self.cells), bool)
        for name, states in zip(self.discrete, self.cells.T, strict=True):
            inside = inside & (xp.asarray(values[name])[..., None] == states)
        return inside

    def _curves(self, x: Any, xp: Any) -> list[Any]:
        """Natural cubic splines, which go on as straight lines beyond the data."""
        if not self.knots.size:
            return [x]
        beyond = xp.maximum(x[..., None] - self.knots, 0)
        cubes = beyond * beyond * beyond
        ramps = (cubes[..., :-1] - cubes[..., -1:]) / (self.knots[:, -1:] - self.knots[:, :-1])
        splines = ramps[..., :-1] - ramps[..., -1:]
        splines = splines.reshape(*x.shape[:-1], self.knots.size - 2 * len(self.knots))
        # Bounded, or a product could run away in a series that feeds back on itself.
        bounded = xp.clip(x, -5, 5)
        return [x, splines, bounded[..., self.pairs[0]] * bounded[..., self.pairs[1]]]


def distinct_rows(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows and their counts; far quicker than `np.unique` along an axis."""
    code = np.zeros(len(table), int)
    for column in table.T:
        states, position = np.unique(column, return_inverse=True)
        code = np.unique(code * len(states) + position, return_inverse=True)[1]
    _, first, counts = np.unique(code, return_index=True, return_counts=True)
    return table[first], counts
