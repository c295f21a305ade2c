"""Series out of NetCDF and xarray data."""

import numpy as np
import pandas as pd
import xarray as xr

from hawk.core import limits
from hawk.core.errors import InputError
from hawk.core.wording import counted, listed
from hawk.data.prepare.area import area_mean, cell_areas
from hawk.data.prepare.directions import full_turn
from hawk.data.prepare.file_series import FileSeries, ReadOptions, require_few_series
from hawk.data.prepare.grids import grid_of
from hawk.data.prepare.names import find_name
from hawk.data.prepare.select import labels_of, selection
from hawk.data.prepare.stored import StoredField
from hawk.data.read.cf_time import are_dates, dated_coordinate, stamps_of
from hawk.data.read.codes import mask_codes
from hawk.data.read.content import reraise_as_input_error
from hawk.data.read.netcdf import helpers, loaded
from hawk.data.read.sources import Arrays
from hawk.data.read.table import Table
from hawk.data.read.time_columns import Timing, find_time


def array_timing(dataset: xr.Dataset, name: str, label: str, notes: list[str]) -> Timing:
    """The time that a coordinate or a dimension gives."""
    rows = np.ones(dataset[name].size, bool)
    if not len(rows):
        raise InputError(f"{label} has no time steps. Export it again.")
    if name not in dataset.variables:
        return Timing(rows, None, None, [], [])
    times = loaded(dataset[name], label)
    if pd.isna(times).any():
        raise InputError(f"Some steps in '{name}' of {label} have no time. Remove them.")
    if are_dates(dataset.variables[name]):
        return Timing(rows, stamps_of(dataset, name, label, notes), None, [name], [])
    key = "year" if "year" in name.lower() else "time"
    return find_time(Table(pd.DataFrame({key: times}), label, ""))


def narrowed(arrays: Arrays, select: dict[str, str], file: FileSeries) -> xr.Dataset:
    """The dataset at the selected labels, still lazy. The file is told what was chosen."""
    positions, meanings = selection(arrays.dataset, select, arrays.label)
    file.selected |= set(meanings)
    file.dimensions = list(map(str, arrays.dataset.dims))
    file.columns = [*file.dimensions, *map(str, arrays.dataset.variables)]
    if meanings:
        file.notes.append(f"{arrays.label} was read at {listed(meanings.values())}.")
    return arrays.dataset.isel(positions)


def array_series(arrays: Arrays, reading: ReadOptions) -> FileSeries:
    with reraise_as_input_error(arrays.label, "NetCDF"):
        file = FileSeries(arrays.label, arrays.stem)
        dataset = narrowed(arrays, reading.select, file)
        time = str(dataset[_time_name(dataset, file.label, reading.time_column)].dims[0])
        dataset = dataset.isel({d: 0 for d, n in dataset.sizes.items() if n == 1 and d != time})
        # Only now may a valid time lie along one dimension.
        name = _time_name(dataset, file.label, reading.time_column)
        timing = array_timing(dataset, name, file.label, file.notes)
        order = file.set_time(timing)
        dataset = dataset.rename({n: str(n) for n in dataset.data_vars if not isinstance(n, str)})
        _choose_variables(dataset, time, reading, file)
        limits.require_table(len(order), len(file.names), arrays.label)
        columns = {name: _series(dataset, name, time, order, reading, file) for name in file.names}
    table = Table(
        pd.DataFrame(columns, index=range(len(timing.rows))), arrays.label, "", notes=file.notes
    )
    mask_codes(table, [])
    file.values = table.frame.to_numpy(float)
    if not np.array_equal(order, np.arange(len(timing.rows))):
        file.values = file.values[order]
    return file


def _time_name(dataset: xr.Dataset, label: str, typed: str | None) -> str:
    along = [str(name) for name, variable in dataset.variables.items() if variable.ndim == 1]
    known = list(dict.fromkeys([*along, *map(str, dataset.dims)]))
    if typed and (name := find_name(typed, known)):
        return name
    if name := dated_coordinate(dataset):
        return name
    for usual in ("time", "date", "t", "year", "step"):
        if name := find_name(usual, [n for n in known if n not in dataset.data_vars or len(n) > 1]):
            return name
    if len(dataset.dims) == 1:
        return str(next(iter(dataset.dims)))
    raise InputError(
        f"{label} has no dimension that is known as time. Name one with time_column; "
        f"its dimensions are: {listed(dataset.dims) or 'none'}.",
        "time_column",
    )


def _choose_variables(
    dataset: xr.Dataset, time: str, reading: ReadOptions, file: FileSeries
) -> None:
    names = list(map(str, dataset.data_vars))
    named, describing = reading.among(names, file.stem), helpers(dataset)
    for name in names:
        if name in describing and name not in named:
            file.set_aside[name] = "It only describes other variables."
        elif time not in dataset[name].dims:
            file.set_aside[name] = "It does not change with time."
        elif dataset[name].dtype.kind not in "fiub":
            file.set_aside[name] = "It holds text, not numbers."
        elif name.lower() in ("time", "year", "month", "day", "hour", "doy") and name not in named:
            file.set_aside[name] = "It is a calendar column."
        else:
            file.offered.append(name)
    file.names = [name for name in file.offered if name in named or not reading.only_named]
    require_few_series(len(file.names), file.label)


def _series(
    dataset: xr.Dataset,
    name: str,
    time: str,
    order: np.ndarray,
    reading: ReadOptions,
    file: FileSeries,
) -> np.ndarray:
    array, label = dataset[name], file.label
    if unit := str(array.attrs.get("units", "")).strip():
        file.units[name] = unit
    if turn := full_turn(name, array.attrs):
        file.directions[name] = turn
    if array.ndim == 1:
        return loaded(array, label, reading.missing_value)
    if reading.scratch is not None:
        file.fields[name] = StoredField(reading.scratch, grid_of(dataset, name, time, label), order)
        return file.fields[name].fill(array, time, label, reading.missing_value)
    areas = cell_areas(dataset, name, label)
    if areas is not None and time in areas.dims:
        areas = None  # a ship or a buoy, whose position is one more series
    left = [str(d) for d in array.dims if d != time and (areas is None or d not in areas.dims)]
    if left or areas is None:
        labels = labels_of(dataset, left[0], label)
        raise InputError(
            f"'{name}' in {label} has a series for each {left[0]}: {listed(labels, most=30)}. "
            f"Choose one with the option select, such as {left[0]}={listed(labels[:1])}.",
            "select",
        )
    file.notes.append(
        f"'{name}' in {label} is a field, and its area-weighted {'circular ' if turn else ''}mean "
        f"over {counted(areas.size, 'cell')} was used."
    )
    return area_mean(array, areas, time, label, reading.missing_value, turn)
