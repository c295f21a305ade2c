"""The question as typed: evidence, intervention, treatment and outcome."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np

from hawk.core.errors import InputError
from hawk.core.wording import listed, suggestion
from hawk.data.prepare.names import find_name, match_name
from hawk.processes.counterfactual.model import Discrete, Node
from hawk.processes.counterfactual.options import CounterfactualOptions

USUAL = "usual"
_OPERATIONS: dict[str, Any] = {"+": np.add, "-": np.subtract, "*": np.multiply}
_TRUTHS = {"true": "1", "yes": "1", "false": "0", "no": "0"}


@dataclass(frozen=True)
class Statement:
    name: str
    sign: str  # what stands before the equals sign: nothing, +, - or *
    text: str


@dataclass(frozen=True)
class Change:
    name: str
    sign: str
    value: float | None  # none for the usual value of a time series
    text: str

    def __call__(self, was: Any) -> Any:
        return _OPERATIONS[self.sign](was, self.value) if self.sign else self.value

    def __str__(self) -> str:
        if self.value is None:
            return f"{self.name} at its usual values"
        verb = {"": "set to", "+": "raised by", "-": "lowered by", "*": "multiplied by"}[self.sign]
        return f"{self.name} {verb} {self.text}"


@dataclass(frozen=True)
class Question:
    intervention: dict[str, Statement]
    treatment: str | None
    outcome: str

    @classmethod
    def read(
        cls, options: CounterfactualOptions, graph: nx.DiGraph, usual: str | None = None
    ) -> Question:
        """`graph` has an arrow for each cause at any lag; `usual` is an outcome to fall back on."""
        names = list(graph)
        intervention = statements(options.intervention, names, "intervention")
        treatment = options.treatment and _name(options.treatment, names, "treatment")
        changed = [*intervention, treatment] if treatment else [*intervention]
        if not changed:
            raise InputError("The treatment has no name. Give one.", "treatment")
        if options.outcome is not None:
            outcome = _name(options.outcome, names, "outcome")
        elif usual is not None and usual in names and usual not in changed:
            outcome = usual
        else:
            outcome = _last(graph, changed)
        if outcome in changed:
            raise InputError(
                f"'{outcome}' is the outcome, and is also set. Choose another outcome.", "outcome"
            )
        return cls(intervention, treatment or None, outcome)

    @property
    def changed(self) -> list[str]:
        return [*dict.fromkeys([*self.intervention, *filter(None, [self.treatment])])]


def _name(typed: str, names: Sequence[str], option: str) -> str:
    return match_name(typed, names, f"In {option}, the name", "the model", option)


def _last(graph: nx.DiGraph, changed: Sequence[Any]) -> str:
    """The variable that the most others lead to, among those that the change reaches."""
    following = {later for name in changed for later in nx.descendants(graph, name)}
    ranked = [name for name in graph if name not in changed]
    if not ranked:
        raise InputError("Every variable is set, so none can respond. Set fewer.", "intervention")
    return max(reversed(ranked), key=lambda n: (n in following, len(nx.ancestors(graph, n))))


def statements(items: Sequence[str], names: Sequence[str], option: str) -> dict[str, Statement]:
    found: dict[str, Statement] = {}
    for item in items:
        # Names and states may hold these signs themselves, so every reading is tried.
        cuts = [at for at, letter in enumerate(item[:1000]) if letter == "="]
        readings = [Statement(item[:at], "", item[at + 1 :].strip()) for at in cuts]
        if option == "intervention":
            signed = [r for r in readings if r.name[-1:] in _OPERATIONS]
            readings = [Statement(r.name[:-1], r.name[-1], r.text) for r in signed] + readings
        own = max(readings, key=lambda r: find_name(r.name, names) is not None, default=None)
        if own is None or not own.text:
            raise InputError(f"Write {option} as name=value, not as '{item}'.", option)
        name = _name(own.name.strip() if own.name not in names else own.name, names, option)
        if name in found:
            raise InputError(f"The {option} names '{name}' twice. Keep one value.", option)
        found[name] = Statement(name, own.sign, own.text)
    return found


def state_names(node: Discrete) -> list[str]:
    return list(node.words) or [f"{level:.12g}" for level in node.levels]


def value_of(node: Node, text: str, option: str) -> float:
    number = math.nan
    with suppress(ValueError):
        number = float(_TRUTHS.get(text.casefold(), text).replace("−", "-"))
    if not isinstance(node, Discrete):
        if not abs(number) < 1e100:
            raise InputError(
                f"In {option}, '{node.name}' needs a finite number, not '{text}'. Write it as in "
                "12.5, with a decimal point and no units.",
                option,
            )
        return number
    states = state_names(node)
    if (state := find_name(text, states)) is not None:
        return node.levels[states.index(state)]
    if not node.words and number in node.levels:
        return number
    raise InputError(
        f"In {option}, '{node.name}' cannot be '{text}'.{suggestion(text, node.words)} "
        f"Choose among its states: {listed(states, most=30)}.",
        option,
    )


def change_of(node: Node, statement: Statement, in_time: bool) -> Change:
    if isinstance(node, Discrete) and statement.sign:
        raise InputError(
            f"'{node.name}' has states, so {statement.sign}= cannot change it. Set it to one of "
            f"{listed(state_names(node), last='or')}.",
            "intervention",
        )
    is_usual = (statement.sign, statement.text.casefold()) == ("", USUAL)
    if in_time and is_usual and not isinstance(node, Discrete):
        return Change(node.name, "", None, USUAL)
    value = value_of(node, statement.text, "intervention")
    return Change(node.name, statement.sign, value, statement.text)
