"""How firmly the record shows a driver, and what it could not have shown."""

import math

import numpy as np
from scipy.special import ndtri, ndtri_exp

from hawk.processes.causal.verdict.causes import Selected
from hawk.processes.causal.verdict.fit import TermTest
from hawk.processes.causal.verdict.lags import Span
from hawk.processes.causal.verdict.result import NearMiss
from hawk.processes.causal.verdict.screening import line_scores
from hawk.processes.causal.verdict.terms import lines

RESAMPLES = 1000
_MOST_BLOCKS = 200
_NEAR_MISSES = 3
_POWER = 0.8


class BlockBootstrap:
    """Resamples of a test statistic, to first order in the times' scores."""

    def __init__(self, times: np.ndarray, seed: int) -> None:
        count = min(_MOST_BLOCKS, max(2, round(len(times) ** (2 / 3))))
        self.starts = np.array([part[0] for part in np.array_split(times, count)])
        self.draws = np.random.default_rng(seed).multinomial(count, [1 / count] * count, RESAMPLES)

    def ratios(self, evidence: TermTest) -> np.ndarray:
        """Each resample's statistic, over the record's."""
        if not evidence.z:
            return np.zeros(RESAMPLES)
        block = np.searchsorted(self.starts, evidence.times, "right") - 1
        sums = np.bincount(block, evidence.scores, len(self.starts))
        return np.abs(self.draws @ sums / sums.sum())


def support(selected: Selected, variable: int, bootstrap: BlockBootstrap) -> tuple[float, float]:
    """The corrected p-value given the other drivers, and the stability of that finding."""
    search, model = selected.search, selected.model
    spans = search.links(model, variable)
    # Lags of one driver can hide each other or bring each other out, so both views count.
    views = [spans] if len(spans) == 1 else [spans, *([span] for span in spans)]
    tests = [_resampled_test(selected, view, bootstrap) for view in views]
    holds = np.any([own for _, own in tests], axis=0)
    return math.exp(min(0, *(log_p for log_p, _ in tests))), float(holds.mean())


def _resampled_test(
    selected: Selected, spans: list[Span], bootstrap: BlockBootstrap
) -> tuple[float, np.ndarray]:
    """The spans' corrected log p-value, and the resamples in which they keep their place."""
    search = selected.search
    rest = search.apart_from(selected.model, spans)
    log_p, case = search.case_for(spans, rest, selected.model)
    needed_z, ratios = _needed_z(search.alpha, log_p - case.log_p), bootstrap.ratios(case)
    holds, drivers = ratios * case.z >= needed_z, selected.drivers
    outsiders = [span for span in search.candidates if span.variable not in drivers]
    for rival in [*map(search.fit(rest).evidence, search.shortlist(rest, outsiders))]:
        fits_better = bootstrap.ratios(rival) * rival.fit_z > ratios * case.fit_z
        if fits_better.any():  # it takes the place only if it also leaves nothing to explain
            beside = search.fit((*rest, rival.term)).evidence(case.term)
            holds &= ~fits_better | (bootstrap.ratios(beside) * beside.z >= needed_z)
    return log_p, holds


def near_misses(selected: Selected, names: list[str]) -> list[NearMiss]:
    """The candidates that came closest to being named."""
    search, model = selected.search, selected.model
    drivers = selected.drivers
    spans = [span for span in search.candidates if span.variable not in drivers]
    if not spans or search.fit(model).exhausted:
        return []
    priors = np.array([search.terms.lookback.prior(span) for span in spans])
    scores = line_scores(search.fit(model), spans) + 2 * np.log(priors)
    best = {spans[row].variable: spans[row] for row in np.argsort(scores, kind="stable")}
    closest = sorted(best.values(), key=lambda span: -scores[spans.index(span)])[:_NEAR_MISSES]
    return [
        NearMiss(names[span.variable], list(span.lags), case.correlation, math.exp(min(log_p, 0)))
        for log_p, case in sorted(search.tested(model, lines(closest)), key=lambda one: one[0])
        for span in case.term.spans
    ]


def detectable_strength(selected: Selected) -> float:
    """The partial correlation of the shortest straight link that four runs in five would find."""
    search, model = selected.search, selected.model
    if not search.candidates:
        return math.nan
    (term,) = lines([min(search.candidates, key=_shortest)])
    z = _needed_z(search.alpha, search.log_cost(term, [])) + ndtri(_POWER)
    freedom = max(len(search.fit(model).times) - len(model) - 2, 1)
    return math.sqrt(-math.expm1(-(z**2) / freedom))


def _shortest(span: Span) -> tuple[int, int]:
    return span.width, span.lag


def _needed_z(alpha: float, log_cost: float) -> float:
    return float(-ndtri_exp(math.log(alpha / 2) - log_cost))
