"""What is done to each column once the files are joined, be it a series or a cell of a field."""

from dataclasses import dataclass

import numpy as np

from hawk.core.wording import listed
from hawk.data.prepare.anomalies import Baseline, fit_baseline, only_baseline
from hawk.data.prepare.frequency import Axis
from hawk.data.prepare.prepared import Period, Recipe
from hawk.data.prepare.split import LEAST_ROWS, regular_grid

SPENT = "It is constant once"


@dataclass(frozen=True)
class Columns:
    flaws: list[str]  # why each given column is of no use, or nothing
    train: Period  # the columns without a flaw
    test: Period
    baseline: Baseline


def clean_columns(recipe: Recipe, train: np.ndarray, test: np.ndarray) -> Columns:
    """The anomalies of the usable columns, with one row for each regular step."""
    flaws = _flaws(train)
    kept = np.flatnonzero([not flaw for flaw in flaws])
    train, test = _only(kept, train), _only(kept, test)
    baseline = Baseline(np.zeros((len(train) + len(test), len(kept))))
    if recipe.anomalies:
        baseline = fit_baseline(recipe.train, train, recipe.test.steps, recipe.like)
    fitted = baseline.values if baseline.removed else np.zeros_like(baseline.values)
    if baseline.removed:
        is_spent = only_baseline(train, train - fitted[: len(train)], baseline.is_exact)
        verb = "are" if baseline.removed[1:] else "is"
        for column in kept[is_spent]:
            flaws[column] = f"{SPENT} {removed_in_words(baseline)} {verb} removed."
        left = np.flatnonzero(~is_spent)
        train, test, fitted = _only(left, train), _only(left, test), _only(left, fitted)

    def period(axis: Axis, values: np.ndarray, fitted: np.ndarray) -> Period:
        grid = regular_grid(axis, recipe.months, values.shape[1])
        # One layout whatever the source's, since sums round by it. Methods read series whole.
        anomalies = np.subtract(values, fitted, order="F")
        return Period(grid.spread(anomalies), grid.wanted, grid.spread(fitted, 0))

    cut = len(train)
    periods = period(recipe.train, train, fitted[:cut]), period(recipe.test, test, fitted[cut:])
    return Columns(flaws, *periods, baseline)


def removed_in_words(baseline: Baseline) -> str:
    return listed(f"the {name}" for name in baseline.removed)


def _only(columns: np.ndarray, values: np.ndarray) -> np.ndarray:
    return values if len(columns) == values.shape[1] else values[:, columns]


def _flaws(values: np.ndarray) -> list[str]:
    counts = (~np.isnan(values)).sum(axis=0)
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    return [
        "It has no values in the training rows." if not count
        else f"It has too few values in the training rows: {count}." if count < LEAST_ROWS
        else "" if varies else "It is constant in the training rows."
        for varies, count in zip(high - low > 1e-13 * np.abs(high), counts.tolist(), strict=True)
    ]  # fmt: skip
