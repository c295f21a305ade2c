"""The files of `pcmci`."""

from hawk.graph.graphml import causal_graph

__all__ = ["causal_graph"]
