"""A robust regression, and the test of whether one more term belongs in it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import log_ndtr

from hawk.processes.causal.verdict.lags import Span
from hawk.processes.causal.verdict.terms import Model, Term, Terms, spans_in

FEWEST_SPARE = 12  # samples beyond the number of terms
_NOTHING_LEFT = 1e-9  # the share of variance under which a column is fully explained
# With this many samples, the corrections of the variance are as much noise as signal.
_FEW_SAMPLES = 30


@dataclass(frozen=True)
class TermTest:
    """A t-test, corrected for heavy tails, changing variance and autocorrelated errors."""

    term: Term
    times: np.ndarray
    scores: np.ndarray  # each time's vote for the term
    z: float = 0.0
    fit_z: float = 0.0  # as ordinary least squares has it; the better guide to which term fits best
    correlation: float = 0.0

    @property
    def log_p(self) -> float:
        return float(math.log(2) + log_ndtr(-self.z))


class HuberFit:
    """Huber's regression of `response` on `model`, at the training times where all have values."""

    def __init__(
        self, terms: Terms, response: int, model: Model, times: np.ndarray | None = None
    ) -> None:
        self.terms, self.model = terms, model
        times = terms.train_times if times is None else times
        self.times = terms.usable(times, [Span(response, 0), *spans_in(model)])
        self.basis = orthonormal(terms.columns(model, self.times))
        truth = terms.values[response, self.times]
        residual = without(truth, self.basis)
        self.exhausted = len(self.times) < len(model) + FEWEST_SPARE or bool(
            residual @ residual <= _NOTHING_LEFT * len(truth)
        )
        self.pull = residual  # each residual, with outliers capped
        if not self.exhausted:
            middle = np.partition(np.abs(residual), len(truth) // 2)[len(truth) // 2]
            cap = max(3 * middle, 0.5 * math.sqrt(residual @ residual / len(truth)))
            for _ in range(4):
                residual = residual - (residual.clip(-cap, cap) @ self.basis.T) @ self.basis
            self.pull = without(residual.clip(-cap, cap), self.basis)
        self._evidence: dict[Term, TermTest] = {}

    @cached_property
    def probes(self) -> np.ndarray:
        """Ones, the residuals and the basis at every training step, with 0 at those not used."""
        terms = self.terms
        probes = np.zeros((len(self.basis) + 2, terms.train_end - terms.start), np.float32)
        probes[:, self.times - terms.start] = [np.ones(len(self.times)), self.pull, *self.basis]
        return probes

    def evidence(self, term: Term) -> TermTest:
        if term not in self._evidence:
            self._evidence[term] = self._test(term)
        return self._evidence[term]

    def _test(self, term: Term) -> TermTest:
        times = self.terms.usable(self.times, term.spans)
        count = len(times)
        if self.exhausted or count < len(self.model) + FEWEST_SPARE:
            return TermTest(term, times, np.zeros(count))
        basis, pull = self.basis, self.pull
        if count < len(self.times):
            kept = np.searchsorted(self.times, times)
            basis = orthonormal(basis[:, kept])
            pull = without(pull[kept], basis)
        column = self.terms.column(term, times)
        news = without(column, basis)
        scores = pull * news
        size, spread = news @ news, scores @ scores
        if size <= _NOTHING_LEFT * (column @ column) or not spread:
            return TermTest(term, times, np.zeros(count))
        usual, freedom = size * (pull @ pull), count - len(basis) - 1
        r = scores.sum() / math.sqrt(usual)
        # White's (1980) variance over the usual one. A true link alone raises it by 1 + 2r².
        # Skewed scores often make it too small, so it may only widen the test.
        inflation = max(count * spread / usual / (1 + 2 * r**2), 1)
        inflation *= _persistence(scores, term.spans[0])
        inflation **= count / (count + _FEW_SAMPLES)
        odds = r**2 / max(1 - r**2, _NOTHING_LEFT) / inflation
        # Student's t as a normal score (Wallace 1959), which cannot underflow.
        z = (8 * freedom + 1) / (8 * freedom + 3) * math.sqrt(freedom * math.log1p(odds))
        return TermTest(term, times, scores, z, abs(r) * math.sqrt(freedom + 1), r)


def orthonormal(columns: np.ndarray) -> np.ndarray:
    """Orthonormal rows with the same span. Rows that add nothing are left out."""
    gram = columns @ columns.T
    scale = 1 / np.sqrt(np.maximum(gram.diagonal(), 1e-300))
    sizes, directions = np.linalg.eigh(gram * scale * scale[:, None])
    kept = sizes > _NOTHING_LEFT / 100
    return (directions[:, kept].T * scale / np.sqrt(sizes[kept, None])) @ columns


def without(values: np.ndarray, basis: np.ndarray) -> np.ndarray:
    return values - (values @ basis.T) @ basis


def _persistence(scores: np.ndarray, span: Span) -> float:
    """By how much autocorrelation widens the variance of the scores' sum (Newey and West 1987)."""
    count = len(scores)
    width = max(2, round(count ** (1 / 3)), min(span.width, count // 20))
    centred = scores - scores.sum() / count
    totals = centred.cumsum()
    sums = totals[width:] - totals[:-width]
    return max(1.0, (sums @ sums) / (width * (centred @ centred) * (1 - width / count) + 1e-300))
