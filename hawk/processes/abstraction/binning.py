"""Settle each variable's states: as stated, as found in its column, or as bins."""

import re

import numpy as np

from hawk.core.errors import InputError
from hawk.data.prepare.categories import as_numbers, spelled, spelling_key, without_slips
from hawk.data.prepare.samples import SampleSet
from hawk.processes.abstraction.columns import column_of
from hawk.processes.abstraction.document import ProblemFile, VariableEntry, refuse
from hawk.processes.abstraction.result import State
from hawk.processes.abstraction.spaces import StateSpace, rounded

# A numeric column with more distinct values than this is binned.
_MOST_LEVELS, _MOST_WHOLE_LEVELS = 12, 30


def find_state_spaces(
    problem: ProblemFile, low: SampleSet | None, high: SampleSet | None, bins: int
) -> tuple[dict[str, StateSpace], dict[str, StateSpace]]:
    """The state spaces of the low-level and of the high-level variables, by name."""
    fine, coarse = {}, {}
    for entry in problem.high:
        members = problem.members(entry.name)
        own = _continuous(entry, high, "dataset_abstract")
        theirs = [_continuous(member, low, "dataset_train") for member in members]
        span = _shared_span([values for values in (own, *theirs) if values is not None])
        space = coarse[entry.name] = _state_space(entry, high, own, span, bins, may_be_empty=False)
        # Alone, a variable needs more states than its image for there to be a map to learn.
        count = bins if len(members) > 1 else 2 * max(len(space), bins)
        for member, values in zip(members, theirs, strict=True):
            fine[member.name] = _state_space(member, low, values, span, count)
    for entry in problem.low:
        if entry.name not in fine:
            values = _continuous(entry, low, "dataset_train")
            fine[entry.name] = _state_space(entry, low, values, None, bins)
    return fine, coarse


def _continuous(entry: VariableEntry, samples: SampleSet | None, option: str) -> np.ndarray | None:
    """The variable's values, if the edges of its bins must be found from them."""
    if entry.cpt is not None:
        return None
    if samples is None:
        raise InputError(
            f"Variable '{entry.name}' has no cpt. Give it one in the problem, or give {option} "
            "to estimate it from.",
            option,
        )
    column = column_of(samples, entry).dropna()
    if column.empty:
        raise InputError(f"Column '{column.name}' of {option} has no values. Fill it in.", option)
    numbers = as_numbers(column)
    is_number = ~np.isnan(numbers)
    levels = np.unique(numbers[is_number])
    many = len(levels) > (_MOST_LEVELS if (levels % 1).any() else _MOST_WHOLE_LEVELS)
    if entry.states is not None:
        stated = StateSpace(entry.states)
        names_bins = stated.values is None or entry.states == list(range(len(stated)))
        many = many and names_bins and len(stated.unknown_values(column)) > len(column) / 2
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


def _state_space(
    entry: VariableEntry,
    samples: SampleSet | None,
    values: np.ndarray | None,
    span: tuple[float, float] | None,
    bins: int,
    may_be_empty: bool = True,
) -> StateSpace:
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
        return StateSpace(entry.states)
    elif entry.cpt is None and samples is not None:
        return StateSpace(_found_states(entry, samples))
    else:
        refuse(f"Variable '{entry.name}' has a cpt but no states. List them.")
    if entry.states is not None and len(entry.states) != len(edges) - 1:
        refuse(
            f"Variable '{entry.name}' has {len(entry.states)} states but {len(edges) - 1} bins. "
            "Make them agree."
        )
    return StateSpace(entry.states or [*rounded((edges[:-1] + edges[1:]) / 2)], edges)


def _found_states(entry: VariableEntry, samples: SampleSet) -> list[State]:
    column = without_slips(column_of(samples, entry).dropna())
    states = sorted(map(_plain, column.drop_duplicates().tolist()), key=_key)
    spellings: dict[str, State] = {}
    for state in states:
        if (first := spellings.setdefault(spelling_key(spelled(state)), state)) != state:
            raise InputError(
                f"Column '{column.name}' of {samples.option} holds both '{first}' and '{state}'. "
                f"Spell them alike, or list both as states of '{entry.name}' in the problem.",
                samples.option,
            )
    return states


def _plain(value: object) -> State:
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    return value if isinstance(value, int) else str(value)


def _key(state: State) -> tuple[bool, State]:
    """Numbers by size, also within a text: '50 mm' comes before '100 mm'."""
    if not isinstance(state, str):
        return False, state
    return True, re.sub(r"\d+", lambda digits: digits[0].zfill(20), state)
