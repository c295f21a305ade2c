import numpy as np
import pandas as pd
import pytest
import xarray as xr

from hawk.data.options import SeriesOptions
from hawk.data.prepare.samples import read_samples
from hawk.data.prepare.series import prepare_series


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


@pytest.fixture(params=["series", "samples"])
def joined(request, prepare):
    """The complete rows of some files and the notes on them, as each kind of process reads them."""

    def run(*sources):
        if request.param == "series":
            data = prepare(*sources)
            frame, notes = pd.DataFrame(data.train.values, columns=data.names), data.record.notes
        else:
            files = SeriesOptions.parse({"dataset_train": [*sources]}).dataset_train
            data = read_samples(files, "dataset_train", None, only_columns=True)
            frame = pd.DataFrame({name: data.column(name) for name in data.dataset.data_vars})
            frame, notes = frame.iloc[np.argsort(data.times.steps)], data.notes
        return frame.dropna().reset_index(drop=True), " ".join(notes)

    return run


@pytest.fixture
def netcdf(tmp_path):
    """Write series as they are given, with no library to tidy their times."""

    def write(times, bounds=None, units="days since 2000-01-01", calendar="standard", **series):
        time = {"units": units, "calendar": calendar}
        variables = {
            name: ("time", *own) if isinstance(own, tuple) else ("time", own)
            for name, own in series.items()
        }
        if bounds is not None:
            variables["edges"], time["bounds"] = (("time", "side"), np.transpose(bounds)), "edges"
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.nc"
        xr.Dataset(variables, {"time": ("time", np.asarray(times, float), time)}).to_netcdf(path)
        return path

    return write
