"""Steps of an exact neighbour search by scanning rows of distances in the maximum norm.

Samples are sorted by their first coordinate and scanned in blocks, outwards from the point, until
that coordinate alone rules out the rest. Running minima over a few interleaved lanes bound the
k-th distance from above, so only the few samples under the bound are ever looked at one by one.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import float64, uint64
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from hawk.kernels.jit import inline, kernel

RUN = 64  # rows are padded to a multiple of this
BLOCK = 512
LANES = 32
FAR = 1e300  # the padding's coordinate


def _without_nan(name: str) -> Any:
    """LLVM's max or min for values that are never NaN: one instruction, unlike Python's own."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        function = builder.module.declare_intrinsic(name, [values[0].type], _BINARY)
        return builder.call(function, values, fastmath=("nnan", "nsz"))

    return intrinsic(lambda context, a, b: (float64(float64, float64), generate))


_BINARY = ir.FunctionType(ir.DoubleType(), [ir.DoubleType()] * 2)
larger, smaller = _without_nan("llvm.maxnum"), _without_nan("llvm.minnum")


@inline
def new_lanes(neighbours: int) -> np.ndarray:
    return np.empty(LANES * (1 + 5 * (neighbours + 1) // (2 * LANES)))


@inline
def next_block(first: np.ndarray, point: int, low: int, high: int, bound: float) -> int:
    """The start of the nearest block outside `low:high` that `bound` can reach, or -1."""
    if low == high:
        return low
    left = first[point] - first[low - 1] if low > 0 else np.inf
    right = first[high] - first[point] if high < len(first) else np.inf
    if min(left, right) > min(bound, FAR):
        return -1
    return low - BLOCK if left < right else high


@inline
def measure(
    gaps: np.ndarray, columns: np.ndarray, column: int, point: int, start: int, stop: int
) -> None:
    """Distances from `point` along one coordinate."""
    centre = columns[column, point]
    for other in range(uint64(start), uint64(stop)):
        gaps[other] = abs(columns[column, other] - centre)


@inline
def widen(
    gaps: np.ndarray, columns: np.ndarray, first: int, last: int, point: int, start: int, stop: int
) -> None:
    """Extend distances from `point` by the coordinates `first:last`, two in each pass."""
    for column in range(first, last, 2):
        partner = min(column + 1, last - 1)
        centre, partner_centre = columns[column, point], columns[partner, point]
        for other in range(uint64(start), uint64(stop)):
            gap = larger(
                abs(columns[column, other] - centre), abs(columns[partner, other] - partner_centre)
            )
            gaps[other] = larger(gaps[other], gap)


@inline
def tighten(
    lanes: np.ndarray, gaps: np.ndarray, more_gaps: np.ndarray, start: int, stop: int
) -> None:
    """Lower each lane's minimum by the distances that fall to it."""
    lane = start % len(lanes)
    for run in range(start, stop, 2 * LANES):
        for step in range(LANES):
            a, b, own = uint64(run + step), uint64(run + LANES + step), uint64(lane + step)
            gap = smaller(larger(gaps[a], more_gaps[a]), larger(gaps[b], more_gaps[b]))
            lanes[own] = smaller(lanes[own], gap)
        lane = lane + LANES if lane + LANES < len(lanes) else 0


@inline
def collect(found: np.ndarray, gaps: np.ndarray, bound: float, start: int, stop: int) -> int:
    """Put the samples no farther than `bound` in `found`, and count them."""
    count = 0
    for run in range(start, stop, RUN):
        hits = uint64(0)
        for step in range(RUN):
            hits |= uint64(gaps[uint64(run + step)] <= bound) << uint64(step)
        while hits:
            found[uint64(count)] = run + np.int64(trailing_zeros(hits))
            count += 1
            hits &= hits - uint64(1)
    return count


@inline
def ranked(values: np.ndarray, count: int, rank: int) -> float:
    """The value with `rank` others below it, among the first `count`."""
    if count > RUN:
        return _ranked_of_many(values, count, rank)
    # Counting is quadratic, but has no branch to mispredict.
    best = -np.inf
    for candidate in range(count):
        value, below = values[candidate], 0
        for other in range(count):
            below += values[other] < value
        best = larger(best, value if below <= rank else -np.inf)
    return best


@kernel
def _ranked_of_many(values: np.ndarray, count: int, rank: int) -> float:
    low, high, rest = 0, count - 1, values[:count].copy()
    while low < high:  # Hoare's selection; np.partition takes seconds longer to compile
        pivot, left, right = rest[rank], low, high
        while left <= right:
            while rest[left] < pivot:
                left += 1
            while rest[right] > pivot:
                right -= 1
            if left <= right:
                rest[left], rest[right] = rest[right], rest[left]
                left, right = left + 1, right - 1
        low, high = (left if right < rank else low), (right if rank < left else high)
    return rest[rank]
