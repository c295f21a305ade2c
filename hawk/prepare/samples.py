"""Split rows of samples into those to learn from and those held out."""

import numpy as np
import pandas as pd

from hawk.options.base import Options
from hawk.read.sources import read_table

VALIDATION_FRACTION = 0.2


def hold_out(
    count: int, fraction: float, seed: int, in_time: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Positions kept and positions held out, each ascending. At least one row is kept.

    Neighbours in time are alike, so there the last rows are held out, not random ones.
    """
    order = np.arange(count) if in_time else np.random.default_rng(seed).permutation(count)
    kept = max(count - round(count * fraction), 1)
    return np.sort(order[:kept]), np.sort(order[kept:])


def split_validation(count: int, seed: int, in_time: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Positions among the training rows: those to fit on, and those to choose by."""
    return hold_out(count, VALIDATION_FRACTION, seed + 1, in_time)


def split_table(table: pd.DataFrame, options: Options) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Training and test rows: `dataset_test` if there is one, else a share of `table`."""
    if options.dataset_test:
        return table, read_table(options.dataset_test)
    train, test = hold_out(len(table), options.test_fraction, options.seed)
    return table.iloc[train], table.iloc[test]
