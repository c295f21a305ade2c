"""Fit a cycle of known period together with a linear trend.

A cycle that is fitted too smoothly leaves a part that all series share, and one that is fitted
too finely takes up their noise. So each column gets the simplest shape that no richer one beats:
none, a few harmonics, many, harmonics with jumps, or a mean for each place in the cycle. The trend
too is fitted only where it is significant.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np

from hawk.data.prepare.significance import alike_in_gaps, prewhitened_squares, simplest_adequate

_HARMONICS = (2, 4, 8, 16, 32, 64)
_FEW_SLOTS = 24  # up to here, plain means are the custom and cost little
_MOST_JUMPS = 12
_VALUES_AT_ONCE = 400_000  # so that the many passes over them stay in the cache
# Keeps harmonics solvable, and the finer ones calm, where part of the cycle has no rows.
_RIDGE, _FINE_RIDGE = 1e-10, 1e-4


@dataclass(frozen=True)
class Cycle:
    size: int  # the number of equal slots in one round
    slots: np.ndarray  # of each row, training rows first
    other_slots: tuple[np.ndarray, ...] = ()  # other ways to count them, as by month and day
    most_harmonics: int | None = None  # set for a record too short for anything finer
    with_trend: bool = True
    with_jumps: bool = True

    def at(self, rows: np.ndarray) -> Cycle:
        others = tuple(slots[rows] for slots in self.other_slots)
        return replace(self, slots=self.slots[rows], other_slots=others)


@dataclass(frozen=True)
class _Fit:
    terms: float
    slots: np.ndarray
    table: np.ndarray  # slots × columns
    slope: np.ndarray
    misfit: np.ndarray


@dataclass(frozen=True)
class CycleFit:
    values: np.ndarray  # steps × columns
    has_cycle: bool  # in any column
    has_trend: bool


def fit_cycle(cycle: Cycle, steps: np.ndarray, train: np.ndarray) -> CycleFit:
    """The cycle and trend at all `steps`, from the rows of `train`, which are the first of them."""
    time = (steps - steps[: len(train)].mean()) / max(np.ptp(steps[: len(train)]), 1)
    fitted, has_cycle, has_trend = np.zeros((len(steps), train.shape[1])), False, False
    width = max(_VALUES_AT_ONCE // len(train), 16)
    for block in (slice(at, at + width) for at in range(0, train.shape[1], width)):
        given, own = train[:, block], fitted[:, block]
        for rows, columns in alike_in_gaps(given):
            values = given[:, columns] if len(rows) == len(given) else given[:, columns][rows]
            mean = values.mean(axis=0)
            fit = _fit_complete(cycle, steps, time, rows, values - mean)
            own[:, columns] = mean + fit.values
            has_cycle, has_trend = has_cycle or fit.has_cycle, has_trend or fit.has_trend
    return CycleFit(fitted, has_cycle, has_trend)


@lru_cache(maxsize=4)
def _waves(size: int) -> np.ndarray:
    return waves(np.arange(size) / size, min(_HARMONICS[-1], size // 2))


def waves(phase: np.ndarray, harmonics: int) -> np.ndarray:
    """A constant, then the cosine and sine of each harmonic."""
    turns = np.cumprod(np.repeat(np.exp(2j * np.pi * phase)[:, None], harmonics, axis=1), axis=1)
    return np.column_stack([np.ones(len(phase)), turns.view(float)])


def least_squares(design: np.ndarray, weights: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """Coefficients, for rows that each stand for `weights` values with these `sums`."""
    gram = (design.T * weights) @ design
    return np.linalg.solve(gram + _RIDGE * weights.sum() * np.eye(len(gram)), design.T @ sums)


def fit_jumps(cycle: Cycle, rows: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column as a few harmonics and jumps, such as a monsoon's onset.

    Gives slots × columns, and the number of jumps in each column.
    """
    counts, sums = _totals(cycle.slots[rows], cycle.size, values)
    seen = np.flatnonzero(counts)
    weights, sums = counts[seen], sums[seen]
    smooth, ramp = _waves(cycle.size)[:, :9], np.arange(cycle.size) / cycle.size
    rise = ramp[seen]
    places = _jump_places(smooth[seen], rise, weights, sums, np.einsum("tc,tc->c", values, values))
    jumps = (places >= 0).sum(axis=0)
    edges = np.r_[-1, (rise[:-1] + rise[1:]) / 2]
    table = smooth @ least_squares(smooth[seen], weights, sums)
    for column in np.flatnonzero(jumps):
        teeth = (ramp[:, None] > edges[places[: jumps[column], column]]) - ramp[:, None]
        design = np.hstack([smooth, teeth])
        table[:, column] = design @ least_squares(design[seen], weights, sums[:, column])
    return table, jumps


def _jump_places(
    smooth: np.ndarray, rise: np.ndarray, weights: np.ndarray, sums: np.ndarray, squares: np.ndarray
) -> np.ndarray:
    """Jumps × columns, or −1. Each round adds its best jump to every column that gains by one."""

    def with_teeth(amounts: np.ndarray) -> np.ndarray:
        """The product with each sawtooth: a step up at a slot, less the ramp that undoes it."""
        return np.cumsum(amounts[::-1], axis=0)[::-1] - rise @ amounts

    root = np.sqrt(weights)[:, None]
    basis = np.linalg.qr(smooth * root)[0]
    explained = basis.T @ (sums / root)
    left, misfit = sums / root - basis @ explained, squares - (explained**2).sum(axis=0)
    sizes = np.cumsum((weights * (1 - 2 * rise))[::-1])[::-1] + weights @ rise**2
    novelty = (sizes - (with_teeth(basis * root) ** 2).sum(axis=1))[:, None] + np.zeros(len(misfit))
    places, live = np.full((_MOST_JUMPS, len(misfit)), -1), np.arange(len(misfit))
    earlier: list[np.ndarray] = []  # the teeth so far, each made orthogonal to those before it
    for jump in places:
        gains = with_teeth(left * root) ** 2 / np.maximum(novelty, 1e-3)
        noise = np.maximum(misfit, 1e-12 * squares[live]) / weights.sum()
        stays = gains.max(axis=0) > (2 * np.log(len(rise)) + 6) * noise
        if not stays.any():
            break
        live, left, misfit, novelty, gains, *earlier = (
            own[..., stays] for own in (live, left, misfit, novelty, gains, *earlier)
        )
        jump[live] = gains.argmax(axis=0)
        tooth = ((np.arange(len(rise))[:, None] >= jump[live]) - rise[:, None]) * root
        tooth -= basis @ (basis.T @ tooth)
        for other in earlier:
            tooth -= other * (other * tooth).sum(axis=0)
        earlier.append(tooth := tooth / np.linalg.norm(tooth, axis=0))
        amount = (tooth * left).sum(axis=0)
        left, misfit = left - tooth * amount, misfit - amount**2
        novelty = novelty - with_teeth(tooth * root) ** 2
    return places


def _fit_complete(
    cycle: Cycle, steps: np.ndarray, time: np.ndarray, rows: np.ndarray, values: np.ndarray
) -> CycleFit:
    both = np.column_stack([values, time[rows]])
    misfit = partial(prewhitened_squares, np.diff(steps[rows]) == 1)
    fits = []
    for terms, slots, table in _shapes(cycle, rows, both):
        # The trend is fitted to what the same shape leaves of the values and of time itself.
        left = both - table[slots[rows]]
        spread = left[:, -1] @ left[:, -1]
        has_trend = cycle.with_trend and spread > 1e-9
        slope = left[:, -1] @ left[:, :-1] / spread if has_trend else np.zeros(values.shape[1])
        squares = [misfit(left[:, :-1]), misfit(left[:, :-1] - left[:, -1:] * slope)]
        is_sloped = simplest_adequate([terms, terms + 1], squares, len(rows))
        shape = table[:, :-1] - table[:, -1:] * slope * is_sloped
        fits.append(_Fit(terms, slots, shape, slope * is_sloped, np.choose(is_sloped, squares)))
    fits.sort(key=lambda fit: fit.terms)
    chosen = simplest_adequate([fit.terms for fit in fits], [fit.misfit for fit in fits], len(rows))
    fitted = np.empty((len(time), values.shape[1]))
    for position in np.unique(chosen):
        fit, columns = fits[position], np.flatnonzero(chosen == position)
        fitted[:, columns] = fit.table[:, columns][fit.slots] + time[:, None] * fit.slope[columns]
        if fit.terms > 6 and cycle.size > 50 and cycle.with_jumps:
            trend = time[:, None] * fit.slope[columns]
            level = values[:, columns] - trend[rows]
            table, jumps = fit_jumps(cycle, rows, level)
            own = misfit(level - table[cycle.slots[rows]])
            # Generalised cross-validation; a jump counts for more, since its place was sought.
            cost = own * (1 - (9 + 4 * jumps) / len(rows)) ** -2
            wins = (jumps > 0) & (cost < fit.misfit[columns] * (1 - fit.terms / len(rows)) ** -2)
            fitted[:, columns[wins]] = table[:, wins][cycle.slots] + trend[:, wins]
    slopes = np.array([fit.slope for fit in fits])[chosen, np.arange(len(chosen))]
    return CycleFit(fitted, bool(chosen.any()), bool(slopes.any()))


def _shapes(
    cycle: Cycle, rows: np.ndarray, values: np.ndarray
) -> Iterator[tuple[float, np.ndarray, np.ndarray]]:
    """Each shape that the rows can bear: its number of terms, its slots, its value in each."""
    counts, sums = _totals(cycle.slots[rows], cycle.size, values)
    seen = np.flatnonzero(counts)
    yield 1, np.zeros_like(cycle.slots), sums.sum(axis=0, keepdims=True) / len(rows)
    if cycle.size == 1:
        return
    if cycle.size <= _FEW_SLOTS and counts.min() >= 5:
        yield cycle.size, cycle.slots, sums / counts[:, None]
        return
    most = min(cycle.most_harmonics or _HARMONICS[-1], cycle.size // 2)
    richest = _waves(cycle.size)[:, : 2 * most + 1]
    gram, products = (richest[seen].T * counts[seen]) @ richest[seen], richest.T @ sums
    ridge = np.where(np.arange(len(gram)) < 9, _RIDGE, _FINE_RIDGE) * len(rows)
    for harmonics in sorted({min(count, most) for count in _HARMONICS}):
        own = slice(2 * harmonics + 1)
        inverse = np.linalg.inv(gram[own, own] + np.diag(ridge[own]))
        # Where a part of the cycle has no rows, as with summers only, fewer terms are at work.
        terms = len(inverse) - inverse.diagonal() @ ridge[own]
        table = richest[:, own] @ (inverse @ products[own])
        if harmonics <= _HARMONICS[0]:
            smooth = table
        elif 4 * terms > len(rows):
            break
        yield terms, cycle.slots, table
    for slots in () if cycle.most_harmonics else (cycle.slots, *cycle.other_slots):
        size = int(slots.max()) + 1
        counts, sums = _totals(slots[rows], size, values)
        if 2 * np.count_nonzero(counts) <= len(rows):
            means = smooth[np.zeros(size, int)]
            unseen = counts[slots] == 0  # such as a first 29 February among the test rows
            means[slots[unseen]] = smooth[cycle.slots[unseen]]
            np.divide(sums, counts[:, None], out=means, where=counts[:, None] > 0)
            yield int(np.count_nonzero(counts)), slots, means


def _totals(slots: np.ndarray, size: int, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    width = values.shape[1]
    cells = (slots[:, None] * width + np.arange(width)).ravel()
    sums = np.bincount(cells, values.ravel(), size * width).reshape(size, width)
    return np.bincount(slots, minlength=size), sums
