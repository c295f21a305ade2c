import numpy as np
import pandas as pd
import pytest

from hawk.options.series import SeriesOptions
from hawk.prepare.series import prepare_series


@pytest.fixture
def prepare(tmp_path):
    """Prepare sources, among which a string is a file's content. By default nothing is changed."""

    def saved(source, name):
        if not isinstance(source, str):
            return source
        (tmp_path / name).write_text(source)
        return tmp_path / name

    def run(*sources, test=(), **options):
        values = {
            "dataset_train": [saved(s, f"train{at}.csv") for at, s in enumerate(sources)],
            "dataset_test": [saved(s, f"test{at}.csv") for at, s in enumerate(test)],
            "anomalies": "none",
            "test_fraction": 0,
        }
        return prepare_series(SeriesOptions.parse(values | options))

    return run


@pytest.fixture
def noise():
    """Two independent series, `rain` and `target`, with a date index unless `step` is None."""

    def make(rows=60, step="MS", start="1990-01-01", seed=0):
        dates = step and pd.date_range(start, periods=rows, freq=step, name="date")
        values = np.random.default_rng(seed).standard_normal((rows, 2)).round(4)
        return pd.DataFrame(values, dates, ["rain", "target"])

    return make
