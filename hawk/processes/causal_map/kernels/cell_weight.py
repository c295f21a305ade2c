"""How many samples a correlation really rests on, when large values come few or together."""

import numpy as np

from hawk.stats.kernels.jit import kernel


@kernel
def effective_samples(
    series: np.ndarray, wanted: np.ndarray, target: int, needed: np.ndarray
) -> np.ndarray:
    """Cells × variables × lags: Σx² Σy² / Σx²y², for each variable x and the target y.

    That is about the number of times for independent normal series, and 1 if one storm dominates
    both. The series are cells × variables × times, standardised. Links not `needed` get 0.
    """
    cells, variables, lags = needed.shape
    samples, times = np.zeros((cells, variables, lags)), np.flatnonzero(wanted)
    for at in range(cells):
        effect = _squared_surprises(series[at, target])
        for variable in range(variables):
            if not needed[at, variable].any():
                continue
            cause = _squared_surprises(series[at, variable])
            for lag in np.flatnonzero(needed[at, variable]):
                causes = effects = products = 0.0
                for time in times:
                    product = cause[time - lag] * effect[time]
                    if not np.isnan(product):
                        causes += cause[time - lag]
                        effects += effect[time]
                        products += product
                samples[at, variable, lag] = causes * effects / products if products else 0
    return samples


@kernel
def _squared_surprises(values: np.ndarray) -> np.ndarray:
    """Without what the step before foretells, as in the tests, since memory smooths extremes."""
    shared = earlier = 0.0
    for time in range(1, len(values)):
        product = values[time] * values[time - 1]
        if not np.isnan(product):
            shared += product
            earlier += values[time - 1] ** 2
    squares = values * values
    memory = shared / earlier if earlier else 0.0
    for time in range(1, len(values)):
        if not np.isnan(values[time - 1]):
            squares[time] = (values[time] - memory * values[time - 1]) ** 2
    return squares
