"""TEFS in each direction, with its significance test: what `tefs` and its wrapper share."""

from dataclasses import dataclass

import pandas as pd

from hawk.core.context import Context
from hawk.core.finding import DataRecord, Finding
from hawk.core.threads import serial_algebra
from hawk.data.series.loading import load_series
from hawk.graph.knowledge import Knowledge
from hawk.stats.regression import Baselines, baselines, skill_table
from hawk.stats.surrogates import SurrogateTest
from hawk.stats.tefs.candidates import allowed_features
from hawk.stats.tefs.entropy import TransferEntropy
from hawk.stats.tefs.options import TefsOptions, directions, feature_lags
from hawk.stats.tefs.search import afford_rankings, rank
from hawk.stats.tefs.selection import ScoredSelection, Selection, gap_warnings
from hawk.stats.tefs.significance import USUAL_SURROGATES, Known, p_values


@dataclass(frozen=True)
class TefsAnalysis:
    target: str
    record: DataRecord
    selections: list[Selection]
    scored: dict[str, ScoredSelection]  # by direction
    baselines: Baselines
    surrogates: int
    warnings: list[str]

    def finding[Answer, Details](
        self, summary: str, answer: Answer, details: Details, **tables: pd.DataFrame
    ) -> Finding[Answer, Details]:
        tables["ranking"] = pd.DataFrame(
            {
                "direction": way,
                "rank": position,
                **vars(entry),
                "selected": entry.name in found.selected,
                "significant": None
                if found.significant is None
                else entry.name in found.significant,
            }
            for way, found in self.scored.items()
            for position, entry in enumerate(found.ranking, 1)
        )
        scores = {f"TEFS {way}": found.scores for way, found in self.scored.items()}
        tables["skill"] = skill_table(self.baselines, scores)
        resolved = {"target_column_name": self.target, "surrogates": self.surrogates}
        return Finding(summary, answer, self.record, details, tables, self.warnings, resolved)


@serial_algebra()
def analyse(options: TefsOptions, context: Context) -> TefsAnalysis:
    context.report(0, "Reading the data")
    data = load_series(options)
    data = allowed_features(data, Knowledge.of(options, data.record, options.max_lag_features))
    lags = feature_lags(options.contemporaneous, options.max_lag_features, options.min_lag)
    target_lags = tuple(range(1, options.max_lag_target + 1))
    entropy = TransferEntropy(data, lags, target_lags, options.neighbors)
    ways = directions(options.direction)
    afford_rankings([entropy] * len(ways), options.engine, context)
    test = None
    if options.surrogates != 0:
        test = SurrogateTest.able_to_reach(options.alpha, options.surrogates, USUAL_SURROGATES)

    selections = {}
    known: Known = {}
    for number, way in enumerate(ways):
        part = context.part(0.05, 0.95).part(number / len(ways), (number + 1) / len(ways))
        selections[way] = _select(entropy, way, test, known, options, part)

    return TefsAnalysis(
        target=data.names[data.target],
        record=data.record,
        selections=[*selections.values()],
        scored={way: selection.scored() for way, selection in selections.items()},
        baselines=baselines(data, lags, target_lags),
        surrogates=test.count if test else 0,
        warnings=gap_warnings([*selections.values()])
        + (test.warnings(options.surrogates) if test else []),
    )


def _select(
    entropy: TransferEntropy,
    direction: str,
    test: SurrogateTest | None,
    known: Known,
    options: TefsOptions,
    context: Context,
) -> Selection:
    ranking = rank(entropy, direction, options.engine, context.part(0, 0.1 if test else 1))
    selected = ranking.selected(options.threshold)
    if test is None:
        return Selection(ranking, selected)
    found = p_values(ranking, test, options.seed, known, context.part(0.1, 1))
    passed = sum(p_value <= test.alpha for p_value in found)
    return Selection(ranking, selected, found, selected[:passed])
