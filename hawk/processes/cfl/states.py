"""The macro-states of the cause and of the effect."""

import numpy as np
from sklearn.neighbors import NearestNeighbors

from hawk.processes.cfl.clustering import MOST_CHOSEN, find_centres, nearest, state_means
from hawk.processes.cfl.data import MicroData
from hawk.processes.cfl.estimate import ConditionalMean
from hawk.processes.cfl.microvariables import MOST_LEVELS

NO_STATE = -1
_MOST_REFERENCES = 20_000
_CHUNK = 10_000


def cause_states(
    data: MicroData, estimate: ConditionalMean, targets: np.ndarray, asked: int | None, seed: int
) -> np.ndarray:
    """Each row's state: causes are alike when they lead to the same expected effect."""
    points = estimate.expected[data.train[0]]
    judged = points[estimate.unseen], targets[estimate.unseen]
    count = asked or (None if estimate.is_predictive else 1)
    states = nearest(estimate.expected, find_centres(points, count, judged, seed, "cause_states"))
    return _numbered(states, data.train[0], targets, data.cause.usable)


def effect_states(
    data: MicroData, effects: np.ndarray, causes: np.ndarray, asked: int | None, seed: int
) -> np.ndarray:
    """Each row's state: effects are alike when each cause state makes them equally likely.

    `causes` holds the cause state of each training pair.
    """
    rows, count = data.train[1], causes.max() + 1
    levels, own = np.unique(effects[rows], axis=0, return_inverse=True)
    if count == 1:  # nothing to tell effects apart by, but their own values
        points, most = effects, 1
    elif len(levels) <= MOST_LEVELS:
        tallies = cross_counts(own, causes, (len(levels), count))[nearest(effects, levels)]
        points, most = row_shares(tallies / np.bincount(causes)), MOST_CHOSEN
    else:
        tallies = _neighbour_counts(effects, rows, causes, seed)
        # More would only grade the overlap between the cause states ever more finely.
        points, most = row_shares(tallies / np.bincount(causes)), count
    judged = points[rows], np.eye(count, dtype=np.float32)[causes]
    centres = find_centres(points[rows], asked, judged, seed, "effect_states", most)
    return _numbered(nearest(points, centres), rows, effects[rows], data.effect.usable)


def _neighbour_counts(
    effects: np.ndarray, rows: np.ndarray, causes: np.ndarray, seed: int
) -> np.ndarray:
    """For every row, how many of the nearest training effects came with each cause state."""
    # Shuffled, so that equal effects meet a fair sample of their kind.
    chosen = np.random.default_rng(seed).permutation(len(rows))[:_MOST_REFERENCES]
    search = NearestNeighbors(n_neighbors=int(np.sqrt(len(chosen))) + 1).fit(effects[rows[chosen]])
    tallies = []
    for start in range(0, len(effects), _CHUNK):
        # The nearest is the row itself, if it is a training row.
        near = search.kneighbors(effects[start : start + _CHUNK], return_distance=False)[:, 1:]
        tallies.append(
            (causes[chosen][near][:, :, None] == np.arange(causes.max() + 1)).sum(axis=1)
        )
    return np.vstack(tallies)


def _numbered(
    states: np.ndarray, rows: np.ndarray, effects: np.ndarray, usable: np.ndarray
) -> np.ndarray:
    """States numbered from the lowest mean effect up; one that no training row has gets none."""
    levels = state_means(states[rows], effects[:, :1], states.max() + 1)[:, 0]
    numbers = np.where(np.isnan(levels), NO_STATE, levels.argsort(kind="stable").argsort())
    return np.where(usable, numbers[states], NO_STATE)


def cross_counts(down: np.ndarray, across: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    known = (down != NO_STATE) & (across != NO_STATE)
    cells = down[known] * shape[1] + across[known]
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)


def row_shares(counts: np.ndarray) -> np.ndarray:
    totals = counts.sum(axis=1, keepdims=True)
    return counts / np.where(totals > 0, totals, np.nan)
