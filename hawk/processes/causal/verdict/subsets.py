"""The best linear regression among the subsets of some inputs, by Schwarz's criterion."""

import math

import numpy as np


def penalty(count: int) -> float:
    """The cost of one more term: Schwarz's, and a little for having chosen among many."""
    return math.log(count) + 2


def best_subset(
    columns: np.ndarray, gram: np.ndarray, response: int, inputs: list[int]
) -> tuple[float, np.ndarray]:
    """The penalised deviance and the errors of the best subset, by backward elimination."""
    count = columns.shape[1]
    each, floor = penalty(count), 1e-9 * count
    inverse = np.linalg.inv(gram[np.ix_(inputs, inputs)] + floor * np.eye(len(inputs)))
    slopes, kept = inverse @ gram[inputs, response], np.ones(len(inputs), bool)
    unexplained = max(gram[response, response] - slopes @ gram[inputs, response], floor)
    while kept.any():
        losses = np.where(kept, slopes**2 / np.maximum(np.diag(inverse), 1e-300), np.inf)
        weakest = int(np.argmin(losses))
        if count * np.log1p(losses[weakest] / unexplained) > each:
            break
        unexplained += losses[weakest]
        ties = inverse[weakest] / inverse[weakest, weakest]
        slopes, inverse = (
            slopes - slopes[weakest] * ties,
            inverse - np.outer(inverse[weakest], ties),
        )
        kept[weakest] = False
    errors = columns[response] - slopes @ columns[inputs]
    return count * np.log(unexplained) + each * kept.sum(), errors
