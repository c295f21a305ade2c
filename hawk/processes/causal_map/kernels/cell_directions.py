"""Which way the same-step links of one cell point: PCMCI+'s majority rule, then Meek's rules."""

import numpy as np

from hawk.processes.causal_map.kernels.cell_tests import Cell, momentary
from hawk.stats.kernels.jit import inline, kernel


@kernel
def arrowheads(cell: Cell, parents: np.ndarray, links: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Whether some rule points a to b, at [a, b]. Where one also points b to a, they conflict.

    `known` holds the pairs that may be linked in that direction only. No rule overturns them.
    """
    variables, now = len(links), links[:, :, 0]
    heads = known & now
    chains = []
    for end, middle in np.ndindex(heads.shape):
        if not now[end, middle] or known[end, middle] or known[middle, end]:
            continue
        for (start, lag), is_linked in np.ndenumerate(links[middle]):
            may_enter = lag or (start != end and not known[middle, start])
            if is_linked and may_enter and not links[end, start, lag]:
                votes = _votes_for_chain(cell, parents, links, start, lag, middle, end)
                if votes > 0:
                    chains.append((start, lag, middle, end))
                elif votes < 0:
                    heads[end, middle] = True
                    heads[start, middle] |= not lag

    while True:
        first, before = heads.sum(), heads.copy()
        for start, lag, middle, end in chains:  # no new collider
            if (lag or _points(before, start, middle)) and _is_open(now, before, middle, end):
                heads[middle, end] = True
        before = heads.copy()
        for start, middle, end in np.ndindex((variables, variables, variables)):  # no cycle
            if _points(before, start, middle) and _points(before, middle, end):
                heads[start, end] |= _is_open(now, before, start, end)
        before = heads.copy()
        for start, end in np.ndindex(heads.shape):
            if _is_open(now, before, start, end):
                heads[start, end] |= _is_flanked(now, before, start, end)
        if heads.sum() == first:
            return heads


@inline
def _points(heads: np.ndarray, start: int, end: int) -> bool:
    return heads[start, end] and not heads[end, start]


@inline
def _is_open(now: np.ndarray, heads: np.ndarray, start: int, end: int) -> bool:
    return now[start, end] and not heads[start, end] and not heads[end, start]


@kernel
def _is_flanked(now: np.ndarray, heads: np.ndarray, start: int, end: int) -> bool:
    """Whether two open neighbours of `start`, not linked to each other, both point to `end`."""
    sides = [
        side
        for side in range(len(now))
        if _points(heads, side, end) and _is_open(now, heads, start, side)
    ]
    is_flanked = False
    for one in sides:
        for other in sides:
            is_flanked |= one != other and not now[one, other]
    return is_flanked


@kernel
def _votes_for_chain(
    cell: Cell, parents: np.ndarray, links: np.ndarray, start: int, lag: int, middle: int, end: int
) -> int:
    """Of the neighbour sets that part `start` from `end`: those with `middle`, less the rest."""
    near_end, near_start = 0, 0
    for variable in range(len(links)):
        near_end |= links[end, variable, 0] << variable
        near_start |= (links[start, variable, 0] and not lag) << variable
    votes = 0
    for side, near in enumerate((near_end, near_start)):
        others = near
        while True:
            is_new = not side or others & ~near_end
            if is_new and not momentary(cell, parents, start * cell.width + lag, end, others)[2]:
                votes += 1 if others >> middle & 1 else -1
            if not others:
                break
            others = (others - 1) & near
    return votes
