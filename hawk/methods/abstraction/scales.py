"""The states of a variable, and how the values in a column fall into them."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hawk.errors import InputError
from hawk.methods.abstraction.document import ProblemFile, VariableEntry, refuse
from hawk.prepare.categories import spelling_key, without_slips
from hawk.prepare.names import match_name
from hawk.wording import listed

MISSING = -1
# A numeric column with more distinct values than this is binned.
_MOST_LEVELS, _MOST_WHOLE_LEVELS = 12, 30


@dataclass(frozen=True)
class Scale:
    states: list[Any]
    edges: np.ndarray | None = None  # of the bins, where a continuous column is binned

    def __len__(self) -> int:
        return len(self.states)

    @property
    def values(self) -> np.ndarray | None:
        """Each state as a number in its column's units, or None for categories."""
        if self.edges is not None:
            return (self.edges[:-1] + self.edges[1:]) / 2
        if any(isinstance(state, str) for state in self.states):
            return None
        return np.array(self.states, dtype=float)

    @property
    def ranks(self) -> np.ndarray:
        """Each state's place in order: numbers by size, categories as listed."""
        values = self.values
        return np.arange(len(self)) if values is None else values.argsort().argsort()

    @property
    def labels(self) -> list[str]:
        if self.edges is None:
            return [*map(_text, self.states)]
        edges = _rounded(self.edges)
        return [f"{_text(edges[at])} to {_text(edges[at + 1])}" for at in range(len(self))]

    def nearest(self, column: pd.Series) -> np.ndarray:
        """The state of each value: its bin, the nearest number, or the category of that name."""
        if self.values is None:
            exact = {label: at for at, label in enumerate(self.labels)}
            loose = {spelling_key(label): at for label, at in exact.items()}
            codes, found = pd.factorize(column)
            known = [exact.get(t, loose.get(spelling_key(t), MISSING)) for t in map(_text, found)]
            return np.array([*known, MISSING])[codes]
        numbers = numbers_in(column)
        order = np.argsort(self.values)
        rising = self.values[order]
        cuts = (rising[:-1] + rising[1:]) / 2 if self.edges is None else self.edges[1:-1]
        return np.where(np.isnan(numbers), MISSING, order[np.searchsorted(cuts, numbers, "right")])

    def strangers(self, column: pd.Series) -> pd.Series:
        """The values that are neither a state nor missing."""
        codes = self.nearest(column)
        known = codes != MISSING
        if self.values is not None and self.edges is None:
            known &= np.isclose(self.values[codes], numbers_in(column), rtol=1e-6, atol=0)
        return column[column.notna() & ~known]


@dataclass(frozen=True)
class Samples:
    table: pd.DataFrame
    option: str

    def column(self, entry: VariableEntry) -> pd.Series:
        names = {str(name): name for name in self.table.columns}
        try:
            name = match_name(
                entry.column or entry.name, list(names), "Variable", self.option, self.option
            )
        except InputError as error:
            remedy = f"Name the right one under the key column of '{entry.name}' in the problem."
            raise InputError(f"{error} {remedy}", self.option) from None
        return self.table[names[name]]

    def codes(self, entry: VariableEntry, scale: Scale) -> np.ndarray:
        column = self.column(entry)
        if len(strangers := scale.strangers(column)):
            raise InputError(
                f"Column '{column.name}' of {self.option} holds '{_text(strangers.iloc[0])}', "
                f"which is not a state of '{entry.name}'. Its states are {listed(scale.labels)}. "
                "Correct the value, or give that state or the edges of bins in the problem.",
                self.option,
            )
        return scale.nearest(column)


def numbers_in(column: pd.Series) -> np.ndarray:
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def find_scales(
    problem: ProblemFile, low: Samples | None, high: Samples | None, bins: int
) -> tuple[dict[str, Scale], dict[str, Scale]]:
    """The scales of the low-level and of the high-level variables, by name."""
    fine, coarse = {}, {}
    for entry in problem.high:
        members = problem.members(entry.name)
        own = _continuous(entry, high, "dataset_abstract")
        theirs = [_continuous(member, low, "dataset_train") for member in members]
        span = _shared_span([values for values in (own, *theirs) if values is not None])
        scale = coarse[entry.name] = _scale(entry, high, own, span, bins, may_be_empty=False)
        # Alone, a variable needs more states than its image for there to be a map to learn.
        count = bins if len(members) > 1 else 2 * max(len(scale), bins)
        for member, values in zip(members, theirs, strict=True):
            fine[member.name] = _scale(member, low, values, span, count)
    for entry in problem.low:
        if entry.name not in fine:
            values = _continuous(entry, low, "dataset_train")
            fine[entry.name] = _scale(entry, low, values, None, bins)
    return fine, coarse


def _continuous(entry: VariableEntry, samples: Samples | None, option: str) -> np.ndarray | None:
    """The variable's values, if the edges of its bins must be found from them."""
    if entry.cpt is not None:
        return None
    if samples is None:
        raise InputError(
            f"Variable '{entry.name}' has no cpt. Give it one in the problem, or give {option} "
            "to estimate it from.",
            option,
        )
    column = samples.column(entry).dropna()
    if column.empty:
        raise InputError(f"Column '{column.name}' of {option} has no values. Fill it in.", option)
    numbers = numbers_in(column)
    is_number = ~np.isnan(numbers)
    levels = np.unique(numbers[is_number])
    many = len(levels) > (_MOST_LEVELS if (levels % 1).any() else _MOST_WHOLE_LEVELS)
    if entry.states is not None:
        stated = Scale(entry.states)
        names_bins = stated.values is None or entry.states == list(range(len(stated)))
        many = many and names_bins and len(stated.strangers(column)) > len(column) / 2
    is_binned = not isinstance(entry.bins, list) and (many or entry.bins)
    has_slips = entry.states is None and is_number.mean() > 0.9
    if not is_number.all() and (is_binned or has_slips):
        raise InputError(
            f"Column '{column.name}' of {option} holds '{column[~is_number].iloc[0]}' where a "
            f"number is needed. Correct it, or list the states of '{entry.name}' in the problem.",
            option,
        )
    return numbers if is_binned and len(levels) > 1 else None


def _shared_span(columns: list[np.ndarray]) -> tuple[float, float] | None:
    """One range for columns that measure the same thing, unless their units seem to differ."""
    if not columns:
        return None
    start, end = min(map(np.min, columns)), max(map(np.max, columns))
    return (start, end) if min(map(np.ptp, columns)) >= (end - start) / 4 else None


def _scale(
    entry: VariableEntry,
    samples: Samples | None,
    values: np.ndarray | None,
    span: tuple[float, float] | None,
    bins: int,
    may_be_empty: bool = True,
) -> Scale:
    if isinstance(entry.bins, list):
        edges = np.array(entry.bins)
    elif values is not None:
        count = entry.bins or len(entry.states or ()) or bins
        start, end = span or (values.min(), values.max())
        edges = np.linspace(start, end, count + 1)
        if not may_be_empty and entry.states is None:
            # A map is onto, so an empty bin would claim low-level states that it has no right to.
            filled = np.flatnonzero(np.histogram(values, edges)[0])
            edges = edges[[0, *filled[1:], count]]
    elif entry.states is not None:
        return Scale(entry.states)
    elif entry.cpt is None and samples is not None:
        return Scale(_found_states(entry, samples))
    else:
        refuse(f"Variable '{entry.name}' has a cpt but no states. List them.")
    if entry.states is not None and len(entry.states) != len(edges) - 1:
        refuse(
            f"Variable '{entry.name}' has {len(entry.states)} states but {len(edges) - 1} bins. "
            "Make them agree."
        )
    return Scale(entry.states or _rounded((edges[:-1] + edges[1:]) / 2), edges)


def _found_states(entry: VariableEntry, samples: Samples) -> list[Any]:
    column = without_slips(samples.column(entry).dropna())
    states = sorted(map(_plain, column.drop_duplicates().tolist()), key=_key)
    spellings: dict[str, Any] = {}
    for state in states:
        if (first := spellings.setdefault(spelling_key(_text(state)), state)) != state:
            raise InputError(
                f"Column '{column.name}' of {samples.option} holds both '{first}' and '{state}'. "
                f"Spell them alike, or list both as states of '{entry.name}' in the problem.",
                samples.option,
            )
    return states


def _rounded(rising: np.ndarray) -> list[float]:
    """With enough digits to tell neighbours well apart."""
    step = np.diff(rising).min() if len(rising) > 1 else abs(rising[0]) or 1.0
    return [round(float(value), 2 - int(np.floor(np.log10(step)))) for value in rising]


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    return value if isinstance(value, int) else str(value)


def _key(state: Any) -> tuple[bool, Any]:
    """Numbers by size, also within a text: '50 mm' comes before '100 mm'."""
    if not isinstance(state, str):
        return False, state
    return True, re.sub(r"\d+", lambda digits: digits[0].zfill(20), state)


def _text(value: Any) -> str:
    return str(_plain(value))
