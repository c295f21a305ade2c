"""Read tigramite's graph as links, and as the target's drivers."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from hawk.core.context import Context
from hawk.data.prepare.prepared import Prepared
from hawk.data.series.lagged import Node
from hawk.data.series.loading import Fits
from hawk.stats.pcmci.search import Settings, search
from hawk.stats.regression import selection_scores

_TYPES = {"-->": "directed", "o-o": "undirected", "x-x": "conflicting"}


@dataclass(frozen=True)
class Link:
    source: str
    target: str
    lag: int
    type: str
    strength: float
    p_value: float


@dataclass(frozen=True)
class Graph:
    names: list[str]
    target: str
    max_lag: int
    step: str
    measure: str  # what a link's strength is
    links: list[Link]  # strongest first

    @classmethod
    def read(cls, found: dict[str, np.ndarray], data: Prepared, test: str) -> Graph:
        marks, links = found["graph"], []
        for source, target, lag in np.argwhere(np.isin(marks, list(_TYPES))).tolist():
            at = (source, target, lag)
            # A link without direction stands twice. Keep one, with the target at its far end.
            if marks[at] == "-->" or target == data.target or data.target != source < target:
                strength, p_value = float(found["val_matrix"][at]), float(found["p_matrix"][at])
                names = data.names[source], data.names[target]
                links.append(Link(*names, lag, _TYPES[marks[at]], strength, p_value))
        links.sort(key=lambda link: -round(abs(link.strength), 10))
        return cls(
            data.names,
            data.names[data.target],
            marks.shape[2] - 1,
            data.step,
            measure_of(test),
            links,
        )

    @property
    def into_target(self) -> list[Link]:
        """Links from features that do or may end in the target. One that leaves it is no cause."""
        return [link for link in self.links if link.target == self.target != link.source]

    @property
    def selected(self) -> list[str]:
        return list(dict.fromkeys(link.source for link in self.into_target))

    @property
    def own_lags(self) -> list[int]:
        return sorted(link.lag for link in self.links if link.source == link.target == self.target)

    def scores(self, data: Prepared) -> dict[str, float]:
        inputs: list[Node] = [(data.names.index(k.source), k.lag) for k in self.into_target]
        return selection_scores(data, inputs, self.own_lags)

    def values(self, scores: dict[str, float]) -> dict[str, Any]:
        return {
            "links": [vars(link) for link in self.links],
            "selected": self.selected,
            "autoregressive_lags": self.own_lags,
            "scores": scores,
        }


def find_graphs(fits: Fits, settings: Settings, context: Context) -> tuple[Graph, Graph]:
    """The graph of every row, and the one to score, which no test row has shaped."""

    def graph(data: Prepared, part: Context) -> Graph:
        return Graph.read(search(data, settings, part), data, settings.test)

    if not fits.are_two:
        return (found := graph(fits.whole, context)), found
    return graph(fits.whole, context.part(0, 0.6)), graph(fits.scoring, context.part(0.6, 1))


def measure_of(test: str) -> str:
    return "conditional mutual information" if test == "CMIknn" else "partial correlation"


def link_table(links: list[Link]) -> pd.DataFrame:
    return pd.DataFrame([vars(link) for link in links], columns=[one.name for one in fields(Link)])
