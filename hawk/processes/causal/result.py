"""What `causal` returns."""

from dataclasses import dataclass

from hawk.core.finding import Finding
from hawk.graph.causal_graph import CausalGraph
from hawk.processes.causal.verdict.result import Verdict
from hawk.stats.pcmci.graphs import ScoredGraph
from hawk.stats.regression import Baselines
from hawk.stats.tefs.curve import Curve, Recommendation
from hawk.stats.tefs.selection import ScoredSelection


@dataclass(frozen=True)
class PcmciEntry(ScoredGraph):
    lag: int
    test: str


@dataclass(frozen=True)
class TefsConfiguration:
    lagfeatures: list[int]
    lagtarget: list[int]
    direction: str


@dataclass(frozen=True)
class TefsEntry(ScoredSelection, TefsConfiguration):
    pass


@dataclass(frozen=True)
class WrapperEntry(Recommendation, TefsConfiguration):
    pass


@dataclass(frozen=True)
class CausalAnswer(Verdict):
    """The verdict, with PCMCI+, TEFS and the wrapper at each configuration of their lags."""

    baselines: Baselines
    pcmci: list[PcmciEntry]
    tefs: list[TefsEntry]
    wrapper: list[WrapperEntry]


@dataclass(frozen=True)
class CausalDetails:
    graph: CausalGraph  # at the longest lag
    step: str  # the verdict's; for a sparse target the graph's is a reading
    curves: list[Curve]
    pcmci_seconds: list[float]
    tefs_seconds: list[float]


type CausalFinding = Finding[CausalAnswer, CausalDetails]
