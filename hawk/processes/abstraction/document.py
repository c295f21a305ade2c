"""The problem file, and the checks that need no data."""

from collections import Counter
from itertools import pairwise
from typing import Annotated, Any, NoReturn

import networkx as nx
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from hawk.core.errors import InputError
from hawk.core.files import Document
from hawk.core.limits import require_at_most
from hawk.core.wording import suggestion
from hawk.data.prepare.names import match_name
from hawk.data.read.documents import read_json
from hawk.graph.order import acyclic_graph, causal_order

MOST_VARIABLES = 200
MOST_DIAGRAMS = 1000
_KEYS = "low high variable_map diagrams name parents states cpt column bins do on weight".split()  # noqa: SIM905


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class VariableEntry(_Part):
    name: str
    parents: list[str] = []
    states: Annotated[list[int | float | bool | str], Field(min_length=1)] | None = None
    cpt: list[Any] | None = None
    column: str | None = None
    bins: Annotated[int, Field(ge=2, le=1000)] | list[float] | None = None


class DiagramEntry(_Part):
    do: list[str] = Field(min_length=1)
    on: list[str] = Field(min_length=1)
    weight: float = Field(default=1.0, ge=1e-3, le=1e3)


class ProblemFile(_Part):
    low: list[VariableEntry] = Field(min_length=1)
    high: list[VariableEntry] = Field(min_length=1)
    variable_map: dict[str, str]
    diagrams: list[DiagramEntry] = []

    def members(self, high: str) -> list[VariableEntry]:
        """The low-level variables that one high-level variable stands for."""
        return [entry for entry in self.low if self.variable_map.get(entry.name) == high]


def refuse(message: str) -> NoReturn:
    raise InputError(message, "problem")


def read_problem(document: Document) -> ProblemFile:
    """The checked problem, with its names as the models spell them and its diagrams filled in."""
    try:
        problem = ProblemFile.model_validate(read_json(document))
    except ValidationError as error:
        _explain(error)
    low, high = _graph(problem.low, "low-level"), _graph(problem.high, "high-level")
    problem.variable_map = {
        _known(fine, low, "In variable_map, the key", "low-level"): _known(
            coarse, high, "In variable_map, the value", "high-level"
        )
        for fine, coarse in problem.variable_map.items()
    }
    for name in high:
        if not problem.members(name):
            refuse(
                f"variable_map is not onto: no low-level variable maps to '{name}'. "
                "Map one to it, or remove it from the high-level model."
            )
    problem.diagrams = problem.diagrams or _causal_pairs(high)
    require_at_most(len(problem.diagrams), MOST_DIAGRAMS, "diagrams", "List fewer in the problem.")
    for number, diagram in enumerate(problem.diagrams, 1):
        diagram.do, diagram.on = (
            [_known(name, high, f"In diagram {number}, the name", "high-level") for name in side]
            for side in (diagram.do, diagram.on)
        )
        _require_distinct([*diagram.do, *diagram.on], f"Diagram {number}")
    return problem


def _explain(error: ValidationError) -> NoReturn:
    first = min(error.errors(), key=lambda item: item["type"] != "extra_forbidden")
    path = [part for part in first["loc"] if isinstance(part, int) or part in _KEYS]
    place = ", ".join(f"entry {part + 1}" if isinstance(part, int) else part for part in path)
    if first["type"] == "extra_forbidden":
        key = str(first["loc"][-1])
        refuse(
            f"The problem has an unknown key '{key}'{place and f' in {place}'}."
            f"{suggestion(key, _KEYS) or ' Remove it.'}"
        )
    if not first["loc"]:
        refuse("The problem must be a JSON object with the keys low, high and variable_map.")
    if first["type"] == "missing":
        refuse(f"The problem lacks {place}. Add it.")
    rule = "it should be an object with keys" if first["type"] == "model_type" else first["msg"]
    rule = rule.replace(" after validation", "")
    refuse(f"The problem cannot be read at {place}: {rule[0].lower()}{rule[1:]}.")


def _graph(entries: list[VariableEntry], level: str) -> nx.DiGraph:
    names = [entry.name for entry in entries]
    require_at_most(len(names), MOST_VARIABLES, f"{level} variables", "Use a smaller model.")
    _require_distinct(names, f"The {level} model")
    for entry in entries:
        role = f"Among the parents of '{entry.name}', the name"
        entry.parents = [_known(parent, names, role, level) for parent in entry.parents]
        _require_distinct(entry.parents, f"The list of parents of '{entry.name}'")
        _require_distinct(entry.states or [], f"The list of states of '{entry.name}'")
        edges = entry.bins
        if isinstance(edges, list) and (len(edges) < 2 or any(a >= b for a, b in pairwise(edges))):
            refuse(f"The bins of '{entry.name}' must be a count, or two or more rising edges.")
    links = [(parent, entry.name) for entry in entries for parent in entry.parents]
    return acyclic_graph(names, links, f"The {level} model", "problem")


def _known(name: str, names: Any, role: str, level: str) -> str:
    return match_name(name, list(names), role, f"the {level} model", "problem")


def _require_distinct(items: list[Any], what: str) -> None:
    for item, count in Counter(items).most_common(1):
        if count > 1:
            refuse(f"{what} names '{item}' more than once. Keep one.")


def _causal_pairs(graph: nx.DiGraph) -> list[DiagramEntry]:
    order = causal_order(graph)
    pairs = [
        DiagramEntry(do=[cause], on=[effect])
        for cause in order
        for effect in sorted(nx.descendants(graph, cause), key=order.index)
    ]
    if not pairs:
        refuse(
            "The high-level model has no cause and effect to compare. "
            "Give its variables parents, or list diagrams."
        )
    return pairs
