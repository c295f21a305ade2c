"""The likelihood of two series that share one hidden AR(1) factor, by the Kalman filter."""

import math

import numpy as np

from hawk.stats.kernels.jit import kernel

_STEP = 1e-7


@kernel
def deviance_and_gradient(
    parameters: np.ndarray, early: np.ndarray, late: np.ndarray
) -> tuple[float, np.ndarray]:
    """Per time. A series has three rows: its value, its last value and its other drivers' effect.

    The parameters are the factor's memory, the two loadings, the two noises' log variances, the
    slope of the factor on the later one's drivers, and two slopes for each series.
    """
    value, gradient = _deviance(parameters, early, late), np.empty(len(parameters))
    for one in range(len(parameters)):
        moved = parameters.copy()
        moved[one] += _STEP
        gradient[one] = (_deviance(moved, early, late) - value) / _STEP
    return value, gradient


@kernel
def _deviance(parameters: np.ndarray, early: np.ndarray, late: np.ndarray) -> float:
    memory, early_loading, late_loading, early_log, late_log, forced = parameters[:6]
    early_weight, late_weight = math.exp(-early_log), math.exp(-late_log)
    precision = early_loading**2 * early_weight + late_loading**2 * late_weight + 1e-12
    half = (memory**2 + precision - 1) / (2 * precision)
    variance = half + math.sqrt(half**2 + 1 / precision)  # the Riccati equation's steady state
    gain = variance / (1 + precision * variance)
    state, squares = 0.0, 0.0
    for time in range(early.shape[1]):
        state = memory * state + forced * late[2, time]
        first = early[0, time] - parameters[6] * early[1, time] - parameters[7] * early[2, time]
        second = late[0, time] - parameters[8] * late[1, time] - parameters[9] * late[2, time]
        first, second = first - early_loading * state, second - late_loading * state
        news = early_loading * early_weight * first + late_loading * late_weight * second
        squares += early_weight * first**2 + late_weight * second**2 - gain * news**2
        state += gain * news
    return early_log + late_log + math.log1p(precision * variance) + squares / early.shape[1] - 2
