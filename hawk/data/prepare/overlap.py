"""Test rows that the training data hold too, and that would flatter every score."""

import numpy as np
import pandas as pd

from hawk.core.errors import InputError
from hawk.core.wording import counted
from hawk.data.prepare.frequency import Axis

_COPIED_ROWS = 8
_REMEDY = (
    "so the scores would not be held out. Remove those rows from one of the two, or leave out "
    "dataset_test."
)

type Rows = np.ndarray | pd.DataFrame


def refuse_shared_times(train: Axis, test: Axis) -> None:
    shared = np.intersect1d(train.steps, test.steps, assume_unique=True)
    if len(shared):
        raise InputError(
            f"The training and test data overlap in {counted(len(shared), 'time step')}, "
            f"{Axis(train.frequency, shared).span}, {_REMEDY}",
            "dataset_test",
        )


def refuse_copies(is_copy: np.ndarray) -> None:
    if is_copy.any():
        raise InputError(
            f"The training and test data overlap: {counted(int(is_copy.sum()), 'row')} of the test "
            f"data repeat training rows, {_REMEDY}",
            "dataset_test",
        )


def unscored(is_copy: np.ndarray) -> list[str]:
    """What to tell where copies have another use than scoring, and so are not refused."""
    rows = counted(int(is_copy.sum()), "test row")
    return [f"{rows} repeat training rows, and are left out of the scores."] * bool(is_copy.any())


def copied_runs(train: Rows, test: Rows) -> np.ndarray:
    """Which test rows repeat a stretch of training rows, as overlapping periods do."""
    return _in_runs(*_originals(train, test))


def copied_rows(train: Rows, test: Rows) -> np.ndarray:
    """Which test rows are copies of training rows, in any order.

    Rounded rows are often equal by chance. A new row then meets one that training has once about
    as often as a training row has just one twin.
    """
    originals, counts = _originals(train, test)
    by_chance = (counts == 2).mean() * len(originals)
    if originals.nunique() >= 3 * by_chance + _COPIED_ROWS:
        return originals.notna().to_numpy()
    return _in_runs(originals, counts)


def _originals(train: Rows, test: Rows) -> tuple[pd.Series, np.ndarray]:
    """Where the one training row like each test row is, and how often each training row occurs."""
    known, new = (
        pd.util.hash_pandas_object(pd.DataFrame(own), index=False).to_numpy()
        for own in (train, test)
    )
    kinds = pd.factorize(known)[0]
    counts = np.bincount(kinds)[kinds]
    places = pd.Series(np.arange(len(known)), known)[counts == 1]
    return places.reindex(new).reset_index(drop=True), counts


def _in_runs(originals: pd.Series, counts: np.ndarray) -> np.ndarray:
    offsets = originals - originals.index
    is_varied = (1 / counts).mean() >= 0.9  # among few kinds of rows, a run may be mere habit
    return (offsets.map(offsets.value_counts()) >= _COPIED_ROWS).to_numpy() & is_varied
