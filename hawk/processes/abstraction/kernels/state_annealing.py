"""Lower the squared residual between a diagram's two paths: a smooth guide to a low error."""

import math

import numpy as np
from numba import njit

from hawk.processes.abstraction.kernels.state_maps import (
    DO,
    ON,
    Layout,
    Work,
    joint_label,
    member,
    member_count,
    move,
    rank_range,
)
from hawk.stats.kernels.jit import inline, kernel

NO_ENERGY = 1e-20


# Reordering the sum lets it run in vector registers.
@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"}, forceinline=True)
def _weighted_dot(weight: np.ndarray, left: np.ndarray, right: np.ndarray, count: int) -> float:
    total = 0.0
    for at in range(count):
        total += weight[at] * left[at] * right[at]
    return total


@kernel
def energy(layout: Layout, work: Work) -> float:
    """The weighted sum of squared residuals."""
    total = 0.0
    for diagram in range(len(layout.low_size)):
        rows, weight = layout.low_size[diagram, DO], layout.weight[layout.row_at[diagram] :]
        for outcome in range(layout.high_size[diagram, ON]):
            cells = work.residual[layout.cell_at[diagram] + outcome * rows :]
            total += _weighted_dot(weight, cells, cells, rows)
    return total


@kernel
def anneal(
    layout: Layout,
    work: Work,
    temperatures: np.ndarray,
    crowding: float,
    random: np.random.Generator,
) -> None:
    """One heat-bath sweep over the states for each temperature. No label is left unused.

    `crowding` turns states away from large groups: one bland label tends to swallow the rest.
    """
    costs = np.empty(layout.rank.shape[1])
    moving = np.empty(np.diff(layout.cell_at).max())
    for temperature in temperatures:
        if energy(layout, work) < NO_ENERGY:
            return
        for state in range(len(work.labels)):
            variable, present = layout.owner[state], work.labels[state]
            lowest, highest = rank_range(layout, work.labels, state)
            if work.sizes[variable, present] == 1 or lowest == highest:
                continue
            costs[:] = 0
            for diagram in range(len(layout.low_size)):
                _cost_as_cause(layout, work, diagram, state, costs)
                _cost_as_outcome(layout, work, diagram, state, costs, moving)
            count = layout.label_count[variable]
            for label in range(count):
                in_order = lowest <= layout.rank[variable, label] <= highest
                others = work.sizes[variable, label] - (label == present)
                crowd = (
                    crowding
                    * others
                    * count
                    / (layout.first[variable + 1] - layout.first[variable])
                )
                costs[label] = costs[label] / temperature + crowd if in_order else np.inf
            label = _draw(costs, count, random.random())
            if label != present:
                move(layout, work, state, label)


@inline
def _draw(costs: np.ndarray, count: int, uniform: float) -> int:
    """A label, with chances in proportion to exp(-cost)."""
    least, total = np.inf, 0.0
    for label in range(count):
        least = min(least, costs[label])
    for label in range(count):
        total += math.exp(least - costs[label]) if costs[label] - least < 20 else 0.0
        costs[label] = total
    label = 0
    while costs[label] <= uniform * total:
        label += 1
    return label


@inline
def _cost_as_cause(layout: Layout, work: Work, diagram: int, state: int, costs: np.ndarray) -> None:
    variable = layout.owner[state]
    rows, outcomes = layout.low_size[diagram, DO], layout.high_size[diagram, ON]
    for number in range(member_count(layout, diagram, DO, variable)):
        row = member(layout, diagram, DO, state, number)
        weight = layout.weight[layout.row_at[diagram] + row]
        old = layout.high_at[diagram] + outcomes * joint_label(
            layout, work.labels, diagram, DO, row
        )
        for label in range(layout.label_count[variable]):
            step = (label - work.labels[state]) * layout.label_stride[diagram, DO, variable]
            for outcome in range(outcomes):
                change = layout.high[old + outcome] - layout.high[old + step * outcomes + outcome]
                residual = work.residual[layout.cell_at[diagram] + outcome * rows + row]
                costs[label] += weight * change * (2 * residual + change)


@inline
def _cost_as_outcome(
    layout: Layout, work: Work, diagram: int, state: int, costs: np.ndarray, moving: np.ndarray
) -> None:
    variable, present = layout.owner[state], work.labels[state]
    members = member_count(layout, diagram, ON, variable)
    if members == 0:
        return
    rows, weight = layout.low_size[diagram, DO], layout.weight[layout.row_at[diagram] :]
    stride, count = layout.label_stride[diagram, ON, variable], layout.label_count[variable]
    residual = work.residual[layout.cell_at[diagram] :]
    if members > 1:  # joint outcomes with the same label move together
        moving[:] = 0
        for number in range(members):
            outcome = member(layout, diagram, ON, state, number)
            at = rows * joint_label(layout, work.labels, diagram, ON, outcome)
            for row in range(rows):
                moving[at + row] += layout.low[layout.low_at[diagram] + outcome * rows + row]
    for number in range(layout.high_size[diagram, ON] // count):
        old = (number // stride * count + present) * stride + number % stride
        if members > 1:
            mass = moving[old * rows :]
        else:
            mass = layout.low[layout.low_at[diagram] + (state - layout.first[variable]) * rows :]
        leaving = _weighted_dot(weight, mass, mass, rows)
        leaving -= _weighted_dot(weight, mass, residual[old * rows :], rows)
        for label in range(count):
            if label != present:
                new = residual[(old + (label - present) * stride) * rows :]
                costs[label] += 2 * (leaving + _weighted_dot(weight, mass, new, rows))


@kernel
def relabel(layout: Layout, work: Work, tries: int, random: np.random.Generator) -> np.ndarray:
    """The same groups of states, under the labels that fit best after `tries` climbs by swaps."""
    totals, weights = _group_totals(layout, work)
    names = np.empty_like(layout.rank)
    for label in range(names.shape[1]):
        names[:, label] = label
    renamed = np.empty((2, layout.high_size.max()), np.int64)
    best, least = names.copy(), np.inf
    for _ in range(tries):
        cost, before = _naming_cost(layout, totals, weights, names, renamed), np.inf
        while cost < before:
            before = cost
            for variable, count in enumerate(layout.label_count):
                for one in range(0 if layout.order_axes[variable] else count):
                    for other in range(one):
                        _swap(names[variable], one, other)
                        trial = _naming_cost(layout, totals, weights, names, renamed)
                        if trial < cost:
                            cost = trial
                        else:
                            _swap(names[variable], one, other)
        if cost < least:
            best, least = names.copy(), cost
        for variable, count in enumerate(layout.label_count):
            for one in range(0 if layout.order_axes[variable] else count):
                _swap(names[variable], one, int(random.random() * (one + 1)))
    labels = work.labels.copy()
    for state, label in enumerate(work.labels):
        labels[state] = best[layout.owner[state], label]
    return labels


@inline
def _swap(values: np.ndarray, one: int, other: int) -> None:
    values[one], values[other] = values[other], values[one]


@kernel
def _group_totals(layout: Layout, work: Work) -> tuple[np.ndarray, np.ndarray]:
    """The low-level tables summed into the high-level cells, and each cell's weight."""
    totals, weights = np.zeros(len(layout.high)), np.zeros(len(layout.high))
    for diagram in range(len(layout.low_size)):
        rows, outcomes = layout.low_size[diagram, DO], layout.high_size[diagram, ON]
        for row in range(rows):
            weight = layout.weight[layout.row_at[diagram] + row]
            label = joint_label(layout, work.labels, diagram, DO, row)
            for outcome in range(outcomes):
                at = layout.high_at[diagram] + label * outcomes + outcome
                residual = work.residual[layout.cell_at[diagram] + outcome * rows + row]
                totals[at] += weight * (residual + layout.high[at])
                weights[at] += weight
    return totals, weights


@inline
def _naming_cost(
    layout: Layout, totals: np.ndarray, weights: np.ndarray, names: np.ndarray, renamed: np.ndarray
) -> float:
    """The squared residual with the groups renamed, but for a constant."""
    cost = 0.0
    for diagram in range(len(layout.low_size)):
        for side in (DO, ON):
            renamed[side, :] = 0
            for variable, count in enumerate(layout.label_count):
                stride = layout.label_stride[diagram, side, variable]
                for joint in range(layout.high_size[diagram, side] if stride else 0):
                    own = (
                        joint
                        if count == layout.high_size[diagram, side]
                        else joint // stride % count
                    )
                    renamed[side, joint] += names[variable, own] * stride
        start, outcomes = layout.high_at[diagram], layout.high_size[diagram, ON]
        for row in range(layout.high_size[diagram, DO]):
            for outcome in range(outcomes):
                at = start + row * outcomes + outcome
                expected = layout.high[start + renamed[DO, row] * outcomes + renamed[ON, outcome]]
                cost += expected * (weights[at] * expected - 2 * totals[at])
    return cost
