"""PCMCI+ (Runge 2020) in many cells, with the settings and the answers of `pcmci`."""

from typing import NamedTuple

import numpy as np

from hawk.processes.causal_map.kernels.cell_directions import arrowheads
from hawk.processes.causal_map.kernels.cell_tests import Cell, load, momentary, new_cell, tested
from hawk.stats.kernels.jit import inline, kernel

NONE, DIRECTED, UNDIRECTED, CONFLICTING, REVERSED = range(5)
_UNDERFLOW = 1410.0  # past this squared normal score, p-values are zero and so are equal


class Weakest(NamedTuple):
    """For each variable and lag, the least significant test of its link into the target."""

    target: int
    value: np.ndarray
    freedom: np.ndarray
    evidence: np.ndarray


@kernel
def search_cells(
    series: np.ndarray,
    order: np.ndarray,
    usable: np.ndarray,
    is_shared: np.ndarray,
    target: int,
    wanted: np.ndarray,
    allowed: np.ndarray,
    critical: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The value, degrees of freedom and type of links into the target: cells × variables × lags.

    `series` is cells × variables × times, and `usable` cells × variables. `order` sorts the times
    for a test on ranks, and else has no variables. Shared variables are alike in all cells.
    `allowed` is cause × effect × lag, and holds the links that may exist.
    """
    cells, variables = usable.shape
    max_lag = allowed.shape[2] - 1
    known = allowed[:, :, 0] & ~allowed[:, :, 0].T
    shape = (cells, variables, max_lag + 1)
    values, freedoms, types = np.zeros(shape), np.zeros(shape, np.int64), np.zeros(shape, np.int8)
    cell = new_cell(variables, wanted, max_lag, critical, order.shape[1] > 0)
    changed, own = np.arange(variables), np.flatnonzero(~is_shared)
    for at in range(cells):
        if not usable[at, target]:
            continue
        load(cell, series[at], order[at], changed)
        changed = own
        weakest = Weakest(target, values[at], freedoms[at], np.full(shape[1:], np.inf))
        parents = _past_causes(cell, usable[at], allowed, weakest)
        links = _skeleton(cell, usable[at], allowed, parents, weakest)
        for (variable, lag), is_linked in np.ndenumerate(links[target]):
            types[at, variable, lag] = DIRECTED if is_linked else NONE
        if links[target, :, 0].any():
            heads = arrowheads(cell, parents, links, known)
            for variable in np.flatnonzero(links[target, :, 0]):
                if heads[target, variable]:
                    types[at, variable, 0] = CONFLICTING if heads[variable, target] else REVERSED
                elif not heads[variable, target]:
                    types[at, variable, 0] = UNDIRECTED
    return values, freedoms, types


@inline
def _note(weakest: Weakest, variable: int, lag: int, test: tuple[float, int, bool]) -> None:
    value, freedom, is_dependent = test
    # Hill's squared normal score orders tests as their p-values do, at a fraction of the cost.
    evidence = min(-max(freedom - 0.5, 0.5) * np.log1p(-value * value), _UNDERFLOW)
    if not is_dependent or evidence <= weakest.evidence[variable, lag]:
        weakest.evidence[variable, lag] = evidence
        weakest.value[variable, lag], weakest.freedom[variable, lag] = value, freedom


@inline
def _insert(items: np.ndarray, count: int, item: int, strengths: np.ndarray) -> None:
    """Add to the first `count` items, which stand strongest first."""
    while count and strengths[items[count - 1]] < strengths[item]:
        items[count] = items[count - 1]
        count -= 1
    items[count] = item


@kernel
def _past_causes(
    cell: Cell, usable: np.ndarray, allowed: np.ndarray, weakest: Weakest
) -> np.ndarray:
    """PC1: select each variable's lagged parents."""
    width, variables = cell.width, len(usable)
    parents = np.full((variables, variables * (width // 2) + 1), -1)
    least = np.empty(variables * width)
    for effect in range(variables):
        if not usable[effect]:
            continue
        least[:] = -1
        for cause in range(variables):
            for lag in range(1, allowed.shape[2]):
                if usable[cause] and allowed[cause, effect, lag]:
                    least[cause * width + lag] = np.inf
        kept, conditions = parents[effect], 0
        while True:
            count = 0
            for node in range(len(least)):
                if least[node] >= 0:
                    _insert(kept, count, node, least)
                    count += 1
            kept[count] = -1
            if conditions >= count:
                break
            for place in range(count):
                source = kept[place]
                cell.nodes[0], cell.nodes[1] = source, effect * width
                for rival in range(conditions):
                    cell.nodes[2 + rival] = kept[rival + (rival >= place)]
                test = tested(cell, 2 + conditions)
                least[source] = min(least[source], abs(test[0])) if test[2] else -1
                if effect == weakest.target and not test[2]:
                    _note(weakest, source // width, source % width, test)
            conditions += 1
    return parents


@kernel
def _skeleton(
    cell: Cell, usable: np.ndarray, allowed: np.ndarray, parents: np.ndarray, weakest: Weakest
) -> np.ndarray:
    """The links (effect × cause × lag) that no set of same-step neighbours explains."""
    width, variables = cell.width, len(usable)
    links = np.zeros((variables, variables, width // 2 + 1), np.bool_)
    for effect in range(variables):
        for cause in range(variables):
            is_possible = allowed[cause, effect, 0] or allowed[effect, cause, 0]
            links[effect, cause, 0] = usable[effect] and usable[cause] and is_possible
        for parent in parents[effect]:
            if parent < 0:
                break
            links[effect, parent // width, parent % width] = True
    least = np.full((variables, variables), np.inf)
    neighbours, counts = np.empty(least.shape, np.int64), np.empty(variables, np.int64)
    choice = np.empty(variables, np.int64)
    for size in range(variables):
        # Fixed for a whole round, so that the order of the tests changes nothing.
        counts[:] = 0
        for effect, cause in np.ndindex(least.shape):
            if links[effect, cause, 0]:
                _insert(neighbours[effect], int(counts[effect]), cause, least[effect])
                counts[effect] += 1
        if counts.max() < size:
            break
        for cause, effect, lag in np.ndindex(links.shape):
            if not links[effect, cause, lag] or counts[effect] < size:
                continue
            for place in range(size):
                choice[place] = place
            while links[effect, cause, lag]:
                others = 0
                for place in range(size):
                    others |= 1 << neighbours[effect, choice[place]]
                if lag or not others >> cause & 1:
                    test = momentary(cell, parents, cause * width + lag, effect, others)
                    links[effect, cause, lag] = test[2]
                    if not lag:
                        links[cause, effect, 0] = test[2]
                        least[effect, cause] = min(least[effect, cause], abs(test[0]))
                    if effect == weakest.target:
                        _note(weakest, cause, lag, test)
                    # Against a known direction, a test counts only if it removes the link.
                    elif (
                        cause == weakest.target
                        and not lag
                        and (allowed[cause, effect, 0] or not test[2])
                    ):
                        _note(weakest, effect, lag, test)
                if not _advance(choice, size, int(counts[effect])):
                    break
    return links


@inline
def _advance(choice: np.ndarray, size: int, count: int) -> bool:
    """Move on to the next way to choose `size` places out of `count`, if there is one."""
    for place in range(size - 1, -1, -1):
        if choice[place] < count - size + place:
            choice[place] += 1
            for later in range(place + 1, size):
                choice[later] = choice[later - 1] + 1
            return True
    return False
