"""Carry low-level rows to the high level, and score what that adds to a prediction."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from hawk.core.errors import InputError
from hawk.data.prepare.categories import as_numbers
from hawk.data.prepare.samples import SampleSet
from hawk.processes.abstraction.columns import codes_of, column_of
from hawk.processes.abstraction.document import ProblemFile, VariableEntry
from hawk.processes.abstraction.problem import Maps, MapTarget, Problem
from hawk.processes.abstraction.result import TransportErrors
from hawk.processes.abstraction.spaces import MISSING, StateSpace


@dataclass(frozen=True)
class HighLevelRows:
    """High-level rows, by variable: the state of each, and its value as a regression sees it."""

    codes: dict[str, np.ndarray]
    values: dict[str, np.ndarray]  # a column of numbers, or an indicator for each category


def transport(file: ProblemFile, problem: Problem, maps: Maps, low: SampleSet) -> HighLevelRows:
    codes = {}
    for target, labels in zip(problem.targets, maps, strict=True):
        fine = np.array(
            [codes_of(low, e, target.members[e.name]) for e in file.members(target.name)]
        )
        joint = np.ravel_multi_index(tuple(fine), target.shape, mode="clip")
        codes[target.name] = np.where((fine == MISSING).any(axis=0), MISSING, labels[joint])
    return HighLevelRows(codes, {t.name: _values(t.space, codes[t.name]) for t in problem.targets})


def as_table(file: ProblemFile, problem: Problem, rows: HighLevelRows | None) -> pd.DataFrame:
    """Under the column names of the high-level data, so that the two can be joined."""
    columns = {}
    for entry, target in zip(file.high, problem.targets, strict=True):
        states = pd.Series(target.space.states).convert_dtypes()
        codes = rows.codes[target.name] if rows else np.zeros(0, int)
        columns[entry.column or entry.name] = states.reindex(codes).array
    return pd.DataFrame(columns)


def measured_rows(file: ProblemFile, problem: Problem, samples: SampleSet) -> HighLevelRows:
    """High-level samples. A number need not be a state: a new setting is a fair test."""
    columns = [column_of(samples, entry) for entry in file.high]
    for entry, target, column in zip(file.high, problem.targets, columns, strict=True):
        unreadable = column[column.notna() & np.isnan(as_numbers(column))]
        if target.space.values is not None and len(unreadable):
            raise InputError(
                f"Column '{column.name}' of {samples.option} holds '{unreadable.iloc[0]}', but the "
                f"states of '{entry.name}' are numbers. Correct it, or leave the cell empty.",
                samples.option,
            )
    return _rows(problem.targets, columns)


def pooled_rows(file: ProblemFile, problem: Problem, low: SampleSet) -> HighLevelRows:
    """Low-level rows taken for high-level ones: the mean of numbers, or a category by its name."""
    columns = []
    for target in problem.targets:
        own = [column_of(low, entry) for entry in file.members(target.name)]
        is_numeric = target.space.values is not None
        columns.append(pd.Series(np.mean([*map(as_numbers, own)], 0)) if is_numeric else own[0])
    return _rows(problem.targets, columns)


def _rows(targets: list[MapTarget], columns: list[pd.Series]) -> HighLevelRows:
    codes, values = {}, {}
    for target, column in zip(targets, columns, strict=True):
        space = target.space
        own = codes[target.name] = space.nearest(column)
        is_numeric = space.values is not None
        values[target.name] = as_numbers(column)[:, None] if is_numeric else _values(space, own)
    return HighLevelRows(codes, values)


def _values(space: StateSpace, codes: np.ndarray) -> np.ndarray:
    by_state = np.eye(len(space)) if space.values is None else space.values[:, None]
    return np.where((codes == MISSING)[:, None], np.nan, by_state[codes])


def prediction_errors(
    file: ProblemFile,
    problem: Problem,
    measured: list[HighLevelRows],
    transported: HighLevelRows | None,
    pooled: HighLevelRows | None,
    test: HighLevelRows,
    penalty: float,
) -> dict[str, TransportErrors]:
    """For each high-level effect, the mean squared error of its regression on its parents."""

    def error(entry: VariableEntry, space: StateSpace, parts: list[HighLevelRows]) -> float:
        causes, truth = _regression(entry, space, [test])
        # A set whose own rows are all unusable would only repeat another's score.
        if not (parts and len(truth) and len(_regression(entry, space, parts[-1:])[0])):
            return np.nan
        predicted = predict(*_regression(entry, space, parts), causes, penalty)
        return float(((predicted - truth) ** 2).sum(axis=1).mean())

    return {
        entry.name: TransportErrors(
            no_transport=error(entry, target.space, measured),
            with_transport=error(
                entry, target.space, [*measured, transported] if transported else []
            ),
            naive_pooling=error(entry, target.space, [*measured, pooled] if pooled else []),
        )
        for entry, target in zip(file.high, problem.targets, strict=True)
        if entry.parents
    }


def _regression(
    entry: VariableEntry, space: StateSpace, parts: list[HighLevelRows]
) -> tuple[np.ndarray, np.ndarray]:
    """The parents' values, and the variable's place among its states or its indicators."""
    inputs = np.vstack([np.hstack([rows.values[name] for name in entry.parents]) for rows in parts])
    codes = np.concatenate([rows.codes[entry.name] for rows in parts])
    usable = (codes != MISSING) & ~np.isnan(inputs).any(axis=1)
    by_state = np.eye(len(space)) if space.values is None else space.ranks[:, None].astype(float)
    return inputs[usable], by_state[codes[usable]]


def predict(
    inputs: np.ndarray, outcomes: np.ndarray, new: np.ndarray, penalty: float
) -> np.ndarray:
    """Linear regression with an intercept: by least squares, or as a Lasso with this penalty."""
    if penalty:
        from sklearn.linear_model import Lasso  # a second of importing, which most jobs are spared

        return Lasso(penalty).fit(inputs, outcomes).predict(new).reshape(len(new), -1)
    centre, level = inputs.mean(axis=0), outcomes.mean(axis=0)
    return level + (new - centre) @ np.linalg.lstsq(inputs - centre, outcomes - level, 1e-10)[0]
