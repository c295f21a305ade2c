"""The `pcmci` process."""

from hawk.context import Context
from hawk.finding import Finding
from hawk.methods.pcmci.links import Graph, link_table
from hawk.methods.pcmci.search import USUAL_SURROGATES, Settings, search
from hawk.methods.series.lagged import lags_in_words
from hawk.methods.series.loading import load_series
from hawk.methods.series.regression import baselines, skill_table
from hawk.methods.series.surrogates import SurrogateTest
from hawk.options.pcmci import PcmciOptions
from hawk.prepare.names import match_edge
from hawk.prepare.prepared import Prepared
from hawk.threads import serial_algebra
from hawk.wording import counted, listed


@serial_algebra()
def run(options: PcmciOptions, context: Context) -> Finding:
    context.report(0, "Reading the data")
    data = load_series(options)
    surrogates = SurrogateTest.able_to_reach(options.alpha, options.surrogates, USUAL_SURROGATES)
    forbidden = _forbidden(options.forbid, data)
    settings = Settings(
        options.test, options.max_lag, surrogates, options.engine, options.seed, forbidden
    )
    graph = Graph.read(search(data, settings, context.part(0.05, 0.95)), data, options.test)
    values = graph.values(data)
    references = baselines(
        data, range(options.max_lag + 1), range(1, max([1, *graph.own_lags]) + 1)
    )
    uses_surrogates = options.test == "CMIknn"
    return Finding(
        summary=_summary(graph),
        values=values | {"baselines": references},
        data=data.record,
        tables={
            "target_links": link_table(graph.into_target),
            "links": link_table(graph.links),
            "skill": skill_table(references, {"PCMCI+": values["scores"]}),
        },
        warnings=surrogates.warnings(options.surrogates) if uses_surrogates else [],
        resolved={
            "target_column_name": graph.target,
            "surrogates": surrogates.count if uses_surrogates else None,
        },
        details={"graph": graph},
    )


def _forbidden(edges: list[str], data: Prepared) -> frozenset[tuple[int, int]]:
    known = data.names + [column["name"] for column in data.record.set_aside]
    pairs = [match_edge(edge, known, "the training data", "forbid") for edge in edges]
    number = {name: column for column, name in enumerate(data.names)}
    return frozenset((number[a], number[b]) for a, b in pairs if a in number and b in number)


def _summary(graph: Graph) -> str:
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
