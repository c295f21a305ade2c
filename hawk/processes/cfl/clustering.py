"""Cluster rows into states by k-means, and choose the number of clusters."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin

from hawk.core.errors import InputError
from hawk.core.wording import counted

MOST_CHOSEN = 12
_MOST_ROWS = 20_000
_BLOCKS = 20


def is_significant_gain(gains: np.ndarray) -> bool:
    """Whether the rows' gains are above 0 by two standard errors.

    Errors come from blocks of neighbouring rows, since neighbours in time are not independent.
    """
    blocks = np.array([block.mean() for block in np.array_split(gains, min(_BLOCKS, len(gains)))])
    return bool(blocks.mean() > 2 * blocks.std(ddof=1) / np.sqrt(len(blocks)) + 1e-12)


def state_means(states: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """The mean of `values` in each state, over those that are not missing."""
    means = np.full((count, values.shape[1]), np.nan)
    for state in np.unique(states):
        own = values[states == state]
        present = np.count_nonzero(~np.isnan(own), axis=0)
        np.divide(np.nansum(own, axis=0, dtype=float), present, means[state], where=present > 0)
    return means


def nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return pairwise_distances_argmin(points, centres.astype(points.dtype))


def find_centres(
    points: np.ndarray,
    asked: int | None,
    judged: tuple[np.ndarray, np.ndarray],
    seed: int,
    option: str,
    most: int = MOST_CHOSEN,
) -> np.ndarray:
    """The centres of k-means states. `judged` is points, and what their states should predict."""
    points = points[:: len(points) // _MOST_ROWS + 1]
    distinct = len(np.unique(points, axis=0))
    if asked and asked > distinct:
        raise InputError(
            f"{option} is {asked}, but the data tell apart only {counted(distinct, 'state')}. "
            "Lower it, or leave it out.",
            option,
        )
    if asked:
        return KMeans(asked, n_init=10, random_state=seed).fit(points).cluster_centers_
    counts = range(1, min(distinct, most, len(points) // 10) + 1)
    fits = [KMeans(count, n_init=4, random_state=seed).fit(points) for count in counts]
    losses = np.array([_losses(fit.cluster_centers_, *judged) for fit in fits])
    count = min(
        _fewest_within_chance(losses),
        max(_fewest_with_most_gain(losses.mean(axis=1)), _last_sharp_drop(fits)),
    )
    return fits[count - 1].cluster_centers_


def _losses(centres: np.ndarray, points: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """Each row's squared distance from the mean outcome of the others in its state."""
    states = nearest(points, centres)
    sizes = np.bincount(states)[states]
    misses = outcomes - state_means(states, outcomes, len(centres))[states]
    misses *= (sizes / np.maximum(sizes - 1, 1))[:, None]
    misses[sizes == 1] = outcomes[sizes == 1] - outcomes.mean(axis=0)
    return (misses**2).sum(axis=1)


def _fewest_within_chance(losses: np.ndarray) -> int:
    best = min(losses, key=np.sum)
    return next(
        count for count, loss in enumerate(losses, 1) if not is_significant_gain(loss - best)
    )


def _fewest_with_most_gain(errors: np.ndarray) -> int:
    """The first count with 90% of the fall in error from two states on, or 97% of the whole."""
    left = errors - errors.min()
    return 1 + int(np.argmax(left <= max(0.1 * left[:2][-1], 0.03 * left[0])))


def _last_sharp_drop(fits: list[KMeans]) -> int:
    """A rare state adds little to the fall in error, but takes away much of the scatter left."""
    scatter = np.array([fit.inertia_ for fit in fits])
    is_sharp = (scatter[1:] < 0.6 * scatter[:-1]) & (scatter[:-1] > 1e-3 * scatter[0])
    return int(max(2 + np.flatnonzero(is_sharp), default=1))
