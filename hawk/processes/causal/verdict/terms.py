"""The terms that a model of one variable may use: shapes of lagged variables, and products."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from hawk.core import limits
from hawk.data.prepare.frequency import Axis
from hawk.data.prepare.prepared import Period, Prepared
from hawk.data.prepare.split import regular_grid
from hawk.data.read.calendars import year_length
from hawk.data.series.readings import is_sparse, reading_interval
from hawk.processes.causal.verdict import shapes
from hawk.processes.causal.verdict.lags import WIDTHS, Lookback, Span
from hawk.processes.causal.verdict.shapes import CLIPPED, LINEAR

_SEASONAL = 0.05  # the variance of a removed cycle, over the anomalies', from which it matters
_MOST_VALUES = 20_000_000


class Term(NamedTuple):
    spans: tuple[Span, ...]  # one, or the two factors of a product
    shape: int


type Model = tuple[Term, ...]


class Terms:
    """Every shape of every variable, on one time line: training rows, a gap, then test rows.

    Two helper variables follow the user's: the target's slow past, and its removed cycle.
    """

    def __init__(
        self, data: Prepared, lookback: Lookback, cyclic: list[bool] | None = None
    ) -> None:
        """Given another's `cyclic`, it numbers the shapes alike, so that they can share models."""
        limits.require_at_most(
            data.train.values.size + data.test.values.size,
            _MOST_VALUES,
            "values (rows × variables) for a verdict",
            "Choose fewer features, or average over longer steps.",
        )
        self.lookback, self.target, self.variables = lookback, data.target, len(data.names)
        self.slow_past, self.cycle = self.variables, self.variables + 1
        # A gap before each period keeps every lag inside it.
        self.start = max(lookback.reach + 1, lookback.near + 2, 10)
        self.train_end = self.start + len(data.train.values)
        self.train_times = self.start + np.flatnonzero(data.train.wanted)
        self.test_times = self.train_end + self.start + np.flatnonzero(data.test.wanted)

        periods = [_with_helpers(period, data.target) for period in (data.train, data.test)]
        self.values, baseline = (self._joined(*both) for both in zip(*periods, strict=True))
        self.is_read = ~np.isnan(self.values)
        self.sparse = {one for one, own in enumerate(data.train.values.T) if is_sparse(own)}
        for one in self.sparse:  # its past is its last reading
            held = min(3 * reading_interval(data.train.values[:, one]), self.train_end)
            parts = (pd.Series(own[one]).ffill(limit=held).to_numpy() for own, _ in periods)
            self.values[one] = self._joined(*parts)
        self.is_known = ~np.isnan(self.values)
        self.time_of_year = None
        if (recipe := data.recipe) and _has_seasons(recipe.train):
            self.time_of_year = self._joined(*map(_time_of_year, (recipe.train, recipe.test)))
        self._tabulate(baseline, cyclic)
        # A view of the training steps: variables × rows of the table × lags × steps.
        windows = sliding_window_view(self.table[..., : self.train_end], len(data.train.values), 2)
        self.lagged_table = windows[:, :, ::-1]

    def _joined(self, train: np.ndarray, test: np.ndarray) -> np.ndarray:
        gap = np.full((*train.shape[:-1], self.start), np.nan)
        return np.concatenate([gap, train, gap, test], axis=-1)

    def _tabulate(self, baseline: np.ndarray, cyclic: list[bool] | None) -> None:
        """`table` is variables × (shapes, then running means) × times, with 0 in gaps."""
        fitted = self.is_known & (np.arange(self.values.shape[1]) < self.train_end)
        self.cyclic = cyclic = cyclic or [
            baseline[row, own].var() > _SEASONAL for row, own in enumerate(fitted)
        ]
        waves = np.zeros((0, self.values.shape[1]))
        if self.time_of_year is not None:
            waves = np.nan_to_num(shapes.annual_waves(self.time_of_year))
        self.widths = [width for width in WIDTHS if width <= self.start]
        for variable, (values, own) in enumerate(zip(self.values, fitted, strict=True)):
            rows = shapes.basis(values, own)
            self.seasonal_shapes = range(len(rows), len(rows) + len(waves))
            rows = np.vstack([rows, rows[CLIPPED] * waves])
            if any(cyclic):
                raw = shapes.raw_basis(values, baseline[variable], own) * cyclic[variable]
                rows = np.vstack([rows, raw])
            rows = np.where(self.is_known[variable], rows - rows[:, own].mean(axis=1)[:, None], 0)
            if not variable:
                self.shape_count = len(rows)
                size = (len(fitted), len(rows) + len(self.widths), len(values))
                self.table = np.zeros(size, np.float32)
            self.table[variable, : len(rows)] = rows
            sums = np.cumsum(rows[LINEAR])
            for means, width in zip(self.table[variable, len(rows) :], self.widths, strict=True):
                means[width:] = (sums[width:] - sums[:-width]) / width

    def usable(self, times: np.ndarray, spans: Iterable[Span]) -> np.ndarray:
        """The times at which every near lag has a value. Further back, a gap counts as the mean."""
        for variable, lag, width in spans:
            if width == 1 and lag <= self.lookback.near + 1:
                times = times[(self.is_known if lag else self.is_read)[variable][times - lag]]
        return times

    def row(self, span: Span, shape: int) -> int:
        return shape if span.width == 1 else self.shape_count + self.widths.index(span.width)

    def column(self, term: Term, times: np.ndarray) -> np.ndarray:
        first, *others = (
            self.table[span.variable, self.row(span, term.shape)][times - span.lag]
            for span in term.spans
        )
        return (first * others[0] if others else first).astype(float)

    def columns(self, terms: Iterable[Term], times: np.ndarray) -> np.ndarray:
        """An intercept, then each term: columns × times."""
        return np.array([np.ones(len(times)), *(self.column(term, times) for term in terms)])

    def least_squares(self, response: int, model: Model) -> np.ndarray:
        """The intercept and each term's slope, on the training times at which all have values."""
        times = self.usable(self.train_times, [Span(response, 0), *spans_in(model)])
        return np.linalg.lstsq(self.columns(model, times).T, self.values[response, times], 1e-7)[0]


def lines(spans: Iterable[Span]) -> Model:
    return tuple(Term((span,), LINEAR) for span in spans)


def spans_in(terms: Iterable[Term]) -> list[Span]:
    return list(dict.fromkeys(span for term in terms for span in term.spans))


def without_spans(model: Model, spans: Iterable[Span]) -> Model:
    barred = set(spans)
    return tuple(term for term in model if barred.isdisjoint(term.spans))


def _with_helpers(period: Period, target: int) -> tuple[np.ndarray, np.ndarray]:
    slow_past = pd.Series(period.values[:, target]).ewm(halflife=8).mean().to_numpy()
    cycle = np.nan_to_num(period.baseline[:, target])
    values = np.vstack([period.values.T, slow_past, cycle])
    return values, np.vstack([np.nan_to_num(period.baseline.T), np.zeros((2, len(cycle)))])


def _has_seasons(axis: Axis) -> bool:
    per_year = axis.frequency.per_year
    return axis.frequency.is_dated and per_year > 1 and np.ptp(axis.steps) >= 2 * per_year - 1


def _time_of_year(axis: Axis) -> np.ndarray:
    """From 0 to 1, at the middle of each regular step."""
    share = axis.frequency.centres(axis.steps).into_year / year_length(axis.frequency.calendar)
    return regular_grid(axis, (), 1).spread(share[:, None])[:, 0]
