"""Which of the ranked features beat chance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hawk.core.context import Context
from hawk.data.series.lagged import complete
from hawk.stats.surrogates import SurrogateTest
from hawk.stats.tefs.entropy import SURE
from hawk.stats.tefs.search import Ranking

USUAL_SURROGATES = 199
_SMALLEST_SHIFT = 0.1  # as a share of the record
_WORTH_KEEPING = 0.05  # the share of a candidate that its conditions must explain
_SPREAD, _FEWEST_POINTS = 0.4, 300  # of the points' shares in a score; for a mean of them
_VALUES_AT_ONCE = 2_000_000

# P-values by feature and the features before it. Both directions mostly start alike.
type Known = dict[tuple[int, frozenset[int]], float]


def p_values(
    ranking: Ranking, test: SurrogateTest, seed: int, known: Known, context: Context
) -> list[float]:
    """A p-value for each feature in order of importance, up to the first that fails.

    A feature must beat the best of all the features not yet ranked, each shifted in time. Shifting
    keeps their autocorrelation, and taking the best allows for having picked one of many.
    """
    found: list[float] = []
    for position, step in enumerate(ranking.by_importance):
        if np.isnan(step.score) or (found and found[-1] > test.alpha):
            break
        part = context.part(1 - 0.7**position, 1 - 0.7 ** (position + 1))
        if (case := (step.feature, frozenset(ranking.features[:position]))) not in known:
            known[case] = _p_value(ranking, position, test, seed, part)
        found.append(max([*found, known[case]]))
    return found


def _p_value(
    ranking: Ranking, position: int, test: SurrogateTest, seed: int, context: Context
) -> float:
    entropy, score = ranking.entropy, ranking.by_importance[position].score
    given = entropy.given(ranking.features[:position])
    given_times = complete(given)
    rivals = [
        _Shiftable.of(rows, given[1:], times)
        for rows in (entropy.rows_of([feature]) for feature in ranking.features[position:])
        if (times := given_times & complete(rows)).any()
    ]
    random = np.random.default_rng([seed, position])
    shares = random.uniform(_SMALLEST_SHIFT, 1 - _SMALLEST_SHIFT, test.count)
    at_once = max(1, _VALUES_AT_ONCE // (len(rivals) * rivals[0].kept.size))
    fewest = min(rival.rest.shape[1] for rival in rivals)
    step = int(fewest * min(max(score, 0) / (SURE * _SPREAD), _FEWEST_POINTS**-0.5) ** 2)

    def best_scores(numbers: Sequence[int]) -> np.ndarray:
        message = f"TEFS {ranking.direction}: testing feature {position + 1}"
        context.report(numbers[0] / test.count, message)
        shifted = [rival.shifted(shares[number]) for number in numbers for rival in rivals]
        scores = np.full(len(shifted), np.inf)
        if step > 1:  # a glance at some of the points rules out most surrogates of a strong feature
            scores = entropy.gains_of(given, shifted, step)
        close = np.flatnonzero(scores >= score)
        scores[close] = entropy.gains_of(given, [shifted[one] for one in close])
        return np.fmax.reduce(scores.reshape(len(numbers), -1), axis=1)

    def reaches(numbers: range) -> np.ndarray:
        batches = [numbers[start : start + at_once] for start in range(0, len(numbers), at_once)]
        return np.concatenate([best_scores(batch) for batch in batches]) >= score

    return test.p_value(reaches)


@dataclass(frozen=True)
class _Shiftable:
    """A candidate, split into what its conditions explain and the rest, which is shifted.

    Shifting all of it would cut its tie to the conditions too. That lowers the surrogates' scores,
    and a mere proxy or effect would beat them.
    """

    kept: np.ndarray
    rest: np.ndarray
    times: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray, conditions: np.ndarray, times: np.ndarray) -> _Shiftable:
        values = rows[:, times]
        design = np.vstack([np.ones(times.sum()), conditions[:, times]])
        fitted = np.linalg.lstsq(design.T, values.T)[0].T @ design
        # A negligible fit would only blur the ties of rounded data.
        fitted[fitted.var(axis=1) < _WORTH_KEEPING * values.var(axis=1)] = 0
        kept = np.full_like(rows, np.nan)
        kept[:, times] = fitted
        return cls(kept, values - fitted, times)

    def shifted(self, share: float) -> np.ndarray:
        rows = self.kept.copy()
        rows[:, self.times] += np.roll(self.rest, round(share * self.rest.shape[1]), axis=1)
        return rows
