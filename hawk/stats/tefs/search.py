"""Rank the features by adding the best, or by removing the worst, one at a time."""

from dataclasses import dataclass
from itertools import accumulate, takewhile

import numpy as np

from hawk.core.context import Context
from hawk.core.threads import thread_count
from hawk.data.series.lagged import complete, require_samples
from hawk.stats.tefs.entropy import TransferEntropy


@dataclass(frozen=True)
class Step:
    feature: int  # the one added or removed
    scores: dict[int, float]  # of every feature still in play

    @property
    def score(self) -> float:
        return self.scores[self.feature]


@dataclass(frozen=True)
class Ranking:
    entropy: TransferEntropy
    direction: str
    steps: list[Step]

    @property
    def by_importance(self) -> list[Step]:
        """Either way, each score is given the features that stand before it here."""
        return self.steps if self.direction == "forward" else self.steps[::-1]

    @property
    def features(self) -> list[int]:
        return [step.feature for step in self.by_importance]

    def selected(self, threshold: float | None) -> list[int]:
        """The conservative selection, most important first."""
        if self.direction == "backward":  # stop once every score is positive
            removed = len([*takewhile(lambda step: not step.score > 0, self.steps)])
            return self.features[: len(self.steps) - removed]
        gains = accumulate(takewhile(lambda score: score >= 0, (one.score for one in self.steps)))
        return self.features[: sum(threshold is None or gain <= threshold for gain in gains)]


def rank(entropy: TransferEntropy, direction: str, engine: str, context: Context) -> Ranking:
    features = entropy.data.features
    most = max(complete(entropy.given([feature])).sum() for feature in features)
    require_samples(entropy.data, most, entropy.fewest_samples, "the lags or neighbors")
    if engine == "reference":
        from hawk.stats.tefs.reference import stock_scores

        context.report(0, f"TEFS {direction}, with the tefs package")
        steps = [Step(next(iter(scores)), scores) for scores in stock_scores(entropy, direction)]
        return Ranking(entropy, direction, steps)
    steps, left = [], list(features)
    while left:
        done = 1 - (len(left) / len(features)) ** 2
        context.report(done, f"TEFS {direction}: step {len(steps) + 1} of {len(features)}")
        if direction == "forward":
            scores = entropy.gains([step.feature for step in steps], left)
            pick = np.argmax(np.nan_to_num(scores, nan=-np.inf))
        else:
            scores = entropy.losses(left)
            pick = np.argmin(scores)
            if np.isnan(scores).any():  # too few complete samples: the gappiest feature goes
                pick = np.argmin([complete(entropy.rows_of([one])).sum() for one in left])
        steps.append(Step(left[pick], dict(zip(left, scores.tolist(), strict=True))))
        del left[pick]
    return Ranking(entropy, direction, steps)


def afford_rankings(entropies: list[TransferEntropy], engine: str, context: Context) -> None:
    seconds = sum(
        len(entropy.data.features) ** 2 / 2 * len(entropy.feature_lags) * samples**2 * 1.5e-11
        for entropy in entropies
        for samples in [int(complete(entropy.own).sum())]
    )
    slowness = 1 / thread_count() if engine == "fast" else 30
    context.afford(seconds * slowness, "Use fewer features, fewer rows or shorter lags.")
