"""From the user's files to regular, comparable time series."""

from dataclasses import replace

import numpy as np

from hawk.core.errors import InputError
from hawk.core.finding import DataRecord
from hawk.core.wording import counted, listed
from hawk.data.options import SeriesOptions
from hawk.data.prepare.anomalies import Baseline
from hawk.data.prepare.columns import SPENT, clean_columns, removed_in_words
from hawk.data.prepare.datasets import Datasets, read_datasets
from hawk.data.prepare.file_series import FileSeries
from hawk.data.prepare.prepared import Prepared, Recipe
from hawk.data.prepare.split import regular_grid, require_rows


def prepare_series(options: SeriesOptions) -> Prepared:
    return prepare_datasets(read_datasets(options), options)


def prepare_datasets(data: Datasets, options: SeriesOptions) -> Prepared:
    train, recipe = data.train, recipe_for(data, options)
    columns = clean_columns(recipe, train.values, data.test.values)
    set_aside(data, columns.flaws)
    record = describe(data, columns.baseline, options.months)
    target = train.names.index(data.target)
    step = train.axis.frequency.name
    recipe = replace(recipe, like=replace(columns.baseline, values=np.zeros(0)))
    return Prepared(train.names, target, columns.train, columns.test, step, record, recipe)


def with_held_out(whole: DataRecord, data: Datasets, found: str) -> DataRecord:
    """The record of a fit on every row, with the split of the second fit that gives the scores."""
    note = (
        f"The {found} use every row. Scores come from a second fit, for which the last "
        f"{counted(len(data.test.values), 'row')} were held out ({data.test.axis.span})."
    )
    train, test = len(data.train.values), len(data.test.values)
    return replace(whole, notes=[*whole.notes, note], rows_train=train, rows_test=test)


def recipe_for(data: Datasets, options: SeriesOptions) -> Recipe:
    train, test = data.train, data.test
    remedy = "Give a longer series" + (", or lower test_fraction" if data.is_cut else "")
    require_rows(len(train.values), f"from {train.label}, training has", remedy)
    return Recipe(train.axis, test.axis, options.anomalies == "auto", options.months)


def set_aside(data: Datasets, flaws: list[str]) -> None:
    """Drop the columns that have a flaw."""
    names = data.train.names
    if flaw := flaws[names.index(data.target)]:
        raise InputError(
            f"The target '{data.target}' of {data.train.label} cannot be explained. {flaw} "
            f"Choose another target{', or set anomalies to none' * flaw.startswith(SPENT)}.",
            "target_column_name",
        )
    kept = [column for column, flaw in enumerate(flaws) if not flaw]
    if len(kept) < len(names):
        data.train.set_aside |= {
            name: flaw for name, flaw in zip(names, flaws, strict=True) if flaw
        }
        for file in (data.train, data.test):
            file.names, file.values = [names[at] for at in kept], file.values[:, kept]


def describe(data: Datasets, baseline: Baseline, months: list[int]) -> DataRecord:
    train, test = data.train, data.test
    if data.is_cut:
        train.notes.append(
            f"The last {counted(len(test.values), 'row')} were held out for testing."
        )
    _describe_time(train, test)
    train.notes += baseline.notes
    if baseline.removed:
        train.notes.append(
            f"Each series is without {removed_in_words(baseline)}, where the training rows show "
            "one. Strengths and scores refer to these anomalies."
        )
    if len(train.names) < 2:
        train.notes.append(
            f"'{data.target}' is the only series, so only its own past can explain it. "
            "Add a file or a column for each candidate driver."
        )
    if months:
        grid, chosen = regular_grid(train.axis, months, 1), listed(sorted(set(months)))
        present = ~np.isnan(train.values[:, train.names.index(data.target)])
        count = int((grid.wanted[grid.rows] & present).sum())
        require_rows(count, f"in the months {chosen}, the target has", "Choose more months")
        train.notes.append(
            f"The target is explained in the months {chosen} only, in "
            f"{counted(count, 'training row')}. Lags reach back before them."
        )
    return DataRecord(
        variables=train.names,
        rows_train=len(train.values),
        rows_test=len(test.values),
        units={name: train.units[name] for name in train.names if name in train.units},
        set_aside=[{"name": name, "reason": reason} for name, reason in train.set_aside.items()],
        removed=baseline.removed,
        notes=list(dict.fromkeys(train.notes)),
    )


def _describe_time(train: FileSeries, test: FileSeries) -> None:
    frequency, has_test = train.axis.frequency, len(test.values) > 0
    if frequency.is_dated:
        tested = f", and testing {test.axis.span}" if has_test else ""
        step = train.axis.step_in_words if frequency.span else frequency.name
        train.notes.append(f"A lag is one {step}. Training covers {train.axis.span}{tested}.")
    else:
        continued = ", and the test rows as continuing the training rows"
        continued = continued if has_test and not frequency.members else ""
        how = "the steps that they are numbered as" if train.is_timed else "consecutive steps"
        train.notes.append(f"With no dates, the rows are taken as {how}{continued}.")
    absent = sum(
        int((np.diff(axis.steps) - 1)[np.diff(axis.member) == 0].sum())
        for axis in (train.axis, test.axis)
    )
    if absent:
        train.notes.append(
            f"No row exists for {counted(absent, 'time step')}; no lag reaches across them."
        )
    missing = np.isnan(train.values).sum(axis=0) + np.isnan(test.values).sum(axis=0)
    if missing.any():
        gaps = (
            f"{count:,} of {name}"
            for name, count in zip(train.names, missing, strict=True)
            if count
        )
        train.notes.append(
            f"Values are missing: {listed(gaps, most=8)}. Each costs only the samples that need it."
        )
