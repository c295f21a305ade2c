"""The figures of `causal`."""

from matplotlib.figure import Figure

from hawk.plotting import graphs, skill
from hawk.processes.causal.figures.selections import pcmci_selections, tefs_selections
from hawk.processes.causal.figures.sizes import slopes
from hawk.processes.causal.figures.strengths import drivers
from hawk.processes.causal.result import CausalFinding
from hawk.stats.tefs.curve import best_of

__all__ = [
    "drivers",
    "pcmci_selections",
    "process_graph",
    "slopes",
    "tefs_selections",
    "wrapper_curves",
]


def process_graph(finding: CausalFinding) -> Figure:
    return graphs.process_graph(finding.details.graph, finding.data)


def wrapper_curves(finding: CausalFinding) -> Figure:
    curves = finding.details.curves
    ways = dict.fromkeys(curve.ranking.direction for curve in curves)
    best = [best_of([one for one in curves if one.ranking.direction == way]) for way in ways]
    return skill.wrapper_curves(best, finding.answer.baselines, curves)
