"""The macro-states of the cause and of the effect."""

import numpy as np
from sklearn.neighbors import NearestNeighbors

from hawk.methods.cfl.counting import find_centres, nearest, state_means
from hawk.methods.cfl.data import Data
from hawk.methods.cfl.estimate import Estimate
from hawk.methods.cfl.sides import MOST_LEVELS

NO_STATE = -1
_MOST_REFERENCES = 20_000
_CHUNK = 10_000


def cause_states(
    data: Data, estimate: Estimate, targets: np.ndarray, asked: int | None, seed: int
) -> np.ndarray:
    """Each row's state: causes are alike when they lead to the same expected effect."""
    points = estimate.expected[data.train[0]]
    judged = points[estimate.unseen], targets[estimate.unseen]
    count = asked or (None if estimate.is_predictive else 1)
    states = nearest(estimate.expected, find_centres(points, count, judged, seed, "cause_states"))
    return _numbered(states, data.train[0], targets, data.cause.usable)


def effect_states(
    data: Data, effects: np.ndarray, causes: np.ndarray, asked: int | None, seed: int
) -> np.ndarray:
    """Each row's state: effects are alike when each cause state makes them equally likely.

    `causes` holds the cause state of each training pair.
    """
    rows = data.train[1]
    if causes.max() == 0:  # nothing to tell effects apart by, but their own values
        points, asked = effects, asked or 1
    else:
        points = _likelihoods(effects, rows, causes, seed)
    judged = points[rows], np.eye(causes.max() + 1, dtype=np.float32)[causes]
    states = nearest(points, find_centres(points[rows], asked, judged, seed, "effect_states"))
    return _numbered(states, rows, effects[rows], data.effect.usable)


def _likelihoods(
    effects: np.ndarray, rows: np.ndarray, causes: np.ndarray, seed: int
) -> np.ndarray:
    """For every row's effect, how likely it is under each cause state, scaled to sum to 1."""
    count = causes.max() + 1
    levels, own = np.unique(effects[rows], axis=0, return_inverse=True)
    if len(levels) <= MOST_LEVELS:
        shares = cross_counts(own, causes, (len(levels), count)) / np.bincount(causes)
        shares = shares[nearest(effects, levels)]
    else:
        # Shuffled, so that equal effects meet a fair sample of their kind.
        chosen = np.random.default_rng(seed).permutation(len(rows))[:_MOST_REFERENCES]
        search = NearestNeighbors(n_neighbors=int(np.sqrt(len(chosen))) + 1)
        search.fit(effects[rows[chosen]])
        shares = np.zeros((len(effects), count))
        for start in range(0, len(effects), _CHUNK):
            # The nearest is the row itself, if it is a training row.
            near = search.kneighbors(effects[start : start + _CHUNK], return_distance=False)[:, 1:]
            tally = causes[chosen][near][:, :, None] == np.arange(count)
            shares[start : start + _CHUNK] = tally.sum(axis=1) / np.bincount(causes)
    return shares / shares.sum(axis=1, keepdims=True)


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
