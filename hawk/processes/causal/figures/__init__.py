"""The figures of `causal`."""

from hawk.plotting.graphs import process_graph
from hawk.plotting.skill import wrapper_curves
from hawk.processes.causal.figures.drivers import drivers
from hawk.processes.causal.figures.selections import pcmci_selections, tefs_selections
from hawk.processes.causal.figures.slopes import slopes

__all__ = [
    "drivers",
    "pcmci_selections",
    "process_graph",
    "slopes",
    "tefs_selections",
    "wrapper_curves",
]
