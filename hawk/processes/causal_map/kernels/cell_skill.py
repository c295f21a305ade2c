"""Held-out skill of a linear regression in each cell of a map."""

import numpy as np

from hawk.stats.kernels.jit import kernel
from hawk.stats.kernels.partial_correlation import complete_rows, gather

_RIDGE = 1e-12  # too small to change a fit, but lets collinear inputs through


@kernel
def held_out_skill(
    train: np.ndarray,
    train_wanted: np.ndarray,
    test: np.ndarray,
    test_wanted: np.ndarray,
    target: int,
    inputs: np.ndarray,
) -> np.ndarray:
    """Cells × 2: the test R² from the target's own `inputs`, and from all, on the same times.

    The series are cells × variables × times, standardised; `inputs` is cells × variables × lags.
    """
    skill = np.full((len(inputs), 2), np.nan)
    nodes = np.zeros((inputs[0].size + 1, 2), np.int64)
    nodes[0, 0] = target
    for at in range(len(inputs)):
        count = own = 1
        for is_own in (True, False):
            own = count
            for (variable, lag), is_input in np.ndenumerate(inputs[at]):
                if is_input and (variable == target) == is_own:
                    nodes[count, 0], nodes[count, 1] = variable, lag
                    count += 1
        fitted = _samples(train[at], train_wanted, nodes[:count])
        scored = _samples(test[at], test_wanted, nodes[:count])
        if fitted.shape[1] > max(count, 2) and scored.shape[1] > 2:
            scores = _nested_scores(fitted, scored)
            skill[at, 0], skill[at, 1] = scores[own - 1], scores[-1]
    return skill


@kernel
def _samples(series: np.ndarray, wanted: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    reachable = wanted.copy()
    reachable[: nodes[:, 1].max()] = False
    return gather(series, complete_rows(series, reachable, nodes), nodes)


@kernel
def _nested_scores(fitted: np.ndarray, scored: np.ndarray) -> np.ndarray:
    """The R² for row 0 from the next k rows, for each k. Each is taken out of all the others."""
    count, rows = fitted.shape
    spread = scored[0].var() * scored.shape[1]
    for row in range(count):
        mean = fitted[row].mean()
        for samples in (fitted[row], scored[row]):
            for time in range(len(samples)):
                samples[time] -= mean
    gram, scores = fitted @ fitted.T, np.empty(count)
    for row in range(count):
        for other in range(count if row else 0):
            if other == 0 or other > row:
                slope = gram[other, row] / (gram[row, row] + _RIDGE * rows)
                for column in range(count):
                    gram[other, column] -= slope * gram[row, column]
                for time in range(scored.shape[1]):
                    scored[other, time] -= slope * scored[row, time]
        scores[row] = 1 - scored[0] @ scored[0] / spread if spread > 0 else np.nan
    return scores
