"""A quick look at every possible term, to find the few that deserve a full test."""

from collections.abc import Sequence

import numpy as np

from hawk.methods.series.lagged import Node
from hawk.methods.verdict.fit import Fit
from hawk.methods.verdict.terms import CLIPPED


def shape_scores(fit: Fit, nodes: Sequence[Node]) -> np.ndarray:
    """Nodes × shapes: the squared least-squares z of adding each."""
    terms = fit.terms
    longest, end = max(lag for _, lag in nodes), terms.train_end
    # The fit is moved back by each lag, so that the shapes need no lagged copies.
    probes = np.zeros((len(fit.basis) + 2, end + longest), np.float32)
    probes[:, fit.times] = np.vstack([np.ones(len(fit.times)), fit.pull, fit.basis])
    scores = np.empty((len(nodes), terms.shapes.shape[1]))
    variables, lags = np.array(nodes).T
    for lag in set(lags.tolist()):
        moved, wanted = probes[:, lag : lag + end], variables[lags == lag]
        shapes = terms.shapes[wanted, :, :end].reshape(-1, end)
        products = shapes @ moved[1:].T
        sizes = np.square(shapes, out=shapes) @ moved[0]
        # The floor is the rounding of single precision.
        news = np.maximum(sizes - (products[:, 1:] ** 2).sum(axis=1), 1e-5 * sizes + 1e-20)
        scores[lags == lag] = (products[:, 0] ** 2 / news).reshape(len(wanted), -1)
    return scores / fit.pull.var()


def product_scores(fit: Fit, firsts: Sequence[Node], seconds: Sequence[Node]) -> np.ndarray:
    """Firsts × seconds: the squared z of adding each product."""
    left, right = (
        np.array([fit.terms.shapes[variable, CLIPPED][fit.times - lag] for variable, lag in nodes])
        for nodes in (firsts, seconds)
    )
    left *= fit.pull.astype(np.float32)
    return (left @ right.T) ** 2 / (left**2 @ (right**2).T + 1e-20)
