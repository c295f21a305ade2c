"""The terms that a fitted mechanism adds up: lines or splines, for each state of its parents."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hawk.processes.counterfactual.result import Form

# From the simplest up: the knots of each spline, and whether parents are multiplied in pairs.
FORMS: dict[Form, tuple[int, bool]] = {
    "linear": (0, False),
    "smooth": (5, False),
    "flexible": (9, True),
}
_MOST_PAIRED = 6
_ROWS_PER_TERM = 5
_LEAST_CELL_ROWS = 8

Levels = Mapping[str, tuple[float, ...]]  # of the discrete variables


@dataclass(frozen=True)
class Basis:
    """Shared terms, a shift for each state, and the shared terms again for each cell.

    A cell is a combination of the discrete parents' states. One with few rows has no terms of its
    own, and so follows the shared ones.
    """

    continuous: tuple[str, ...]
    centre: np.ndarray
    spread: np.ndarray
    knots: np.ndarray  # parents × knots, standardised
    tilts: np.ndarray  # the overall slope of each spline term, which is taken out of it
    reach: np.ndarray  # the least and the greatest of each parent, standardised
    pairs: tuple[np.ndarray, ...]
    discrete: Levels
    cells: np.ndarray  # cells × discrete parents

    @classmethod
    def fit(
        cls, parents: Sequence[str], levels: Levels, rows: Mapping[str, Any], form: Form, most: int
    ) -> Basis:
        """`most` bounds the terms that cells add."""
        discrete = {name: levels[name] for name in parents if name in levels}
        names = tuple(name for name in parents if name not in levels)
        centre = np.array([rows[name].mean() for name in names])
        spread = np.array([rows[name].std() or 1.0 for name in names])
        count, is_paired = FORMS[form]
        shares = np.linspace(0.2, count - 1.2, count) / max(count - 1, 1)
        knots, tilts, reach = np.zeros((len(names), count)), np.zeros(0), np.zeros((2, 0))
        if count and names:
            x = (np.column_stack([rows[name] for name in names]) - centre) / spread
            distinct = [own if len(own) > 1 else [-1, 1] for own in map(np.unique, x.T)]
            knots = np.array([np.quantile(own, shares) for own in distinct])
            tilts = (_splines(x, knots, np) * x[..., None]).mean(0)
            reach = np.array([x.min(0), x.max(0)])
        pairs = np.triu_indices(len(names) * (is_paired and len(names) <= _MOST_PAIRED), 1)
        cells = np.zeros((0, len(discrete)))
        terms = cls(names, centre, spread, knots, tilts, reach, pairs, discrete, cells)
        if not discrete:
            return terms
        cells, sizes = distinct_rows(np.column_stack([rows[name] for name in discrete]))
        largest = np.argsort(-sizes, kind="stable")[: most // terms.shared]
        is_large = sizes[largest] >= max(_LEAST_CELL_ROWS, _ROWS_PER_TERM * terms.shared)
        return replace(terms, cells=cells[largest[is_large]])

    @property
    def shared(self) -> int:
        return 1 + len(self.continuous) + self.tilts.size + len(self.pairs[0])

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
        """Beyond the data, only the overall line goes on.

        The slope at a spline's end rests on few rows, and could make a series run away.
        """
        if not self.knots.size:
            return [x]
        inside = xp.clip(x, *self.reach)
        bends = _splines(inside, self.knots, xp) - inside[..., None] * self.tilts
        bends = bends.reshape(*x.shape[:-1], self.tilts.size)
        return [x, bends, inside[..., self.pairs[0]] * inside[..., self.pairs[1]]]


def _splines(x: Any, knots: np.ndarray, xp: Any) -> Any:
    """The curved terms of a natural cubic spline in each parent, along a new last axis."""
    beyond = xp.maximum(x[..., None] - knots, 0)
    cubes = beyond * beyond * beyond
    ramps = (cubes[..., :-1] - cubes[..., -1:]) / (knots[:, -1:] - knots[:, :-1])
    return ramps[..., :-1] - ramps[..., -1:]


def distinct_rows(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows and their counts; far quicker than `np.unique` along an axis."""
    code = np.zeros(len(table), int)
    for column in table.T:
        states, position = np.unique(column, return_inverse=True)
        code = np.unique(code * len(states) + position, return_inverse=True)[1]
    _, first, counts = np.unique(code, return_index=True, return_counts=True)
    return table[first], counts
