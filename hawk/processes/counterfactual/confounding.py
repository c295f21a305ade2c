"""Hidden common causes: whether an effect is identifiable, and a model that does without them.

A district is a set of measured variables that hidden causes tie together. The data's distribution
factorises by district, so no hidden variable needs to be fitted. If a variable shares a district
with none of its children, setting it reaches the other districts only, while its own district still
sees the value that it would have had. That covers back-door and front-door adjustment.
"""

from collections.abc import Collection, Iterable
from itertools import combinations

import networkx as nx

from hawk.core.errors import InputError
from hawk.core.wording import listed
from hawk.graph.order import causal_order


class Projection:
    """A graph over the measured variables alone, with ties where they share a hidden cause."""

    def __init__(self, graph: nx.DiGraph, hidden: Collection[str]) -> None:
        measured = [name for name in graph if name not in hidden]
        self.arrows, self.ties = nx.DiGraph(), nx.Graph()
        self.arrows.add_nodes_from(measured)
        self.ties.add_nodes_from(measured)
        for name in graph:
            ends = _first_measured(graph, name, hidden)
            if name in hidden:
                self.ties.add_edges_from(combinations(ends, 2), cause=name)
            else:
                self.arrows.add_edges_from((name, end) for end in ends)

    def district(self, name: str, among: Iterable[str]) -> set[str]:
        return nx.node_connected_component(self.ties.subgraph(among), name)

    def ancestry(self, names: Iterable[str], among: Iterable[str]) -> set[str]:
        arrows = self.arrows.subgraph(among)
        return {found for name in names for found in (name, *nx.ancestors(arrows, name))}

    def confounded_child(self, name: str, among: Collection[str]) -> str | None:
        district = self.district(name, among) if name in among else set()
        return next((child for child in self.arrows[name] if child in district), None)

    def is_identifiable(self, treatment: str, outcome: str) -> bool:
        """Whether each district of the outcome's remaining causes can be had from the data."""
        causes = self.ancestry([outcome], set(self.arrows) - {treatment})
        for district in nx.connected_components(self.ties.subgraph(causes)):
            around = set(self.arrows)
            while around != district:
                smaller = self.district(min(district), self.ancestry(district, around))
                if smaller == around:
                    return False
                around = smaller
        return True


def _first_measured(graph: nx.DiGraph, name: str, hidden: Collection[str]) -> list[str]:
    through = {name, *nx.descendants(graph.subgraph({name, *hidden}), name)}
    ends = {child for node in through for child in graph[node]}
    return [node for node in graph if node in ends and node not in hidden]


def factorise(
    graph: nx.DiGraph, hidden: Collection[str], changed: Collection[str], outcome: str
) -> tuple[dict[str, list[str]], dict[str, tuple[str, ...]]]:
    """What to regress each variable on, and which of those only stand in for a hidden cause.

    Variables are left out if the effect on them is not identifiable, while that on the outcome is.
    """
    projection = Projection(graph, hidden)
    order = causal_order(projection.arrows)
    if not projection.ties.number_of_edges():
        return {name: list(projection.arrows.pred[name]) for name in order}, {}
    needed = projection.ancestry([outcome], order)
    for name in changed:
        _require_estimable(projection, name, outcome, needed)
    kept: list[str] = []
    parents, proxies = {}, {}
    following = {later for name in changed for later in nx.descendants(projection.arrows, name)}
    for name in sorted(order, key=lambda name: (name not in needed, name in following)):
        among = [*kept, name]
        is_orphan = not set(projection.arrows.pred[name]) <= set(kept)
        if is_orphan or any(projection.confounded_child(other, among) for other in changed):
            continue
        district = projection.district(name, among)
        around = district.union(*(projection.arrows.pred[member] for member in district))
        parents[name] = [other for other in kept if other in around]
        proxies[name] = tuple(other for other in kept if other in district and other in changed)
        kept.append(name)
    if lost := [name for name in changed if name not in kept]:
        raise InputError(
            f"'{lost[0]}' is no cause of '{outcome}', and hidden causes keep its mechanism from "
            "being fitted. Leave it out of the intervention.",
            "intervention",
        )
    return parents, proxies


def _require_estimable(projection: Projection, name: str, outcome: str, needed: set[str]) -> None:
    if (child := projection.confounded_child(name, needed)) is None:
        return
    path = nx.shortest_path(projection.ties.subgraph(needed), name, child)
    causes = dict.fromkeys(projection.ties.edges[tie]["cause"] for tie in nx.utils.pairwise(path))
    verdict = (
        "is identifiable, but only by a nested formula that Hawk does not estimate"
        if projection.is_identifiable(name, outcome)
        else "is not identifiable, however many rows there are"
    )
    raise InputError(
        f"The effect of '{name}' on '{outcome}' {verdict}: '{name}' and its direct effect "
        f"'{child}' are confounded by the hidden {listed(repr(cause) for cause in causes)}. "
        "Measure that, or a variable that carries the whole effect and is free of it.",
        "hidden",
    )
