"""The `causal` process."""

from dataclasses import replace

from hawk.core.context import Context
from hawk.core.finding import Finding
from hawk.core.threads import serial_algebra
from hawk.core.wording import listed
from hawk.data.series.loading import load_fits
from hawk.graph.causal_graph import link_table
from hawk.graph.knowledge import Knowledge
from hawk.processes.causal import grid, tables
from hawk.processes.causal.options import CausalOptions
from hawk.processes.causal.result import CausalAnswer, CausalDetails, CausalFinding
from hawk.processes.causal.summary import summary
from hawk.processes.causal.verdict.causes import VerdictSettings
from hawk.processes.causal.verdict.drivers import reach_verdict
from hawk.processes.causal.verdict.lags import Lookback
from hawk.stats.pcmci.search import USUAL_SURROGATES
from hawk.stats.regression import baselines, skill_table
from hawk.stats.surrogates import SurrogateTest
from hawk.stats.tefs.candidates import allowed_features
from hawk.stats.tefs.search import afford_rankings
from hawk.stats.tefs.selection import gap_warnings


@serial_algebra()
def run(options: CausalOptions, context: Context) -> CausalFinding:
    context.report(0, "Reading the data")
    fits = load_fits(options)
    data, for_grid, near = fits.whole, fits.at_readings(), options.verdict_lag
    knowledge = Knowledge.of(options, data.record, near)
    lookback = Lookback(near, near) if options.max_lag else Lookback.for_record(data, near)
    configurations = grid.tefs_configurations(
        allowed_features(for_grid.scoring, knowledge), options
    )
    afford_rankings([entropy for entropy, _ in configurations], options.engine, context)
    surrogates = SurrogateTest.able_to_reach(options.alpha, options.surrogates, USUAL_SURROGATES)
    uses_surrogates = options.pcmci_test_choice == "CMIknn"
    halfway = 0.8 if uses_surrogates else 0.2

    pcmci = grid.pcmci_runs(for_grid, options, knowledge, surrogates, context.part(0.05, halfway))
    rest = context.part(halfway, 1)
    tefs = grid.tefs_runs(configurations, options.engine, rest.part(0, 0.75))
    settings = VerdictSettings(lookback, options.alpha, knowledge, options.seed)
    verdict = reach_verdict(fits, settings, rest.part(0.75, 1))

    # Each method speaks through its run with the longest lags.
    views = {"PCMCI+": pcmci[-1].entry} | {f"TEFS {one.entry.direction}": one.entry for one in tefs}
    drivers = [
        replace(
            driver, methods=[name for name, one in views.items() if driver.name in one.selected]
        )
        for driver in verdict.drivers
    ]
    verdict = replace(verdict, drivers=drivers)
    widest = configurations[-1][0]
    references = baselines(for_grid.scoring, widest.feature_lags, widest.target_lags)
    target = data.names[data.target]
    record = for_grid.whole.record
    if verdict.logarithms:
        note = (
            f"The noise of {listed(verdict.logarithms, 8)} grows with the level, so the verdict "
            "tests links on a logarithmic scale. Slopes and scores are in the data's own units."
        )
        record = replace(record, notes=[*record.notes, note])
    return Finding(
        summary=summary(data, verdict, pcmci[-1].graph),
        answer=CausalAnswer(
            **vars(verdict),
            baselines=references,
            pcmci=[one.entry for one in pcmci],
            tefs=[one.entry for one in tefs],
            wrapper=[one.wrapper for one in tefs],
        ),
        data=record,
        tables={
            "drivers": tables.driver_table(verdict),
            "slopes": tables.slope_table(verdict),
            "links": link_table(pcmci[-1].graph.links),
            "rankings": tables.ranking_table(tefs),
            "gains": tables.gain_table(verdict),
            "skill": skill_table(references, {name: one.scores for name, one in views.items()}),
        },
        warnings=gap_warnings([one.selection for one in tefs])
        + (surrogates.warnings(options.surrogates) if uses_surrogates else []),
        resolved={
            "target_column_name": target,
            "surrogates": surrogates.count if uses_surrogates else None,
        },
        empty=[] if verdict.drivers else ["plot_slopes"],
        details=CausalDetails(
            graph=pcmci[-1].graph,
            step=data.step,
            curves=[one.curve for one in tefs],
            pcmci_seconds=[one.seconds for one in pcmci],
            tefs_seconds=[one.seconds for one in tefs],
        ),
    )
