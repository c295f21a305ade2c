"""One direction's ranking with its selections, as results state it."""

from dataclasses import dataclass, field

import numpy as np

from hawk.core.wording import listed
from hawk.data.series.lagged import nodes_of
from hawk.stats.regression import SelectionScores, selection_scores
from hawk.stats.tefs.search import Ranking


@dataclass(frozen=True)
class RankedFeature:
    name: str
    transfer_entropy: float
    p_value: float | None


@dataclass(frozen=True)
class ScoredSelection:
    ranking: list[RankedFeature]  # most important first
    selected: list[str]
    significant: list[str] | None
    scores: SelectionScores


@dataclass(frozen=True)
class Selection:
    ranking: Ranking
    selected: list[int]
    p_values: list[float] = field(default_factory=list)
    significant: list[int] | None = None  # None when no test was run

    def scored(self) -> ScoredSelection:
        entropy = self.ranking.entropy
        names = entropy.data.names
        p_values = dict(zip(self.ranking.features, self.p_values, strict=False))
        inputs = nodes_of(self.selected, entropy.feature_lags)
        significant = self.significant
        return ScoredSelection(
            [
                RankedFeature(names[step.feature], step.score, p_values.get(step.feature))
                for step in self.ranking.by_importance
            ],
            [names[feature] for feature in self.selected],
            None if significant is None else [names[one] for one in significant],
            selection_scores(entropy.data, inputs, entropy.target_lags),
        )


def gap_warnings(selections: list[Selection]) -> list[str]:
    unscored = {
        selection.ranking.entropy.data.names[step.feature]
        for selection in selections
        for step in selection.ranking.steps
        if np.isnan(step.score)
    }
    if not unscored:
        return []
    return [
        f"Gaps left too few complete samples for TEFS to score {listed(sorted(unscored))} "
        "beside the other features, so they are ranked last."
    ]
