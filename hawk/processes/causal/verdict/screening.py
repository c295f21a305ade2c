"""A quick look at every possible term, to find the few that deserve a full test."""

from collections.abc import Sequence

import numpy as np

from hawk.processes.causal.verdict.fit import HuberFit
from hawk.processes.causal.verdict.lags import Span
from hawk.processes.causal.verdict.shapes import CLIPPED, LINEAR

_VALUES_AT_ONCE = 200_000  # so that they stay in the cache


def line_scores(fit: HuberFit, spans: Sequence[Span]) -> np.ndarray:
    """The squared least-squares z of adding each span as a straight line."""
    rows = [(span.variable, fit.terms.row(span, LINEAR), span.lag) for span in spans]
    return _scores(fit, np.array(rows))


def shape_scores(fit: HuberFit, spans: Sequence[Span]) -> np.ndarray:
    """The same for single lags in each shape: spans × shapes."""
    places = np.empty((len(spans), fit.terms.shape_count, 3), np.int64)
    places[:, :, ::2] = np.array(spans)[:, None, :2]
    places[:, :, 1] = np.arange(fit.terms.shape_count)
    return _scores(fit, places.reshape(-1, 3)).reshape(len(spans), -1)


def product_scores(fit: HuberFit, firsts: Sequence[Span], seconds: Sequence[Span]) -> np.ndarray:
    """Firsts × seconds: the squared z of adding each product."""
    table, probes = fit.terms.lagged_table, fit.probes
    left, right = (
        table[[span.variable for span in spans], CLIPPED, [span.lag for span in spans]]
        for spans in (firsts, seconds)
    )
    left *= probes[1]
    return (left @ right.T) ** 2 / (left**2 @ (right**2).T + 1e-20)


def _scores(fit: HuberFit, places: np.ndarray) -> np.ndarray:
    """`places` holds a variable, a row of the table and a lag for each term."""
    table, probes, scores = fit.terms.lagged_table, fit.probes, []
    size = max(_VALUES_AT_ONCE // probes.shape[1], 8)
    for start in range(0, len(places), size):
        columns = table[tuple(places[start : start + size].T)]
        products = columns @ probes[1:].T
        sizes = np.square(columns, out=columns) @ probes[0]
        # The floor is the rounding of single precision.
        news = np.maximum(sizes - (products[:, 1:] ** 2).sum(axis=1), 1e-5 * sizes + 1e-20)
        scores.append(products[:, 0] ** 2 / news)
    return np.concatenate(scores) * (len(fit.pull) / (fit.pull @ fit.pull))
