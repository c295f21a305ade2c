"""A robust regression, and the test of whether one more term belongs in it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr

from hawk.methods.verdict.terms import Term, Terms, nodes_in

FEWEST_SPARE = 12  # samples beyond the number of terms
_NOTHING_LEFT = 1e-9  # the share of variance under which a column is fully explained


@dataclass(frozen=True)
class Evidence:
    """A score test that needs neither normal errors, equal variances nor independent errors."""

    term: Term
    times: np.ndarray
    scores: np.ndarray  # each time's vote for the term
    z: float
    fit_z: float  # as ordinary least squares has it; the better guide to which term fits best

    @property
    def log_p(self) -> float:
        return float(np.log(2) + log_ndtr(-self.z))


class Fit:
    """Huber's regression of `response` on `model`, at the training times where all have values."""

    def __init__(self, terms: Terms, response: int, model: tuple[Term, ...]) -> None:
        self.terms, self.model = terms, model
        self.times = terms.usable(terms.train_times, [(response, 0), *nodes_in(model)])
        self.design = terms.columns(model, self.times)
        self.basis = orthonormal(self.design)
        truth = terms.values[response, self.times]
        residual = without(truth, self.basis)
        self.exhausted = len(self.times) < len(model) + FEWEST_SPARE or bool(
            residual @ residual <= _NOTHING_LEFT * len(truth)
        )
        self.pull = residual  # each residual, with outliers capped
        if not self.exhausted:
            middle = np.partition(np.abs(residual), len(truth) // 2)[len(truth) // 2]
            cap = max(3 * middle, 0.5 * residual.std())
            for _ in range(4):
                residual = residual - (np.clip(residual, -cap, cap) @ self.basis.T) @ self.basis
            self.pull = without(np.clip(residual, -cap, cap), self.basis)

    def evidence(self, term: Term) -> Evidence:
        times = self.terms.usable(self.times, term.nodes)
        if self.exhausted or len(times) < len(self.model) + FEWEST_SPARE:
            return Evidence(term, times, np.zeros(len(times)), 0.0, 0.0)
        basis, pull = self.basis, self.pull
        if len(times) < len(self.times):
            kept = np.searchsorted(self.times, times)
            basis = orthonormal(self.design[:, kept])
            pull = without(pull[kept], basis)
        column = self.terms.columns([term], times)[1]
        news = without(column, basis)
        scores = pull * news
        size, spread = news @ news, scores @ scores
        if size <= _NOTHING_LEFT * (column @ column) or not spread:
            return Evidence(term, times, np.zeros(len(times)), 0.0, 0.0)
        total, spare = abs(scores.sum()), len(times) - len(basis)
        z = total / np.sqrt(spread * len(times) / spare * _persistence(scores))
        return Evidence(term, times, scores, z, total / np.sqrt(size * (pull @ pull) / spare))


def orthonormal(columns: np.ndarray) -> np.ndarray:
    """Orthonormal rows with the same span. Rows that add nothing are left out."""
    gram = columns @ columns.T
    scale = 1 / np.sqrt(np.maximum(np.diag(gram), 1e-300))
    sizes, directions = np.linalg.eigh(gram * scale * scale[:, None])
    kept = sizes > _NOTHING_LEFT / 100
    return (directions[:, kept].T * scale / np.sqrt(sizes[kept, None])) @ columns


def without(values: np.ndarray, basis: np.ndarray) -> np.ndarray:
    return values - (values @ basis.T) @ basis


def _persistence(scores: np.ndarray) -> float:
    """By how much autocorrelation widens the variance of the scores' sum (Newey and West 1987)."""
    width = max(2, round(len(scores) ** (1 / 3)))
    centred = scores - scores.mean()
    sums = np.convolve(centred, np.ones(width))
    return max(1.0, (sums @ sums) / (width * (centred @ centred) + 1e-300))
