"""Test rows that the training data hold too, and that would flatter every score."""

from typing import TypeAlias

import numpy as np
import pandas as pd

from hawk.errors import InputError
from hawk.prepare.frequency import Axis
from hawk.wording import counted

_COPIED_ROWS = 8
_REMEDY = (
    "so the scores would not be held out. Remove those rows from one of the two, or leave out "
    "dataset_test."
)

Rows: TypeAlias = np.ndarray | pd.DataFrame


def refuse_shared_times(train: Axis, test: Axis) -> None:
    shared = np.intersect1d(train.steps, test.steps, assume_unique=True)
    if len(shared):
        raise InputError(
            f"The training and test data overlap in {counted(len(shared), 'time step')}, "
            f"{Axis(train.frequency, shared).span}, {_REMEDY}",
            "dataset_test",
        )


def refuse_shared_rows(train: Rows, test: Rows) -> None:
    if count := int(repeated_rows(train, test).sum()):
        raise InputError(
            f"The training and test data overlap: {counted(count, 'row')} of the test data "
            f"repeat training rows, {_REMEDY}",
            "dataset_test",
        )


def unscored(is_copy: np.ndarray) -> list[str]:
    """What to tell where copies have another use than scoring, and so are not refused."""
    rows = counted(int(is_copy.sum()), "test row")
    return [f"{rows} repeat training rows, and are left out of the scores."] * bool(is_copy.any())


def repeated_rows(train: Rows, test: Rows) -> np.ndarray:
    """Which test rows are copies of training rows, and not just equal to one by chance.

    Rounded or discrete rows often are. So copies must come in a run, or be far more than the
    training rows have among themselves.
    """
    known, new = (
        pd.util.hash_pandas_object(pd.DataFrame(own), index=False) for own in (train, test)
    )
    known.index = pd.RangeIndex(len(known))
    is_known, is_single = new.isin(known).to_numpy(), ~known.duplicated(keep=False)
    if is_known.sum() >= 3 * (1 - is_single.mean()) * len(new) + _COPIED_ROWS:
        return is_known
    places = pd.Series(known.index, known)[is_single.to_numpy()].reindex(new).to_numpy()
    offsets = pd.Series(places - np.arange(len(new)))
    in_run = (offsets.map(offsets.value_counts()) >= _COPIED_ROWS).to_numpy()
    return in_run & (10 * known.nunique() >= 9 * len(known))
