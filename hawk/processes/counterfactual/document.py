"""A model that the user wrote as JSON."""

import math
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from hawk.core.errors import InputError
from hawk.core.files import Document
from hawk.core.limits import require_at_most
from hawk.core.wording import listed, suggestion
from hawk.data.read.documents import read_json
from hawk.graph.order import acyclic_graph, causal_order
from hawk.processes.counterfactual import noises
from hawk.processes.counterfactual.expressions import Expression
from hawk.processes.counterfactual.model import Continuous, Discrete, Equation, Formula, Model, Node

MOST_VARIABLES = 200
MOST_STATES = 30
_PLACED = {"location": 0, "scale": 1}
# Each distribution's parameters, with those of its standard form.
_PARAMETERS: dict[str, Mapping[str, float | None]] = {
    "normal": {"mean": 0, "sd": 1},
    "lognormal": {"log_mean": 0, "log_sd": 1},
    "uniform": {"low": 0, "high": 1},
    "exponential": {"mean": 1},
    **dict.fromkeys(("laplace", "logistic", "gumbel"), _PLACED),
    "bernoulli": {"p": None},
    "categorical": {"probabilities": None},
}
_NOISES = {"laplace": noises.LAPLACE, "logistic": noises.LOGISTIC, "gumbel": noises.GUMBEL}
_EXAMPLE = '{"variables": {"rain": {"distribution": "normal", "mean": 80, "sd": 20}}}'


def _refuse(message: str) -> NoReturn:
    raise InputError(message, "model")


def read_model(document: Document) -> tuple[Model, dict[str, str]]:
    """The model, and the units of its variables."""
    content = read_json(document)
    entries = content.get("variables") if isinstance(content, dict) else None
    if not isinstance(entries, dict) or not entries:
        _refuse(f"The model must hold its variables by name. Write it as in {_EXAMPLE}.")
    _require_known(content, ["variables", "description"], "The model")
    require_at_most(len(entries), MOST_VARIABLES, "variables in the model", "Use a smaller one.")
    for name, entry in entries.items():
        if not isinstance(name, str) or not name.strip() or not isinstance(entry, dict):
            _refuse(f"The variable '{name}' needs a name and an object, as in {_EXAMPLE}.")
    states = {name: _states(name, entry) for name, entry in entries.items()}
    words = {name: tuple(s for s in own if isinstance(s, str)) for name, own in states.items()}
    nodes = {name: _node(name, entry, states[name], words) for name, entry in entries.items()}
    edges = [(parent, name) for name, node in nodes.items() for parent in node.parents]
    order = causal_order(acyclic_graph(nodes, edges, "The model", "model"))
    units = {name: str(entry["units"]) for name, entry in entries.items() if entry.get("units")}
    return {name: nodes[name] for name in order}, units


def _require_known(entry: dict[str, Any], keys: list[str], what: str) -> None:
    for key in entry:
        if key not in keys:
            _refuse(
                f"{what} has an unknown key '{key}'.{suggestion(str(key), keys)} "
                f"Its keys are {listed(keys)}."
            )


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e300


def _states(name: str, entry: dict[str, Any]) -> list[Any]:
    kind = str(entry.get("distribution")).casefold()
    if kind not in ("bernoulli", "categorical"):
        return []
    chances = [None] * 2 if kind == "bernoulli" else entry.get("probabilities")
    if not isinstance(chances, list) or len(chances) < 2:
        _refuse(f"The variable '{name}' needs probabilities. List one for each of its states.")
    require_at_most(len(chances), MOST_STATES, f"states of '{name}'", "Merge some of them.")
    states = entry.get("states", list(range(len(chances))))
    is_alike = isinstance(states, list) and (
        all(map(_is_number, states)) or all(isinstance(state, str) for state in states)
    )
    if not is_alike or not len(states) == len(set(states)) == len(chances):
        _refuse(f"Give '{name}' {len(chances)} different states, either all numbers or all text.")
    return states


def _node(
    name: str, entry: dict[str, Any], states: list[Any], words: Mapping[str, tuple[str, ...]]
) -> Node:
    parents: list[str] = []

    def formula(key: str, text: Any) -> Expression:
        if not isinstance(text, str) and not _is_number(text):
            _refuse(f"The variable '{name}' needs {key}. Give a finite number or a formula.")
        expression = Expression(text, words, f"the {key} of '{name}'")
        parents.extend(parent for parent in expression.names if parent not in parents)
        return expression

    what, remarks = f"The variable '{name}'", ["units", "description"]
    if "equation" in entry:
        _require_known(entry, ["equation", *remarks], f"{what}, an equation,")
        expression = formula("equation", entry["equation"])
        return Equation(name=name, parents=tuple(parents), formula=expression)
    kind = str(entry.get("distribution", "")).casefold()
    if kind not in _PARAMETERS:
        fault = f"the unknown distribution '{kind}'" if kind else "no distribution or equation"
        _refuse(
            f"{what} has {fault}.{suggestion(kind, _PARAMETERS)} "
            f"Choose {listed(_PARAMETERS, last='or')}."
        )
    keys = ["distribution", *_PARAMETERS[kind], *(["states"] if states else []), *remarks]
    _require_known(entry, keys, what)
    if kind == "categorical":
        parts = [formula("probabilities", text) for text in entry["probabilities"]]
    else:
        # All or none, so that a forgotten sd does not become 1.
        own = entry if entry.keys() & _PARAMETERS[kind].keys() else _PARAMETERS[kind]
        parts = [formula(key, own.get(key)) for key in _PARAMETERS[kind]]
    if not states:
        return _continuous(name, tuple(parents), kind, parts)
    levels = range(len(states)) if words[name] else states
    order = sorted(range(len(states)), key=levels.__getitem__)
    return Discrete(
        name=name,
        parents=tuple(parents),
        chances=_chances(parts, order),
        levels=tuple(float(levels[at]) for at in order),
        words=words[name],
    )


def _chances(parts: list[Expression], order: list[int]) -> Formula:
    def chances(values: Mapping[str, Any], xp: Any) -> Any:
        own = [part(values, xp) for part in parts]
        own = own if own[1:] else [1 - own[0], own[0]]
        return xp.stack(xp.broadcast_arrays(*(own[at] for at in order)), -1)

    return chances


def _continuous(name: str, parents: tuple[str, ...], kind: str, parts: list[Expression]) -> Node:
    def combined(function: Callable[[Any, Any], Any]) -> Formula:
        return lambda values, xp: function(parts[0](values, xp), parts[1](values, xp))

    location: Formula = parts[0]
    scale: Formula = parts[-1]
    noise = noises.EXPONENTIAL if kind == "exponential" else _NOISES.get(kind, noises.NORMAL)
    if kind == "uniform":
        location = combined(lambda low, high: (low + high) / 2)
        scale, noise = combined(lambda low, high: (high - low) / math.sqrt(12)), noises.UNIFORM
    return Continuous(
        name=name,
        parents=parents,
        location=location,
        scale=scale,
        noise=noise,
        is_logarithmic=kind == "lognormal",
    )
