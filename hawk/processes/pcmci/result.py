"""What `pcmci` returns."""

from dataclasses import dataclass

from hawk.core.finding import Finding
from hawk.graph.causal_graph import CausalGraph
from hawk.stats.pcmci.graphs import ScoredGraph
from hawk.stats.regression import Baselines


@dataclass(frozen=True)
class PcmciAnswer(ScoredGraph):
    """The links among all variables, and those that end in the target."""

    baselines: Baselines


type PcmciFinding = Finding[PcmciAnswer, CausalGraph]
