"""How much a finding depends on the particular years: stability, and intervals for skill."""

import numpy as np

from hawk.methods.series.regression import r2_score
from hawk.methods.verdict.fit import FEWEST_SPARE, Evidence
from hawk.methods.verdict.stepwise import Model
from hawk.methods.verdict.terms import Terms, nodes_in

RESAMPLES = 1000
_MOST_BLOCKS = 200


class Blocks:
    """The block bootstrap of sums over some times."""

    def __init__(self, times: np.ndarray, seed: int) -> None:
        count = min(_MOST_BLOCKS, max(2, round(len(times) ** (2 / 3) / 2)))
        self.starts = np.array([part[0] for part in np.array_split(times, count)])
        self.draws = np.random.default_rng(seed).multinomial(count, [1 / count] * count, RESAMPLES)

    def sums(self, times: np.ndarray, values: np.ndarray) -> np.ndarray:
        block = np.searchsorted(self.starts, times, "right") - 1
        return self.draws @ np.bincount(block, values, len(self.starts))


def stability(blocks: Blocks, case: Evidence, needed_z: float, rivals: list[Evidence]) -> float:
    """The share of resamples in which a driver is significant, and no rival does better."""

    def resampled(evidence: Evidence, observed: float) -> np.ndarray:
        if not observed:
            return np.zeros(RESAMPLES)
        return observed * np.abs(
            blocks.sums(evidence.times, evidence.scores) / evidence.scores.sum()
        )

    holds = resampled(case, case.z) >= needed_z
    for rival in rivals:
        holds &= resampled(case, case.fit_z) >= resampled(rival, rival.fit_z)
    return float(holds.mean())


def skill_gain(terms: Terms, model: Model, baseline: Model, seed: int) -> dict[str, float] | None:
    """Test R² of both models on the same times, and a 95% interval for the difference."""
    needed = [(terms.target, 0), *nodes_in(model + baseline)]
    times = terms.usable(terms.test_times, needed)
    truth = terms.values[terms.target, times]
    if len(times) < FEWEST_SPARE or not np.ptp(truth):
        return None
    predicted, from_past = (_predict(terms, one, times) for one in (model, baseline))
    blocks = Blocks(times, seed)
    saved = blocks.sums(times, (truth - from_past) ** 2 - (truth - predicted) ** 2)
    spread = blocks.sums(times, (truth - truth.mean()) ** 2)
    low, high = np.quantile(saved / np.maximum(spread, 1e-300), [0.025, 0.975])
    r2, baseline_r2 = r2_score(truth, np.array([predicted, from_past]))
    return {
        "r2": r2,
        "baseline_r2": baseline_r2,
        "gain": r2 - baseline_r2,
        "low": low,
        "high": high,
    }


def _predict(terms: Terms, model: Model, times: np.ndarray) -> np.ndarray:
    fitted = terms.usable(terms.train_times, [(terms.target, 0), *nodes_in(model)])
    slopes = np.linalg.lstsq(
        terms.columns(model, fitted).T, terms.values[terms.target, fitted], 1e-7
    )
    return slopes[0] @ terms.columns(model, times)
