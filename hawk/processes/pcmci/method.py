"""The `pcmci` process."""

from hawk.core.context import Context
from hawk.core.finding import Finding
from hawk.core.threads import serial_algebra
from hawk.core.wording import counted, listed
from hawk.data.series.lagged import lags_in_words
from hawk.data.series.loading import load_fits
from hawk.graph.causal_graph import CausalGraph, link_table
from hawk.graph.knowledge import Knowledge
from hawk.processes.pcmci.options import PcmciOptions
from hawk.processes.pcmci.result import PcmciAnswer, PcmciFinding
from hawk.stats.pcmci.graphs import ScoredGraph, find_graphs
from hawk.stats.pcmci.search import USUAL_SURROGATES, Settings
from hawk.stats.regression import baselines, skill_table
from hawk.stats.surrogates import SurrogateTest


@serial_algebra()
def run(options: PcmciOptions, context: Context) -> PcmciFinding:
    context.report(0, "Reading the data")
    fits = load_fits(options).at_readings()
    surrogates = SurrogateTest.able_to_reach(options.alpha, options.surrogates, USUAL_SURROGATES)
    knowledge = Knowledge.of(options, fits.whole.record, options.max_lag)
    settings = Settings(
        options.test, options.max_lag, surrogates, options.engine, options.seed, knowledge
    )
    graph, scored = find_graphs(fits, settings, context.part(0.05, 0.95))
    found = ScoredGraph.of(graph, scored, fits.scoring)
    references = baselines(
        fits.scoring, range(options.max_lag + 1), range(1, max([1, *scored.own_lags]) + 1)
    )
    uses_surrogates = options.test == "CMIknn"
    return Finding(
        summary=_summary(graph),
        answer=PcmciAnswer(**vars(found), baselines=references),
        data=fits.whole.record,
        tables={
            "target_links": link_table(graph.into_target),
            "links": link_table(graph.links),
            "skill": skill_table(references, {"PCMCI+": found.scores}),
        },
        warnings=surrogates.warnings(options.surrogates) if uses_surrogates else [],
        resolved={
            "target_column_name": graph.target,
            "surrogates": surrogates.count if uses_surrogates else None,
        },
        details=graph,
    )


def _summary(graph: CausalGraph) -> str:
    lags: dict[str, list[int]] = {}
    for link in graph.into_target:
        if link.type == "directed":
            lags.setdefault(link.source, []).append(link.lag)
    causes = [f"{name} ({lags_in_words(sorted(own), graph.step)})" for name, own in lags.items()]
    unsure = [link.source for link in graph.into_target if link.type != "directed"]
    sentences = []
    if causes:
        sentences.append(f"PCMCI+ finds that {graph.target} is driven by {listed(causes, 8)}.")
    elif not unsure:
        sentences.append(f"PCMCI+ finds no driver of {graph.target}.")
    if unsure:
        sentences.append(
            f"Within the same {graph.step}, {graph.target} is linked with {listed(unsure, 8)}, "
            "but the data do not tell which is cause and which is effect."
        )
    between = sum(link.source != link.target for link in graph.links)
    sentences.append(
        f"The whole graph has {counted(between, 'link')} between {len(graph.names)} variables."
    )
    return " ".join(sentences)
