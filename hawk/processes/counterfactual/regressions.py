"""Fit one variable to its terms, under any weights on the rows.

Parameters may be stacked along a first axis. The node then takes values whose last axis is as
long, and so runs all the refits of a bootstrap at once.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from hawk.processes.counterfactual.model import Continuous, Discrete, Values
from hawk.processes.counterfactual.noises import NORMAL, Noise
from hawk.processes.counterfactual.terms import Basis

_LEAST_SCALE = 1e-7  # of the variable's own, for one that is an exact function of its parents


class _Regression:
    def __init__(self, name: str, terms: Basis, rows: Values) -> None:
        self.name, self.terms, self.target = name, terms, rows[name]
        design = terms(rows)
        self.design = np.broadcast_to(design, (len(self.target), design.shape[-1]))
        self.parents = (*terms.continuous, *terms.discrete)

    def _penalty(self, shared: float, cells: float) -> np.ndarray:
        """Cells repeat the shared terms. The penalty leaves in those what the cells agree on."""
        width = self.design.shape[1]
        is_shared = np.arange(width) < width - len(self.terms.cells) * self.terms.shared
        return np.where(is_shared, shared, cells)


class LeastSquares(_Regression):
    """The parameters are the coefficients, then each cell's noise scale, then that of the rest."""

    def __init__(self, name: str, terms: Basis, rows: Values) -> None:
        super().__init__(name, terms, rows)
        self.noise: Noise = NORMAL
        self._centre, self._spread = self.target.mean(), self.target.std()
        inside = np.broadcast_to(terms.membership(rows), (len(self.target), len(terms.cells)))
        self._groups = np.column_stack([inside, np.ones(len(inside))])
        spent = [*[terms.shared] * len(terms.cells), np.linalg.matrix_rank(self._gram(1.0))]
        self._freedom = np.maximum(1 - np.array(spent) / self._groups.sum(0), 0.1)

    def _gram(self, weights: Any) -> np.ndarray:
        return (self.design.T * weights) @ self.design

    def solve(self, weights: np.ndarray) -> np.ndarray:
        gram = self._gram(weights) + np.diag(self._penalty(1e-7, 1e-4))
        slopes = np.linalg.solve(gram, (weights * (self.target - self._centre)) @ self.design)
        slopes[0] += self._centre
        squares = weights * (self.target - self.design @ slopes) ** 2
        variances = squares @ self._groups / np.maximum(weights @ self._groups, 1e-12)
        scales = np.maximum(np.sqrt(variances / self._freedom), _LEAST_SCALE * self._spread)
        return np.concatenate([slopes, scales])

    refit = solve

    def losses(self, parameters: np.ndarray) -> np.ndarray:
        return (self.target - self.design @ parameters[: self.design.shape[1]]) ** 2

    def node(self, parameters: np.ndarray, proxies: tuple[str, ...] = ()) -> Continuous:
        slopes, scales = np.split(parameters, [self.design.shape[1]], axis=-1)
        terms, rest = self.terms, scales[..., -1]
        excess = scales[..., :-1] - scales[..., -1:]
        return Continuous(
            name=self.name,
            parents=self.parents,
            proxies=proxies,
            location=lambda values, xp: xp.einsum("...i,...i", terms(values, xp), slopes),
            scale=lambda values, xp: rest + (terms.membership(values, xp) * excess).sum(-1),
            noise=self.noise,
        )


class Logistic(_Regression):
    """The parameters are terms × states, with zeros for the first state."""

    def __init__(
        self, name: str, terms: Basis, rows: Values, levels: tuple[float, ...], words: Any = ()
    ) -> None:
        super().__init__(name, terms, rows)
        self.levels, self.words = levels, tuple(words)
        self._is_own = self.target[:, None] == np.array(levels)
        self._ridge = self._penalty(0.01, 0.3)[:, None]

    def solve(self, weights: np.ndarray) -> np.ndarray:
        """Newton's method, with steps halved until they help."""

        def cost(slopes: np.ndarray) -> float:
            return weights @ self.losses(slopes) + (self._ridge * slopes**2).sum() / 2

        slopes = np.zeros((self.design.shape[1], len(self.levels)))
        now = cost(slopes)
        for _ in range(50):
            step = self._step(slopes, weights, self._inverse_curvature(slopes, weights))
            while (then := cost(slopes + step)) > now + 1e-9:
                step /= 2
            slopes, gain, now = slopes + step, now - then, then
            if gain < 1e-4:
                break
        return slopes

    def refit(self, weights: np.ndarray) -> np.ndarray:
        """One Newton step from the fit to all rows, which is as good for weights around 1."""
        slopes, inverse = self._optimum
        return slopes + self._step(slopes, weights, inverse)

    @cached_property
    def _optimum(self) -> tuple[np.ndarray, np.ndarray]:
        weights = np.ones(len(self.target))
        slopes = self.solve(weights)
        return slopes, self._inverse_curvature(slopes, weights)

    def _inverse_curvature(self, slopes: np.ndarray, weights: np.ndarray) -> np.ndarray:
        chances = _softmax(self.design @ slopes, np).T[1:]
        blocks = [
            [
                (self.design.T * (weights * one * ((row == column) - other))) @ self.design
                for column, other in enumerate(chances)
            ]
            for row, one in enumerate(chances)
        ]
        return np.linalg.inv(np.block(blocks) + np.diag(np.tile(self._ridge[:, 0], len(chances))))

    def _step(self, slopes: np.ndarray, weights: np.ndarray, inverse: np.ndarray) -> np.ndarray:
        errors = weights[:, None] * (self._is_own - _softmax(self.design @ slopes, np))
        gradient = (self.design.T @ errors - self._ridge * slopes).T[1:]
        step = (inverse @ gradient.ravel()).reshape(gradient.shape)
        return np.column_stack([np.zeros(len(slopes)), step.T])

    def losses(self, parameters: np.ndarray) -> np.ndarray:
        return -np.log(_softmax(self.design @ parameters, np)[self._is_own])

    def node(self, parameters: np.ndarray, proxies: tuple[str, ...] = ()) -> Discrete:
        terms = self.terms

        def chances(values: Mapping[str, Any], xp: Any) -> Any:
            return _softmax(xp.einsum("...i,...ik->...k", terms(values, xp), parameters), xp)

        return Discrete(
            name=self.name,
            parents=self.parents,
            proxies=proxies,
            chances=chances,
            levels=self.levels,
            words=self.words,
        )


def _softmax(scores: Any, xp: Any) -> Any:
    # The floor keeps a state possible, as no finite sample can rule one out.
    odds = xp.exp(xp.maximum(scores - scores.max(-1, keepdims=True), -25))
    return odds / odds.sum(-1, keepdims=True)
