"""Surrogates of a column of ranks. Each depends on its own seed only."""

import numpy as np

from hawk.stats.kernels.jit import inline, kernel


@kernel
def among_neighbours(ranks: np.ndarray, neighbours: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """Give each sample the value of one of its `neighbours`, reusing as few as possible.

    This is the local permutation of Runge (2018): it keeps the dependence on the conditions.
    """
    count, choices = neighbours.shape
    surrogates = np.empty((len(seeds), count), ranks.dtype)
    for version, state in enumerate(seeds):
        surrogate, options = surrogates[version], np.empty(choices, np.int64)
        order, state = _permutation(count, state)
        uses = np.zeros(count + 1, np.int64)  # by rank
        for sample in order:
            for choice in range(choices):
                options[choice] = ranks[neighbours[sample, choice]]
            for left in range(choices, 0, -1):
                pick, state = _below(left, state)
                rank = options[pick]
                if uses[rank + 1] == 0:
                    break
                options[pick] = options[left - 1]
            uses[rank + 1] += 1
            surrogate[sample] = rank
        # Rank again; the random order breaks the ties among reused values.
        next_rank = np.cumsum(uses)
        for sample in order:
            rank = surrogate[sample]
            surrogate[sample] = next_rank[rank]
            next_rank[rank] += 1
    return surrogates


@kernel
def in_blocks(ranks: np.ndarray, length: int, seeds: np.ndarray) -> np.ndarray:
    """Shuffle whole blocks, which keeps the autocorrelation."""
    surrogates = np.empty((len(seeds), len(ranks)), ranks.dtype)
    for version, state in enumerate(seeds):
        filled = 0
        for block in _permutation(-(-len(ranks) // length), state)[0]:
            for sample in range(block * length, min((block + 1) * length, len(ranks))):
                surrogates[version, filled] = ranks[sample]
                filled += 1
    return surrogates


@kernel
def _permutation(count: int, state: np.uint64) -> tuple[np.ndarray, np.uint64]:
    order = np.arange(count)
    for last in range(count - 1, 0, -1):
        pick, state = _below(last + 1, state)
        order[last], order[pick] = order[pick], order[last]
    return order, state


@inline
def _below(limit: int, state: np.uint64) -> tuple[np.int64, np.uint64]:
    """A random integer under `limit`, from the top bits of Knuth's 64-bit congruential generator.

    numba's own generator takes longer to seed than a whole surrogate takes to draw.
    """
    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(((state >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32)), state
