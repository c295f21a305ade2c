"""Latent noises and their likelihood."""

import math
from collections import Counter
from collections.abc import Collection
from itertools import product
from typing import Any

import numpy as np

from hawk.core.errors import InputError
from hawk.core.limits import require_at_most
from hawk.processes.counterfactual.model import (
    Continuous,
    Discrete,
    Equation,
    Model,
    Values,
    ancestors,
)
from hawk.processes.counterfactual.noises import log_normal_density

MOST_COMBINATIONS = 1024
MOST_FREE = 50


class Latents:
    """Among the ancestors of the observed variables: hidden states, and noises that stay free.

    `given` holds the evidence and one combination of hidden states. `z` holds the free noises as
    standard normals, along its last axis.
    """

    def __init__(self, model: Model, observed: Collection[str]) -> None:
        self.model = {name: model[name] for name in ancestors(model, observed)}
        self.observed = [name for name in model if name in observed]
        hidden = [node for name, node in self.model.items() if name not in observed]
        self.states = {node.name: node.levels for node in hidden if isinstance(node, Discrete)}
        continuous = [node.name for node in hidden if isinstance(node, Continuous)]
        self.solved_through = self._solvable(continuous)
        self.free = [name for name in continuous if name not in self.solved_through.values()]
        remedy = "Give evidence on more variables, or use a smaller model."
        count = math.prod(map(len, self.states.values()))
        require_at_most(count, MOST_COMBINATIONS, "combinations of hidden states", remedy)
        require_at_most(len(self.free), MOST_FREE, "unobserved causes of the evidence", remedy)
        self.combinations = np.array(list(product(*self.states.values())))

    def _solvable(self, hidden: list[str]) -> dict[str, str]:
        """For each observed equation, a hidden parent that is its noise in all but name."""
        children = Counter(parent for node in self.model.values() for parent in node.parents)
        return {
            name: parent
            for name in self.observed
            if isinstance(node := self.model[name], Equation)
            for parent in node.parents
            if parent in hidden and children[parent] == 1 and node.formula.is_linear_in(parent)
        }

    def given(self, evidence: Values, cases: int) -> Values:
        """Each case with each combination, along one axis."""
        seen = {name: np.repeat(evidence[name], len(self.combinations)) for name in self.observed}
        return seen | dict(zip(self.states, np.tile(self.combinations.T, cases), strict=True))

    def filled(self, given: Values, z: Any, xp: Any = np) -> tuple[Values, Any]:
        """The values, and the log Jacobian from solved parents to their equations."""
        values, log_jacobian = dict(given), 0.0
        for name, node in self.model.items():
            if isinstance(node, Continuous) and name in self.free:
                noise = node.noise.from_normal(z[..., self.free.index(name)], xp)
                values[name] = node.value(values, noise, xp)
            elif isinstance(node, Equation) and name in self.solved_through:
                parent = self.solved_through[name]
                offset = node.formula(values | {parent: 0.0}, xp)
                slope = node.formula(values | {parent: 1.0}, xp) - offset
                if xp is np and np.any(slope == 0):
                    raise InputError(
                        f"The evidence on '{name}' cannot be solved for '{parent}', which at times "
                        f"has no effect on it. Give '{name}' a distribution, not an equation.",
                        "evidence",
                    )
                values[parent] = (values[name] - offset) / slope
                log_jacobian += xp.log(abs(slope))
            elif isinstance(node, Equation) and name not in given:
                values[name] = node.formula(values, xp)
        return values, log_jacobian

    def log_likelihood(self, given: Values, z: Any, xp: Any = np) -> Any:
        values, log_jacobian = self.filled(given, z, xp)
        total = xp.zeros(z.shape[:-1]) - log_jacobian
        for name in self._fixed():
            total += self.model[name].log_density(values, xp)
        return xp.where(xp.isfinite(total), total, -xp.inf)

    def log_joint(self, given: Values, z: np.ndarray) -> np.ndarray:
        return self.log_likelihood(given, z) + log_normal_density(z).sum(-1)

    def residuals(self, given: Values, z: np.ndarray) -> np.ndarray:
        """The free and the solved noises, along a last axis. A likely world has small ones."""
        values, _ = self.filled(given, z)
        nodes = [self.model[name] for name in self._fixed()]
        solved = [node.solved(values) for node in nodes if isinstance(node, Continuous)]
        return np.stack(np.broadcast_arrays(*np.moveaxis(z, -1, 0), *solved), -1)

    def _fixed(self) -> list[str]:
        return [self.solved_through.get(name, name) for name in [*self.observed, *self.states]]
