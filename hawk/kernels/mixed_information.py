"""Mutual information of a target with many overlapping sets of columns.

The estimator is that of Gao et al. (2017) for mixtures of discrete and continuous values, in the
maximum norm. `columns` holds the target, then `shared` columns that are in every set, then groups
of `width` columns. Each kernel fills `terms[set, point]` for a range of points; the mean over the
points, plus the logarithm of their number, is the estimate.
"""

import numpy as np
from numba import uint64

from hawk.kernels import neighbours as scan
from hawk.kernels.jit import inline, kernel

TIE = 1e-15  # distances that differ by less count as equal, as in the tefs package


def arranged(columns: np.ndarray) -> np.ndarray:
    """Columns × samples, sorted by the first shared column and padded as the kernels need."""
    count = columns.shape[1]
    result = np.full((len(columns), -(-count // scan.RUN) * scan.RUN), scan.FAR)
    result[:, :count] = columns[:, np.argsort(columns[1], kind="stable")]
    return result


@kernel
def with_each_group(
    terms: np.ndarray,
    columns: np.ndarray,
    shared: int,
    width: int,
    neighbours: int,
    sorted_target: np.ndarray,
    digamma: np.ndarray,
    points: tuple[int, int],
) -> None:
    """Set g is the shared columns and group g. A set past the last group is the shared alone."""
    size = columns.shape[1]
    target_gaps, shared_gaps, gaps = np.empty(size), np.empty(size), np.empty(size)
    pool, pool_target, scratch = np.empty(size), np.empty(size), np.empty(size)
    found, lanes = np.empty(size, np.int64), scan.new_lanes(neighbours)
    measured_for = np.full(size // scan.BLOCK + 1, -1)
    first_shared = columns[1]
    for point in range(points[0], points[1]):
        for group in range(len(terms)):
            first = 1 + shared + group * width
            last = min(first + width, len(columns))
            low = high = start = point - point % scan.BLOCK
            lanes[:] = bound = np.inf
            while start >= 0:
                stop = min(start + scan.BLOCK, size)
                if measured_for[start // scan.BLOCK] != point:
                    measured_for[start // scan.BLOCK] = point
                    scan.measure(target_gaps, columns, 0, point, start, stop)
                    scan.measure(shared_gaps, columns, 1, point, start, stop)
                    scan.widen(shared_gaps, columns, 2, 1 + shared, point, start, stop)
                for other in range(uint64(start), uint64(stop)):
                    gaps[other] = shared_gaps[other]
                scan.widen(gaps, columns, first, last, point, start, stop)
                scan.tighten(lanes, gaps, target_gaps, start, stop)
                low, high = min(low, start), max(high, stop)
                bound = _bound(lanes, neighbours, bound, (high - low) // scan.BLOCK)
                start = scan.next_block(first_shared, point, low, high, bound)
            bound = max(scan.ranked(lanes, len(lanes), neighbours), TIE)
            count = scan.collect(found, gaps, bound, low, high)
            for member in range(count):
                other = uint64(found[member])
                pool[member], pool_target[member] = gaps[other], target_gaps[other]
            radius, term = _term(pool, pool_target, count, bound, neighbours, digamma, scratch)
            terms[group, point] = term - digamma[_within(sorted_target, columns[0, point], radius)]


@kernel
def without_each_group(
    terms: np.ndarray,
    columns: np.ndarray,
    shared: int,
    width: int,
    neighbours: int,
    sorted_target: np.ndarray,
    digamma: np.ndarray,
    points: tuple[int, int],
) -> None:
    """Set g is every column but group g. A set past the last group is every column.

    Leaving a group out changes a distance only where that group set it, and then to the runner-up.
    """
    size, groups = columns.shape[1], (len(columns) - 1 - shared) // width
    target_gaps, gaps = np.empty(size), np.empty(size)
    largest, runner_up, setter = np.empty(size), np.empty(size), np.empty(size, np.int64)
    pool, pool_target, scratch = np.empty(size), np.empty(size), np.empty(size)
    found, lanes = np.empty(size, np.int64), scan.new_lanes(neighbours)
    first_shared = columns[1]
    for point in range(points[0], points[1]):
        low = high = start = point - point % scan.BLOCK
        lanes[:] = bound = np.inf
        while start >= 0:
            stop = min(start + scan.BLOCK, size)
            scan.measure(target_gaps, columns, 0, point, start, stop)
            scan.measure(largest, columns, 1, point, start, stop)
            scan.widen(largest, columns, 2, 1 + shared, point, start, stop)
            for other in range(uint64(start), uint64(stop)):
                runner_up[other], setter[other] = largest[other], -1
            for group in range(groups):
                first = 1 + shared + group * width
                scan.measure(gaps, columns, first, point, start, stop)
                scan.widen(gaps, columns, first + 1, first + width, point, start, stop)
                for other in range(uint64(start), uint64(stop)):
                    gap, top = gaps[other], largest[other]
                    runner_up[other] = scan.larger(runner_up[other], scan.smaller(gap, top))
                    setter[other] = max(setter[other], group if gap > top else -1)
                    largest[other] = scan.larger(gap, top)
            scan.tighten(lanes, largest, target_gaps, start, stop)
            low, high = min(low, start), max(high, stop)
            bound = _bound(lanes, neighbours, bound, (high - low) // scan.BLOCK)
            start = scan.next_block(first_shared, point, low, high, bound)
        bound = max(scan.ranked(lanes, len(lanes), neighbours), TIE)
        count = scan.collect(found, runner_up, bound, low, high)
        for member in range(count):  # pack the pool to the front of the rows
            other = uint64(found[member])
            largest[member], runner_up[member] = largest[other], runner_up[other]
            setter[member], pool_target[member] = setter[other], target_gaps[other]
        for group in range(len(terms)):
            for member in range(count):
                top, second = largest[member], runner_up[member]
                pool[member] = second if setter[member] == group else top
            radius, term = _term(pool, pool_target, count, bound, neighbours, digamma, scratch)
            terms[group, point] = term - digamma[_within(sorted_target, columns[0, point], radius)]


@inline
def _bound(lanes: np.ndarray, neighbours: int, bound: float, blocks: int) -> float:
    """A radius that holds the neighbours. An old one still does, so it is renewed only at times."""
    if blocks >= 2 and (blocks & (blocks - 1) == 0 or blocks % 6 == 0):
        return max(scan.ranked(lanes, len(lanes), neighbours), TIE)
    return bound


@inline
def _term(
    gaps: np.ndarray,
    target_gaps: np.ndarray,
    count: int,
    bound: float,
    neighbours: int,
    digamma: np.ndarray,
    scratch: np.ndarray,
) -> tuple[float, float]:
    """The radius to count in, and ψ(joint count) − ψ(count in the set's own space)."""
    closer = 0
    for member in range(count):
        joint = scan.larger(gaps[member], target_gaps[member])
        scratch[uint64(closer)] = joint
        closer += joint < bound
    radius = scan.ranked(scratch, closer, neighbours) if closer > neighbours else bound
    in_joint = neighbours
    if radius > TIE:
        radius -= TIE
    else:  # the point is one of many copies
        radius, in_joint = TIE, 0
        for member in range(count):
            in_joint += scan.larger(gaps[member], target_gaps[member]) <= TIE
    in_set = 0
    for member in range(count):
        in_set += gaps[member] <= radius
    return radius, digamma[in_joint] - digamma[in_set]


@inline
def _within(ordered: np.ndarray, centre: float, radius: float) -> int:
    """How many of the sorted values lie within `radius` of `centre`: two bisections at once."""
    low, high, span = 0, 0, len(ordered)
    while span > 1:
        half = span >> 1
        low += half * (centre - ordered[uint64(low + half - 1)] > radius)
        high += half * (ordered[uint64(high + half)] - centre <= radius)
        span -= half
    return high - low + 1
