"""Which coordinates place a value on the globe, and which dimension counts the samples."""

import re
from collections import Counter
from collections.abc import Iterable

import pandas as pd
import xarray as xr

SPELLINGS = {"latitude": r"(nav_|x)?lat(itude)?", "longitude": r"(nav_|x)?lon(g|gitude)?"}
_UNITS = {"latitude": r"degrees?_?n(orth)?", "longitude": r"degrees?_?e(ast)?"}
_USUAL_DIMENSIONS = ("time", "row", "sample", "samples", "obs", "index")


def geographic(data: xr.Dataset | xr.DataArray, which: str) -> str | None:
    """The name of the `latitude` or the `longitude`, by the CF rules or the usual names."""
    variables = data.variables if isinstance(data, xr.Dataset) else data.coords
    for name, variable in variables.items():
        is_meant = (
            re.fullmatch(SPELLINGS[which], str(name), re.IGNORECASE)
            or str(variable.attrs.get("standard_name")) == which
            or re.fullmatch(_UNITS[which], str(variable.attrs.get("units")), re.IGNORECASE)
        )
        is_bounds = str(name).endswith(("bnds", "bounds"))
        if is_meant and not is_bounds and variable.dtype.kind in "fiu" and variable.ndim <= 2:
            return str(name)
    return None


def usual_dimension(dataset: xr.Dataset, dimensions: Iterable[object]) -> str | None:
    """The one that has dates, or a name that is given to samples."""
    names = list(map(str, dimensions))
    dated = [name for name in names if is_dated(dataset, name)]
    named = [name for name in names if name.lower().rstrip("_") in _USUAL_DIMENSIONS]
    return next(iter(dated + named), None)


def sample_dimension(dataset: xr.Dataset) -> str:
    """The usual one, else the one that most variables start with. Empty if there is none."""
    leading = Counter(str(own.dims[0]) for own in dataset.data_vars.variables.values() if own.ndim)
    commonest = max(leading, key=leading.__getitem__, default="")
    return usual_dimension(dataset, dataset.dims) or commonest


def is_dated(dataset: xr.Dataset, dimension: str) -> bool:
    return isinstance(dataset.indexes.get(dimension), pd.DatetimeIndex | xr.CFTimeIndex)


def is_time(dataset: xr.Dataset, dimension: str) -> bool:
    """With dates or without."""
    return is_dated(dataset, dimension) or dimension.lower().rstrip("_") == "time"
