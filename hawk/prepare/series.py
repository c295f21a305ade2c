"""From the user's files to regular, comparable time series."""

import numpy as np

from hawk.errors import InputError
from hawk.finding import DataRecord
from hawk.options.series import SeriesOptions
from hawk.prepare.anomalies import fit_baseline, only_baseline
from hawk.prepare.datasets import Datasets, read_datasets
from hawk.prepare.piece import Piece
from hawk.prepare.prepared import Period, Prepared
from hawk.prepare.split import LEAST_ROWS, regular_grid, require_rows
from hawk.wording import counted, listed


def prepare_series(options: SeriesOptions) -> Prepared:
    data = read_datasets(options)
    train, test = data.train, data.test
    is_cut = len(test.values) > 0 and not data.has_own_test
    remedy = "Give a longer series" + (", or lower test_fraction" if is_cut else "")
    require_rows(len(train.values), f"from {train.label}, training has", remedy)
    _set_aside(data, _flaws(train.values))
    _describe_time(train, test)

    removed: list[str] = []
    baseline = np.zeros((len(train.values) + len(test.values), len(train.names)))
    if options.anomalies == "auto":
        baseline, removed = _baseline(data)
    if len(train.names) < 2:
        train.notes.append(
            f"'{data.target}' is the only series, so only its own past can explain it. "
            "Add a file or a column for each candidate driver."
        )

    target = train.names.index(data.target)
    periods = []
    for piece, fitted in zip((train, test), np.split(baseline, [len(train.values)]), strict=True):
        grid = regular_grid(piece.axis, options.months, len(train.names))
        periods.append(
            Period(
                grid.spread(np.subtract(piece.values, fitted, order="C")),
                grid.wanted,
                grid.spread(fitted, 0),
            )
        )
    if options.months:
        months = listed(sorted(set(options.months)))
        count = int((periods[0].wanted & ~np.isnan(periods[0].values[:, target])).sum())
        require_rows(count, f"in the months {months}, the target has", "Choose more months")
        train.notes.append(
            f"The target is explained in the months {months} only, in "
            f"{counted(count, 'training row')}. Lags reach back before them."
        )
    record = DataRecord(
        variables=train.names,
        rows_train=len(train.values),
        rows_test=len(test.values),
        units={name: train.units[name] for name in train.names if name in train.units},
        set_aside=[{"name": name, "reason": reason} for name, reason in train.set_aside.items()],
        removed=removed,
        notes=list(dict.fromkeys(train.notes)),
    )
    return Prepared(train.names, target, periods[0], periods[1], train.axis.frequency.name, record)


def _describe_time(train: Piece, test: Piece) -> None:
    frequency, has_test = train.axis.frequency, len(test.values) > 0
    if frequency.is_dated:
        tested = f", and testing {test.axis.span}" if has_test else ""
        train.notes.append(
            f"A lag is one {frequency.name}. Training covers {train.axis.span}{tested}."
        )
    else:
        continued = ", and the test rows as continuing the training rows" if has_test else ""
        how = "the steps that they are numbered as" if train.is_timed else "consecutive steps"
        train.notes.append(f"With no dates, the rows are taken as {how}{continued}.")
    absent = sum(int((np.diff(piece.axis.steps) - 1).sum()) for piece in (train, test))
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


def _flaws(values: np.ndarray) -> list[str]:
    """Why each column is of no use, or nothing."""
    counts = (~np.isnan(values)).sum(axis=0)
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    flaws = np.where(high - low > 1e-13 * np.abs(high), "", "It is constant in the training rows.")
    return [
        str(flaw) if count >= LEAST_ROWS
        else f"It has too few values in the training rows: {count}." if count
        else "It has no values in the training rows."
        for flaw, count in zip(flaws, counts, strict=True)
    ]  # fmt: skip


def _set_aside(
    data: Datasets, flaws: list[str], remedy: str = "Choose another target."
) -> list[int]:
    """Drop the columns that have a flaw, and give the positions of the others."""
    names = data.train.names
    if flaw := flaws[names.index(data.target)]:
        raise InputError(
            f"The target '{data.target}' of {data.train.label} cannot be explained. "
            f"{flaw} {remedy}",
            "target_column_name",
        )
    kept = [column for column, flaw in enumerate(flaws) if not flaw]
    if len(kept) < len(names):
        data.train.set_aside |= {
            name: flaw for name, flaw in zip(names, flaws, strict=True) if flaw
        }
        for piece in (data.train, data.test):
            piece.names, piece.values = [names[at] for at in kept], piece.values[:, kept]
    return kept


def _baseline(data: Datasets) -> tuple[np.ndarray, list[str]]:
    train = data.train
    baseline = fit_baseline(train.axis, train.values, data.test.axis.steps)
    train.notes += baseline.notes
    if not baseline.removed:
        return baseline.values, []
    removed = listed(f"the {name}" for name in baseline.removed)
    train.notes.append(
        f"Each series is without {removed}, as fitted on the training rows. "
        "Strengths and scores refer to these anomalies."
    )
    anomalies = train.values - baseline.values[: len(train.values)]
    flaw = f"It is constant once {removed} {'are' if baseline.removed[1:] else 'is'} removed."
    flaws = [
        flaw if spent else "" for spent in only_baseline(train.values, anomalies, baseline.is_exact)
    ]
    kept = _set_aside(data, flaws, "Choose another target, or set anomalies to none.")
    return baseline.values[:, kept], baseline.removed
