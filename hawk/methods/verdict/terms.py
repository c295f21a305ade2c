"""The terms that a model of one variable may use: shapes of lagged variables, and products."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from hawk import limits
from hawk.methods.series.lagged import Node
from hawk.prepare.prepared import Period, Prepared

LINEAR, CLIPPED = 0, 1
_KNOTS = (0.1, 0.25, 0.5, 0.75, 0.9)
_SEASONAL = 0.05  # the variance of a removed cycle, over the anomalies', from which it matters
_MOST_VALUES = 20_000_000


class Term(NamedTuple):
    nodes: tuple[Node, ...]  # one, or the two factors of a product
    shape: int


class Terms:
    """Every shape of every variable, on one time line: training rows, a gap, then test rows.

    Two helper variables follow the user's: the target's slow past, and its removed cycle.
    """

    def __init__(self, data: Prepared, max_lag: int) -> None:
        limits.require_at_most(
            data.train.values.size + data.test.values.size,
            _MOST_VALUES,
            "values (rows × variables) for a verdict",
            "Choose fewer features, or average over longer steps.",
        )
        self.max_lag, self.target, self.variables = max_lag, data.target, len(data.names)
        self.slow_past, self.cycle = self.variables, self.variables + 1
        # A gap before each period keeps every lag inside it.
        gap = np.full((self.variables + 2, max_lag + 1), np.nan)
        periods = [_with_helpers(period, data.target) for period in (data.train, data.test)]
        self.values, baseline = (np.hstack([gap, a, gap, b]) for a, b in zip(*periods, strict=True))
        start, self.train_end = max_lag + 1, max_lag + 1 + len(data.train.values)
        self.train_times = start + np.flatnonzero(data.train.wanted)
        self.test_times = self.train_end + start + np.flatnonzero(data.test.wanted)
        self.present = ~np.isnan(self.values)
        self.has_gaps = ~self.present[:, start : self.train_end].all(axis=1)

        fitted = self.present & (np.arange(self.values.shape[1]) < self.train_end)
        seasonal = [baseline[row, own].var() > _SEASONAL for row, own in enumerate(fitted)]
        self.shapes = np.zeros((0, 0, 0), np.float32)  # variables × shapes × times; 0 in gaps
        for variable, (values, own) in enumerate(zip(self.values, fitted, strict=True)):
            shapes = _shapes(values, own)
            if any(seasonal):
                raw = _raw_shapes(values, baseline[variable], own) * seasonal[variable]
                shapes = np.vstack([shapes, raw])
            if not variable:
                self.shapes = np.empty((len(fitted), *shapes.shape), np.float32)
            shapes -= shapes[:, own].mean(axis=1, keepdims=True)
            self.shapes[variable] = np.where(self.present[variable], shapes, 0)

    def usable(self, times: np.ndarray, nodes: Iterable[Node]) -> np.ndarray:
        """The times at which every node has a value."""
        for variable, lag in nodes:
            times = times[self.present[variable, times - lag]]
        return times

    def columns(self, terms: Iterable[Term], times: np.ndarray) -> np.ndarray:
        """An intercept, then each term: columns × times."""
        rows = [np.ones(len(times))]
        for nodes, shape in terms:
            factors = [self.shapes[variable, shape][times - lag] for variable, lag in nodes]
            rows.append(factors[0] if len(factors) == 1 else factors[0] * factors[1])
        return np.array(rows)


def nodes_in(terms: Iterable[Term]) -> list[Node]:
    return list(dict.fromkeys(node for term in terms for node in term.nodes))


def _with_helpers(period: Period, target: int) -> tuple[np.ndarray, np.ndarray]:
    slow_past = pd.Series(period.values[:, target]).ewm(halflife=8).mean().to_numpy()
    cycle = np.nan_to_num(period.baseline[:, target])
    values = np.vstack([period.values.T, slow_past, cycle])
    return values, np.vstack([np.nan_to_num(period.baseline.T), np.zeros((2, len(cycle)))])


def _shapes(values: np.ndarray, fitted: np.ndarray) -> np.ndarray:
    """The values, then bends, steps and waves of them. Only the first is open to outliers."""
    ordered = np.sort(values[fitted])
    # Rounded, so that a change of units cannot break a tie.
    values, ordered = np.round(values - ordered.mean(), 9), np.round(ordered - ordered.mean(), 9)
    low, *knots, high = ordered[(np.array([0.005, *_KNOTS, 0.995]) * len(ordered)).astype(int)]
    clipped = np.clip(values, low, high)
    rank = (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")) / 2
    waves = [np.cos(np.pi * order * rank / len(ordered)) for order in range(1, 6)]
    bends = [np.maximum(clipped - knot, 0) for knot in knots[2:]]
    bends += [np.minimum(clipped - knot, 0) for knot in knots[:3]]
    steps = [values > knot for knot in knots]
    return np.array(
        [values, clipped, clipped**2, np.abs(clipped - knots[2]), *waves, *bends, *steps]
    )


def _raw_shapes(anomalies: np.ndarray, baseline: np.ndarray, fitted: np.ndarray) -> np.ndarray:
    """Shapes of the raw value, since ice melts above 0 °C and not above the month's mean.

    The target's cycle is gone, so the cycle that each shape inherits is taken out as well.
    """
    cycle = baseline - baseline[fitted].mean()
    raw = np.round(np.nan_to_num(anomalies) + cycle, 9)
    knots = np.quantile(raw[fitted], _KNOTS[1:], method="lower")
    bends, steps = np.maximum(raw - knots[:, None], 0), raw > knots[:, None]
    shapes = np.vstack([np.nan_to_num(anomalies) * cycle, bends, steps])
    low, high = cycle[fitted].min(), cycle[fitted].max()
    phase = np.clip((cycle - low) / (high - low + 1e-9), 0, 1)
    smooth = np.polynomial.chebyshev.chebvander(2 * phase - 1, 6)
    return shapes - (smooth @ np.linalg.lstsq(smooth[fitted], shapes[:, fitted].T, 1e-6)[0]).T
