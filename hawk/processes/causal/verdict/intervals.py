"""Confidence intervals that hold in short, autocorrelated records."""

import numpy as np
from scipy.fft import dct
from scipy.special import stdtrit

from hawk.processes.causal.verdict.result import Estimate


def with_interval(estimate: float, influence: np.ndarray) -> Estimate:
    """The 95% interval of an estimate whose error is the sum of `influence`, in time order.

    The variance is the equal-weighted cosine estimate of Lazarus, Lewis, Stock and Watson (2018).
    """
    freedom = max(2, int(0.4 * len(influence) ** (2 / 3)))
    slowest = dct(influence, norm="ortho")[1 : freedom + 1]
    margin = stdtrit(freedom, 0.975) * np.sqrt(len(influence) * np.mean(slowest**2))
    # So few cosines may by chance give less than independent rows would.
    margin = max(margin, stdtrit(len(influence) - 1, 0.975) * np.linalg.norm(influence))
    return Estimate(float(estimate), float(estimate - margin), float(estimate + margin))
