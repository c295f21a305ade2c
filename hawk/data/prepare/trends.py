"""Slow changes that a straight line misses: a curved trend, and jumps that most series share."""

import numpy as np

from hawk.data.prepare.significance import alike_in_gaps, prewhitened_squares, simplest_adequate

_YEARS_PER_BEND = 20  # anything faster may be the climate's own variability, which carries links
_MOST_BENDS = 6
_MOST_JUMPS = 3
_FEWEST_JUMPING = 3  # a jump in two series may be one driving the other
_SHORTEST_LEVEL = 10  # rows on each side of a jump


def fit_curves(years: np.ndarray, left: np.ndarray) -> np.ndarray:
    """A natural cubic spline for each column that needs one, and zeros for the rest.

    `years` holds the time of every row. `left` has the training rows, which are the first.
    """
    fitted, own = np.zeros((len(years), left.shape[1])), years[: len(left)]
    most = _bends_allowed(own)
    if not most:
        return fitted
    # Judged on annual means, since the memory of days says little about that of decades.
    numbers, firsts = np.unique(np.floor(own - own[0] + 1e-6), return_index=True)
    present = ~np.isnan(left)
    counts = np.add.reduceat(present, firsts, dtype=np.int64)
    is_full = 2 * counts > counts.max(axis=0)
    means = np.add.reduceat(np.where(present, left, 0), firsts) / np.where(is_full, counts, np.nan)
    middles = np.add.reduceat(own, firsts) / np.diff(firsts, append=len(own))
    for rows, columns in alike_in_gaps(means):
        times, values = middles[rows], means[rows][:, columns]
        if not (allowed := _bends_allowed(times)):
            continue
        designs = [_spline(times, times, bends) for bends in range(allowed + 1)]
        slopes = [np.linalg.lstsq(design, values)[0] for design in designs]
        follows = np.diff(numbers[rows]) == 1
        squares = [
            prewhitened_squares(follows, values - design @ slope)
            for design, slope in zip(designs, slopes, strict=True)
        ]
        chosen = simplest_adequate([design.shape[1] for design in designs], squares, len(rows))
        for bends in np.unique(chosen[chosen > 0]):
            fitted[:, columns] += _spline(years, times, bends) @ (slopes[bends] * (chosen == bends))
    return fitted


def shared_jumps(steps: np.ndarray, years: np.ndarray, left: np.ndarray) -> list[int]:
    """The steps at which most columns change their level at once, as when instruments change."""
    count, jumps = len(left), list[int]()
    if left.shape[1] < _FEWEST_JUMPING or count < 4 * _SHORTEST_LEVEL:
        return jumps
    # A curve can pass for a jump, so it is given every chance.
    design = _spline(years, years, _bends_allowed(years) + 1)
    left, follows = np.nan_to_num(left), np.diff(steps) == 1
    while len(jumps) < _MOST_JUMPS:
        basis = np.linalg.qr(design)[0]
        left = left - basis @ (basis.T @ left)
        novelty = np.arange(count, 0, -1) - (_sums_from(basis) ** 2).sum(axis=1)
        shares = _sums_from(left) ** 2 @ (1 / np.einsum("tc,tc->c", left, left).clip(1e-300))
        inner = (shares / novelty.clip(1e-9))[_SHORTEST_LEVEL:-_SHORTEST_LEVEL]
        place = _SHORTEST_LEVEL + int(inner.argmax())
        design = np.column_stack([design, np.arange(count) >= place])
        jump = np.linalg.qr(design)[0][:, -1:]
        before, after = (
            prewhitened_squares(follows, own) for own in (left, left - jump @ (jump.T @ left))
        )
        jumping = int((count * (before - after) > 2 * np.log(count) * np.abs(after)).sum())
        if jumping < max(_FEWEST_JUMPING, left.shape[1] / 2):
            break
        jumps.append(int(steps[place]))
    return sorted(jumps)


def fit_levels(steps: np.ndarray, jumps: list[int], left: np.ndarray) -> np.ndarray:
    """The jumps of each column, fitted beside a line, which is itself left out."""
    own = steps[: len(left)]
    time = (steps - own.mean()) / np.ptp(own)
    design = np.column_stack([np.ones(len(steps)), time, steps[:, None] >= jumps])
    fitted = np.zeros((len(steps), left.shape[1]))
    for rows, columns in alike_in_gaps(left):
        sizes = np.linalg.lstsq(design[rows], left[rows][:, columns])[0]
        fitted[:, columns] = design[:, 2:] @ sizes[2:]
    return fitted


def _sums_from(values: np.ndarray) -> np.ndarray:
    return np.cumsum(values[::-1], axis=0)[::-1]


def _bends_allowed(years: np.ndarray) -> int:
    return min(int(np.ptp(years) / _YEARS_PER_BEND), len(years) // _YEARS_PER_BEND, _MOST_BENDS)


def _spline(times: np.ndarray, span: np.ndarray, bends: int) -> np.ndarray:
    """A basis of natural cubic splines with even knots over `span`, and straight beyond it."""
    place, knots = (times - span[0]) / np.ptp(span), np.linspace(0, 1, bends + 2)
    cubes = np.maximum(place[:, None] - knots, 0) ** 3
    bent = (cubes[:, :-1] - cubes[:, -1:]) / (1 - knots[:-1])
    return np.column_stack([np.ones(len(times)), place, bent[:, :-1] - bent[:, -1:]])
