"""Conditional mutual information from nearest neighbours among ranks (Runge 2018).

Ranks are 16-bit integers where they fit, so one instruction compares 16 of them. Every sum is cast
back to that type: numba would otherwise widen it to 64 bits and lose the gain.
"""

import numpy as np

from hawk.kernels.jit import inline, kernel

_VECTOR_RUN = 64  # rows are padded to a multiple of this, so no loop has a slow remainder


def rank_type(rows: int) -> type:
    return np.int16 if rows < np.iinfo(np.int16).max - _VECTOR_RUN else np.int32


@kernel
def conditional_information(
    x: np.ndarray, ys: np.ndarray, z: np.ndarray, neighbours: int, digamma: np.ndarray
) -> np.ndarray:
    """I(x; y | z) for each row y of `ys`. `z` is conditions × samples; `digamma[n]` is ψ(n)."""
    kind, count = x.dtype.type, len(x)
    padded = -(-count // _VECTOR_RUN) * _VECTOR_RUN
    all_y = np.zeros((len(ys), padded), x.dtype)
    all_y[:, :count] = ys
    # The padding lies farther away than any real sample.
    z_gap, xz_gap = np.full(padded, count, x.dtype), np.full(padded, count, x.dtype)
    joint = np.empty(padded, x.dtype)
    totals = np.zeros(len(ys))
    # A ball's content grows with about this power of its radius. It guides guesses only.
    usual_radius, power = count / 4, 1.7 + 0.5 * len(z)
    for point in range(count):
        z_gap[:count] = 0
        for condition in range(len(z)):
            _widen(z_gap, z_gap, z[condition], point)
        _widen(xz_gap, z_gap, x, point)
        for version in range(len(ys)):
            y = all_y[version]
            _widen(joint, xz_gap, y, point)
            # Near either end of y's ranks the ball is cut off, and must reach farther.
            stretch = 1 + max(0.0, 1 - min(y[point], count - y[point]) / usual_radius) * 0.6 / power
            radius = _radius(joint, neighbours + 1, int(usual_radius * stretch), power, count)
            usual_radius += (radius / stretch - usual_radius) * (0.3 if version else 1.0)
            in_xz, in_yz, in_z, edge, centre = kind(0), kind(0), kind(0), kind(radius), y[point]
            for other in range(padded):
                near_in_z = z_gap[other] < edge
                near_in_y = kind(abs(kind(y[other] - centre))) < edge
                in_xz = kind(in_xz + kind(xz_gap[other] < edge))
                in_yz = kind(in_yz + kind(near_in_z & near_in_y))
                in_z = kind(in_z + kind(near_in_z))
            totals[version] += digamma[in_xz] + digamma[in_yz] - digamma[in_z]
    return digamma[neighbours] - totals / count


@inline
def _widen(result: np.ndarray, gaps: np.ndarray, ranks: np.ndarray, point: int) -> None:
    """Extend distances from `point`, in the maximum norm, by one more coordinate."""
    kind, centre = ranks.dtype.type, ranks[point]
    for other in range(len(ranks)):
        result[other] = max(gaps[other], kind(abs(kind(ranks[other] - centre))))


@inline
def _radius(distances: np.ndarray, wanted: int, guess: int, power: float, count: int) -> int:
    """The smallest radius that holds `wanted` samples, by Newton steps inside a bracket."""
    kind = distances.dtype.type
    too_small, enough = 0, count - 1
    radius_per_sample = guess / (power * wanted)
    passes = 0
    while enough - too_small > 1:
        # Four radii in each pass, since counts are too rough for a step to land exactly.
        first = min(max(guess - 1, too_small + 1), enough - 1)
        edges = kind(first + 1), kind(first + 2), kind(first + 3), kind(first + 4)
        a, b, c, d = kind(0), kind(0), kind(0), kind(0)
        for other in range(len(distances)):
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
