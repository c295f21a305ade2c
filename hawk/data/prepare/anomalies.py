"""What series owe to the time of year, the time of day and a trend.

Each column is fitted on its own, so a grid may come in chunks of cells. Only the searches for
jumps, and for a cycle in undated series, look at the columns together.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from hawk.data.prepare.cycles import Cycle, CycleFit, fit_cycle
from hawk.data.prepare.frequency import Axis, Frequency
from hawk.data.prepare.periodicity import cycle_of, have_shared_trend, shared_period
from hawk.data.prepare.trends import fit_curves, fit_levels, shared_jumps
from hawk.data.read.calendars import DAY, year_length

_LEAP_SLOTS = 1461  # the days in four years, each at its own point of the year
_TREND = "linear trend"


@dataclass
class Baseline:
    values: np.ndarray  # steps × columns, training rows first
    removed: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_exact: bool = True  # False if a pure cycle may leave a trace, as across leap years
    cycles: list[Cycle] = field(default_factory=list)  # those found in undated series
    jumps: list[int] = field(default_factory=list)  # the steps at which the level changes


def fit_baseline(
    train: Axis, values: np.ndarray, test_steps: np.ndarray, like: Baseline | None = None
) -> Baseline:
    """The cycles and trend of the training `values`, at the training and then the test steps.

    Jumps and undated cycles are searched for, unless the columns are treated `like` earlier ones.
    """
    steps = np.concatenate([train.steps, test_steps])
    frequency, count = train.frequency, len(values)
    if not frequency.is_dated:
        if like is None:
            return _undated(steps, values)
        fitted = np.zeros((len(steps), values.shape[1]))
        for cycle in like.cycles:
            fitted += fit_cycle(cycle, steps, values - fitted[:count]).values
        return replace(like, values=fitted)
    baseline, years = _dated(frequency, steps, values), steps / frequency.per_year
    left = values - baseline.values[:count]
    if jumps := like.jumps if like else shared_jumps(train.steps, years[:count], left):
        levels = fit_levels(steps, jumps, left)
        baseline = _dated(frequency, steps, values - levels[:count])
        baseline.values += levels
        baseline.jumps = jumps
        baseline.removed += [f"jump in level at {frequency.text(step)}" for step in jumps]
    if (curves := fit_curves(years, values - baseline.values[:count])).any():
        baseline.values += curves
        baseline.removed = [*(name for name in baseline.removed if name != _TREND), "curved trend"]
    return baseline


def _dated(frequency: Frequency, steps: np.ndarray, values: np.ndarray) -> Baseline:
    count = len(values)
    years = (np.ptp(steps[:count]) + 1) / frequency.per_year
    seasons, days = _for_record(_seasons(frequency, steps), years), _days(frequency, steps, years)
    daily = CycleFit(np.zeros((len(steps), values.shape[1])), False, False)
    if days is not None:
        daily = fit_cycle(replace(days, with_trend=seasons.with_trend), steps, values)
    yearly = fit_cycle(seasons, steps, values - daily.values[:count])
    baseline = Baseline(daily.values + yearly.values)
    if days is not None and seasons.size > 1:
        _add_seasons_of_day(baseline.values, days, seasons, steps, values)

    parts = {
        "seasonal cycle": yearly.has_cycle,
        "daily cycle": daily.has_cycle,
        _TREND: yearly.has_trend or daily.has_trend,
    }
    baseline.removed = [name for name, is_removed in parts.items() if is_removed]
    baseline.is_exact = seasons.size != _LEAP_SLOTS and seasons.most_harmonics is None
    if years < 1.95 and frequency.per_year > 1 and (yearly.has_cycle or parts[_TREND]):
        baseline.notes.append(_short_record(years, seasons, yearly.has_cycle))
    return baseline


def only_baseline(values: np.ndarray, anomalies: np.ndarray, is_exact: bool) -> np.ndarray:
    """The columns of which nothing is left but rounding."""
    left, whole = np.nanstd(anomalies, axis=0), np.nanstd(values, axis=0)
    is_spent = left <= 1e-7 * whole
    for column in np.flatnonzero(~is_spent & (left < 0.03 * whole)):
        present = ~np.isnan(values[:, column])
        own = values[present, column]
        places = (d for d in range(12) if np.abs(own.round(d) - own).max() < 1e-3 * 10.0**-d)
        rounding = max(10.0 ** -next(places, 12), 1e-7 * np.abs(own).max())
        cyclic = own - np.polyval(
            np.polyfit(np.flatnonzero(present), own, 1), np.flatnonzero(present)
        )
        trace = 0 if is_exact else 0.008 * cyclic.std()
        is_spent[column] = left[column] <= 0.4 * rounding + trace
    return is_spent


def _no_cycle(steps: np.ndarray) -> Cycle:
    return Cycle(1, np.zeros(len(steps), np.int64))


def _seasons(frequency: Frequency, steps: np.ndarray) -> Cycle:
    per_year = frequency.per_year
    if per_year <= 1:
        return _no_cycle(steps)
    if per_year == round(per_year) and per_year <= 366:
        return Cycle(int(per_year), steps % int(per_year))
    stamps = frequency.starts(steps)
    phase = stamps.seconds / year_length(frequency.calendar)
    slots = np.rint(phase * _LEAP_SLOTS).astype(np.int64) % _LEAP_SLOTS
    if per_year < 360:
        return Cycle(_LEAP_SLOTS, slots)
    by_date = stamps.months % 12 * 31 + stamps.into_month // DAY
    return Cycle(_LEAP_SLOTS, slots, (stamps.into_year // DAY, by_date))


def _for_record(seasons: Cycle, years: float) -> Cycle:
    """One round cannot tell a cycle from weather, nor from a trend: only its outline is fitted."""
    if years >= 1.95 or seasons.size == 1:
        return seasons
    if years < 0.25:
        return _no_cycle(seasons.slots)
    harmonics = 8 if years >= 1 else 2 if years >= 0.6 else 1
    return replace(seasons, most_harmonics=harmonics, with_trend=years >= 1, with_jumps=years >= 1)


def _short_record(years: float, seasons: Cycle, has_cycle: bool) -> str:
    start = f"The training rows cover {years:.2g} of the two years needed to learn a seasonal cycle"
    if not has_cycle:
        return f"{start}, so the linear trend stands in for it."
    trend = "" if seasons.with_trend else ", which also takes up any trend"
    return (
        f"{start} in detail, so only its outline was removed{trend}. Slow changes go "
        "with it, and test scores are less certain."
    )


def _days(frequency: Frequency, steps: np.ndarray, years: float) -> Cycle | None:
    if frequency.kind != "fixed" or frequency.size >= DAY or years * 365 < 2:
        return None
    return cycle_of(DAY / frequency.size, steps)


def _add_seasons_of_day(
    fitted: np.ndarray, days: Cycle, seasons: Cycle, steps: np.ndarray, values: np.ndarray
) -> None:
    """The daily cycle changes with the season, so each time of day gets a smooth season too."""
    left = values - fitted[: len(values)]
    harmonics = seasons.most_harmonics or 8
    smooth = replace(seasons, most_harmonics=harmonics, with_trend=False, with_jumps=False)
    parts = days.slots * min(days.size, 48) // days.size
    for part in np.unique(parts[: len(values)]):
        rows = np.flatnonzero(parts == part)
        own = left[rows[rows < len(values)]]
        fitted[rows] += fit_cycle(smooth.at(rows), np.arange(len(rows)), own).values


def _undated(steps: np.ndarray, values: np.ndarray) -> Baseline:
    """Nothing is known of the series, so only what several of them clearly share is removed."""
    own, count = steps[: len(values)], len(values)
    baseline = Baseline(np.zeros((len(steps), values.shape[1])))
    periods: list[float] = []
    live, has_trend = np.ones(values.shape[1], bool), False
    while len(periods) < 3:
        period = shared_period(own, (values - baseline.values[:count])[:, live])
        if period is None or any(abs(1 / period - 1 / known) * count < 0.5 for known in periods):
            break
        periods.append(period)
        baseline.cycles.append(cycle := cycle_of(period, steps))
        fit = fit_cycle(cycle, steps, values - baseline.values[:count])
        baseline.values += fit.values
        has_trend |= fit.has_trend
        baseline.is_exact &= period == round(period)
        live = ~only_baseline(values, values - baseline.values[:count], baseline.is_exact)
    if periods:
        baseline.removed = [f"cycle of {period:.5g} steps" for period in periods]
        if has_trend:
            baseline.removed.append(_TREND)
    elif have_shared_trend(own, values):
        baseline.cycles, baseline.removed = [_no_cycle(steps)], [_TREND]
        baseline.values = fit_cycle(baseline.cycles[0], steps, values).values
    else:
        baseline.notes.append(
            "The series share no sharp cycle and no trend, so nothing was removed."
        )
    return baseline
