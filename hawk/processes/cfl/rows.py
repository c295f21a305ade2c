"""Which variables and rows there are, and how causes pair up with effects."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from hawk.core.errors import InputError
from hawk.core.wording import listed
from hawk.data.prepare.categories import as_labels
from hawk.data.prepare.names import find_name, match_patterns
from hawk.data.prepare.samples import SampleSet, read_samples
from hawk.processes.cfl.options import CflOptions

_SET = {"1", "1.0", "true", "yes", "experiment", "experimental", "intervention", "interventional"}
_SEEN = {"0", "0.0", "false", "no", "observation", "observational", "observed"}


@dataclass(frozen=True)
class InputSamples:
    """The chosen variables of one input."""

    samples: SampleSet
    cause: list[str]
    effect: list[str]
    experimental: np.ndarray
    steps: np.ndarray  # each row's place in time, as the training data count it, or its position

    def __len__(self) -> int:
        return len(self.steps)


def read_input(option: str, options: CflOptions, like: InputSamples | None = None) -> InputSamples:
    samples = read_samples(getattr(options, option), option, options.missing_value)
    known = [name for name in samples.names if name != samples.dimension]
    cause = match_patterns((like or options).cause, known, "Cause", option, "cause")
    effect = match_patterns((like or options).effect, known, "Effect", option, "effect")
    if (both := [name for name in cause if name in effect]) and not options.lag:
        raise InputError(
            f"{listed(both)} cannot be both cause and effect at the same time. "
            "Take it out of one of them, or give a lag.",
            "effect",
        )
    samples = samples.along([*cause, *effect])
    experimental = np.zeros(len(samples), bool)
    marker = options.experiment_column
    if marker and (like is None or find_name(marker, known)):
        marker = samples.match(marker, "Experiment column", "experiment_column")
        experimental = _marks(samples.column(marker))
        cause, effect = ([name for name in side if name != marker] for side in (cause, effect))
        if not (cause and effect):
            raise InputError(
                f"'{marker}' marks the experiments, so it cannot be the cause or the effect too.",
                "experiment_column",
            )
    if options.lag and samples.times.fault:
        raise samples.times.fault
    steps = samples.times.steps
    if like:
        samples = samples.in_units_of(like.samples, [*like.cause, *like.effect])
        if options.anomalies == "auto" and like.samples.times.frequency.is_dated:
            steps = _steps_like(like.samples, samples)
    return InputSamples(samples, cause, effect, experimental, steps)


def _steps_like(train: SampleSet, test: SampleSet) -> np.ndarray:
    known, own = train.times, test.times
    steps = own.counted_like(known)
    if steps is None or (own.frequency != known.frequency and not (own.fault or known.fault)):
        raise InputError(
            f"dataset_train has one row for each {known.frequency.name}, but dataset_test does "
            "not have the same time steps and calendar, so its seasonal cycle cannot be removed. "
            "Give it such dates, or set anomalies to none.",
            "dataset_test",
        )
    return steps


def _marks(column: pd.Series) -> np.ndarray:
    words = as_labels(column).fillna("0").str.lower()
    if len(odd := words[~words.isin(_SET | _SEEN)]):
        raise InputError(
            f"Experiment column '{column.name}' holds '{odd.iloc[0]}'. "
            "Mark experiments with 1 or true, and observations with 0 or false.",
            "experiment_column",
        )
    return words.isin(_SET).to_numpy()


def pair_up(rows: np.ndarray, steps: np.ndarray, lag: int) -> np.ndarray:
    """In order of time, each of `rows` above the one `lag` steps later, if that is among them."""
    rows = rows[np.argsort(steps[rows], kind="stable")]
    if not lag:  # rows may then share a time
        return np.array([rows, rows])
    later = pd.Index(steps[rows]).get_indexer(steps[rows] + lag)
    return np.array([rows[later >= 0], rows[later[later >= 0]]])
