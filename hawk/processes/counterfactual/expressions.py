"""The arithmetic of a model's equations. Its syntax tree is walked, and never executed."""

import ast
import re
from collections.abc import Mapping
from functools import reduce
from typing import Any, NoReturn

from hawk.core.errors import InputError
from hawk.core.wording import listed, suggestion
from hawk.data.prepare.names import find_name, match_name

MOST_CHARACTERS = 4000
MOST_DEPTH = 100

# By the names that NumPy and JAX share.
_OPERATORS: dict[type, str] = {
    **{ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide"},
    **{ast.Pow: "power", ast.USub: "negative", ast.UAdd: "positive", ast.Not: "logical_not"},
    **{ast.And: "logical_and", ast.Or: "logical_or", ast.Eq: "equal", ast.NotEq: "not_equal"},
    **{ast.Lt: "less", ast.LtE: "less_equal", ast.Gt: "greater", ast.GtE: "greater_equal"},
}
_FUNCTIONS = {
    **{name: (name, 1) for name in ("abs", "exp", "log", "sqrt", "sin", "cos", "tanh", "sigmoid")},
    **{"min": ("minimum", 2), "max": ("maximum", 2), "where": ("where", 3)},
}
_WORDS = ("if", "else", "and", "or", "not")
_TOKEN = re.compile(
    r"""`(?P<quoted>[^`]+)`|(?P<state>'[^']*'|"[^"]*")|(?P<number>(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)"""
    r"|(?P<word>[^\W\d]\w*)(?P<call>\s*\()?|(?P<sign>\*\*|[<>=!]=|[-−+*/^()<>,])|(?P<other>\S)"
)

Tree = float | str | tuple[Any, ...]  # a number, a variable, or a function and its arguments


class Expression:
    """`states` has every variable, with the words for its states if they are text."""

    def __init__(self, text: str | float, states: Mapping[str, tuple[str, ...]], role: str) -> None:
        self.text, self._states, self._role = str(text), states, role
        if len(self.text) > MOST_CHARACTERS:
            self._refuse(
                f"has {len(self.text):,} characters, where the limit is {MOST_CHARACTERS:,}",
                "Split it among several variables.",
            )
        self._atoms: list[Tree] = []
        self.names: list[str] = []
        try:
            syntax = ast.parse(" ".join(map(self._token, _TOKEN.finditer(self.text))), mode="eval")
        except (SyntaxError, RecursionError, MemoryError) as error:
            if not isinstance(error, SyntaxError) or "too many nested" in error.msg:
                self._refuse_depth()
            self._refuse("cannot be read", "Check its brackets, and write * for every product.")
        self._tree = self._built(syntax.body, 0)

    def __call__(self, values: Mapping[str, Any], xp: Any) -> Any:
        return _evaluated(self._tree, values, xp)

    def is_linear_in(self, name: str) -> bool:
        return _degree(self._tree, name) == 1

    def _token(self, match: re.Match[str]) -> str:
        """Names and numbers become placeholders, so that Python's rules for them do not apply."""
        word, atom = match["word"], None
        if match["other"]:
            self._refuse(f"has {match['other']!r}, which is outside the language")
        if match["sign"]:
            return {"^": "**", "−": "-"}.get(match[0], match[0])
        if word in _WORDS or (match["call"] and word in _FUNCTIONS):
            return match[0].replace("\n", " ")
        if match["call"]:
            self._refuse(f"calls '{word}', which is outside the language")
        if match["number"]:
            atom = float(match[0])
        elif match["state"]:
            self._atoms.append(("state", match[0][1:-1]))
            return f"_{len(self._atoms) - 1}"
        self._atoms.append(self._variable(word or match["quoted"]) if atom is None else atom)
        return f"_{len(self._atoms) - 1}"

    def _variable(self, typed: str) -> str:
        role = f"In {self._role}, the name"
        name = match_name(typed, list(self._states), role, "the model", "model")
        if name not in self.names:
            self.names.append(name)
        return name

    def _built(self, node: ast.expr, depth: int) -> Tree:
        if depth > MOST_DEPTH:
            self._refuse_depth()

        def applied(function: str, *parts: ast.expr) -> Tree:
            return (function, *(self._built(part, depth + 1) for part in parts))

        match node:
            case ast.Name() if not isinstance(atom := self._atom(node), tuple):
                if isinstance(atom, str) and self._states[atom]:
                    example = f"{atom} == '{self._states[atom][0]}'"
                    self._refuse(f"takes '{atom}' for a number", f"Compare it, as in {example}.")
                return atom
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                return applied(_OPERATORS[type(sign)], left, right)
            case ast.UnaryOp(unary, operand):
                return applied(_OPERATORS[type(unary)], operand)
            case ast.BoolOp(logical, parts):
                return applied(_OPERATORS[type(logical)], *parts)
            case ast.IfExp(test, body, otherwise):
                return applied("where", test, body, otherwise)
            case ast.Compare(left, [test], [right]) if type(test) in _OPERATORS:
                function = _OPERATORS[type(test)]
                return self._state_test(function, left, right) or applied(function, left, right)
            case ast.Compare():
                self._refuse("chains comparisons", "Join them with and.")
            case ast.Call(ast.Name(name), parts, []) if name in _FUNCTIONS:
                function, count = _FUNCTIONS[name]
                if len(parts) != count:
                    self._refuse(f"gives {name} {len(parts)} arguments", f"Give it {count}.")
                return applied(function, *parts)
        self._refuse("is outside the language")

    def _atom(self, node: ast.expr) -> Tree:
        return self._atoms[int(node.id[1:])] if isinstance(node, ast.Name) else ()

    def _state_test(self, function: str, left: ast.expr, right: ast.expr) -> Tree | None:
        match function, self._atom(left), self._atom(right):
            case "equal" | "not_equal", str(name), ("state", typed):
                states = self._states[name]
                if (state := find_name(typed, states)) is None:
                    self._refuse(
                        f"compares '{name}' with '{typed}', which is none of its states",
                        suggestion(typed, states).strip() or f"Use {listed(states) or 'a number'}.",
                    )
                return function, name, float(states.index(state))
        return None

    def _refuse_depth(self) -> NoReturn:
        self._refuse(
            f"is nested deeper than the limit of {MOST_DEPTH} levels",
            "Split it among several variables.",
        )

    def _refuse(self, fault: str, remedy: str = "") -> NoReturn:
        remedy = remedy or (
            "Use numbers with a decimal point, variables, + - * / ^, comparisons, and, or, not, "
            f"if … else and the functions {listed(_FUNCTIONS)}."
        )
        raise InputError(f"In {self._role}, {self.text[:80]!r} {fault}. {remedy}", "model")


def _evaluated(tree: Tree, values: Mapping[str, Any], xp: Any) -> Any:
    if not isinstance(tree, tuple):
        return xp.asarray(values[tree] if isinstance(tree, str) else tree, float)
    function, parts = tree[0], [_evaluated(part, values, xp) for part in tree[1:]]
    if function == "sigmoid":
        return xp.exp(-xp.logaddexp(0.0, -parts[0]))
    if function == "where":
        return xp.where(parts[0] != 0, *parts[1:])
    apply = getattr(xp, function)
    return xp.asarray(reduce(apply, parts) if parts[1:] else apply(*parts), float)


def _degree(tree: Tree, name: str) -> int:
    """0 if the variable is absent, 1 if it enters linearly, and otherwise more."""
    if not isinstance(tree, tuple):
        return int(tree == name)
    function, degrees = tree[0], [_degree(part, name) for part in tree[1:]]
    if function == "multiply":
        return sum(degrees)
    is_linear = (
        function in ("add", "subtract", "negative", "positive")
        or (function == "divide" and not degrees[1])
        or (function == "where" and not degrees[0])
    )
    return max(degrees) * (1 if is_linear else 2)
