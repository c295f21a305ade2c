"""Turn shares in the labels into a map that is onto, and in order where it must be."""

import numpy as np

from hawk.processes.abstraction.problem import MapTarget


def round_map(target: MapTarget, shares: np.ndarray) -> np.ndarray:
    """Each state's largest share, with the changes that lose least where that is not allowed."""
    if target.ordered:
        return _in_order(target, shares)
    labels = shares.argmax(axis=1)
    if len(np.unique(labels)) < len(target.space):
        from scipy.optimize import linear_sum_assignment  # slow to import, and seldom needed

        states, taken = linear_sum_assignment(shares.max(axis=1, keepdims=True) - shares)
        labels[states] = taken
    return labels


def _in_order(target: MapTarget, shares: np.ndarray) -> np.ndarray:
    by_rank = np.argsort(target.space.ranks)
    line = _line(target, shares[:, by_rank].argmax(axis=1))
    # Along the line the rank starts at 0, ends at the top, and rises by at most one at a time.
    gains = shares[line][:, by_rank]
    total = np.where(np.arange(len(by_rank)) == 0, gains[0], -np.inf)
    rose = np.zeros(gains.shape, bool)
    for at in range(1, len(line)):
        from_below = np.concatenate([[-np.inf], total[:-1]])
        rose[at] = from_below > total
        total = np.maximum(from_below, total) + gains[at]
    labels, rank = np.empty(len(line), np.int64), len(by_rank) - 1
    for at in reversed(range(len(line))):
        labels[line[at]] = by_rank[rank]
        rank -= rose[at, rank]
    return labels


def _line(target: MapTarget, ranks: np.ndarray) -> np.ndarray:
    """The states in a row that never steps down along a member, and follows `ranks` if it can."""
    places = tuple(target.places.T)
    grid = np.empty(target.shape, np.int64)
    grid[places] = ranks
    for axis in range(grid.ndim):
        grid = np.maximum.accumulate(grid, axis=axis)
    return np.lexsort((target.places.sum(axis=1), grid[places]))
