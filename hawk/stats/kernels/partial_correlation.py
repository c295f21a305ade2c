"""Partial correlation of two columns given others.

Every function takes the two columns first and the conditions after them, and returns the value
and how many columns vary, which sets the degrees of freedom.
"""

import numpy as np
from numba import njit

from hawk.stats.kernels.jit import kernel

# Below this share of unexplained variance, a Cholesky factor has lost too many digits.
_ILL_CONDITIONED = 1e-5
# Below this share, a column is a combination of the others and holds only rounding noise.
_EXPLAINED = 1e-22


@kernel
def from_covariance(covariance: np.ndarray, columns: np.ndarray) -> float:
    """The value from a ready matrix, or NaN where only the samples can give it precisely."""
    size = len(columns)
    factor = np.empty((size, size))
    for row in range(size):
        own = columns[(row + 2) % size]  # conditions first, then the two columns
        for column in range(row + 1):
            rest = covariance[own, columns[(column + 2) % size]]
            for earlier in range(column):
                rest -= factor[row, earlier] * factor[column, earlier]
            if column < row:
                factor[row, column] = rest / factor[column, column]
            elif rest > _ILL_CONDITIONED * covariance[own, own]:
                factor[row, row] = np.sqrt(rest)
            else:
                return np.nan
    shared, alone = factor[-1, -2], factor[-1, -1]
    return shared / np.sqrt(shared * shared + alone * alone)


@kernel
def from_samples(samples: np.ndarray) -> tuple[float, int]:
    """The value from complete samples (columns × rows), which are overwritten."""
    varies = np.array([_centre(column) for column in samples])
    if not (varies[0] and varies[1]):
        return 0.0, 2
    kept = np.flatnonzero(varies)
    covariance = np.empty((len(samples), len(samples)))
    for a in kept:
        for b in kept[kept <= a]:
            covariance[a, b] = covariance[b, a] = _dot(samples[a], samples[b])
    value = from_covariance(covariance, kept)
    if np.isnan(value):
        value = _by_projection(samples, kept, np.diag(covariance))
    return value, len(kept)


@kernel
def complete_rows(series: np.ndarray, wanted: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """The wanted times at which every (variable, lag) in `nodes` has a value.

    `series` is variables × times, and no time before the longest lag is wanted.
    """
    usable = wanted.copy()
    for variable, lag in nodes:
        values, later = series[variable], usable[lag:]
        for time in range(len(later)):
            later[time] &= values[time] == values[time]
    return np.flatnonzero(usable)


@kernel
def gather(series: np.ndarray, times: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """Samples (nodes × times) of each (variable, lag)."""
    samples = np.empty((len(nodes), len(times)))
    for column, (variable, lag) in enumerate(nodes):
        for row, time in enumerate(times):
            samples[column, row] = series[variable, np.uint64(time - lag)]
    return samples


@kernel
def gather_by_rank(
    series: np.ndarray, order: np.ndarray, times: np.ndarray, nodes: np.ndarray, scores: np.ndarray
) -> np.ndarray:
    """As `gather`, with `scores[rank]` for each value. Ties share their highest rank.

    `order` sorts each whole series, so ranking a subset of its times needs no new sort.
    """
    samples = np.empty((len(nodes), len(times)))
    row_of = np.full(series.shape[1] + nodes[:, 1].max(), -1)
    row_of[times] = np.arange(len(times))
    for column, (variable, lag) in enumerate(nodes):
        rank, above, score = len(times), np.nan, 0.0
        for time in order[variable, ::-1]:
            row = row_of[time + lag]
            if row >= 0:
                rank -= 1
                if series[variable, time] != above:
                    above, score = series[variable, time], scores[rank]
                samples[column, row] = score
    return samples


@kernel
def _by_projection(samples: np.ndarray, kept: np.ndarray, variances: np.ndarray) -> float:
    """Modified Gram-Schmidt, which passes over conditions that add nothing."""
    for position in range(2, len(kept)):
        condition = samples[kept[position]]
        length = _dot(condition, condition)
        if length > _EXPLAINED * variances[kept[position]]:
            for later in np.concatenate((kept[:2], kept[position + 1 :])):
                column = samples[later]
                slope = _dot(column, condition) / length
                for row in range(len(column)):
                    column[row] -= slope * condition[row]
    first, second = _dot(samples[0], samples[0]), _dot(samples[1], samples[1])
    if first <= _EXPLAINED * variances[0] or second <= _EXPLAINED * variances[1]:
        return 0.0
    return min(1.0, max(-1.0, _dot(samples[0], samples[1]) / np.sqrt(first * second)))


# Sums may be reordered here, which lets them use vector instructions.
@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for row in range(len(a)):
        total += a[row] * b[row]
    return total


@njit(cache=True, nogil=True, fastmath={"reassoc"})
def _centre(column: np.ndarray) -> bool:
    """Subtract the mean, and tell whether the column varies at all."""
    total, differing = 0.0, 0
    for row in range(len(column)):
        total += column[row]
        differing += column[row] != column[0]
    mean = total / len(column)
    for row in range(len(column)):
        column[row] -= mean
    return differing > 0
