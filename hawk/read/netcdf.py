"""Open CF NetCDF lazily, once it is known to be of a sane size and to stand alone."""

import io
import math
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
import xarray as xr

from hawk import limits
from hawk.errors import InputError
from hawk.read.codes import FILL, extremes, is_code
from hawk.read.containers import require_alone, require_whole
from hawk.read.content import HDF5, reraise_as_input_error

_SMALLER = "Cut out the region, period and variables that you need."
_CMIP_FILL = 1e20  # often left undeclared by the tools that rewrite such files
_REFERENCES = ("bounds", "climatology", "grid_mapping", "ancillary_variables", "cell_measures")
_HELPER_NAME = re.compile(r".*_(bnds|bounds)|time_(vectors|written)|date(sec|_written)?|crs")


@contextmanager
def open_netcdf(content: Path | bytes, label: str) -> Iterator[xr.Dataset]:
    """The file with nothing loaded but its coordinates. Take values out with `loaded`."""
    with reraise_as_input_error(label, "NetCDF"):
        with content.open("rb") if isinstance(content, Path) else io.BytesIO(content) as stream:
            is_hdf5, size = stream.read(len(HDF5)) == HDF5, stream.seek(0, io.SEEK_END)
            stream.seek(0)
            if is_hdf5:
                require_alone(stream, label)
            else:
                require_whole(stream, size, label)
        if isinstance(content, Path):
            raw = netCDF4.Dataset(content.resolve())
        else:
            # The library reads ahead, past the end of a short classic file.
            raw = netCDF4.Dataset("unpacked", memory=content + bytes(4096))
    try:
        with reraise_as_input_error(label, "NetCDF"), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            _check_sizes(raw, label)
            store = xr.backends.NetCDF4DataStore(raw)
            dataset = xr.open_dataset(
                store, decode_times=False, decode_timedelta=False, cache=False
            )
            dataset = with_dates(dataset, label)
        yield dataset
    finally:
        with suppress(RuntimeError, OSError):
            raw.close()


def loaded(array: xr.DataArray, label: str, missing_value: float | None = None) -> np.ndarray:
    """The values of a lazy array or of a piece of one, with NaN wherever one is missing."""
    return loaded_with_range(array, label, missing_value)[0]


def loaded_with_range(
    array: xr.DataArray, label: str, missing_value: float | None
) -> tuple[np.ndarray, tuple[float, float] | None]:
    """The same, and for numbers the least and the greatest that the file holds."""
    require_loadable(array.nbytes, label)
    with reraise_as_input_error(label, "NetCDF"):
        values = array.to_numpy()
    if values.dtype.kind not in "fiu" or not values.size:
        return values, None
    missing: Any = False
    low, high = _valid_range(array)
    least, most = extremes(values)
    if least < low or most > high:
        missing = (values < low) | (values > high)
    if most > _CMIP_FILL / 2:
        missing = missing | is_code(values, _CMIP_FILL)
    if missing_value is not None:
        missing = missing | is_code(values, missing_value)
    return np.where(missing, np.nan, values) if np.any(missing) else values, (least, most)


def require_loadable(size: int, label: str) -> None:
    limits.require_at_most(size, limits.UNPACKED_BYTES, f"bytes in {label}, unpacked", _SMALLER)


def helpers(dataset: xr.Dataset) -> list[str]:
    """The variables that describe others: bounds, projections, flags and cell areas."""
    named = {
        word
        for variable in dataset.variables.values()
        for key in _REFERENCES
        for word in str(variable.attrs.get(key) or variable.encoding.get(key, "")).split()
        if not word.endswith(":")
    }
    return [
        str(name)
        for name, variable in dataset.data_vars.items()
        if name in named
        or _HELPER_NAME.fullmatch(str(name))
        or str(variable.attrs.get("standard_name")).endswith(("status_flag", "quality_flag"))
    ]


def with_dates(dataset: xr.Dataset, label: str) -> xr.Dataset:
    """Decode the time axes and their bounds, in any calendar. Other variables stay numbers."""
    for name, variable in list(dataset.variables.items()):
        units = str(variable.attrs.get("units"))
        is_axis = name in dataset.coords or str(name).lower() in ("time", "valid_time")
        if not (is_axis and variable.ndim == 1 and " since " in units):
            continue
        calendar = str(variable.attrs.get("calendar", "standard")).lower()
        for part in {name, variable.attrs.get("bounds")} & set(dataset.variables):
            numbers = dataset.variables[part]
            try:
                dates = _dates(numbers, units, {"360": "360_day"}.get(calendar, calendar))
            except ValueError, OverflowError, TypeError:
                if part != name:
                    continue
                raise InputError(
                    f"The times in '{name}' of {label} cannot be read with the units "
                    f"{units[:60]!r} and the calendar {calendar[:30]!r}. Give every step a time "
                    "in CF units, such as 'days since 1950-01-01'."
                ) from None
            attributes = {k: v for k, v in numbers.attrs.items() if k not in ("units", "calendar")}
            dataset = dataset.assign({part: (numbers.dims, dates, attributes)})
        dataset = dataset.set_coords(name)
    return dataset


def _dates(numbers: xr.Variable, units: str, calendar: str) -> np.ndarray:
    values = numbers.to_numpy()
    if not np.isfinite(values).all():
        raise ValueError
    unit, origin = units.split(" since ", 1)
    months = {"month": 1, "year": 12}.get(unit.strip().lower().removesuffix("s"))
    if months:  # whole months have no fixed length, but 30 days in the 360-day calendar
        values, units, calendar = values * 30.0 * months, f"days since {origin}", "360_day"
    encoded = xr.Variable(numbers.dims, values, {"units": units, "calendar": calendar})
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return xr.coders.CFDatetimeCoder().decode(encoded).to_numpy()


def _valid_range(array: xr.DataArray) -> tuple[float, float]:
    stored = np.dtype(array.encoding.get("dtype", array.dtype))
    if {"scale_factor", "add_offset"} & set(array.encoding) or "dtype" not in array.encoding:
        return -FILL, FILL  # files disagree on whether a range is packed too
    low, high = -FILL, FILL
    if stored.kind == "i" and stored.itemsize > 1:
        low = float(netCDF4.default_fillvals[stored.str[1:]]) + 1  # what was never written
    with suppress(TypeError, ValueError):
        stated = [array.attrs.get("valid_min", low), array.attrs.get("valid_max", high)]
        low, high = map(float, array.attrs.get("valid_range", stated))
    return low, high


def _check_sizes(raw: netCDF4.Dataset, label: str) -> None:
    """A file of a few bytes can declare any size, and coordinates are loaded on opening."""
    limits.require_at_most(len(raw.variables), limits.COLUMNS, f"variables in {label}", _SMALLER)
    for name, dimension in raw.dimensions.items():
        what = f"steps along '{name}' in {label}"
        limits.require_at_most(len(dimension), limits.ROWS, what, _SMALLER)
    coordinates = 0
    for name, variable in raw.variables.items():
        count, item = math.prod(variable.shape), np.dtype(variable.dtype).itemsize
        if variable.dtype is str or "since" in str(getattr(variable, "units", "")):
            coordinates += count * 64 * (variable.dtype is str or variable.ndim == 1)
        elif name in raw.dimensions or (_HELPER_NAME.fullmatch(name) and variable.ndim < 3):
            coordinates += count * 8
        if isinstance(chunk := variable.chunking(), list):
            require_loadable(math.prod(chunk) * item, label)
    require_loadable(coordinates, label)
    if raw.groups and not raw.variables:
        raise InputError(
            f"{label} keeps its variables in groups, and Hawk reads the top level. "
            "Save the group that you need as a file of its own."
        )
