"""Whole datasets in memory, for the processes that take samples rather than series."""

from collections import Counter

import numpy as np
import pandas as pd
import xarray as xr

from hawk import limits
from hawk.errors import InputError
from hawk.read.content import blaming
from hawk.read.netcdf import helpers, loaded, require_loadable
from hawk.read.table import Table
from hawk.read.time_columns import find_time
from hawk.wording import listed


def in_memory(
    dataset: xr.Dataset, label: str, missing_value: float | None, held: int = 0
) -> xr.Dataset:
    """Everything but the helper variables. `held` is the size of what was loaded before."""
    dataset = dataset.drop_vars(helpers(dataset))
    require_loadable(held + dataset.nbytes, label)
    with blaming(label, "NetCDF"):
        variables = {
            name: (array.dims, _as_text(loaded(array, label, missing_value)), array.attrs)
            for name, array in dataset.data_vars.items()
        }
        return xr.Dataset(variables, dataset.coords, dataset.attrs).compute()


def as_table(dataset: xr.Dataset, label: str, stem: str, missing_value: float | None) -> Table:
    """The variables that have one value for each sample."""
    dataset = dataset.drop_vars(helpers(dataset)).squeeze()
    along = Counter(array.dims for array in dataset.data_vars.values() if array.ndim == 1)
    if not along:
        raise InputError(
            f"{label} has no variable with one value for each sample, so it is not a table. "
            "Save the variables along a single dimension."
        )
    dims = along.most_common(1)[0][0]
    names = [name for name in (*dataset.coords, *dataset.data_vars) if dataset[name].dims == dims]
    names = [n for n in names if n not in dims or dataset[n].dtype.kind not in "iu"]
    limits.require_table(dataset.sizes[dims[0]], len(names), label)
    columns = {str(name): _as_text(loaded(dataset[name], label, missing_value)) for name in names}
    table = Table(pd.DataFrame(columns).replace("", np.nan), label, stem)
    table.units = {str(n): str(dataset[n].units) for n in names if dataset[n].attrs.get("units")}
    if others := [name for name in dataset.data_vars if name not in names]:
        table.notes.append(f"Left out of {label}, for having other dimensions: {listed(others)}.")
    return table


def as_dataset(table: Table) -> xr.Dataset:
    frame, dimension, coordinates = table.frame, "row", {}
    try:
        timing = find_time(table)
    except InputError:
        timing = None  # samples need no time, so an unclear one stays a column
    if timing and timing.stamps and timing.stamps.calendar == "standard" and timing.rows.all():
        times = timing.stamps.seconds.astype("M8[s]")
        if len(np.unique(times)) == len(times) and "time" not in set(frame) - set(timing.columns):
            dimension, coordinates = "time", {"time": times}
            frame = frame.drop(columns=timing.columns)
    variables = {
        name: (
            dimension,
            column.to_numpy(),
            {"units": table.units[name]} if name in table.units else {},
        )
        for name, column in zip(map(str, frame), (frame[name] for name in frame), strict=True)
    }
    return xr.Dataset(variables, coordinates, {"notes": table.notes})


def _as_text(values: np.ndarray) -> np.ndarray:
    """Classic NetCDF keeps labels as bytes."""
    return np.char.decode(values, "utf-8", "replace") if values.dtype.kind == "S" else values
