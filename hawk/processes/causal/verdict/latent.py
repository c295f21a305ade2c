"""Whether a hidden cause explains two variables better than links between them do.

The rival is a dynamic factor model (Geweke 1977): one hidden AR(1) process reaches both, each after
its own delay, and each adds its own noise and memory. That covers a slow mode that reaches one of
them first, and a target whose gauge is noisy. What tells it from a link is that the earlier
variable's own noise and own drivers never reach the later one.
"""

import math

import numpy as np
from scipy.optimize import minimize

from hawk.processes.causal.kernels.factor_model import deviance_and_gradient
from hawk.processes.causal.verdict.lags import Span
from hawk.processes.causal.verdict.subsets import best_subset, penalty
from hawk.processes.causal.verdict.terms import Model, Terms, lines, spans_in

_FEWEST_ROWS, _MOST_ROWS = 100, 5000
_CLEAR_WIN = 4.0  # in deviance: it is then e² times as likely
_SHARE_TO_WIN = 0.05  # of the dependence to be explained, since no model fits a real record
_HOPELESS = 0.08  # a loss in deviance per row that no other start or delay makes up


def has_hidden_cause(
    terms: Terms, cause: int, effect: int, models: dict[int, Model], dependence: float
) -> bool:
    """By Schwarz's criterion. `models` holds both variables', and `dependence` is Geweke's."""
    pair, last = (cause, effect), max(3, terms.lookback.near)
    found = [span for span in spans_in(models[effect]) if span.variable == cause]
    recent = [Span(one, lag) for one in pair for lag in range(1, last + 2)]
    times = terms.usable(terms.train_times, [Span(cause, 0), Span(effect, 0), *recent])
    times = times[times > terms.start + 2 * last][-_MOST_ROWS:]
    is_far = bool(found) and min(found).lag > last
    if is_far or len(times) < _FEWEST_ROWS or terms.sparse & set(pair):
        return False
    others = {one: _other_drivers(terms, one, models[one], pair) for one in pair}

    def rows(one: int, delay: int) -> np.ndarray:
        """Its value, its last value and what its other drivers add."""
        own = terms.columns(lines(Span(one, delay + lag) for lag in (0, 1)), times)[1:]
        return _centred(np.vstack([own, others[one][times - delay]]))

    earlies, late = [rows(cause, delay) for delay in range(last + 1)], rows(effect, 0)
    # The factor model may use the later one's drivers for both and over time, so the links may too.
    driven = _centred(np.array([others[effect][times - lag] for lag in (0, 1, 2)]))
    spans = [Span(cause, 0), *recent, *found]
    late_cost = _links_cost(terms, times, np.vstack([late, driven[1:]]), spans)
    errors, needed = _regression(late)[1], _CLEAR_WIN + _SHARE_TO_WIN * dependence * len(times)
    ties = [-abs(_regression(early)[1] @ errors) for early in earlies]
    for delay in np.argsort(ties, kind="stable")[:2]:
        early = earlies[delay]
        linked = late_cost + _links_cost(terms, times - delay, np.vstack([early, driven]), recent)
        for memory in (0.8, 0.2):
            cost = _factor_cost(early, late, memory, early_noise=0.5)
            if cost > linked + _HOPELESS * len(times):
                return False
            # It must match the links, which chose among many terms, and beat its own special case
            # in which the earlier variable has no noise, is the factor, and so is a true cause.
            if cost < linked + _CLEAR_WIN and cost + needed < _factor_cost(early, late, memory, 0):
                return True
    return False


def _regression(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The slopes and the errors of the first row on the others."""
    slopes = np.linalg.lstsq(rows[1:].T, rows[0])[0]
    return slopes, rows[0] - slopes @ rows[1:]


def _centred(rows: np.ndarray) -> np.ndarray:
    return rows - rows.mean(axis=1, keepdims=True)


def _other_drivers(terms: Terms, variable: int, model: Model, pair: tuple[int, int]) -> np.ndarray:
    """Their fitted effect, at every training time."""
    slopes = terms.least_squares(variable, model)[1:]
    effect, times = np.zeros(terms.train_end), np.arange(terms.start, terms.train_end)
    for term, slope in zip(model, slopes, strict=True):
        if all(span.variable not in (*pair, terms.slow_past) for span in term.spans):
            effect[times] += slope * terms.column(term, times)
    return effect


def _links_cost(terms: Terms, times: np.ndarray, own: np.ndarray, spans: list[Span]) -> float:
    """The criterion of the best linear regression of the first of its `own` rows."""
    columns = np.vstack([own, _centred(terms.columns(lines(spans), times)[1:])])
    cost = best_subset(columns, columns @ columns.T, 0, list(range(1, len(columns))))[0]
    return cost - len(times) * math.log(len(times))


def _factor_cost(early: np.ndarray, late: np.ndarray, memory: float, early_noise: float) -> float:
    """The criterion at the optimum nearest this memory and this share of the early one's noise."""
    count = early.shape[1]
    slopes, errors = zip(_regression(early), _regression(late), strict=True)
    variances = np.var(errors, axis=1).clip(1e-8)
    noises = np.array([max(early_noise, 0.01), 0.5])
    loadings = np.sqrt(0.7 * variances * (1 - noises)) * [1, np.sign(errors[0] @ errors[1])]
    start = [memory, *loadings, *np.log(noises * variances), 0]
    start += [*slopes[0] * [1 - memory, 1], *slopes[1] * [1 - memory, 1]]
    noise_bounds = [(own - 6, 2.0) for own in np.log(variances)]
    if not early_noise:
        noise_bounds[0] = start[3], start[3]
    bounds = [(0, 0.995), (-3, 3), (-3, 3), *noise_bounds, *[(-9, 9)] * 5]
    found = minimize(
        deviance_and_gradient,
        start,
        (early, late),
        "L-BFGS-B",
        jac=True,
        bounds=bounds,
        tol=0.05 / count,
    )
    # Beyond the two variances: the memory, a loading, a noise, and the slopes that are in use.
    terms = 4 + bool(early_noise) + int(early[2].any()) + int(late[2].any())
    return count * found.fun + terms * penalty(count)
