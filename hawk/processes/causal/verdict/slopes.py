"""How much a driver moves the target, lag by lag, in the data's own units."""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import Literal

import numpy as np
from scipy.signal import lfilter

from hawk.data.prepare.prepared import Prepared
from hawk.processes.causal.verdict.causes import Selected
from hawk.processes.causal.verdict.fit import orthonormal, without
from hawk.processes.causal.verdict.intervals import with_interval
from hawk.processes.causal.verdict.lags import Span
from hawk.processes.causal.verdict.result import Direction, Estimate, LagEffect, ResponsePoint, Sign
from hawk.processes.causal.verdict.shapes import LINEAR
from hawk.processes.causal.verdict.terms import Model, lines, spans_in, without_spans

_MOSTLY_LINEAR = 0.9  # the share of an effect that a straight line carries
_ONE_SIGNED = 0.4
_SEASONS = ("DJF", "MAM", "JJA", "SON")
_BIN_EDGES = (0.04, 0.15, 0.3, 0.5, 0.7, 0.85, 0.96)  # quantiles; finer where thresholds lie


class DriverEffect:
    """One driver's part in the target's regression, with the other terms held fixed."""

    def __init__(self, selected: Selected, variable: int, data: Prepared) -> None:
        self.terms, self.model = selected.search.terms, selected.model
        self.variable, self.data = variable, data
        self.spans = selected.search.links(self.model, variable)
        self.times = selected.search.fit(self.model).times
        self.truth = self.terms.values[self.terms.target, self.times]
        self.others = without_spans(self.model, self.spans)
        self.unit = float(data.scale[data.target] / data.scale[variable])
        self.windows = _disjoint(self.spans)
        self.means = np.array([self._mean_over(window) for window in self.windows])
        self.slopes = self._coefficients(self.others, self.means, self.unit)
        before = self._unexplained(self.others)
        self.explained = 1 - self._unexplained(self.model + lines(self.spans)) / max(before, 1e-300)

    @property
    def strength(self) -> float:
        """The partial correlation of the target with the driver's fitted effect."""
        sizes = np.array([slope.estimate for slope in self.slopes]) * self.means.std(axis=1)
        falls = self._linear_share(self.spans) >= _ONE_SIGNED and min(sizes) < -max(sizes)
        return math.sqrt(max(self.explained, 0)) * (-1 if falls else 1)

    @property
    def shape(self) -> Literal["linear", "nonlinear", "seasonal"]:
        if self._linear_share(self.spans) >= _MOSTLY_LINEAR:
            return "linear"
        return "seasonal" if self._is_seasonal(self.spans) else "nonlinear"

    @property
    def partners(self) -> list[int]:
        own = (term for term in self.model if term not in self.others)
        found = {span.variable for span in spans_in(own)} - {self.variable}
        return sorted(one for one in found if one < self.terms.variables)

    def links(self, direction: Direction, same_step: Direction) -> list[LagEffect]:
        links, is_linear = [], self.shape == "linear"
        for window, slope, net in zip(self.windows, self.slopes, self._net(), strict=True):
            single = [span for span in self.spans if span.lags == window]
            share = self._linear_share(single) if single and not is_linear else 1
            is_seasonal = share < _MOSTLY_LINEAR and self._is_seasonal(single)
            sign: Sign = "positive" if slope.estimate > 0 else "negative"
            links.append(
                LagEffect(
                    lags=list(window),
                    direction=direction if window.start else same_step,
                    sign=sign if share >= _ONE_SIGNED else "mixed",
                    slope=slope.estimate,
                    low=slope.low,
                    high=slope.high,
                    net=net,
                    response=self._response(*single)
                    if share < _MOSTLY_LINEAR and not is_seasonal
                    else None,
                    seasons=self._by_season(*single) if is_seasonal else None,
                )
            )
        return links

    def _mean_over(self, lags: range) -> np.ndarray:
        series = self.terms.table[self.variable, LINEAR]
        return np.mean([series[self.times - lag] for lag in lags], axis=0, dtype=float)

    def _basis(self, model: Model) -> np.ndarray:
        return orthonormal(self.terms.columns(model, self.times))

    def _unexplained(self, model: Model) -> float:
        return float(np.sum(without(self.truth, self._basis(model)) ** 2))

    def _linear_share(self, spans: list[Span]) -> float:
        rest = without_spans(self.model, spans)
        before, straight = self._unexplained(rest), lines(spans)
        explained = before - self._unexplained(self.model + straight)
        return (before - self._unexplained(rest + straight)) / max(explained, 1e-300)

    def _is_seasonal(self, spans: list[Span]) -> bool:
        """Whether letting the slopes follow the seasons gives most of what straight lines miss."""
        if self.terms.time_of_year is None:
            return False
        rest, near = without_spans(self.model, spans), [one for one in spans if one.width == 1]
        waves = tuple(
            term._replace(shape=shape)
            for term in lines(near)
            for shape in self.terms.seasonal_shapes
        )
        straight, seasonal, whole = (
            self._unexplained(own + lines(spans)) for own in (rest, rest + waves, self.model)
        )
        return straight - seasonal > (straight - whole) / 2

    def _coefficients(self, given: Model, columns: np.ndarray, unit: float) -> list[Estimate]:
        basis = self._basis(given)
        news, truth = without(columns, basis), without(self.truth, basis)
        weights = np.linalg.pinv(news.T, 1e-7)
        slopes = weights @ truth
        # Each error is enlarged by its leverage, as in MacKinnon and White's (1985) HC2.
        leverage = (basis**2).sum(axis=0) + (weights * news).sum(axis=0)
        errors = (truth - slopes @ news) / np.sqrt(1 - leverage.clip(max=0.9))
        return [
            with_interval(unit * slope, unit * own * errors)
            for slope, own in zip(slopes, weights, strict=True)
        ]

    def _net(self) -> list[float]:
        """The impulse response summed over each window, given a linear memory of three steps."""
        pulses = np.zeros(self.windows[-1].stop)
        for window, slope in zip(self.windows, self.slopes, strict=True):
            pulses[window] = slope.estimate / len(window)
        target, memory = self.terms.target, np.zeros(0)
        if target not in self.terms.sparse:
            past = lines(Span(target, lag) for lag in (1, 2, 3))
            own = (target, self.terms.slow_past)
            others = without_spans(
                self.others, (s for s in spans_in(self.others) if s.variable in own)
            )
            design = np.vstack([self.terms.columns(past + others, self.times), self.means])
            memory = np.linalg.lstsq(design.T, self.truth, 1e-7)[0][1:4]
        response = lfilter([1], [1, *-memory], pulses)
        return [float(response[window].sum()) for window in self.windows]

    def _response(self, span: Span) -> list[ResponsePoint]:
        """The mean effect within bins of the driver's values."""
        values = self._mean_over(span.lags).round(6)
        edges = np.unique(np.quantile(values, _BIN_EDGES, method="lower"))
        bins = np.searchsorted(edges[edges < values.max()], values)
        members = 1.0 * (bins == np.unique(bins)[:, None])
        shares = members.mean(axis=1)
        # Contrasts whose coefficients are each bin's effect over the mean of all.
        given, unit, effects = (
            without_spans(self.model, [span]),
            self.data.scale[self.data.target],
            [],
        )
        for one in range(len(members)):
            left_out = (one + 1) % len(members)
            columns = members - np.outer(shares / shares[left_out], members[left_out])
            kept = np.delete(columns, left_out, axis=0)
            effects.append(self._coefficients(given, kept, unit)[one - (one > left_out)])
        middles = members @ values / members.sum(axis=1) * self.data.scale[self.variable]
        return [
            *map(
                ResponsePoint,
                (middles + self.data.centre[self.variable]).tolist(),
                effects,
                strict=True,
            )
        ]

    def _by_season(self, span: Span) -> dict[str, Estimate]:
        assert self.terms.time_of_year is not None
        seasons = ((12 * self.terms.time_of_year[self.times] + 1) // 3).astype(int) % 4
        present = np.unique(seasons)
        columns = self._mean_over(span.lags) * (seasons == present[:, None])
        slopes = self._coefficients(without_spans(self.model, [span]), columns, self.unit)
        return dict(zip((_SEASONS[one] for one in present), slopes, strict=True))


def _disjoint(spans: Iterable[Span]) -> list[range]:
    """The lags that the spans cover, cut wherever one of them starts or ends."""
    covered = [span.lags for span in spans]
    edges = sorted({edge for lags in covered for edge in (lags.start, lags.stop)})
    return [range(a, b) for a, b in pairwise(edges) if any(a in lags for lags in covered)]
