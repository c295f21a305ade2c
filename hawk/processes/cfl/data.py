"""Read the inputs of `cfl`, split them, and pair each cause with its effect."""

from dataclasses import dataclass

import numpy as np

from hawk.core.finding import DataRecord
from hawk.core.wording import counted, listed
from hawk.data.prepare.overlap import copied_rows, unscored
from hawk.data.prepare.runs import runs_in_words
from hawk.data.prepare.split import hold_out, require_rows
from hawk.processes.cfl.microvariables import Microvariable, build_microvariable
from hawk.processes.cfl.options import CflOptions
from hawk.processes.cfl.rows import InputSamples, pair_up, read_input

LEAST_ROWS = 50


@dataclass(frozen=True)
class MicroData:
    """Rows count through the training, then the test data. A pair is (cause row, effect row)."""

    sources: list[InputSamples]
    cause: Microvariable
    effect: Microvariable
    test_rows: np.ndarray
    train: np.ndarray  # observed pairs, in order of time
    experiments: np.ndarray
    test: np.ndarray  # observed pairs, to score by
    in_time: bool
    record: DataRecord
    warnings: list[str]


def prepare(options: CflOptions) -> MicroData:
    own = read_input("dataset_train", options)
    sources = [own, read_input("dataset_test", options, own)] if options.dataset_test else [own]
    in_time = own.samples.in_time or options.lag > 0
    steps = np.concatenate([source.steps for source in sources])
    experimental = np.concatenate([source.experimental for source in sources])
    # Experiments are dear, so none is held out.
    observed = np.flatnonzero(~own.experimental)
    observed = observed[np.argsort(steps[observed], kind="stable")]
    fraction = 0 if options.dataset_test else options.test_fraction
    kept, held = hold_out(len(observed), fraction, options.seed, in_time)
    learning = observed[kept]
    test_rows = np.union1d(observed[held], np.arange(len(own), len(steps)))
    _require_rows(len(learning), "the observed training data have")

    names = list(dict.fromkeys([*own.cause, *own.effect]))
    record = DataRecord(names, len(own) - len(held), len(test_rows), own.samples.units(names))
    record.notes = [note for source in sources for note in source.samples.notes]
    if options.lag and (members := own.samples.times.frequency.members):
        record.notes.append(runs_in_words("dataset_train", len(members.labels)))
    detrend = options.anomalies == "auto" and own.samples.times.frequency.is_dated
    cause = build_microvariable("cause", sources, learning, detrend, record)
    effect = build_microvariable("effect", sources, learning, detrend, record)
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
    _require_rows(train.shape[1], "cause and effect are both complete in")
    experiments, test = pairs(train_rows, True), pairs(test_rows, False)
    warnings = []
    if options.dataset_test and test.size:
        known, new = (np.c_[cause.row_ids[own[0]], effect.row_ids[own[1]]] for own in (train, test))
        is_copy = copied_rows(known, new)
        test, warnings = test[:, ~is_copy], unscored(is_copy)
    return MicroData(
        sources, cause, effect, test_rows, train, experiments, test, in_time, record, warnings
    )


def _require_rows(count: int, where: str) -> None:
    remedy = "Give more rows, or lower test_fraction or lag"
    require_rows(count, where, remedy, LEAST_ROWS, "dataset_train")
