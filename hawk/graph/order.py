"""Causal graphs that users state: names joined by cause-to-effect arrows."""

from collections.abc import Iterable

import networkx as nx

from hawk.core.errors import InputError


def acyclic_graph(
    names: Iterable[str], edges: Iterable[tuple[str, str]], what: str, option: str
) -> nx.DiGraph:
    """The graph, unless it has a cycle. `what` opens the message: 'The low-level model'."""
    graph = nx.DiGraph()
    graph.add_nodes_from(names)
    graph.add_edges_from(edges)
    if not nx.is_directed_acyclic_graph(graph):
        cycle = [cause for cause, _ in nx.find_cycle(graph)]
        raise InputError(
            f"{what} has a cycle: {' → '.join([*cycle, cycle[0]])}. "
            "No variable may be its own cause, so remove one of these links.",
            option,
        )
    return graph


def causal_order(graph: nx.DiGraph) -> list[str]:
    """Causes before their effects, and otherwise in the order given."""
    position = {name: at for at, name in enumerate(graph)}
    return list(nx.lexicographical_topological_sort(graph, key=position.get))
