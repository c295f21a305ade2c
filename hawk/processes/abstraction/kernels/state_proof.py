"""Branch and bound over the labels of states: the proven optimum, and the maps that tie with it."""

import math

import numpy as np

from hawk.processes.abstraction.kernels.state_maps import (
    DO,
    NOTHING,
    ON,
    TIE,
    Layout,
    add_outcome,
    divergence_term,
    joint_label,
    member,
    member_count,
    rank_range,
)
from hawk.stats.kernels.jit import inline, kernel

MOST_TIES = 10_000


@kernel
def branch_and_bound(
    layout: Layout, order: np.ndarray, deciding: int, known: float, budget: int
) -> tuple[bool, np.ndarray, int, np.ndarray]:
    """Label the states in `order`, in every way that could match the `known` error or beat it.

    Only the first `deciding` states bear on the error; the rest just make the maps onto.
    Returns whether it finished, the best labels, their ties, and the states on which those differ.
    Among ties, the least sum of divergences is best.
    """
    labels = np.full(len(order), -1)
    best, contested = labels.copy(), np.zeros(len(order), np.bool_)
    sizes = np.zeros(layout.rank.shape, np.int64)
    unused, unlabelled = layout.label_count.copy(), np.diff(layout.first)
    # For each depth, the probability that has reached each label so far.
    reached = np.zeros((deciding + 1, layout.cell_at[-1]))
    error, least_sum, ties = known, np.inf, 0
    depth = spent = 0
    while depth >= 0 and spent < budget:
        state = order[depth]
        variable, label = layout.owner[state], labels[state]
        if label >= 0:
            sizes[variable, label] -= 1
            unused[variable] += sizes[variable, label] == 0
            unlabelled[variable] += 1
        label = _next_label(layout, labels, state, sizes, unused[variable] == unlabelled[variable])
        labels[state] = label
        spent += 10
        if label < 0:
            depth -= 1
            continue
        unused[variable] -= sizes[variable, label] == 0
        sizes[variable, label] += 1
        unlabelled[variable] -= 1

        if depth < deciding:
            limit = error + TIE if ties < MOST_TIES else error - TIE
            if limit < 0:
                break
            cells = reached[depth + 1]
            cells[:] = reached[depth]
            hopeful, cost = _label(layout, labels, state, cells, max(limit**2, NOTHING))
            spent += cost + len(cells) // 16
            if not hopeful:
                continue
        if depth + 1 < len(order):
            depth += 1
            continue

        largest, total = _score(layout, labels, reached[deciding])
        spent += reached.shape[1]
        if largest < error - TIE or ties == 0:
            error, least_sum, ties = largest, np.inf, 0
            contested[:] = False
        else:
            contested |= labels != best
        ties += 1
        if total < least_sum - NOTHING:
            best[:], least_sum = labels, total
        for spare in order[deciding:]:  # one way to complete the maps is enough
            variable, label = layout.owner[spare], labels[spare]
            sizes[variable, label] -= 1
            unused[variable] += sizes[variable, label] == 0
            unlabelled[variable] += 1
            labels[spare] = -1
        depth = deciding - 1
    return spent < budget, best, ties, contested


@inline
def _next_label(
    layout: Layout, labels: np.ndarray, state: int, sizes: np.ndarray, must_be_new: bool
) -> int:
    """The next label after its present one that leaves the map able to be onto and in order."""
    variable = layout.owner[state]
    lowest, highest = rank_range(layout, labels, state)
    count = layout.label_count[variable]
    if layout.order_axes[variable] == 1:  # along a line, an onto map skips no rank
        place, size = layout.place[state, 0], layout.first[variable + 1] - layout.first[variable]
        lowest, highest = max(lowest, count - size + place), min(highest, place)
        for other in range(layout.first[variable], layout.first[variable + 1]):
            if other != state and labels[other] >= 0:
                rank, apart = layout.rank[variable, labels[other]], layout.place[other, 0] - place
                lowest, highest = max(lowest, rank - abs(apart)), min(highest, rank + abs(apart))
    for label in range(labels[state] + 1, count):
        is_open = not must_be_new or sizes[variable, label] == 0
        if is_open and lowest <= layout.rank[variable, label] <= highest:
            return label
    return -1


@inline
def _label(
    layout: Layout, labels: np.ndarray, state: int, cells: np.ndarray, limit: float
) -> tuple[bool, int]:
    """Add a newly labelled state to `cells`: can every row stay within the limit, at what work?"""
    variable, cost = layout.owner[state], 0
    for diagram in range(len(layout.low_size)):
        outcomes = member_count(layout, diagram, ON, variable)
        for number in range(outcomes):
            outcome = member(layout, diagram, ON, state, number)
            label = joint_label(layout, labels, diagram, ON, outcome)
            if label >= 0:
                add_outcome(layout, cells, diagram, outcome, label, 1.0)
        rows = member_count(layout, diagram, DO, variable)
        for number in range(layout.low_size[diagram, DO] if outcomes else rows):
            row = number if outcomes else member(layout, diagram, DO, state, number)
            label = joint_label(layout, labels, diagram, DO, row)
            for candidate in range(max(label, 0), label + 1 or layout.high_size[diagram, DO]):
                cost += layout.high_size[diagram, ON]
                if _least_divergence(layout, cells, diagram, row, candidate) <= limit:
                    break
            else:
                return False, cost
    return True, cost


@inline
def _score(layout: Layout, labels: np.ndarray, cells: np.ndarray) -> tuple[float, float]:
    largest = total = 0.0
    for diagram in range(len(layout.low_size)):
        for row in range(layout.low_size[diagram, DO]):
            label = joint_label(layout, labels, diagram, DO, row)
            value = _least_divergence(layout, cells, diagram, row, label)
            largest, total = max(largest, value), total + value
    return math.sqrt(largest) if largest > NOTHING else 0.0, total


@inline
def _least_divergence(
    layout: Layout, cells: np.ndarray, diagram: int, row: int, label: int
) -> float:
    """The least that a row can diverge from a high-level row, wherever its other probability goes.

    The divergence is convex in the ratios of the two rows, so that probability does most good
    by raising the lowest ratios to one level.
    """
    rows, outcomes = layout.low_size[diagram, DO], layout.high_size[diagram, ON]
    have, want = layout.cell_at[diagram] + row, layout.high_at[diagram] + label * outcomes
    level = 1.0
    for _ in range(outcomes):
        above = below = 0.0
        for outcome in range(outcomes):
            if cells[have + outcome * rows] > level * layout.high[want + outcome]:
                above += cells[have + outcome * rows]
            else:
                below += layout.high[want + outcome]
        lower = max(1 - above, 0.0) / below if below > 0 else 0.0
        if lower >= level:
            break
        level = lower
    total = 0.0
    for outcome in range(outcomes):
        expected = layout.high[want + outcome]
        total += divergence_term(max(cells[have + outcome * rows], level * expected), expected)
    return total * layout.weight[layout.row_at[diagram] + row]
