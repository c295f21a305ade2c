"""The `causal` process."""

from typing import Any

import pandas as pd

from hawk.context import Context
from hawk.finding import Finding
from hawk.methods.causal import grid
from hawk.methods.causal.summary import driver_table, gain_table, summary
from hawk.methods.pcmci.links import link_table
from hawk.methods.pcmci.search import USUAL_SURROGATES
from hawk.methods.series.loading import load_series
from hawk.methods.series.regression import baselines, skill_table
from hawk.methods.series.surrogates import SurrogateTest
from hawk.methods.tefs.curve import best_of
from hawk.methods.tefs.search import afford_rankings
from hawk.methods.tefs.selection import gap_warnings
from hawk.methods.verdict.drivers import reach_verdict
from hawk.options.causal import CausalOptions
from hawk.threads import serial_algebra


@serial_algebra()
def run(options: CausalOptions, context: Context) -> Finding:
    context.report(0, "Reading the data")
    data = load_series(options)
    configurations = grid.tefs_configurations(data, options)
    afford_rankings([entropy for entropy, _ in configurations], options.engine, context)
    surrogates = SurrogateTest.able_to_reach(options.alpha, options.surrogates, USUAL_SURROGATES)
    uses_surrogates = options.pcmci_test_choice == "CMIknn"
    halfway = 0.8 if uses_surrogates else 0.2

    pcmci = grid.pcmci_runs(data, options, surrogates, context.part(0.05, halfway))
    rest = context.part(halfway, 1)
    tefs = grid.tefs_runs(configurations, options.engine, rest.part(0, 0.75))
    verdict = reach_verdict(
        data, options.verdict_lag, options.alpha, options.seed, rest.part(0.75, 1)
    )

    # Each method speaks through its run with the longest lags.
    witnesses = {"PCMCI+": pcmci[-1].values}
    witnesses |= {f"TEFS {one.configuration['direction']}": one.values for one in tefs}
    drivers = [
        driver
        | {
            "methods": [
                name for name, found in witnesses.items() if driver["name"] in found["selected"]
            ]
        }
        for driver in verdict.drivers
    ]
    widest = configurations[-1][0]
    references = baselines(data, widest.feature_lags, widest.target_lags)
    curves = [one.curve for one in tefs]
    target = data.names[data.target]
    return Finding(
        summary=summary(data, verdict, options.verdict_lag),
        values={
            "drivers": drivers,
            "effects": verdict.effects,
            "companions": verdict.companions,
            "skill": verdict.skill,
            "baselines": references,
            "pcmci": [one.values for one in pcmci],
            "tefs": [one.configuration | one.values for one in tefs],
            "wrapper": [one.configuration | one.curve.values() for one in tefs],
        },
        data=data.record,
        tables={
            "drivers": driver_table(drivers),
            "links": link_table(pcmci[-1].graph.links),
            "rankings": _ranking_table(tefs),
            "gains": gain_table(verdict),
            "skill": skill_table(
                references, {name: one["scores"] for name, one in witnesses.items()}
            ),
        },
        warnings=gap_warnings([one.selection for one in tefs])
        + (surrogates.warnings(options.surrogates) if uses_surrogates else []),
        resolved={
            "target_column_name": target,
            "max_lag": options.verdict_lag,
            "surrogates": surrogates.count if uses_surrogates else None,
        },
        details={
            "graph": pcmci[-1].graph,
            "curves": [
                best_of([curve for curve in curves if curve.ranking.direction == way])
                for way in dict.fromkeys(curve.ranking.direction for curve in curves)
            ],
            "other_curves": curves,
            "seconds": {
                "pcmci": [one.seconds for one in pcmci],
                "tefs": [one.seconds for one in tefs],
            },
        },
    )


def _ranking_table(runs: list[grid.TefsRun]) -> pd.DataFrame:
    def spaced(lags: Any) -> str:
        return " ".join(map(str, lags))

    return pd.DataFrame(
        {
            "feature_lags": spaced(one.configuration["lagfeatures"]),
            "target_lags": spaced(one.configuration["lagtarget"]),
            "direction": one.configuration["direction"],
            "rank": position,
            "name": entry["name"],
            "transfer_entropy": entry["transfer_entropy"],
            "selected": entry["name"] in one.values["selected"],
            "r2": one.curve.test_r2[position],
        }
        for one in runs
        for position, entry in enumerate(one.values["ranking"], 1)
    )
