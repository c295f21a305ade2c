"""What every learner is given, and the error by which maps are judged."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from hawk.core.limits import require_at_most
from hawk.core.wording import counted, listed
from hawk.processes.abstraction.document import DiagramEntry, ProblemFile, refuse
from hawk.processes.abstraction.models import MOST_CELLS, CausalModel
from hawk.processes.abstraction.spaces import StateSpace

MOST_LOW_STATES = 5000
MOST_HIGH_STATES = 100
ZERO = 1e-7  # smaller errors are rounding

# For each high-level variable, the state given to each joint low-level state.
type Maps = list[np.ndarray]


@dataclass(frozen=True)
class MapTarget:
    """A high-level variable, with the low-level ones whose joint states map onto its own."""

    name: str
    space: StateSpace
    members: dict[str, StateSpace]
    ordered: bool

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.members.values()))

    @cached_property
    def size(self) -> int:
        return int(np.prod(self.shape))

    @cached_property
    def places(self) -> np.ndarray:
        """For each joint low-level state, its rank along each member."""
        return np.array(list(product(*(space.ranks for space in self.members.values()))))

    @property
    def low_labels(self) -> list[str]:
        return [", ".join(state) for state in product(*(s.labels for s in self.members.values()))]


@dataclass(frozen=True)
class Diagram:
    """An interventional distribution at both levels. It commutes if the abstraction is exact."""

    name: str
    do: tuple[int, ...]  # positions among the targets
    on: tuple[int, ...]
    weight: float
    low: np.ndarray  # P(on | do), a row for each intervention
    high: np.ndarray
    counts: np.ndarray  # which low-level rows count: those that the samples bear on


@dataclass(frozen=True)
class Problem:
    """An abstraction learning problem: the maps to find, and the diagrams that judge them."""

    targets: list[MapTarget]
    diagrams: list[Diagram]

    def errors(self, maps: Maps) -> np.ndarray:
        """For each diagram, the largest Jensen-Shannon distance between its two paths."""
        errors = []
        for diagram in self.diagrams:
            coarsened = np.zeros((diagram.high.shape[1], len(diagram.low)))
            np.add.at(coarsened, self._joint(maps, diagram.on), diagram.low.T)
            rows = jensen_shannon(coarsened.T, diagram.high[self._joint(maps, diagram.do)])
            errors.append(rows[diagram.counts].max())
        return np.where(np.array(errors) < ZERO, 0.0, errors)

    def _joint(self, maps: Maps, group: tuple[int, ...]) -> np.ndarray:
        shape = [len(self.targets[at].space) for at in group]
        return np.ravel_multi_index(np.ix_(*(maps[at] for at in group)), shape).ravel()

    @cached_property
    def influence(self) -> list[np.ndarray]:
        """For each low-level state, its largest probability as an outcome; 1 if it is a cause.

        A state with none can go anywhere without changing the error.
        """
        influence = [np.zeros(target.size) for target in self.targets]
        for diagram in self.diagrams:
            peaks = diagram.low[diagram.counts].max(axis=0)
            for group, values in ((diagram.do, diagram.counts), (diagram.on, peaks)):
                grid = values.reshape([self.targets[at].size for at in group])
                for axis, at in enumerate(group):
                    own = np.moveaxis(grid, axis, 0).reshape(grid.shape[axis], -1).max(axis=1)
                    influence[at] = np.maximum(influence[at], own)
        return influence


@dataclass(frozen=True)
class Solution:
    """Surjective maps of states, and what is known of their optimality."""

    maps: Maps
    optimal: bool = False  # proven
    ties: int = 1  # equally good sets of maps that were found, over the states that matter
    ties_complete: bool = False
    contested: list[np.ndarray] | None = None  # the states on which they differ


def jensen_shannon(p: np.ndarray, q: np.ndarray) -> np.ndarray:
    """The distance between matching rows, in the root of nats."""
    middle = (p + q) / 2
    terms = (
        x * np.log(np.divide(x, middle, np.ones_like(x), where=middle * x > 0)) for x in (p, q)
    )
    return np.sqrt(np.maximum(sum(terms).sum(axis=-1) / 2, 0))  # type: ignore[union-attr]


def build_problem(
    file: ProblemFile, low: CausalModel, high: CausalModel, ordered: Collection[str]
) -> Problem:
    targets = [_target(file, low, high, entry.name, entry.name in ordered) for entry in file.high]
    position = {target.name: at for at, target in enumerate(targets)}

    def fine(names: list[str]) -> list[str]:
        return [member for name in names for member in targets[position[name]].members]

    def diagram(entry: DiagramEntry) -> Diagram:
        name = f"{', '.join(entry.do)} → {', '.join(entry.on)}"
        do, on = fine(entry.do), fine(entry.on)
        table = low.interventional(do, on, seen_only=True)
        sampled = table.sum(axis=1, keepdims=True)
        if not (sampled > 0.5).any():
            refuse(
                f"dataset_train has too few rows to say what follows from setting {listed(do)}. "
                "Give more rows, or use fewer bins."
            )
        return Diagram(
            name,
            do=tuple(position[name] for name in entry.do),
            on=tuple(position[name] for name in entry.on),
            weight=entry.weight,
            low=table / np.where(sampled > 0, sampled, 1),
            high=high.interventional(entry.do, entry.on),
            counts=sampled[:, 0] > 0.5,
        )

    require_at_most(
        sum(low.size(fine([*entry.do, *entry.on])) for entry in file.diagrams),
        MOST_CELLS,
        "pairs of low-level intervention and outcome in the diagrams",
        "List fewer or smaller diagrams, or use fewer states.",
    )
    return Problem(targets, [*map(diagram, file.diagrams)])


def _target(
    file: ProblemFile, low: CausalModel, high: CausalModel, name: str, ordered: bool
) -> MapTarget:
    members = {entry.name: low.variables[entry.name].space for entry in file.members(name)}
    fine, coarse = low.size(members), high.size([name])
    remedy = "Use fewer states or bins."
    require_at_most(fine, MOST_LOW_STATES, f"joint low-level states behind '{name}'", remedy)
    require_at_most(coarse, MOST_HIGH_STATES, f"states of '{name}'", remedy)
    if coarse > fine:
        refuse(
            f"High-level variable '{name}' has more states ({coarse}) than the "
            f"{counted(fine, 'low-level state')} of {listed(members)}, so no map can be onto. "
            "Give it fewer states, or check that low and high are not swapped."
        )
    return MapTarget(name, high.variables[name].space, members, ordered)
