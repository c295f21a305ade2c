"""The wrapper: how a regression's skill grows along a ranking."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from hawk.data.series.lagged import lagged, nodes_of
from hawk.stats.regression import nested_r2
from hawk.stats.tefs.search import Ranking

_FOLDS = 5
_NEGLIGIBLE = 0.001  # in R²


@dataclass(frozen=True)
class WrapperStep:
    name: str | None  # the feature that is added; none in the first step
    transfer_entropy: float | None
    r2: float
    validation_r2: float


@dataclass(frozen=True)
class Recommendation:
    steps: list[WrapperStep]
    recommended: list[str]
    recommended_size: int


@dataclass(frozen=True)
class Curve:
    ranking: Ranking
    test_r2: np.ndarray  # by the number of features, from none to all
    validation_r2: np.ndarray
    recommended_size: int

    @classmethod
    def along(cls, ranking: Ranking) -> Curve:
        entropy, data = ranking.entropy, ranking.entropy.data
        nodes = nodes_of([data.target], (0, *entropy.target_lags))
        nodes += nodes_of(ranking.features, entropy.feature_lags)
        sizes = range(len(entropy.target_lags), len(nodes), len(entropy.feature_lags))
        train = lagged(data.train, nodes)
        # Each fold is predicted from the rows before it, never from later ones.
        known = np.flatnonzero(~np.isnan(train[0]))
        edges = known[np.linspace(len(known) // 3, len(known) - 1, _FOLDS + 1).astype(int)]
        folds = np.array(
            [nested_r2(train[:, :a], train[:, a:b], sizes) for a, b in pairwise(edges)]
        )
        folds = folds[~np.isnan(folds[:, 0])]
        test_r2 = nested_r2(train, lagged(data.test, nodes), sizes)
        if len(folds) < 2:
            return cls(ranking, test_r2, np.full(len(sizes), np.nan), 0)
        return cls(ranking, test_r2, folds.mean(axis=0), _smallest_good_size(folds))

    def recommendation(self) -> Recommendation:
        names = self.ranking.entropy.data.names
        added = [(names[step.feature], step.score) for step in self.ranking.by_importance]
        rows = zip([(None, None), *added], self.test_r2, self.validation_r2, strict=True)
        steps = [WrapperStep(name, score, r2, validation) for (name, score), r2, validation in rows]
        size = self.recommended_size
        return Recommendation(steps, [name for name, _ in added[:size]], size)


def best_of(curves: list[Curve]) -> Curve:
    """The curve whose recommendation did best in cross-validation."""
    scores = [curve.validation_r2[curve.recommended_size] for curve in curves]
    return curves[int(np.argmax(np.round(np.nan_to_num(scores, nan=-1e9), 9)))]


def _smallest_good_size(folds: np.ndarray) -> int:
    """The fewest features that score within one standard error of the best, fold for fold."""
    shortfall = folds[:, [np.nanargmax(folds.mean(axis=0))]] - folds
    error = shortfall.std(axis=0, ddof=1) / np.sqrt(len(folds))
    return int(np.argmax(shortfall.mean(axis=0) <= np.maximum(error, _NEGLIGIBLE)))
