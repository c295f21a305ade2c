"""Good maps for problems too large to prove. Budgets count work, so that a seed fixes the result.

A unit of work is roughly a nanosecond.
"""

import math

import numpy as np

from hawk.core.context import Context
from hawk.processes.abstraction import relaxation
from hawk.processes.abstraction.kernels.state_annealing import NO_ENERGY, anneal, energy, relabel
from hawk.processes.abstraction.kernels.state_descent import descend, row_divergences
from hawk.processes.abstraction.kernels.state_maps import NOTHING, Layout, Work, start_work
from hawk.processes.abstraction.problem import Maps, Problem
from hawk.processes.abstraction.rounding import round_map
from hawk.processes.abstraction.starts import clustered_maps, random_maps

_SWEEPS = 60
_HEAT = (0.28, 0.6)  # the range of starting temperatures
_CROWDING = 6.0  # at most; each round draws its own, since true groups may be uneven
_PATIENCE = 5  # rounds without gain before a fresh start
_AGREEMENT = 4  # fresh starts that must end alike before the search stops early
_POWERS = (1, 2, 4, 8, 16, 32, 0)
_CELL_COST = 15


class LocalSearch:
    """Simulated annealing on the squared residual, then descent on the abstraction error."""

    def __init__(self, problem: Problem, layout: Layout, seed: int) -> None:
        self.problem, self.layout = problem, layout
        self.random = np.random.default_rng(seed)
        self.spent = 0.0
        products = (layout.low_size.prod(axis=1) * layout.high_size[:, 1]).sum()
        self.sweep_cost = 0.3 * products + 180 * len(layout.owner) * len(problem.diagrams)
        self.relaxing_cost = relaxation.STEPS * (0.3 * products + 40_000 * len(problem.targets))
        # What it costs to move a typical outcome to a wrong label sets the temperature.
        self.heat = np.mean([((d.low**2).sum(axis=0)).mean() for d in problem.diagrams])
        self.heat *= layout.weight[layout.weight > 0].mean()

    def split(self, labels: np.ndarray) -> Maps:
        return np.split(labels, self.layout.first[1:-1])

    def random_labels(self) -> np.ndarray:
        return np.concatenate(random_maps(self.problem, self.random))

    def score(self, labels: np.ndarray) -> tuple[float, float]:
        """The largest weighted error, then the sum of divergences, which settles ties."""
        values = row_divergences(self.layout, start_work(self.layout, labels))
        error = round(float(np.sqrt(values.max())), 12) if values.max() > NOTHING else 0.0
        return error, values.sum()

    def least_squares(self, budget: float, context: Context) -> np.ndarray:
        """Labels with a low squared residual: cluster, name the groups, anneal, and perturb."""
        self.spent = 0
        clustered = np.concatenate(clustered_maps(self.problem, self.random))
        best, least, agreeing, start = clustered, np.inf, 0, clustered
        while least > NO_ENERGY and agreeing < _AGREEMENT and self.spent < budget:
            context.report(self.spent / budget, "Searching for maps")
            labels, reached = self._climb(start, least, budget)
            agreeing += math.isclose(reached, least, rel_tol=1e-6)
            if reached < least * (1 - 1e-6):
                best, least, agreeing = labels, reached, 1
            start = clustered if self.random.random() < 0.5 else self.random_labels()
        return best

    def _climb(self, labels: np.ndarray, record: float, budget: float) -> tuple[np.ndarray, float]:
        best, least = self._anneal(self._named(labels), record)
        stale = 0
        while least > NO_ENERGY and stale < _PATIENCE and self.spent < budget:
            labels = self._named(best) if stale == 0 else self._swapped(best)
            labels, reached = self._anneal(labels, min(least, record))
            stale = 0 if reached < 0.97 * least else stale + 1
            if reached < least:
                best, least = labels, reached
        return best, least

    def _anneal(self, labels: np.ndarray, record: float) -> tuple[np.ndarray, float]:
        crowding = _CROWDING * self.random.random()
        work = self._cooled(labels, self.random.uniform(*_HEAT), _SWEEPS, crowding)
        while NO_ENERGY < (reached := self._energy(work)) < 0.9 * record:
            work, record = self._polished(work), reached
        return work.labels, reached

    def _polished(self, work: Work) -> Work:
        """The best of the steps that finish off a near solution."""
        for step in (relaxation.solve, relaxation.relax):
            shares = step(self.problem, self.split(work.labels))
            labels = np.concatenate([*map(round_map, self.problem.targets, shares, strict=True)])
            self.spent += self.relaxing_cost / 2
            work = min(work, self._cooled(labels, 0.03, 5), key=self._energy)
            if self._energy(work) < NO_ENERGY:
                break
        return min(work, self._cooled(work.labels, 0.1, 20), key=self._energy)

    def _cooled(self, labels: np.ndarray, heat: float, sweeps: int, crowding: float = 0.0) -> Work:
        work, start = start_work(self.layout, labels), heat * self.heat
        anneal(self.layout, work, np.geomspace(start, start / 2, sweeps), crowding, self.random)
        anneal(self.layout, work, np.full(3, start / 100), 0.0, self.random)
        self.spent += (sweeps + 3) * self.sweep_cost + 200_000
        return work

    def _energy(self, work: Work) -> float:
        return energy(self.layout, work)

    def _named(self, labels: np.ndarray) -> np.ndarray:
        climb = 6 * (self.layout.label_count**2).sum() * len(self.layout.high)
        tries = int(np.clip(4e6 / climb, 1, 50))
        self.spent += tries * climb
        return relabel(self.layout, start_work(self.layout, labels), tries, self.random)

    def _swapped(self, labels: np.ndarray) -> np.ndarray:
        """One variable with two labels exchanged, or cut anew if it keeps its order."""
        maps = self.split(labels.copy())
        at = self.random.integers(len(maps))
        count = self.layout.label_count[at]
        if self.problem.targets[at].ordered:
            maps[at] = self.split(self.random_labels())[at]
        else:
            names, pair = np.arange(count), self.random.permutation(count)[:2]
            names[pair] = names[pair[::-1]]
            maps[at] = names[maps[at]]
        return np.concatenate(maps)

    def least_error(self, labels: np.ndarray, budget: float, kicks: int) -> np.ndarray:
        """Descend on the true error from `labels`, and again after each of a number of kicks."""
        self.spent = 0
        best, least = labels, self.score(labels)
        for kick in range(kicks + 1):
            if least[0] == 0 or self.spent >= budget:
                break
            work = start_work(self.layout, self._kicked(best) if kick else labels)
            powers = _POWERS[self.random.integers(4) if kick else 0 :]
            for done, power in enumerate(powers):
                share = max(budget - self.spent, 0) / (len(powers) - done) / _CELL_COST
                self.spent += _CELL_COST * descend(self.layout, work, power, int(share)) + 40_000
                if (score := self.score(work.labels)) < least:
                    best, least = work.labels.copy(), score
        return best

    def _kicked(self, labels: np.ndarray) -> np.ndarray:
        kind = self.random.integers(3)
        if kind == 0:
            return self._swapped(labels)
        work = start_work(self.layout, labels if kind == 1 else self.random_labels())
        anneal(self.layout, work, np.full(1, 3 * self.heat), 0.0, self.random)
        return work.labels
