"""Narrow a neighbour search down to a few samples, by scanning coarse 16-bit copies of them.

Samples are sorted by one coordinate and scanned in blocks, outwards from the point, until that
coordinate alone rules out the rest. Running minima over interleaved lanes bound the k-th distance
from above. Only the samples under that bound need their exact distances.
"""

import numpy as np
from numba import int16, uint64

from hawk.stats.kernels.jit import inline
from hawk.stats.kernels.runs import RUN, at_most, bit_count, lower, lowest_bit

BLOCK = 1024
SLACK = 2  # rounding moves the bound by up to one level, and a distance by another
EVERYTHING = 2**14 - 1  # farther than any sample, and nearer than the padding
_LEVELS, _PADDING = 16_000, 2**15 - 1


def coarse_copy(columns: np.ndarray) -> tuple[np.ndarray, float]:
    """Columns × padded samples as small integers, and the size of one level."""
    level = max(np.ptp(columns, axis=1).max(), 1e-100) / _LEVELS
    coarse = np.full((len(columns), -(-columns.shape[1] // RUN) * RUN), _PADDING, np.int16)
    coarse[:, : columns.shape[1]] = (columns - columns.min(axis=1, keepdims=True)) / level
    return coarse, level


@inline
def new_lanes(neighbours: int) -> np.ndarray:
    return np.empty(RUN * (1 + 3 * neighbours // RUN), np.int16)


@inline
def next_block(coarse: np.ndarray, point: int, low: int, high: int, bound: int) -> int:
    """The start of the nearest block outside `low:high` that `bound` can reach, or -1."""
    left = coarse[1, point] - coarse[1, low - 1] if low > 0 else _PADDING
    right = coarse[1, high] - coarse[1, point] if high < coarse.shape[1] else _PADDING
    if min(left, right) > bound + SLACK:
        return -1
    return low - BLOCK if left < right else high


@inline
def measure(
    gaps: np.ndarray, coarse: np.ndarray, first: int, last: int, point: int, start: int, stop: int
) -> None:
    """Distances from `point` in the maximum norm over the columns `first:last`, two at a time."""
    for column in range(first, last, 2):
        partner = min(column + 1, last - 1)
        centre, partner_centre = coarse[column, point], coarse[partner, point]
        keep = int16(0 if column == first else -1)  # a mask, which spares a pass to clear the row
        for other in range(uint64(start), uint64(stop)):
            gap = int16(abs(int16(coarse[column, other] - centre)))
            partner_gap = int16(abs(int16(coarse[partner, other] - partner_centre)))
            gaps[other] = max(int16(gaps[other] & keep), gap, partner_gap)


@inline
def tighten(
    lanes: np.ndarray, gaps: np.ndarray, more_gaps: np.ndarray, start: int, stop: int
) -> None:
    """Lower each lane's minimum by the distances that fall to it."""
    lane = start % len(lanes)
    for run in range(start, stop, RUN):
        lower(lanes, lane, gaps, more_gaps, run)
        lane = lane + RUN if lane + RUN < len(lanes) else 0


@inline
def bound_from(lanes: np.ndarray, neighbours: int) -> int:
    """A distance that the point and its neighbours do not exceed, to within a few levels."""
    bound, step = EVERYTHING, (EVERYTHING + 1) // 2
    while step >= 4:
        inside = 0
        for lane in range(0, len(lanes), RUN):
            inside += bit_count(at_most(lanes, lane, bound - step))
        bound -= step * (inside > neighbours)
        step //= 2
    return bound


@inline
def collect(found: np.ndarray, gaps: np.ndarray, bound: int, start: int, stop: int) -> int:
    """Put the samples that may lie within `bound` in `found`, and count them."""
    count = 0
    for run in range(start, stop, RUN):
        hits = at_most(gaps, run, bound + SLACK)
        while hits:
            found[uint64(count)] = run + lowest_bit(hits)
            count += 1
            hits &= hits - uint64(1)
    return count
