"""A structural causal model: each variable is a function of its parents and of its own noise.

Values are arrays that broadcast together. A state is its number, or its position if it is text.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from hawk.core.errors import InputError
from hawk.processes.counterfactual.expressions import Expression
from hawk.processes.counterfactual.noises import Noise

type Values = dict[str, Any]
type Formula = Callable[[Mapping[str, Any], Any], Any]  # (values, NumPy or JAX) -> array
type Setting = Callable[[Any], Any]  # what a variable was -> what it is set to
type Shape = tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class ModelVariable:
    name: str
    parents: tuple[str, ...]
    # Parents that only stand in for a hidden common cause. Setting them does not reach this one.
    proxies: tuple[str, ...] = ()

    def require(self, holds: Any, fault: str) -> None:
        if not np.all(holds):
            raise InputError(
                f"In the model, '{self.name}' {fault} for some values of its parents. Correct "
                "its formula, or choose an intervention for which it holds.",
                "model",
            )


@dataclass(frozen=True, kw_only=True)
class Continuous(ModelVariable):
    """location + scale × noise, or the exponential of that."""

    location: Formula
    scale: Formula
    noise: Noise
    is_logarithmic: bool = False

    def draw_noise(self, random: np.random.Generator, shape: Shape) -> np.ndarray:
        return self.noise.from_normal(random.standard_normal(shape), np)

    def value(self, values: Values, noise: Any, xp: Any = np) -> Any:
        value = self.location(values, xp) + self.scale(values, xp) * noise
        return xp.exp(value) if self.is_logarithmic else value

    def solved(self, values: Values, xp: Any = np) -> Any:
        own = xp.log(values[self.name]) if self.is_logarithmic else values[self.name]
        return (own - self.location(values, xp)) / self.scale(values, xp)

    def noise_given(self, values: Values, random: np.random.Generator) -> np.ndarray:
        return self.solved(values)

    def log_density(self, values: Values, xp: Any = np) -> Any:
        jacobian = self.scale(values, xp) * (values[self.name] if self.is_logarithmic else 1)
        return self.noise.log_density(self.solved(values, xp), xp) - xp.log(jacobian)

    def check(self, values: Values) -> None:
        self.require(self.scale(values, np) > 0, "has a spread that is not above zero")


@dataclass(frozen=True, kw_only=True)
class Discrete(ModelVariable):
    """Ordered states cut one uniform noise at thresholds; others compete by Gumbel noises."""

    chances: Formula  # of each state, along a last axis
    levels: tuple[float, ...]
    words: tuple[str, ...] = ()  # if the states are text

    @property
    def is_ordered(self) -> bool:
        return not self.words or len(self.words) < 3

    def draw_noise(self, random: np.random.Generator, shape: Shape) -> np.ndarray:
        if self.is_ordered:
            return random.random(shape)
        return random.gumbel(size=(*shape, len(self.levels)))

    def value(self, values: Values, noise: np.ndarray) -> np.ndarray:
        chances = self.chances(values, np)
        if self.is_ordered:
            position = (noise[..., None] >= chances.cumsum(-1)[..., :-1]).sum(-1)
        else:
            position = (np.log(chances) + noise).argmax(-1)
        return np.array(self.levels)[position]

    def noise_given(self, values: Values, random: np.random.Generator) -> np.ndarray:
        """A draw among the noises that give the state seen."""
        chances, is_own = np.broadcast_arrays(self.chances(values, np), self._is_own(values, np))
        noise = self.draw_noise(random, chances.shape[:-1])
        if self.is_ordered:
            return ((chances.cumsum(-1) - chances * noise[..., None]) * is_own).sum(-1)
        # The winning score is a standard Gumbel whichever state won; the rest are cut off below it.
        top = (noise * is_own).sum(-1, keepdims=True)
        beaten = -np.logaddexp(-noise, np.log(chances) - top)
        return np.where(is_own, top - np.log(chances), beaten)

    def log_density(self, values: Values, xp: Any = np) -> Any:
        return xp.log((self.chances(values, xp) * self._is_own(values, xp)).sum(-1))

    def check(self, values: Values) -> None:
        chances = self.chances(values, np)
        are_chances = (chances >= -1e-12).all(-1) & (abs(chances.sum(-1) - 1) < 1e-6)
        self.require(are_chances, "has probabilities that are negative or do not add up to 1")

    def _is_own(self, values: Values, xp: Any) -> Any:
        return xp.asarray(values[self.name])[..., None] == np.array(self.levels)


@dataclass(frozen=True, kw_only=True)
class Equation(ModelVariable):
    """A variable with no noise of its own."""

    formula: Expression

    def draw_noise(self, random: np.random.Generator, shape: Shape) -> np.ndarray:
        return np.zeros(shape)

    def value(self, values: Values, noise: Any, xp: Any = np) -> Any:
        return self.formula(values, xp) + noise

    def noise_given(self, values: Values, random: np.random.Generator) -> np.ndarray:
        return np.zeros(np.shape(values[self.name]))

    def log_density(self, values: Values, xp: Any = np) -> Any:
        own = values[self.name]
        agrees = abs(self.formula(values, xp) - own) <= 1e-9 * abs(own) + 1e-14
        return xp.where(agrees, 0.0, -xp.inf)

    def check(self, values: Values) -> None:
        """Any finite value will do."""


type Node = Continuous | Discrete | Equation
type Model = dict[str, Node]  # causes first


def words_of(node: Node) -> tuple[str, ...]:
    return node.words if isinstance(node, Discrete) else ()


def ancestors(model: Model, names: Iterable[str]) -> list[str]:
    """These variables and all that they depend on, in the model's order."""
    found = set(names)
    for name in reversed(model):
        if name in found:
            found.update(model[name].parents)
    return [name for name in model if name in found]


def reached(model: Model, changed: Collection[str]) -> list[str]:
    """The variables that follow when these are set, in the model's order."""
    found: list[str] = []
    for name, node in model.items():
        causes = (set(changed) - set(node.proxies)).union(found)
        if name not in changed and causes.intersection(node.parents):
            found.append(name)
    return found


def computed(node: Node, values: Values, noise: np.ndarray) -> np.ndarray:
    node.check(values)
    value = node.value(values, noise)
    node.require(np.isfinite(value), "is infinite or undefined, as the logarithm of −1 is,")
    return value


def completed(model: Model, known: Values, random: np.random.Generator, shape: Shape) -> Values:
    """Whole worlds: what is not known is drawn with fresh noise."""
    values = {name: np.broadcast_to(value, shape) for name, value in known.items()}
    for name, node in model.items():
        if name not in values:
            values[name] = computed(node, values, node.draw_noise(random, shape))
    return values


def replayed(
    model: Model, factual: Values, noises: Values, settings: Mapping[str, Setting]
) -> Values:
    """The same worlds, with the same noises, after the settings replace their equations."""
    values, natural = dict(factual), dict(factual)
    following = reached(model, settings)
    proxies = {proxy for node in model.values() for proxy in node.proxies}
    for name, node in model.items():
        seen = values | {proxy: natural[proxy] for proxy in node.proxies}
        if name in following:
            values[name] = natural[name] = computed(node, seen, noises[name])
        elif name in settings:
            values[name] = np.broadcast_to(settings[name](factual[name]), factual[name].shape)
            if name in proxies and len(settings) > 1:
                natural[name] = computed(node, seen, noises[name])
    return values


def noises_given(model: Model, values: Values, random: np.random.Generator) -> Values:
    return {name: node.noise_given(values, random) for name, node in model.items()}
