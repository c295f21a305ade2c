"""The default learner: exact where it can prove the optimum, and local search elsewhere."""

from itertools import combinations

import numpy as np

from hawk.core.context import Context
from hawk.processes.abstraction.kernels.state_descent import harmless_moves
from hawk.processes.abstraction.kernels.state_maps import TIE, Layout, rank_range, start_work
from hawk.processes.abstraction.kernels.state_proof import MOST_TIES, branch_and_bound
from hawk.processes.abstraction.layout import flatten
from hawk.processes.abstraction.local_search import LocalSearch
from hawk.processes.abstraction.problem import Problem, Solution

# Budgets at effort 1. The first three are in the units of the local search.
_FIRST_LOOK, _ANNEALING, _DESCENT = 2e7, 1.9e9, 5e8
_PROOF_CELLS = 2e7
_MOST_STATES_TO_PROVE = 64
_MOST_CELLS_TO_PROVE = 100_000
_LEAST_SWEEPS = 1500


def search(problem: Problem, seed: int, effort: float, context: Context) -> Solution:
    layout = flatten(problem)
    local = LocalSearch(problem, layout, seed)
    influence = np.concatenate(problem.influence)
    is_small = np.count_nonzero(influence) <= _MOST_STATES_TO_PROVE
    proof, candidates = None, []
    if is_small and layout.cell_at[-1] <= _MOST_CELLS_TO_PROVE:
        context.report(0, "Looking for a proven optimum")
        candidates.append(local.least_error(local.random_labels(), _FIRST_LOOK, kicks=3))
        proof = _prove(local, influence, candidates, effort)
    if proof is None:
        budget = effort * max(_ANNEALING, _LEAST_SWEEPS * local.sweep_cost)
        context.afford(budget / 2e10, "Lower effort, or use fewer states.")
        smooth = local.least_squares(budget, context.part(0.1, 0.8))
        context.report(0.8, "Lowering the largest error")
        descent = budget * _DESCENT / _ANNEALING
        candidates.append(local.least_error(smooth, descent, kicks=int(200 * effort)))
        if len(candidates) > 1:  # a lower error to beat prunes more
            proof = _prove(local, influence, candidates, effort)

    if proof is not None:
        labels, ties, contested = proof
        optimal, complete = True, ties < MOST_TIES
    else:
        labels = min(candidates, key=local.score)
        optimal, complete = local.score(labels)[0] == 0, False
        ties, contested = _ties_at_zero(local, labels, influence) if optimal else (1, labels < 0)
    labels = _place_spare_states(layout, labels, influence)
    return Solution(local.split(labels), optimal, ties, complete, local.split(contested))


def _prove(
    local: LocalSearch, influence: np.ndarray, candidates: list[np.ndarray], effort: float
) -> tuple[np.ndarray, int, np.ndarray] | None:
    """The optimum, its ties and where they differ. An unfinished proof adds to `candidates`."""
    layout = local.layout
    # How many diagrams lead to each variable, less those that leave it.
    depth = np.sign(layout.stride).sum(axis=0).T @ [-1, 1]
    # Causes first suits few causes; effects first lets each cause be judged alone.
    orders = [
        np.lexsort((-influence, way * depth[layout.owner], influence == 0)) for way in (1, -1)
    ]
    for share in (0.01, 0.5):
        for order in orders:
            known = min(map(local.score, candidates))[0]
            budget = int(share * effort * _PROOF_CELLS)
            finished, labels, ties, contested = branch_and_bound(
                layout, order, int(np.count_nonzero(influence)), known, budget
            )
            if finished and ties:
                return labels, ties, contested
            if ties:
                candidates.append(labels)
    return None


def _ties_at_zero(
    local: LocalSearch, labels: np.ndarray, influence: np.ndarray
) -> tuple[int, np.ndarray]:
    """Other maps without error: one state relabelled, or two labels exchanged."""
    layout = local.layout
    others = harmless_moves(layout, start_work(layout, labels)) * (influence > 0)
    ties, contested = 1 + int(others.sum()), others > 0
    for variable, target in enumerate(local.problem.targets):
        for one, other in combinations(range(0 if target.ordered else len(target.space)), 2):
            pair = (layout.owner == variable) & np.isin(labels, (one, other))
            deciding = pair & (influence > 0)
            if deciding.any() and _are_alike(local.problem, variable, one, other):
                ties, contested = ties + 1, contested | deciding
    return ties, contested


def _are_alike(problem: Problem, variable: int, one: int, other: int) -> bool:
    """Whether no diagram's high-level table tells two states of a variable apart."""
    for diagram in problem.diagrams:
        group = (*diagram.do, *diagram.on)
        if variable in group:
            grid = diagram.high.reshape([len(problem.targets[at].space) for at in group])
            slices = np.moveaxis(grid, group.index(variable), 0)
            if abs(slices[one] - slices[other]).max() > TIE:
                return False
    return True


def _place_spare_states(layout: Layout, labels: np.ndarray, influence: np.ndarray) -> np.ndarray:
    """Give a state that has no bearing on the error the label of the nearest one that has."""
    labels = labels.copy()
    for state in np.tile(np.flatnonzero(influence == 0), 2):  # twice, as order may bar the way
        variable = layout.owner[state]
        own = np.arange(layout.first[variable], layout.first[variable + 1])
        deciding = own[influence[own] > 0]
        if len(deciding) and np.count_nonzero(labels[own] == labels[state]) > 1:
            distances = ((layout.place[deciding] - layout.place[state]) ** 2).sum(axis=1)
            label = labels[deciding[np.lexsort((-influence[deciding], distances))[0]]]
            lowest, highest = rank_range(layout, labels, state)
            if lowest <= layout.rank[variable, label] <= highest:
                labels[state] = label
    return labels
