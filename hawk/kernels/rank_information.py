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
    radius = count // 4
    for point in range(count):
        z_gap[:count] = 0
        for condition in range(len(z)):
            _widen(z_gap, z_gap, z[condition], point)
        _widen(xz_gap, z_gap, x, point)
        for version in range(len(ys)):
            y = all_y[version]
            _widen(joint, xz_gap, y, point)
            radius = _radius(joint, neighbours + 1, radius, count)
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
def _radius(distances: np.ndarray, wanted: int, guess: int, count: int) -> int:
    """The smallest radius that holds `wanted` samples, by Newton steps inside a bracket."""
    kind = distances.dtype.type
    too_small, enough = 0, count - 1
    # A ball's content grows about as the cube of its radius.
    radius_per_sample = guess / (3.0 * wanted)
    passes = 0
    while enough - too_small > 1:
        guess = min(max(guess, too_small + 1), enough - 1)
        inside, edge = kind(0), kind(guess)
        for other in range(len(distances)):
            inside = kind(inside + kind(distances[other] <= edge))
        if inside >= wanted:
            enough = guess
        else:
            too_small = guess
        passes += 1
        if passes < 8:
            guess += int((wanted - 0.5 - inside) * radius_per_sample)
        else:
            guess = (too_small + enough) // 2
    return enough
