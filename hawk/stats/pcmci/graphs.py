"""The graph that PCMCI+ finds, and how well the target's parents predict it."""

from dataclasses import dataclass

from hawk.core.context import Context
from hawk.data.prepare.prepared import Prepared
from hawk.data.series.loading import Fits
from hawk.graph.causal_graph import CausalGraph, Link, read_links
from hawk.stats.pcmci.search import Settings, search
from hawk.stats.regression import SelectionScores, selection_scores


@dataclass(frozen=True)
class ScoredGraph:
    links: list[Link]
    selected: list[str]
    autoregressive_lags: list[int]
    scores: SelectionScores

    @staticmethod
    def of(graph: CausalGraph, second: CausalGraph, data: Prepared) -> ScoredGraph:
        """The links of `graph`, with the scores on `data` of the `second`."""
        inputs = [(data.names.index(link.source), link.lag) for link in second.into_target]
        scores = selection_scores(data, inputs, second.own_lags)
        return ScoredGraph(graph.links, graph.selected, graph.own_lags, scores)


def find_graphs(
    fits: Fits, settings: Settings, context: Context
) -> tuple[CausalGraph, CausalGraph]:
    """The graph of every row, and the one to score, which no test row has shaped."""

    def graph(data: Prepared, part: Context) -> CausalGraph:
        links = read_links(search(data, settings, part), data.names, data.target)
        target, measure = data.names[data.target], measure_of(settings.test)
        return CausalGraph(data.names, target, settings.max_lag, data.step, measure, links)

    if not fits.are_two:
        return (found := graph(fits.whole, context)), found
    return graph(fits.whole, context.part(0, 0.6)), graph(fits.scoring, context.part(0.6, 1))


def measure_of(test: str) -> str:
    return "conditional mutual information" if test == "CMIknn" else "partial correlation"
