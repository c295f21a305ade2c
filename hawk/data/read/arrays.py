"""Whole datasets in memory, for the processes that take samples rather than series.

Each has `attrs["notes"]`, on how its file was read.
"""

from collections import Counter
from collections.abc import Collection

import cftime
import numpy as np
import pandas as pd
import xarray as xr

from hawk.core import limits
from hawk.core.errors import InputError
from hawk.core.wording import counted, listed
from hawk.data.read.cf_time import are_dates, bounds_name, dated_coordinate, stamps_of
from hawk.data.read.codes import codes_between, mask_coded_cells
from hawk.data.read.content import reraise_as_input_error
from hawk.data.read.coordinates import sample_dimension
from hawk.data.read.netcdf import helpers, loaded_with_range, require_loadable
from hawk.data.read.sources import Arrays
from hawk.data.read.table import Table, is_unnamed
from hawk.data.read.time_columns import Timing, find_time, is_row_numbers

BOUNDS = ("(start of interval)", "(end of interval)")  # coordinates, in the seconds of Stamps


def in_memory(
    arrays: Arrays, missing_value: float | None, held: int, only_columns: bool
) -> xr.Dataset:
    """Everything but the helper variables. `held` is the size of what was loaded before."""
    label, notes = arrays.label, list[str]()
    with reraise_as_input_error(label, "NetCDF"):
        dataset = _by_date(arrays.dataset, label, notes).drop_vars(helpers(arrays.dataset))
    if only_columns:
        single = [d for d, n in dataset.sizes.items() if n == 1 and d != _dimension(dataset)]
        dataset = _columns(dataset.squeeze(single), label, notes)
    require_loadable(held + dataset.nbytes, label)
    with reraise_as_input_error(label, "NetCDF"):
        variables = {
            str(name): (array.dims, _values(array, label, missing_value, notes), array.attrs)
            for name, array in dataset.data_vars.items()
        }
        return xr.Dataset(variables, dataset.coords, {"notes": notes}).compute()


def as_dataset(table: Table) -> xr.Dataset:
    """The columns along one dimension: time, if the table tells it, and else its rows."""
    frame, timing = _measurements(table), _timing(table)
    columns = {str(name): column.to_numpy() for name, column in frame.items()}
    dimension = _unused("time" if timing else "row", columns)
    if timing and timing.stamps:
        # Calendar columns stay, for a user who names one. A column of dates is the dimension.
        if len(timing.columns) == 1 and frame[timing.columns[0]].dtype.kind in "MO":
            dimension = timing.columns[0]
        seconds, calendar = timing.stamps.seconds, timing.stamps.calendar
        columns[dimension] = (
            seconds.astype("M8[s]")
            if calendar == "standard"
            else cftime.num2date(seconds, "seconds since 1970-01-01", calendar)
        )
    units = {name: {"units": unit} for name, unit in table.units.items()}
    variables = {name: (dimension, own, units.get(name)) for name, own in columns.items()}
    dataset = xr.Dataset(variables, attrs={"notes": table.notes})
    return dataset.set_coords(timing.columns if timing else [])


def _dimension(dataset: xr.Dataset) -> str:
    """That of the samples. One of a single step counts only where there is no longer one."""
    longer = [dimension for dimension, size in dataset.sizes.items() if size > 1]
    has_columns = any(sum(d in longer for d in own.dims) == 1 for own in dataset.data_vars.values())
    return sample_dimension(dataset.squeeze() if has_columns else dataset)


def _by_date(dataset: xr.Dataset, label: str, notes: list[str]) -> xr.Dataset:
    """With the dates that a series would have as the samples' index, and their bounds beside it."""
    along = sample_dimension(dataset)
    for name, own in list(dataset.coords.variables.items()):
        if (
            own.ndim == 2
            and along in own.dims
            and own.size == dataset.sizes[along]
            and are_dates(own)
        ):
            dataset = dataset.assign_coords({name: (along, own.to_numpy().ravel(), own.attrs)})
    if (dated := dated_coordinate(dataset)) is None:
        return dataset
    variable = dataset.variables[dated]
    times, along = variable.to_numpy(), str(variable.dims[0])
    is_sampled = along == sample_dimension(dataset) or dated == along
    if not (is_sampled and times.size) or pd.isna(times).any():
        return dataset
    stamps, coordinates = stamps_of(dataset, dated, label, notes), {}
    if stamps.bounds is not None:
        coordinates = {
            name: (along, edge) for name, edge in zip(BOUNDS, stamps.bounds.T, strict=True)
        }
    # Bounds that are coordinates would pass for a grid, which no other file has.
    dataset = dataset.drop_vars({bounds_name(variable)} & set(dataset.coords))
    return dataset.assign_coords(coordinates | {along: (along, times)})


def _columns(dataset: xr.Dataset, label: str, notes: list[str]) -> xr.Dataset:
    """The variables that have one value for each sample."""
    along = Counter(array.dims for array in dataset.data_vars.values() if array.ndim == 1)
    if not along:
        raise InputError(
            f"{label} has no variable with one value for each sample, so it is not a table. "
            "Save the variables along a single dimension."
        )
    dims = along.most_common(1)[0][0]
    if others := [name for name, array in dataset.data_vars.items() if array.dims != dims]:
        notes.append(f"Left out of {label}, for having other dimensions: {listed(others)}.")
    dataset = dataset.drop_vars([n for n, own in dataset.variables.items() if own.dims != dims])
    limits.require_table(dataset.sizes[dims[0]], len(dataset.data_vars), label)
    return dataset


def _values(
    array: xr.DataArray, label: str, missing_value: float | None, notes: list[str]
) -> np.ndarray:
    values, extremes = loaded_with_range(array, label, missing_value)
    if values.dtype.kind == "S":  # classic NetCDF keeps labels as bytes
        return np.char.decode(values, "utf-8", "replace")
    if extremes and values.ndim and codes_between(*extremes):
        masked = values.astype(np.result_type(np.float32, values), order="C")
        # One column: whether a code stands apart is judged over the whole variable.
        if count := mask_coded_cells(masked.reshape(-1, 1)):
            notes.append(
                f"In {label}, codes such as -999 were read as missing: "
                f"{counted(count, 'value')} of {array.name}."
            )
            return masked
    return values


def _measurements(table: Table) -> pd.DataFrame:
    """Without row numbers, and without a slip that would turn measurements into labels."""
    frame = table.frame
    for name, fault in table.faults.items():
        if frame[name].astype("str").str.contains(r"\d[.,]\d").mean() > 0.5:
            raise InputError(fault)
    for name in frame.columns[:1]:
        if is_unnamed(name) and is_row_numbers(name, frame[name]):
            table.frame = frame.drop(columns=name)
    if table.frame.empty:
        raise InputError(f"{table.label} has no rows of data. Export it again.")
    return table.frame


def _timing(table: Table) -> Timing | None:
    """Samples need no time, so one that is unclear or incomplete stays a column."""
    try:
        timing = find_time(table)
    except InputError:
        return None
    if not timing.columns or not timing.rows.all() or len(timing.columns) == table.frame.shape[1]:
        return None
    if timing.counter is not None:
        return timing if timing.runs is not None or (np.diff(timing.counter) > 0).all() else None
    # Small numbers that repeat, in a column named year or time, are as often an age or a length.
    column = table.frame[timing.columns[0]]
    is_vague = not timing.columns[1:] and column.dtype.kind in "fiu" and column.max() < 100_000
    return None if is_vague and not column.is_unique else timing


def _unused(name: str, taken: Collection[str]) -> str:
    while name in taken:
        name += "_"
    return name
