"""Which of two variables leads: Geweke's (1982) measures of their dependence.

Even a link within the step leaves a trace in time. The cause's past reaches the effect through the
cause's present, but the effect's past tells nothing new about the cause.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from hawk.processes.causal.verdict.fit import FEWEST_SPARE, HuberFit, orthonormal, without
from hawk.processes.causal.verdict.lags import Span
from hawk.processes.causal.verdict.shapes import LINEAR
from hawk.processes.causal.verdict.terms import Model, Term, Terms, lines, spans_in, without_spans

_ORDER = 3


@dataclass(frozen=True)
class Influence:
    """What one variable's past adds to the prediction of another."""

    size: float  # the logarithm of the ratio of the errors' variances
    p_value: float
    halves: np.ndarray  # the size in each half of the record
    errors: np.ndarray  # at every time, or NaN


def influence(terms: Terms, cause: int, effect: int, model: Model, pairwise: bool) -> Influence:
    """Given the effect's past and, unless `pairwise`, the past of the others in its `model`."""
    past = [_in_the_past(term) for term in model]
    own = {effect, terms.slow_past, terms.cycle}
    if pairwise:
        past = [term for term in past if {span.variable for span in term.spans} <= {*own, cause}]
    of_cause = [term for term in past if any(span.variable == cause for span in term.spans)]
    given = dict.fromkeys([*_recent(effect), *(one for one in past if one not in of_cause)])
    added = tuple(dict.fromkeys([*_recent(cause), *of_cause]))

    times = terms.usable(terms.train_times, spans_in(added))
    # A stale reading would understate what a sparse variable tells.
    fit = HuberFit(terms, effect, tuple(given), times[terms.is_read[cause, times - 1]])
    errors, count = np.full(terms.values.shape[1], np.nan), len(fit.times)
    if fit.exhausted or count < len(given) + len(added) + FEWEST_SPARE:
        return Influence(0.0, 1.0, np.zeros(2), errors)
    both = orthonormal(np.vstack([fit.basis, terms.columns(added, fit.times)[1:]]))
    news = _beyond(both, fit.basis)
    errors[fit.times] = left = without(fit.pull, news)
    scores = news * fit.pull
    statistic = (orthonormal(scores).sum(axis=1) ** 2).sum() if len(news) else 0
    chance = len(news) / (count - len(fit.basis))

    def size(rows: slice) -> float:
        before, after = (max(own[rows] @ own[rows], 1e-9) for own in (fit.pull, left))
        return math.log(before / after) - chance

    halves = np.array([size(slice(count // 2)), size(slice(count // 2, None))])
    p_value = float(chdtrc(max(len(news), 1), statistic))
    return Influence(max(size(slice(None)), 0), p_value, halves, errors)


def instantaneous(first: Influence, second: Influence) -> float:
    """What the errors of two opposite influences share, on the scale of their sizes."""
    errors = np.array([first.errors, second.errors])
    errors = errors[:, ~np.isnan(errors).any(axis=0)]
    if errors.shape[1] < FEWEST_SPARE:
        return 0.0
    return -math.log(max(1 - np.corrcoef(errors)[0, 1] ** 2, 1e-9))


def _beyond(larger: np.ndarray, smaller: np.ndarray) -> np.ndarray:
    """An orthonormal basis of what the larger basis has beyond the smaller."""
    return np.linalg.svd(smaller @ larger.T)[2][len(smaller) :] @ larger


def _recent(variable: int) -> Model:
    spans = [Span(variable, lag) for lag in range(1, _ORDER + 1)]
    return lines([*spans, Span(variable, _ORDER + 1, 6)])


def _in_the_past(term: Term) -> Term:
    return Term(tuple(span._replace(lag=max(span.lag, 1)) for span in term.spans), term.shape)


def is_reinforcing(terms: Terms, first: int, second: int, models: dict[int, Model]) -> bool:
    """Whether each one's recent level adds to the prediction of the other, with the same sign."""
    votes = []
    for cause, effect in ((first, second), (second, first)):
        past = [*_recent(effect), *map(_in_the_past, models[effect])]
        given = without_spans(tuple(past), (one for one in spans_in(past) if one.variable == cause))
        votes.append(HuberFit(terms, effect, given).evidence(*lines([Span(cause, 1, _ORDER)])))
    return votes[0].correlation * votes[1].correlation > 0 and min(one.z for one in votes) > 2


def spectral_ratio(terms: Terms, cause: int, effect: int, model: Model) -> float:
    """The spectral independence criterion of Shajarisales et al. (2015).

    It is the variance that the fitted filter passes on from the cause, over what it would pass on
    from white noise. A filter that is fitted backwards undoes its input's memory: it scores near 0.
    """
    lags = [span.lags[-1] for span in spans_in(model) if span.variable == cause and span.width == 1]
    spans = [Span(effect, lag) for lag in range(1, _ORDER + 1)]
    spans += [Span(cause, lag) for lag in range(max([_ORDER, *lags]) + 1)]
    if HuberFit(terms, effect, lines(spans)).exhausted:
        return 1.0
    slopes = terms.least_squares(effect, lines(spans))
    series = terms.table[cause, LINEAR, terms.start : terms.train_end]
    power = np.abs(np.fft.rfft(series))[1:] ** 2
    own, other = (
        np.abs(np.fft.rfft(taps, len(series)))[1:] ** 2
        for taps in (np.r_[1, -slopes[1 : _ORDER + 1]], slopes[_ORDER + 1 :])
    )
    gain = other / own
    return float(np.mean(gain * power) / (gain.mean() * power.mean()))
