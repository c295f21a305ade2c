"""Lower the abstraction error itself, by moving one state at a time."""

import math

import numpy as np

from hawk.processes.abstraction.kernels.state_annealing import energy
from hawk.processes.abstraction.kernels.state_maps import (
    DO,
    NOTHING,
    ON,
    TIE,
    Layout,
    Work,
    divergence_term,
    joint_label,
    member,
    member_count,
    move,
    rank_range,
)
from hawk.stats.kernels.jit import inline, kernel


@kernel
def row_divergences(layout: Layout, work: Work) -> np.ndarray:
    """For each intervention of each diagram, the square of its weighted error."""
    values = np.empty(len(layout.weight))
    for diagram in range(len(layout.low_size)):
        for row in range(layout.low_size[diagram, DO]):
            values[layout.row_at[diagram] + row] = _divergence(layout, work, diagram, row)
    return values


@kernel
def descend(layout: Layout, work: Work, power: int, budget: int) -> int:
    """Make every move that lowers the sum of the divergences to this power. Returns the work done.

    The largest alone is too flat to descend on, and high powers approach it. Power 0 stands for
    the last step: lower the largest, or else the sum.
    """
    values = row_divergences(layout, work)
    trial = values.copy()
    spent, state, unmoved = 0, 0, 0
    while unmoved < len(work.labels) and spent < budget and values.max() > NOTHING:
        ranks = rank_range(layout, work.labels, state)
        unmoved += 1
        for label in range(layout.label_count[layout.owner[state]]):
            if _may_move(layout, work, state, label, ranks):
                present = work.labels[state]
                move(layout, work, state, label)
                trial[:] = values
                spent += _refresh(layout, work, state, trial) + len(values) // 4 + 30
                if _is_better(trial, values, power):
                    values, trial, unmoved = trial, values, 0
                else:
                    move(layout, work, state, present)
        state = (state + 1) % len(work.labels)
    return spent + len(work.residual)


@kernel
def harmless_moves(layout: Layout, work: Work) -> np.ndarray:
    """For each state of maps without error, how many other labels would leave them so."""
    counts = np.zeros(len(work.labels), np.int64)
    for state, present in enumerate(work.labels):
        ranks = rank_range(layout, work.labels, state)
        for label in range(layout.label_count[layout.owner[state]]):
            if _may_move(layout, work, state, label, ranks):
                move(layout, work, state, label)
                counts[state] += energy(layout, work) < NOTHING
                move(layout, work, state, present)
    return counts


@inline
def _may_move(layout: Layout, work: Work, state: int, label: int, ranks: tuple[int, int]) -> bool:
    variable, present = layout.owner[state], work.labels[state]
    stays_onto = work.sizes[variable, present] > 1
    return label != present and stays_onto and ranks[0] <= layout.rank[variable, label] <= ranks[1]


@inline
def _is_better(trial: np.ndarray, values: np.ndarray, power: int) -> bool:
    top = values.max()
    if power == 0:
        gain = math.sqrt(top) - math.sqrt(trial.max())
        if abs(gain) > TIE / 1000:
            return gain > 0
        power = 1
    change = 0.0
    for row in range(len(values)):
        if trial[row] != values[row]:
            change += (trial[row] / top) ** power - (values[row] / top) ** power
    return change < -1e-9


@inline
def _refresh(layout: Layout, work: Work, state: int, values: np.ndarray) -> int:
    """Recompute the rows that `state` bears on. Returns the number of cells in them."""
    variable, cells = layout.owner[state], 0
    for diagram in range(len(layout.low_size)):
        is_outcome = layout.stride[diagram, ON, variable] > 0
        count = layout.low_size[diagram, DO]
        if not is_outcome:
            count = member_count(layout, diagram, DO, variable)
        for number in range(count):
            row = number if is_outcome else member(layout, diagram, DO, state, number)
            values[layout.row_at[diagram] + row] = _divergence(layout, work, diagram, row)
        cells += count * layout.high_size[diagram, ON]
    return cells


@inline
def _divergence(layout: Layout, work: Work, diagram: int, row: int) -> float:
    rows, outcomes = layout.low_size[diagram, DO], layout.high_size[diagram, ON]
    at = layout.high_at[diagram] + outcomes * joint_label(layout, work.labels, diagram, DO, row)
    total = 0.0
    for outcome in range(outcomes):
        expected = layout.high[at + outcome]
        residual = work.residual[layout.cell_at[diagram] + outcome * rows + row]
        total += divergence_term(expected + residual, expected)
    return max(total, 0.0) * layout.weight[layout.row_at[diagram] + row]
