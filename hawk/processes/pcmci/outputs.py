"""The files of `pcmci`."""

import networkx as nx

from hawk.graph.graphml import as_networkx
from hawk.processes.pcmci.result import PcmciFinding


def causal_graph(finding: PcmciFinding) -> nx.MultiDiGraph:
    return as_networkx(finding.details)
