"""The `tefs` process."""

from typing import Any

import pandas as pd

from hawk.core.context import Context
from hawk.core.finding import Finding
from hawk.core.threads import serial_algebra
from hawk.core.wording import listed
from hawk.data.series.loading import load_series
from hawk.graph.knowledge import Knowledge
from hawk.stats.regression import baselines, skill_table
from hawk.stats.surrogates import SurrogateTest
from hawk.stats.tefs.candidates import allowed_features
from hawk.stats.tefs.entropy import TransferEntropy
from hawk.stats.tefs.options import TefsOptions, directions, feature_lags
from hawk.stats.tefs.search import afford_rankings, rank
from hawk.stats.tefs.selection import Selection, gap_warnings
from hawk.stats.tefs.significance import USUAL_SURROGATES, Known, p_values


@serial_algebra()
def run(options: TefsOptions, context: Context) -> Finding:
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

    values = {way: selection.values() for way, selection in selections.items()}
    references = baselines(data, lags, target_lags)
    scores = {f"TEFS {way}": found["scores"] for way, found in values.items()}
    target = data.names[data.target]
    return Finding(
        summary=_summary(target, values),
        answer=values | {"baselines": references},
        data=data.record,
        tables={"ranking": _ranking_table(values), "skill": skill_table(references, scores)},
        warnings=gap_warnings([*selections.values()])
        + (test.warnings(options.surrogates) if test else []),
        resolved={"target_column_name": target, "surrogates": test.count if test else 0},
        details={"selections": selections},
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


def _ranking_table(values: dict[str, Any]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "direction": way,
            "rank": position,
            **entry,
            "selected": entry["name"] in found["selected"],
            "significant": None
            if found["significant"] is None
            else entry["name"] in found["significant"],
        }
        for way, found in values.items()
        for position, entry in enumerate(found["ranking"], 1)
    )


def _summary(target: str, values: dict[str, Any]) -> str:
    sentences: dict[str, list[str]] = {}
    for way, found in values.items():
        selected, significant = found["selected"], found["significant"]
        if not selected:
            claim = f"no feature adds information about {target} to its own past"
        elif significant is None:
            claim = (
                f"the selection for {target} is {listed(selected, 8)}, with no significance test"
            )
        elif not significant:
            claim = f"no feature tells significantly more about {target} than its own past"
        else:
            claim = f"significant information flows into {target} from {listed(significant, 8)}"
        sentences.setdefault(claim, []).append(way)
    return " ".join(f"Searching {listed(ways)}, {claim}." for claim, ways in sentences.items())
