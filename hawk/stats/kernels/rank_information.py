"""Conditional mutual information from nearest neighbours among ranks (Runge 2018).

Ranks are 16-bit integers where they fit, so one instruction compares 16 of them. Every sum is cast
back to that type: numba would otherwise widen it to 64 bits and lose the gain. Samples are put in
the order of one column, so that a ball lies within a window of its own width.
"""

import numpy as np
from numba import uint64

from hawk.stats.kernels.jit import inline, kernel

_VECTOR_RUN = 128  # windows are multiples of this, so no loop has a slow remainder
_MARGIN = 1.06  # of a window over the radius that is expected

type Window = tuple[np.uint64, np.uint64]


def rank_type(rows: int) -> type:
    return np.int16 if rows < np.iinfo(np.int16).max - _VECTOR_RUN else np.int32


@kernel
def conditional_information(
    x: np.ndarray, ys: np.ndarray, z: np.ndarray, neighbours: int, digamma: np.ndarray
) -> np.ndarray:
    """I(x; y | z) for each row y of `ys`. `z` is conditions × samples; `digamma[n]` is ψ(n)."""
    count, places = len(x), z[0] if len(z) else x
    xs, ys, z = _placed(x[None], places), _placed(ys, places), _placed(z, places)
    # The padding lies farther away than any real sample.
    gaps = np.full((3, xs.shape[1]), count, x.dtype)
    z_gap, xz_gap, joint, real = gaps[0], gaps[1], gaps[2], (uint64(0), uint64(count))
    totals = np.zeros(len(ys))
    # A ball's content grows with about this power of its radius. It guides guesses only.
    usual_radius, power = count / 4, 1.7 + 0.5 * len(z)
    for point in range(count):
        z_gap[:count] = 0
        for condition in range(len(z)):
            _widen(z_gap, z_gap, z[condition], point, real)
        _widen(xz_gap, z_gap, xs[0], point, real)
        for version in range(len(ys)):
            y = ys[version]
            # Near either end of y's ranks the ball is cut off, and must reach farther.
            stretch = 1 + max(0.0, 1 - min(y[point], count - y[point]) / usual_radius) * 0.6 / power
            radius = int(usual_radius * stretch)
            reach = int(_MARGIN * radius)
            while True:
                window = _window(point, reach, count)
                _widen(joint, xz_gap, y, point, window)
                radius = _radius(joint, window, neighbours + 1, radius, power, count)
                if radius <= reach or _window(point, radius, count) == window:
                    break
                reach = radius
            usual_radius += (radius / stretch - usual_radius) * (0.3 if version else 1.0)
            if len(z):
                in_xz, in_yz, in_z = _counts(z_gap, xz_gap, y, point, radius, window)
            else:
                in_xz, in_yz = (
                    _ranks_near(point, radius, count),
                    _ranks_near(y[point], radius, count),
                )
                in_z = count
            totals[version] += digamma[in_xz] + digamma[in_yz] - digamma[in_z]
    return digamma[neighbours] - totals / count


@inline
def _placed(rows: np.ndarray, places: np.ndarray) -> np.ndarray:
    """A padded copy, with each sample moved to its place."""
    placed = np.zeros((len(rows), -(-len(places) // _VECTOR_RUN) * _VECTOR_RUN), rows.dtype)
    for row in range(len(rows)):
        for sample, place in enumerate(places):
            placed[row, place] = rows[row, sample]
    return placed


@inline
def _window(point: int, reach: int, count: int) -> Window:
    first, last = max(point - reach, 0), min(point + reach, count - 1)
    return uint64(first & -_VECTOR_RUN), uint64((last & -_VECTOR_RUN) + _VECTOR_RUN)


@inline
def _widen(
    result: np.ndarray, gaps: np.ndarray, ranks: np.ndarray, point: int, window: Window
) -> None:
    """Extend distances from `point`, in the maximum norm, by one more coordinate."""
    kind, centre = ranks.dtype.type, ranks[point]
    for other in range(window[0], window[1]):
        result[other] = max(gaps[other], kind(abs(kind(ranks[other] - centre))))


@inline
def _counts(
    z_gap: np.ndarray, xz_gap: np.ndarray, y: np.ndarray, point: int, radius: int, window: Window
) -> tuple[int, int, int]:
    """The samples closer than `radius` in x and z, in y and z, and in z."""
    kind = y.dtype.type
    in_xz, in_yz, in_z, edge, centre = kind(0), kind(0), kind(0), kind(radius), y[point]
    for other in range(window[0], window[1]):
        near_in_z = z_gap[other] < edge
        near_in_y = kind(abs(kind(y[other] - centre))) < edge
        in_xz = kind(in_xz + kind(xz_gap[other] < edge))
        in_yz = kind(in_yz + kind(near_in_z & near_in_y))
        in_z = kind(in_z + kind(near_in_z))
    return in_xz, in_yz, in_z


@inline
def _ranks_near(rank: int, radius: int, count: int) -> int:
    return min(rank + radius, count) - max(rank - radius + 1, 0)


@inline
def _radius(
    distances: np.ndarray, window: Window, wanted: int, guess: int, power: float, count: int
) -> int:
    """The smallest radius that holds `wanted` samples, by Newton steps inside a bracket."""
    kind = distances.dtype.type
    too_small, enough = 0, count - 1
    radius_per_sample = guess / (power * wanted)
    for _ in range(1 if count < 2000 else 3):  # cheap steps, while the guess is far off
        inside, edge = kind(0), kind(min(max(guess, 0), count - 1) + 1)
        for other in range(window[0], window[1]):
            inside = kind(inside + kind(distances[other] < edge))
        guess += int((wanted - inside) * radius_per_sample)
    passes = 0
    while enough - too_small > 1:
        # Four radii in each pass, since counts are too rough for a step to land exactly.
        first = min(max(guess - 1, too_small + 1), enough - 1)
        edges = kind(first + 1), kind(first + 2), kind(first + 3), kind(first + 4)
        a, b, c, d = kind(0), kind(0), kind(0), kind(0)
        for other in range(window[0], window[1]):
            distance = distances[other]
            a, b = kind(a + kind(distance < edges[0])), kind(b + kind(distance < edges[1]))
            c, d = kind(c + kind(distance < edges[2])), kind(d + kind(distance < edges[3]))
        short = (a < wanted) + (b < wanted) + (c < wanted) + (d < wanted)
        if short > 0:
            too_small = first + short - 1
        if short < 4:
            enough = first + short
        passes += 1
        if passes < 6:
            guess = int(first + 1.5 + (wanted - 0.5 * (b + c)) * radius_per_sample)
        else:
            guess = (too_small + enough) // 2
    return enough
