"""Maps from low-level to high-level states, in the flat arrays that the searches work on.

The low-level states of all variables are numbered in one run. A state's *label* is its
high-level state. A diagram has two sides, DO and ON, each over joint states.
"""

import math
from typing import NamedTuple

import numpy as np

from hawk.stats.kernels.jit import inline, kernel

DO, ON = 0, 1
TIE = 1e-9  # errors this close are equal
NOTHING = 1e-14  # a divergence this small is rounding


class Layout(NamedTuple):
    first: np.ndarray  # [variable + 1] its first state
    owner: np.ndarray  # [state] its variable
    label_count: np.ndarray  # [variable]
    order_axes: np.ndarray  # [variable] the axes along which it keeps order; 0 if it need not
    place: np.ndarray  # [state, axis] its rank
    rank: np.ndarray  # [variable, label]
    low_size: np.ndarray  # [diagram, side] joint states
    high_size: np.ndarray  # [diagram, side] joint labels
    stride: np.ndarray  # [diagram, side, variable] within a joint state; 0 if it is absent
    label_stride: np.ndarray  # the same, within a joint label
    low_at: np.ndarray  # [diagram] where its part of each flat array starts
    high_at: np.ndarray
    row_at: np.ndarray
    cell_at: np.ndarray
    low: np.ndarray  # for each diagram, [outcome, intervention]
    high: np.ndarray  # for each diagram, [intervention, outcome]
    weight: np.ndarray  # [row] the square of its diagram's weight; 0 if it does not count


class Work(NamedTuple):
    labels: np.ndarray  # [state]
    sizes: np.ndarray  # [variable, label] how many states have it
    residual: np.ndarray  # for each diagram, [outcome label, intervention]: low minus high


@inline
def member(layout: Layout, diagram: int, side: int, state: int, number: int) -> int:
    """One of the joint states that hold `state`, counted up to `member_count`."""
    variable = layout.owner[state]
    stride = layout.stride[diagram, side, variable]
    size = layout.first[variable + 1] - layout.first[variable]
    return (number // stride * size + state - layout.first[variable]) * stride + number % stride


@inline
def member_count(layout: Layout, diagram: int, side: int, variable: int) -> int:
    if layout.stride[diagram, side, variable] == 0:
        return 0
    return layout.low_size[diagram, side] // (layout.first[variable + 1] - layout.first[variable])


@inline
def joint_label(layout: Layout, labels: np.ndarray, diagram: int, side: int, joint: int) -> int:
    """The label of a joint state, or -1 while a part of it has none."""
    total = 0
    for variable in range(len(layout.label_count)):
        stride = layout.stride[diagram, side, variable]
        if stride:
            size = layout.first[variable + 1] - layout.first[variable]
            own = joint if size == layout.low_size[diagram, side] else joint // stride % size
            label = labels[layout.first[variable] + own]
            if label < 0:
                return -1
            total += label * layout.label_stride[diagram, side, variable]
    return total


@inline
def divergence_term(p: float, q: float) -> float:
    """One outcome's part of the Jensen-Shannon divergence."""
    if p <= 0 or q <= 0:
        return max(p, q, 0.0) * (math.log(2) / 2)
    return (p * math.log(2 * p / (p + q)) + q * math.log(2 * q / (p + q))) / 2


@kernel
def rank_range(layout: Layout, labels: np.ndarray, state: int) -> tuple[int, int]:
    """The lowest and highest rank of a label for `state` that keeps its variable in order."""
    variable = layout.owner[state]
    lowest, highest = 0, layout.label_count[variable] - 1
    axes = layout.order_axes[variable]
    if axes == 0:
        return lowest, highest
    for other in range(layout.first[variable], layout.first[variable + 1]):
        if other != state and labels[other] >= 0:
            below = above = True
            for axis in range(axes):
                below &= layout.place[other, axis] <= layout.place[state, axis]
                above &= layout.place[other, axis] >= layout.place[state, axis]
            if below:
                lowest = max(lowest, layout.rank[variable, labels[other]])
            if above:
                highest = min(highest, layout.rank[variable, labels[other]])
    return lowest, highest


@kernel
def start_work(layout: Layout, labels: np.ndarray) -> Work:
    sizes = np.zeros(layout.rank.shape, np.int64)
    for state, label in enumerate(labels):
        sizes[layout.owner[state], label] += 1
    residual = np.zeros(layout.cell_at[-1])
    for diagram in range(len(layout.low_size)):
        for outcome in range(layout.low_size[diagram, ON]):
            label = joint_label(layout, labels, diagram, ON, outcome)
            add_outcome(layout, residual, diagram, outcome, label, 1.0)
        for row in range(layout.low_size[diagram, DO]):
            label = joint_label(layout, labels, diagram, DO, row)
            _add_expected(layout, residual, diagram, row, label, -1.0)
    return Work(labels.copy(), sizes, residual)


@kernel
def move(layout: Layout, work: Work, state: int, label: int) -> None:
    """Give one state a new label, and bring the residual up to date."""
    variable, labels = layout.owner[state], work.labels
    step = label - labels[state]
    for diagram in range(len(layout.low_size)):
        for side in (DO, ON):
            shift = step * layout.label_stride[diagram, side, variable]
            for number in range(member_count(layout, diagram, side, variable)):
                joint = member(layout, diagram, side, state, number)
                old = joint_label(layout, labels, diagram, side, joint)
                if side == ON:
                    add_outcome(layout, work.residual, diagram, joint, old, -1.0)
                    add_outcome(layout, work.residual, diagram, joint, old + shift, 1.0)
                else:
                    _add_expected(layout, work.residual, diagram, joint, old, 1.0)
                    _add_expected(layout, work.residual, diagram, joint, old + shift, -1.0)
    work.sizes[variable, labels[state]] -= 1
    work.sizes[variable, label] += 1
    labels[state] = label


@inline
def add_outcome(
    layout: Layout, cells: np.ndarray, diagram: int, outcome: int, label: int, sign: float
) -> None:
    rows = layout.low_size[diagram, DO]
    source = layout.low[layout.low_at[diagram] + outcome * rows :]
    target = cells[layout.cell_at[diagram] + label * rows :]
    for row in range(rows):
        target[row] += sign * source[row]


@inline
def _add_expected(
    layout: Layout, cells: np.ndarray, diagram: int, row: int, label: int, sign: float
) -> None:
    rows, outcomes = layout.low_size[diagram, DO], layout.high_size[diagram, ON]
    for outcome in range(outcomes):
        expected = layout.high[layout.high_at[diagram] + label * outcomes + outcome]
        cells[layout.cell_at[diagram] + outcome * rows + row] += sign * expected
