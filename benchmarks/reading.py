"""Reading 100 MB of CSV or NetCDF, beside pandas or xarray alone. CPU seconds, best of nine."""

import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import xarray as xr

from benchmarks.measuring import print_table, seconds
from hawk.data.options import SeriesOptions
from hawk.data.prepare.samples import read_samples
from hawk.data.prepare.series import prepare_series


def best_times(*works):
    """In turns, so that a busy moment costs each of them alike."""
    times = np.zeros((9, len(works)))
    for turn, position in np.ndindex(times.shape):
        start = time.process_time()
        works[position]()
        times[turn, position] = time.process_time() - start
    return times.min(axis=0)


def write_table(path, random):
    rows = 620_000
    dates = pd.date_range("1950", periods=rows, freq="h", name="date")
    names = ["target", *(f"débit_{number}" for number in range(18))]
    pd.DataFrame(random.normal(10, 5, (rows, 19)).round(4), dates, names).to_csv(path)


def write_field(path, random, **encoding):
    coordinates = {
        "time": pd.date_range("1980", periods=400, freq="MS"),
        "lat": np.arange(-89.5, 90),
        "lon": np.arange(0.5, 360),
    }
    values = random.normal(280, 5, (400, 180, 360)).astype("f4")
    field = xr.Dataset({"target": (tuple(coordinates), values)}, coordinates)
    field.to_netcdf(path, encoding={"target": encoding})


def field_mean(path):
    field = xr.load_dataset(path)["target"]
    return field.weighted(np.cos(np.radians(field["lat"]))).mean(["lat", "lon"])


def comparisons(path):
    """What is done, with Hawk's way and the library's."""
    options = SeriesOptions.parse({"dataset_train": path, "anomalies": "none"})
    read = partial(read_samples, options.dataset_train, "dataset_train", None)
    if path.suffix == ".csv":
        yield "read", read, lambda: pd.read_csv(path)
        yield (
            "read as dated series",
            lambda: prepare_series(options),
            lambda: pd.read_csv(path, parse_dates=["date"]),
        )
    else:
        yield "read", read, lambda: xr.load_dataset(path)
        yield "read as an area mean", lambda: prepare_series(options), lambda: field_mean(path)


def compared(folder):
    random = np.random.default_rng(0)
    table, plain, packed = (Path(folder, name) for name in ("a.csv", "b.nc", "c.nc"))
    write_table(table, random)
    write_field(plain, random)
    write_field(packed, random, zlib=True, complevel=1)
    for kind, path in (("CSV", table), ("NetCDF", plain), ("NetCDF, compressed", packed)):
        for work, ours, theirs in comparisons(path):
            own, peer = best_times(ours, theirs)
            file = f"{kind}, {path.stat().st_size / 1e6:.0f} MB"
            yield file, work, seconds(own), seconds(peer), f"{own / peer:.2f}"


def main():
    with TemporaryDirectory() as folder:
        print_table(["File", "Work", "Hawk", "pandas or xarray", "Hawk ÷ that"], compared(folder))


if __name__ == "__main__":
    main()
