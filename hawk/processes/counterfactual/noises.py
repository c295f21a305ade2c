"""The laws of a continuous variable's noise. `xp` is NumPy, or JAX inside a guide.

Each law is a function of a standard normal, so that one kind of guide serves them all.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from statistics import NormalDist
from typing import Any

import numpy as np

from hawk.processes.counterfactual.result import NoiseLaw

HALF_WIDTH = math.sqrt(3)  # of a uniform noise with unit variance
_FAR = 1000.0


@dataclass(frozen=True)
class Noise:
    name: NoiseLaw
    from_normal: Callable[[Any, Any], Any]
    log_density: Callable[[Any, Any], Any]


def log_normal_density(z: Any, xp: Any = np) -> Any:
    return -0.5 * (z * z + math.log(2 * math.pi))


def _log_below(z: Any, xp: Any) -> Any:
    return import_module("scipy.special" if xp is np else "jax.scipy.special").log_ndtr(z)


NORMAL = Noise("normal", lambda z, xp: z, log_normal_density)
UNIFORM = Noise(
    "uniform",
    lambda z, xp: HALF_WIDTH * (2 * xp.exp(_log_below(z, xp)) - 1),
    lambda e, xp: xp.where(abs(e) <= HALF_WIDTH + 1e-12, -math.log(2 * HALF_WIDTH), -xp.inf),
)
EXPONENTIAL = Noise(  # less its mean
    "exponential",
    lambda z, xp: -_log_below(-z, xp) - 1,
    lambda e, xp: xp.where(e >= -1, -e - 1, -xp.inf),
)
LAPLACE = Noise(
    "laplace",
    lambda z, xp: -xp.sign(z) * (math.log(2) + _log_below(-abs(z), xp)),
    lambda e, xp: -abs(e) - math.log(2),
)
LOGISTIC = Noise(
    "logistic",
    lambda z, xp: _log_below(z, xp) - _log_below(-z, xp),
    lambda e, xp: -xp.logaddexp(0.0, e) - xp.logaddexp(0.0, -e),
)
GUMBEL = Noise("gumbel", lambda z, xp: -xp.log(-_log_below(z, xp)), lambda e, xp: -e - xp.exp(-e))


def empirical(residuals: np.ndarray) -> Noise:
    """The law whose quantiles are those of the residuals, joined by straight lines."""
    reach = NormalDist().inv_cdf(1 - 3 / len(residuals))
    inner = np.linspace(-reach, reach, min(25, 3 + round(len(residuals) ** (1 / 3))))
    quantiles = np.quantile(residuals, [NormalDist().cdf(z) for z in inner])
    # Tied values, such as dry days, get a narrow peak in place of an infinite one.
    slopes = np.maximum(np.diff(quantiles) / np.diff(inner), 1e-3)
    slopes = np.concatenate([[max(slopes[0], 0.01)], slopes, [slopes[-1]]])
    scores = np.concatenate([[-_FAR], inner, [_FAR]])
    knots = np.concatenate([[0], np.cumsum(slopes * np.diff(scores))])
    grid = np.linspace(-6, 6, 1201)
    centre = np.average(np.interp(grid, scores, knots), weights=np.exp(-grid * grid / 2))
    knots += residuals.mean() - centre

    def log_density(noise: Any, xp: Any) -> Any:
        slope = xp.asarray(slopes)[xp.searchsorted(knots[1:-1], noise)]
        return log_normal_density(xp.interp(noise, knots, scores)) - xp.log(slope)

    return Noise("empirical", lambda z, xp: xp.interp(z, scores, knots), log_density)
