"""The causal graph as GraphML."""

from io import BytesIO

import networkx as nx

from hawk.graph.causal_graph import CausalGraph


def as_networkx(found: CausalGraph) -> nx.MultiDiGraph:
    """One edge for each link. An edge's `type` says whether its direction means anything."""
    graph = nx.MultiDiGraph()
    graph.add_nodes_from((name, {"is_target": name == found.target}) for name in found.names)
    for number, link in enumerate(found.links):
        facts = {key: getattr(link, key) for key in ("lag", "type", "strength", "p_value")}
        graph.add_edge(link.source, link.target, key=f"link{number}", **facts)
    return graph


def graphml_bytes(graph: nx.Graph) -> bytes:
    stream = BytesIO()
    nx.write_graphml(graph, stream, named_key_ids=True)
    return stream.getvalue()
