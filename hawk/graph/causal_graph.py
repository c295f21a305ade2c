"""A causal graph of time series, with every kind of edge that a search can return."""

from dataclasses import dataclass, fields
from typing import Literal

import numpy as np
import pandas as pd

type LinkType = Literal[
    "directed", "undirected", "conflicting", "confounded", "directed_or_confounded"
]

# tigramite's edge marks. A same-step link stands twice, and the second is None here.
_MARKS: dict[str, LinkType | None] = {
    "": None,
    "-->": "directed",
    "<--": None,
    "o->": "directed_or_confounded",
    "<-o": None,
    "o-o": "undirected",
    "x-x": "conflicting",
    "<->": "confounded",
}


@dataclass(frozen=True)
class Link:
    source: str
    target: str
    lag: int
    type: LinkType
    strength: float
    p_value: float


@dataclass(frozen=True)
class CausalGraph:
    names: list[str]
    target: str
    max_lag: int
    step: str
    measure: str  # what a link's strength is
    links: list[Link]  # strongest first

    @property
    def into_target(self) -> list[Link]:
        """Links from features that do or may end in the target. One that leaves it is no cause."""
        ending = (link for link in self.links if link.target == self.target != link.source)
        return [link for link in ending if link.type != "confounded"]

    @property
    def selected(self) -> list[str]:
        return list(dict.fromkeys(link.source for link in self.into_target))

    @property
    def own_lags(self) -> list[int]:
        return sorted(link.lag for link in self.links if link.source == link.target == self.target)


def read_links(found: dict[str, np.ndarray], names: list[str], target: int) -> list[Link]:
    """Each link once, from tigramite's `graph`, `val_matrix` and `p_matrix`."""
    marks, links = found["graph"], []
    for cause, effect, lag in np.argwhere(marks != "").tolist():
        at = (cause, effect, lag)
        if (mark := str(marks[at])) not in _MARKS:
            raise ValueError(f"The edge mark {mark!r} is unknown.")
        # Of a symmetric link, keep the one with the target at its far end.
        is_twin = not lag and mark == marks[effect, cause, 0]
        if (kind := _MARKS[mark]) and (not is_twin or effect == target or target != cause < effect):
            strength, p_value = float(found["val_matrix"][at]), float(found["p_matrix"][at])
            links.append(Link(names[cause], names[effect], lag, kind, strength, p_value))
    return sorted(links, key=lambda link: -round(abs(link.strength), 10))


def link_table(links: list[Link]) -> pd.DataFrame:
    return pd.DataFrame([vars(link) for link in links], columns=[one.name for one in fields(Link)])
