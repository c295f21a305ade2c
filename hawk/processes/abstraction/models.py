"""Causal models over finite states, and what they say of interventions."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import networkx as nx
import numpy as np

from hawk.core.errors import InputError
from hawk.core.limits import require_at_most
from hawk.data.prepare.samples import SampleSet
from hawk.processes.abstraction.columns import codes_of
from hawk.processes.abstraction.document import VariableEntry, refuse
from hawk.processes.abstraction.spaces import MISSING, StateSpace

MOST_CELLS = 25_000_000
# Room for tables typed with three decimals, such as 0.333 three times.
_ROUNDING = 2e-3

type Factor = tuple[tuple[str, ...], np.ndarray]  # one axis for each name


@dataclass(frozen=True)
class DiscreteVariable:
    """A node of a causal model, with its conditional probability table."""

    name: str
    parents: tuple[str, ...]
    space: StateSpace
    table: np.ndarray  # an axis for each parent, then its own
    seen: np.ndarray | None = None  # for an estimate: the parents' states that the samples hold


@dataclass(frozen=True)
class CausalModel:
    """A causal Bayesian network."""

    variables: dict[str, DiscreteVariable]

    @cached_property
    def graph(self) -> nx.DiGraph:
        graph = nx.DiGraph()
        graph.add_nodes_from(self.variables)
        graph.add_edges_from((p, v.name) for v in self.variables.values() for p in v.parents)
        return graph

    def size(self, names: Iterable[str]) -> int:
        return math.prod(len(self.variables[name].space) for name in names)

    def interventional(
        self, do: Sequence[str], on: Sequence[str], seen_only: bool = False
    ) -> np.ndarray:
        """P(on | do), a row for each joint intervention, by variable elimination.

        With `seen_only`, a row lacks the probability that passes through unsampled states.
        """
        cut = nx.restricted_view(self.graph, [], list(self.graph.in_edges(do)))
        relevant = set(on).union(*(nx.ancestors(cut, name) for name in on)) - set(do)
        factors: list[Factor] = [((name,), np.ones(self.size([name]))) for name in do]
        for name, variable in self.variables.items():
            if name in relevant:
                table = variable.table
                if seen_only and variable.seen is not None:
                    table = table * variable.seen[..., None]
                factors.append(((*variable.parents, name), table))

        hidden = [name for name in self.variables if name in relevant and name not in on]
        while hidden:
            neighbours = {name: _scope(f for f in factors if name in f[0]) for name in hidden}
            name = min(hidden, key=lambda name: self.size(neighbours[name]) // self.size([name]))
            hidden.remove(name)
            kept = tuple(other for other in neighbours[name] if other != name)
            summed = self._contract([f for f in factors if name in f[0]], kept)
            factors = [*(f for f in factors if name not in f[0]), (kept, summed)]
        return self._contract(factors, (*do, *on)).reshape(self.size(do), self.size(on))

    def _contract(self, factors: list[Factor], kept: tuple[str, ...]) -> np.ndarray:
        """The product of the factors, summed over every name that is not kept."""
        names: tuple[str, ...] = ()
        product = np.ones(())
        for number, (others, table) in enumerate(factors, 1):
            axes = {name: at for at, name in enumerate(dict.fromkeys((*names, *others)))}
            wanted = kept if number == len(factors) else tuple(axes)
            require_at_most(
                self.size(wanted),
                MOST_CELLS,
                f"joint states of {', '.join(wanted)}",
                "Use fewer states, or fewer links between these variables.",
            )
            left, right, out = ([axes[name] for name in part] for part in (names, others, wanted))
            operands: list[Any] = [product, left, table, right, out]
            names, product = wanted, np.einsum(*operands, optimize=table.size > 10_000)
        return product


def _scope(factors: Iterable[Factor]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for names, _ in factors for name in names))


def build_model(
    entries: list[VariableEntry], spaces: dict[str, StateSpace], samples: SampleSet | None
) -> CausalModel:
    """The model with its tables as stated, or as relative frequencies in the samples."""
    by_name = {entry.name: entry for entry in entries}
    codes: dict[str, np.ndarray] = {}
    variables = {}
    for entry in entries:
        family = [*entry.parents, entry.name]
        shape = tuple(len(spaces[name]) for name in family)
        require_at_most(
            math.prod(shape),
            MOST_CELLS,
            f"cells in the table of '{entry.name}'",
            "Give it fewer parents or fewer states.",
        )
        if entry.cpt is not None or samples is None:
            table, seen = _stated(entry, shape, spaces), None
        else:
            for name in set(family) - set(codes):
                codes[name] = codes_of(samples, by_name[name], spaces[name])
            table, seen = _estimated(entry, shape, np.array([codes[n] for n in family]), samples)
        variables[entry.name] = DiscreteVariable(
            entry.name, tuple(entry.parents), spaces[entry.name], table, seen
        )
    return CausalModel(variables)


def _stated(
    entry: VariableEntry, shape: tuple[int, ...], spaces: dict[str, StateSpace]
) -> np.ndarray:
    what = f"The cpt of '{entry.name}'"
    layout = f"{' × '.join(map(str, shape))}: an axis for each parent, then one for its own states"
    try:
        table = np.array(entry.cpt, dtype=float)
    except ValueError, TypeError, OverflowError:
        refuse(f"{what} is not a regular array of numbers. It should be {layout}.")
    if table.shape != shape:
        refuse(f"{what} is {' × '.join(map(str, table.shape))}, but should be {layout}.")
    if not (table >= 0).all():
        refuse(f"{what} holds a negative or missing value. Give probabilities, from 0 to 1.")
    sums = table.sum(axis=-1, keepdims=True)
    for row in np.argwhere(abs(sums - 1) > _ROUNDING)[:1]:
        given = ", ".join(
            f"{parent} = {spaces[parent].labels[state]}"
            for parent, state in zip(entry.parents, row, strict=False)
        )
        refuse(
            f"{what} sums to {sums[tuple(row)]:.6g}{given and f' for {given}'}, and must sum to 1. "
            "Correct it; the variable's own states lie along the last axis."
        )
    return table / sums


def _estimated(
    entry: VariableEntry, shape: tuple[int, ...], codes: np.ndarray, samples: SampleSet
) -> tuple[np.ndarray, np.ndarray]:
    complete = codes[:, (codes != MISSING).all(axis=0)]
    if not complete.size:
        raise InputError(
            f"No row of {samples.option} has values for '{entry.name}' and all its parents. "
            "Fill in the gaps, or give its cpt in the problem.",
            samples.option,
        )
    cells = np.ravel_multi_index(tuple(complete), shape)
    counts = np.bincount(cells, minlength=math.prod(shape)).reshape(shape)
    seen = counts.sum(axis=-1, keepdims=True) > 0
    counts = np.where(seen, counts, counts.reshape(-1, shape[-1]).sum(axis=0))
    return counts / counts.sum(axis=-1, keepdims=True), seen[..., 0]
