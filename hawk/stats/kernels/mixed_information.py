"""Mutual information of a target with many overlapping sets of columns.

The estimator is that of Gao et al. (2017) for mixtures of discrete and continuous values, in the
maximum norm. The columns are the target, then some that are in every set, then groups of equal
width. Each kernel fills `terms[set, point]` for a range of points; the mean over the points, plus
the logarithm of their number, is the estimate.
"""

from typing import NamedTuple

import numpy as np
from numba import uint64
from scipy.special import digamma

from hawk.stats.kernels import neighbours as scan
from hawk.stats.kernels.jit import inline, kernel

TIE = 1e-15  # distances that differ by less count as equal, as in the tefs package
type Points = tuple[int, int, int]  # start, stop and step


class SortedSamples(NamedTuple):
    exact: np.ndarray  # samples × columns, sorted by column 1
    coarse: np.ndarray
    level: float
    sorted_target: np.ndarray
    digamma: np.ndarray
    first_group: int
    width: int
    neighbours: int


def arrange(columns: np.ndarray, first_group: int, width: int, neighbours: int) -> SortedSamples:
    columns = columns.take(np.argsort(columns[1], kind="stable"), axis=1)
    exact, table = np.ascontiguousarray(columns.T), digamma(np.arange(columns.shape[1] + 1))
    coarse, level = scan.coarse_copy(columns)
    return SortedSamples(
        exact, coarse, level, np.sort(columns[0]), table, first_group, width, neighbours
    )


@kernel
def with_each_group(terms: np.ndarray, samples: SortedSamples, points: Points) -> None:
    """Set g is the shared columns and group g. The set past the last group is the shared alone."""
    exact, coarse, size = samples.exact, samples.coarse, samples.coarse.shape[1]
    rows = np.zeros((3, size), np.int16)
    target_gaps, shared_gaps, gaps = rows[0], rows[1], rows[2]
    pool, found, lanes = (
        np.empty((3, size)),
        np.empty(size, np.uint64),
        scan.new_lanes(samples.neighbours),
    )
    measured_for = np.full(size // scan.BLOCK + 1, -1)
    for point in range(points[0], points[1], points[2]):
        for group in range(len(terms)):
            first = samples.first_group + group * samples.width
            last = first + samples.width
            if first == len(coarse):
                first, last = 1, 2  # a column that is shared already
            low = high = start = point - point % scan.BLOCK
            lanes[:] = bound = scan.EVERYTHING
            while start >= 0:
                stop = min(start + scan.BLOCK, size)
                if measured_for[start // scan.BLOCK] != point:
                    measured_for[start // scan.BLOCK] = point
                    scan.measure(target_gaps, coarse, 0, 1, point, start, stop)
                    scan.measure(shared_gaps, coarse, 1, samples.first_group, point, start, stop)
                scan.measure(gaps, coarse, first, last, point, start, stop)
                for other in range(uint64(start), uint64(stop)):
                    gaps[other] = max(gaps[other], shared_gaps[other])
                scan.tighten(lanes, gaps, target_gaps, start, stop)
                low, high = min(low, start), max(high, stop)
                bound = scan.bound_from(lanes, samples.neighbours)
                start = scan.next_block(coarse, point, low, high, bound)
            count = scan.collect(found, gaps, bound, low, high)
            for member in range(count):
                other = found[member]
                shared = _distance(exact, 1, samples.first_group, point, other)
                pool[0, member] = max(shared, _distance(exact, first, last, point, other))
                pool[1, member] = _distance(exact, 0, 1, point, other)
            terms[group, point] = _term(samples, point, pool, count, bound)


@kernel
def without_each_group(terms: np.ndarray, samples: SortedSamples, points: Points) -> None:
    """Set g is every column but group g. The set past the last group is every column.

    Leaving a group out changes a distance only where that group set it, and then to the runner-up.
    """
    exact, coarse, size = samples.exact, samples.coarse, samples.coarse.shape[1]
    rows = np.zeros((4, size), np.int16)
    target_gaps, gaps, largest, runner_up = rows[0], rows[1], rows[2], rows[3]
    pool, found, lanes = (
        np.empty((3, size)),
        np.empty(size, np.uint64),
        scan.new_lanes(samples.neighbours),
    )
    tops, seconds, setters = np.empty(size), np.empty(size), np.empty(size, np.int64)
    firsts = range(samples.first_group, len(coarse), samples.width)
    for point in range(points[0], points[1], points[2]):
        low = high = start = point - point % scan.BLOCK
        lanes[:] = bound = scan.EVERYTHING
        while start >= 0:
            stop = min(start + scan.BLOCK, size)
            scan.measure(target_gaps, coarse, 0, 1, point, start, stop)
            scan.measure(largest, coarse, 1, samples.first_group, point, start, stop)
            for other in range(uint64(start), uint64(stop)):
                runner_up[other] = largest[other]
            for first in firsts:
                scan.measure(gaps, coarse, first, first + samples.width, point, start, stop)
                for other in range(uint64(start), uint64(stop)):
                    gap, top = gaps[other], largest[other]
                    runner_up[other] = max(runner_up[other], min(gap, top))
                    largest[other] = max(gap, top)
            scan.tighten(lanes, largest, target_gaps, start, stop)
            low, high = min(low, start), max(high, stop)
            bound = scan.bound_from(lanes, samples.neighbours)
            start = scan.next_block(coarse, point, low, high, bound)
        count = scan.collect(found, runner_up, bound, low, high)
        for member in range(count):
            other = found[member]
            top = second = _distance(exact, 1, samples.first_group, point, other)
            setter = -1
            for group, first in enumerate(firsts):
                distance = _distance(exact, first, first + samples.width, point, other)
                setter = group if distance > top else setter
                top, second = max(top, distance), max(second, min(top, distance))
            tops[member], seconds[member], setters[member] = top, second, setter
            pool[1, member] = _distance(exact, 0, 1, point, other)
        for group in range(len(terms)):
            for member in range(count):
                top, second = tops[member], seconds[member]
                pool[0, member] = second if setters[member] == group else top
            terms[group, point] = _term(samples, point, pool, count, bound)


@inline
def _distance(exact: np.ndarray, first: int, last: int, point: int, other: int) -> float:
    distance = 0.0
    for column in range(uint64(first), uint64(last)):
        distance = max(distance, abs(exact[other, column] - exact[uint64(point), column]))
    return distance


@inline
def _term(samples: SortedSamples, point: int, pool: np.ndarray, count: int, bound: int) -> float:
    """One point's share of the estimate.

    The pool's rows are the distances in the set, those in the target, and room to work in.
    """
    closer, limit = 0, (bound + 1.001) * samples.level
    for member in range(count):
        joint = max(pool[0, member], pool[1, member])
        pool[2, uint64(closer)] = joint
        closer += joint <= limit
    radius, in_joint = _ranked(pool[2], closer, samples.neighbours), samples.neighbours
    if radius > TIE:
        radius -= TIE
    else:  # the point is one of many copies
        radius, in_joint = TIE, 0
        for member in range(closer):
            in_joint += pool[2, member] <= TIE
    in_set = 0
    for member in range(count):
        in_set += pool[0, member] <= radius
    in_target = _within(samples.sorted_target, samples.exact[point, 0], radius)
    return samples.digamma[in_joint] - samples.digamma[in_set] - samples.digamma[in_target]


@inline
def _ranked(values: np.ndarray, count: int, rank: int) -> float:
    """The value with `rank` others below it, among the first `count`, which it may reorder."""
    if count <= 48:  # counting is quadratic, but has no branch to mispredict
        best = 0.0
        for candidate in range(count):
            value, below = values[candidate], 0
            for other in range(count):
                below += values[other] < value
            best = max(best, value * (below <= rank))
        return best
    low, high = 0, count - 1
    while low < high:  # Hoare's selection
        pivot, left, right = values[rank], low, high
        while left <= right:
            while values[left] < pivot:
                left += 1
            while values[right] > pivot:
                right -= 1
            if left <= right:
                values[left], values[right] = values[right], values[left]
                left, right = left + 1, right - 1
        low, high = (left if right < rank else low), (right if rank < left else high)
    return values[rank]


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
