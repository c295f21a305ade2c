"""Systems whose causal graph is known, and how claims about them are counted."""

from collections import Counter
from dataclasses import dataclass, field

import networkx as nx
import pandas as pd


@dataclass(frozen=True)
class Claims:
    causes: set[str]
    undetermined: set[str] = field(default_factory=set)
    effects: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class System:
    name: str
    table: pd.DataFrame
    links: list[tuple[str, str]]  # may name variables that are not in the table
    targets: tuple[str, ...] = ()  # by default, every column
    # If given, links are known only where they touch these variables, which drive nothing.
    sinks: tuple[str, ...] = ()

    def each_target(self):
        return self.targets or tuple(self.table)

    def score(self, target, claims):
        """A claim is right if a directed path bears it out. Only direct drivers can be missed."""
        graph = nx.DiGraph(self.links)
        graph.add_nodes_from(self.table)
        claimed = [(name, target) for name in claims.causes]
        claimed += [(target, name) for name in claims.effects]
        true = {pair for pair in claimed if nx.has_path(graph, *pair)}
        false = {pair for pair in set(claimed) - true if not self.sinks or pair[0] in self.sinks}
        drivers = set(graph.predecessors(target)) & set(self.table)
        return Counter(
            right=len(true),
            wrong=len(false),
            false_causes=sum(effect == target for _, effect in false),
            missed=len(drivers - claims.causes - claims.undetermined),
        )
