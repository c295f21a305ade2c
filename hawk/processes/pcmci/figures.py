"""The figures of `pcmci`."""

from matplotlib.figure import Figure

from hawk.plotting import graphs
from hawk.processes.pcmci.result import PcmciFinding


def process_graph(finding: PcmciFinding) -> Figure:
    return graphs.process_graph(finding.details, finding.data)


def time_series_graph(finding: PcmciFinding) -> Figure:
    return graphs.time_series_graph(finding.details, finding.data)
