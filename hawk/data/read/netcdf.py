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

from hawk.core import limits
from hawk.core.errors import InputError
from hawk.data.read.cf_time import dated_coordinate, with_dates
from hawk.data.read.codes import FILL, extremes, is_code
from hawk.data.read.containers import require_alone, require_whole
from hawk.data.read.content import HDF5, reraise_as_input_error
from hawk.data.read.coordinates import usual_dimension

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
    low, high = _unwritten(array)
    if least <= high and most >= low:
        missing = missing | ((values >= low) & (values <= high))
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


def with_time_dimension(dataset: xr.Dataset, label: str) -> xr.Dataset:
    """A file of an archive may give its one time as a scalar coordinate (CF 5.7)."""
    name = dated_coordinate(dataset, ndim=0)
    if name is None or dated_coordinate(dataset) or usual_dimension(dataset, dataset.dims):
        return dataset
    require_loadable(dataset.nbytes, label)
    static = {own: dataset.variables[own] for own in helpers(dataset)}
    with reraise_as_input_error(label, "NetCDF"):
        return dataset.drop_vars(static).expand_dims(name).assign(static)


def _valid_range(array: xr.DataArray) -> tuple[float, float]:
    """In unpacked values. Its ends are stated as packed ones (CF 8.1), but not in every file."""
    encoding, stated = array.encoding, array.attrs
    if "dtype" not in encoding:
        return -FILL, FILL
    try:
        ends = stated.get("valid_range", [stated.get(f"valid_{end}") for end in ("min", "max")])
        is_whole = all(np.asarray(end).dtype.kind in "iu" for end in ends if end is not None)
        low, high = (
            float(far if end is None else end)
            for end, far in zip(ends, (-np.inf, np.inf), strict=True)
        )
    except TypeError, ValueError:
        return -FILL, FILL
    stored = np.dtype(encoding["dtype"])
    if str(encoding.get("_Unsigned")).lower() == "true" and high < 0:
        high += 256**stored.itemsize
    if _is_packed(array):
        margin = 0 if stored.kind == "f" else 0.5  # for the rounding of unpacked values
        least, most = sorted(_unpacked(array, end) for end in (low - margin, high + margin))
        # A range of another type than the packed one could be either, so both are allowed.
        low, high = (least, most) if is_whole else (min(low, least), max(high, most))
    return max(low, -FILL), min(high, FILL)


def _unwritten(array: xr.DataArray) -> tuple[float, float]:
    """The values of the library's default fill, which whole numbers have where none was written."""
    stored = np.dtype(array.encoding.get("dtype", float))
    is_replaced = _is_packed(array) and array.encoding.get("_FillValue") is not None
    if stored.kind not in "iu" or stored.itemsize == 1 or is_replaced:
        return np.inf, np.inf
    fill = float(netCDF4.default_fillvals[stored.str[1:]])
    below = 1.5 if stored.kind == "i" and not _is_packed(array) else 0.5  # the type's least too
    low, high = sorted(_unpacked(array, end) for end in (fill - below, fill + 0.5))
    return low, high


def _is_packed(array: xr.DataArray) -> bool:
    return "scale_factor" in array.encoding or "add_offset" in array.encoding


def _unpacked(array: xr.DataArray, packed: float) -> float:
    scale, offset = array.encoding.get("scale_factor", 1), array.encoding.get("add_offset", 0)
    return packed * float(np.ravel(scale)[0]) + float(np.ravel(offset)[0])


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
            coordinates += count * 64 * (variable.dtype is str or variable.ndim <= 2)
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
