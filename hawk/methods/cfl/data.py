"""Read the inputs of `cfl`, split them, and pair each cause with its effect."""

from dataclasses import dataclass

import numpy as np

from hawk.errors import InputError
from hawk.finding import DataRecord
from hawk.methods.cfl.rows import Sheet, open_sheet, pair_up
from hawk.methods.cfl.sides import Side, build_side
from hawk.options.cfl import CflOptions
from hawk.prepare.samples import hold_out
from hawk.read.sources import read_arrays
from hawk.wording import counted, listed

LEAST_ROWS = 50


@dataclass(frozen=True)
class Data:
    """Rows count through the training, then the test data. A pair is (cause row, effect row)."""

    sheets: list[Sheet]
    cause: Side
    effect: Side
    test_rows: np.ndarray
    train: np.ndarray  # observed pairs, in order of time
    experiments: np.ndarray
    test: np.ndarray  # observed pairs
    record: DataRecord
    warnings: list[str]

    @property
    def in_time(self) -> bool:
        return self.sheets[0].in_time


def prepare(options: CflOptions) -> Data:
    notes: list[str] = []
    sheets = _sheets(options, notes)
    own = sheets[0]
    steps = np.concatenate([sheet.steps for sheet in sheets])
    experimental = np.concatenate([sheet.experimental for sheet in sheets])
    # Experiments are dear, so none is held out.
    observed = np.flatnonzero(~own.experimental)
    observed = observed[np.argsort(steps[observed])]
    fraction = 0 if options.dataset_test else options.test_fraction
    kept, held = hold_out(len(observed), fraction, options.seed, own.in_time)
    learning = observed[kept]
    test_rows = np.union1d(observed[held], np.arange(len(own), len(steps)))
    _require_rows(len(learning), "observed training row")

    names = list(dict.fromkeys([*own.cause, *own.effect]))
    record = DataRecord(names, len(own) - len(held), len(test_rows), notes=notes)
    record.units = {n: str(unit) for n in names if (unit := own.dataset[n].attrs.get("units"))}
    detrend = options.anomalies == "auto"
    if detrend and own.axis:
        _require_same_calendar(sheets)
    cause = build_side("cause", sheets, learning, detrend, record)
    effect = build_side("effect", sheets, learning, detrend, record)
    if record.removed:
        removed = listed(f"the {name}" for name in record.removed)
        record.notes.append(f"Each cell is without {removed}, as fitted on the training rows.")

    def pairs(rows: np.ndarray, wanted: bool) -> np.ndarray:
        found = pair_up(rows, steps, options.lag)
        found = found[:, experimental[found[0]] == wanted]
        whole = cause.usable[found[0]] & effect.usable[found[1]]
        if not whole.all():
            left = counted(int((~whole).sum()), "pair")
            kind = "experimental" if wanted else "test" if rows is test_rows else "training"
            record.notes.append(f"Left out for missing values: {left} of the {kind} rows.")
        return found[:, whole]

    train_rows = np.setdiff1d(np.arange(len(own)), test_rows)
    train = pairs(train_rows, False)
    _require_rows(train.shape[1], "complete training pair")
    experiments, test = pairs(train_rows, True), pairs(test_rows, False)
    warnings = _repeat_warning(cause, learning, test_rows)
    return Data(sheets, cause, effect, test_rows, train, experiments, test, record, warnings)


def _sheets(options: CflOptions, notes: list[str]) -> list[Sheet]:
    sheets: list[Sheet] = []
    for option in ("dataset_train", "dataset_test"):
        if sources := getattr(options, option):
            dataset = read_arrays(sources, options.missing_value)
            notes += dataset.attrs["notes"]
            sheets.append(open_sheet(dataset, option, options, like=next(iter(sheets), None)))
    return sheets


def _require_rows(count: int, what: str) -> None:
    if count < LEAST_ROWS:
        raise InputError(
            f"There are too few rows to learn from: {counted(count, what)}, where at least "
            f"{LEAST_ROWS} are needed. Give more rows, or lower test_fraction or lag.",
            "dataset_train",
        )


def _require_same_calendar(sheets: list[Sheet]) -> None:
    train, test = sheets[0].axis, sheets[-1].axis
    if train is not None and (test is None or test.frequency != train.frequency):
        raise InputError(
            f"dataset_train has one row for each {train.frequency.name}, but dataset_test does "
            "not have the same time steps and calendar, so its seasonal cycle cannot be removed. "
            "Give it such dates, or set anomalies to none.",
            "dataset_test",
        )


def _repeat_warning(cause: Side, learning: np.ndarray, test_rows: np.ndarray) -> list[str]:
    is_varied = len(np.unique(cause.kinds[learning])) > 0.99 * len(learning)
    repeats = int(np.isin(cause.kinds[test_rows], cause.kinds[learning]).sum())
    if is_varied and repeats > 0.2 * len(test_rows):
        return [f"{repeats:,} test rows repeat training rows, so the scores are not held out."]
    return []
