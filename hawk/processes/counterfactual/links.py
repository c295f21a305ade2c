"""The graph to fit: edges as typed, and the links that `pcmci` found."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import networkx as nx
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from hawk.core import limits
from hawk.core.errors import InputError
from hawk.core.wording import listed
from hawk.data.prepare.names import find_name, match_edge, match_name
from hawk.data.read.documents import read_json
from hawk.graph.order import acyclic_graph, causal_order
from hawk.processes.counterfactual.confounding import Projection
from hawk.processes.counterfactual.document import MOST_VARIABLES
from hawk.processes.counterfactual.options import CounterfactualOptions
from hawk.processes.counterfactual.question import Question

_LAGGED = re.compile(r"(?P<pair>.+:.+):\s*(?:lag\s*)?(?P<lag>[-+]?\d{1,9})\s*", re.DOTALL)
_MOST_LINKS = 10_000

type Edge = tuple[str, str, int]  # cause, effect, lag


class _Link(BaseModel):
    source: str
    target: str
    lag: int = Field(default=0, ge=0, le=limits.LAG)
    type: Literal["directed", "undirected", "conflicting"] = "directed"


@dataclass
class Structure:
    """`present` has the arrows within a time step, and `graph` those at any lag."""

    edges: list[Edge]
    present: nx.DiGraph
    graph: nx.DiGraph
    hidden: list[str]
    question: Question
    left_out: dict[str, str]  # the reason, by name


class StatedLinks:
    def __init__(self, options: CounterfactualOptions) -> None:
        self._options, self._target = options, None
        self._typed = [_without_lag(edge) for edge in options.edges]
        content = [] if options.links is None else read_json(options.links)
        if isinstance(content, dict):
            settings = content.get("options")
            self._target = (
                settings.get("target_column_name") if isinstance(settings, dict) else None
            )
            content = content.get("links")
        try:
            self._found = TypeAdapter(list[_Link]).validate_python(content)
        except ValidationError as error:
            first = error.errors()[0]
            place = " ".join(f"link {p + 1}" if isinstance(p, int) else p for p in first["loc"])
            raise InputError(
                f"The links cannot be read{place and f' at {place}'}: {first['msg'].lower()}. Give "
                "the result of pcmci, or a list of objects with source, target, lag and type.",
                "links",
            ) from None
        count = len(self._typed) + len(self._found)
        limits.require_at_most(count, _MOST_LINKS, "links", "Use a smaller graph.")
        if not count:
            raise InputError("The links are empty, so there is no graph. Give edges.", "links")

    @property
    def has_lags(self) -> bool:
        return any(lag for _, lag in self._typed) or any(link.lag for link in self._found)

    @property
    def words(self) -> list[str]:
        """Whatever may be a name, before the data are there to settle it."""
        pieces = [pair.split(":", 8) for pair, _ in self._typed]
        halves = [(p[:at], p[at:]) for p in pieces for at in range(1, len(p))]
        ends = [name for link in self._found for name in (link.source, link.target)]
        return [*dict.fromkeys([":".join(half).strip() for two in halves for half in two] + ends)]

    def structure(self, columns: Sequence[str]) -> Structure:
        hidden = [find_name(name, columns) or name.strip() for name in self._options.hidden]
        known, where = [*dict.fromkeys([*columns, *hidden])], "the training data or in hidden"
        edges = [(*match_edge(pair, known, where, "edges"), lag) for pair, lag in self._typed]
        settled = {frozenset(edge[:2]) for edge in edges if not edge[2]}
        loose = []
        for link in self._found:
            one, other = (
                match_name(name, known, "In links, the name", "the training data", "links")
                for name in (link.source, link.target)
            )
            if link.lag or frozenset((one, other)) not in settled:
                if link.lag or link.type == "directed":
                    edges.append((one, other, link.lag))
                else:
                    loose.append((one, other))
        edges = list(dict.fromkeys(edges))
        used = {name for edge in [*edges, *loose] for name in edge[:2]}
        names = [name for name in known if name in used]
        limits.require_at_most(len(names), MOST_VARIABLES, "variables in the graph", "Use fewer.")
        for name in hidden:
            match_name(name, names, "In hidden, the name", "the graph", "hidden")
        present = acyclic_graph(names, [e[:2] for e in edges if not e[2]], "The graph", "edges")
        possible = nx.DiGraph(present)
        possible.add_edges_from([*(e[:2] for e in edges), *loose, *(e[::-1] for e in loose)])
        question = Question.read(self._options, Projection(possible, hidden).arrows, self._target)
        left_out = _beyond_loose_links(possible, loose, question)
        # Upstream of the intervention, either direction describes the same data.
        order = causal_order(present)
        edges += [(min(e, key=order.index), max(e, key=order.index), 0) for e in loose]
        edges = [edge for edge in edges if edge[1] not in left_out]
        graph = nx.DiGraph()
        graph.add_nodes_from(name for name in names if name not in left_out)
        present = graph.copy()
        graph.add_edges_from(edge[:2] for edge in edges)
        present.add_edges_from(edge[:2] for edge in edges if not edge[2])
        return Structure(edges, present, graph, hidden, question, left_out)


def _without_lag(edge: str) -> tuple[str, int]:
    match = _LAGGED.fullmatch(edge) if len(edge) < 1000 else None
    if match and not 0 <= int(match["lag"]) <= limits.LAG:
        raise InputError(
            f"The lag in '{edge}' must be from 0 to {limits.LAG}. It counts the time steps by "
            "which the effect follows the cause.",
            "edges",
        )
    return (match["pair"], int(match["lag"])) if match else (edge, 0)


def _beyond_loose_links(
    possible: nx.DiGraph, loose: list[tuple[str, str]], question: Question
) -> dict[str, str]:
    """The variables whose answer hangs on a link without direction. The outcome's may not."""
    following = {n for name in question.changed for n in (name, *nx.descendants(possible, name))}
    left_out: dict[str, str] = {}
    for one, other in (pair for pair in loose if pair[0] in following):
        beyond = {one, *nx.descendants(possible, one)}
        if beyond & {question.outcome, *question.changed}:
            raise InputError(
                f"The link between '{one}' and '{other}' has no direction, and what "
                f"{listed(question.changed)} does to '{question.outcome}' may depend on it. Direct "
                f"it by adding '{one}:{other}' or '{other}:{one}' to edges, or remove it from "
                "links.",
                "links",
            )
        reason = f"It depends on the link between {one} and {other}, which has no direction."
        left_out |= dict.fromkeys(sorted(beyond), reason)
    return left_out
