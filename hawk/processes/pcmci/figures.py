"""The figures of `pcmci`."""

from hawk.plotting.graphs import process_graph, time_series_graph

__all__ = ["process_graph", "time_series_graph"]
