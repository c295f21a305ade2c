"""Find the cycle and the trend that series share when no dates tell of them."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hawk.data.prepare.cycles import Cycle, fit_jumps, least_squares, waves

_SLOTS = 4096  # for a period that is no whole number of steps
_PADDING = 4
_NEIGHBOURS = 15  # on each side, for the level of the noise around a line
_LEAST_ROUNDS = 1.8
_MOST_ROWS = 6000  # for measuring a period; more would not change it
_CLEAR_TREND = 4.0  # standard errors


def cycle_of(period: float, steps: np.ndarray) -> Cycle:
    if period == round(period) and period <= _SLOTS:
        return Cycle(int(period), steps % int(period))
    return Cycle(_SLOTS, np.rint(steps / period * _SLOTS).astype(np.int64) % _SLOTS)


def shared_period(steps: np.ndarray, values: np.ndarray) -> float | None:
    """The period, in steps, of a sharp spectral line that at least two series have."""
    time = steps - steps[0]
    length = int(time[-1]) + 1
    if values.shape[1] < 2 or not 24 <= length <= 20 * len(steps):
        return None
    level = _detrended(time, values)[0]
    power = np.column_stack([_power(time, column, length) for column in level.T])
    # A strong cycle would pass for memory, and be whitened away with it.
    least = int(_LEAST_ROUNDS * _PADDING)
    design = waves(time * (least + power[least:].sum(axis=1).argmax()) / (_PADDING * length), 8)
    memory = _memory(level - design @ least_squares(design, np.ones(len(time)), level))
    white = level[1:] - memory * level[:-1]
    ratios = np.column_stack([_above_noise(time[1:], column, length) for column in white.T])
    second, first = np.sort(ratios, axis=1)[:, -2:].T
    frequencies = np.arange(len(ratios)) / (_PADDING * length)
    # The first must beat every frequency of every series by chance, the second only every series.
    is_line = (first > 1.6 * np.log(200 * length * values.shape[1])) & (
        second > 1.3 * np.log(100 * values.shape[1])
    )
    is_line &= frequencies * length >= _LEAST_ROUNDS
    if not is_line.any():
        return None
    columns = np.argsort(-ratios[is_line].max(axis=0))[:6]
    peak = _fundamental(power[:, columns].sum(axis=1) * is_line)
    columns = columns[ratios[peak, columns] >= second[peak].clip(max=8)]
    period = _measured(frequencies[peak], time[1:], white[:, columns], length)
    is_settled = period == round(period) and period <= 50
    return period if is_settled else _at_jumps(period, steps, level[:, columns[:3]])


def have_shared_trend(steps: np.ndarray, values: np.ndarray) -> bool:
    """Whether two or more series have a trend that their memory cannot account for."""
    level, strength = _detrended(steps - steps[0], values)
    memory = _memory(level).clip(0, 0.999)
    return bool((strength * np.sqrt((1 - memory) / (1 + memory)) > _CLEAR_TREND).sum() >= 2)


def _detrended(time: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Without the trend, at unit variance, with 0 for a gap; and the trend in standard errors."""
    present = ~np.isnan(values)
    count = present.sum(axis=0)
    clock = np.where(present, time[:, None] - time @ present / count, 0)
    level = np.where(present, values - np.nanmean(values, axis=0), 0)
    spread = np.einsum("tc,tc->c", clock, clock)
    slope = np.einsum("tc,tc->c", clock, level) / spread
    level -= clock * slope
    noise = np.sqrt(np.einsum("tc,tc->c", level, level) / count).clip(1e-150)
    return level / noise, np.abs(slope) * np.sqrt(spread) / noise


def _memory(level: np.ndarray) -> np.ndarray:
    return (level[1:] * level[:-1]).sum(axis=0) / (level**2).sum(axis=0).clip(1e-300)


def _power(time: np.ndarray, column: np.ndarray, length: int) -> np.ndarray:
    filled = np.zeros(_PADDING * length)
    filled[time] = column
    return np.abs(np.fft.rfft(filled)) ** 2


def _above_noise(time: np.ndarray, column: np.ndarray, length: int) -> np.ndarray:
    """The power at each frequency, as a multiple of the mean that its neighbours suggest."""
    power = _power(time, column, length)
    plain = power[_PADDING::_PADDING]
    width = min(2 * _NEIGHBOURS + 1, len(plain))
    medians = np.median(sliding_window_view(plain, width)[::5], axis=1)
    centres = (1 + width // 2 + 5 * np.arange(len(medians))) * _PADDING
    return power / np.interp(np.arange(len(power)), centres, medians / np.log(2)).clip(1e-300)


def _fundamental(power: np.ndarray) -> int:
    """The lowest strong line of which the strongest one is a harmonic."""
    strongest = int(power.argmax())
    is_peak = (power >= np.roll(power, 1)) & (power >= np.roll(power, -1))
    for peak in np.flatnonzero(is_peak & (power > 0.15 * power[strongest])):
        multiple = round(strongest / peak)
        if abs(strongest / multiple - peak) <= _PADDING / 2:
            return int(peak)
    return strongest


def _measured(frequency: float, time: np.ndarray, white: np.ndarray, length: int) -> float:
    """The period that fits best, or a usual one that fits as well."""
    if len(time) > _MOST_ROWS:
        rows = np.sort(np.random.default_rng(0).choice(len(time), _MOST_ROWS, replace=False))
        time, white = time[rows], white[rows]
    white = white - white.mean(axis=0)
    total = (white**2).sum(axis=0)

    def misfit(frequency: float, harmonics: int) -> float:
        design = np.column_stack([waves(time * frequency, harmonics), time / length])
        left = white - design @ least_squares(design, np.ones(len(time)), white)
        return float(len(time) * np.log((left**2).sum(axis=0) + 1e-14 * total).sum())

    most = max(1, min(int(0.5 / frequency + 0.02), len(time) // 12))
    harmonics = min(2, most)
    frequency = _lowest(partial(misfit, harmonics=harmonics), frequency, 0.3 / length)
    for more in sorted({min(8, most), min(24, most)} - {harmonics}):
        # Further harmonics sharpen the period where the cycle has them, and else blur it.
        finer = _lowest(partial(misfit, harmonics=more), frequency, 0.5 / (more + 2) / length)
        if misfit(frequency, harmonics) - misfit(finer, more) > 4 * (more - harmonics) * len(total):
            frequency, harmonics = finer, more
    usual = [float(round(1 / frequency)), 365.25 / max(1, round(365.25 * frequency))]
    excess = [misfit(1 / period, harmonics) - misfit(frequency, harmonics) for period in usual]
    slip = abs(usual[0] * frequency - 1) * length  # in steps, over the whole record
    if slip < 0.2 or excess[0] < min(12, excess[1] + 6):
        return usual[0]
    return usual[1] if excess[1] < 6 and usual[1] > 20 else 1 / frequency


def _lowest(cost: Callable[[float], float], centre: float, reach: float) -> float:
    """The minimum near the centre, by parabolas through ever closer points."""
    points = centre + reach * np.linspace(-1, 1, 7)
    centre, reach = float(min(points, key=cost)), reach / 3
    for _ in range(6):
        low, middle, high = (cost(centre + side * reach) for side in (-1, 0, 1))
        bend = low - 2 * middle + high
        move = (low - high) / (2 * bend) if bend > 0 else np.sign(low - high)
        centre, reach = centre + reach * float(np.clip(move, -1, 1)), reach / 3
    return centre


def _at_jumps(period: float, steps: np.ndarray, level: np.ndarray) -> float:
    """A cycle with jumps needs a finer period: each row must fall on its own side of them."""
    steps, level = steps[:_MOST_ROWS], level[:_MOST_ROWS]
    rows = np.arange(len(steps))

    def fits(period: float) -> tuple[float, int]:
        cycle = cycle_of(period, steps)
        table, counts = fit_jumps(cycle, rows, level)
        left, jumps = level - table[cycle.slots], int(counts.sum())
        return len(rows) * np.log((left**2).sum(axis=0) + 1e-9).sum() + 20 * jumps, jumps

    start, (cost, jumps) = period, fits(period)
    if not jumps:
        return period
    drift = period**2 / np.ptp(steps)  # moves the last row by a whole round
    for reach in (0.01, 0.002):
        trials = period + drift * reach * np.linspace(-1, 1, 11)
        costs = np.array([fits(trial)[0] for trial in trials])
        period = float(np.quantile(trials[costs <= costs.min() + 4], 0.5, method="lower"))
    return period if costs.min() < cost - 10 or start != round(start) else start
