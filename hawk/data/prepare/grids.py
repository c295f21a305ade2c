"""The cells of a field, and which cells of another field lie in the same places."""

import numpy as np
import pandas as pd
import xarray as xr

from hawk.core import limits
from hawk.core.wording import listed
from hawk.data.prepare.select import labels_of
from hawk.data.read.coordinates import geographic
from hawk.data.read.netcdf import loaded

MOST_CELLS = 10_000_000
_ROLES = ("latitude", "longitude")
_NEAR = 1e-3  # in degrees, or as a share of a step: above the rounding of single precision


def grid_of(dataset: xr.Dataset, name: str, time: str, label: str) -> xr.DataArray:
    """The number of each cell of a variable, with all that tells where it lies."""
    array = dataset[name]
    sizes = {dimension: size for dimension, size in array.sizes.items() if dimension != time}
    count = array.size // array.sizes[time]
    limits.require_at_most(count, MOST_CELLS, f"cells in {label}", "Cut out a region.")
    grid = xr.DataArray(np.arange(count).reshape(tuple(sizes.values())), dims=list(sizes))
    projection = array.attrs.get("grid_mapping") or array.encoding.get("grid_mapping")
    placing = {projection, *(geographic(dataset, role) for role in _ROLES), *array.coords}
    for own, variable in dataset.variables.items():
        is_label = variable.ndim == 1 and variable.dtype.kind in "OSUT"
        if (own in placing or is_label) and set(variable.dims) <= set(sizes):
            values = loaded(dataset[own], label)
            if values.dtype.kind == "S":
                values = np.char.strip(np.char.decode(values, "utf-8", "replace"))
            attributes = {key: value for key, value in variable.attrs.items() if key != "bounds"}
            grid.coords[own] = (variable.dims, values, attributes)
    return grid.assign_attrs({"grid_mapping": projection} if projection in grid.coords else {})


def same_cells(grid: xr.DataArray, other: xr.DataArray) -> np.ndarray | None:
    """The number in `other` of each cell of `grid`, or None if it lacks some.

    It may be larger, name latitude and longitude differently, and have any order.
    """
    names = {geographic(other, role): geographic(grid, role) for role in _ROLES}
    other = other.rename(
        {old: new for old, new in names.items() if old and new and new not in other.coords}
    )
    if grid.ndim == other.ndim == 1 and grid.dims[0] not in other.coords:
        other = other.rename({other.dims[0]: grid.dims[0]})
    if set(grid.dims) != set(other.dims):
        return None
    shared = [name for name in grid.coords if name in other.coords]
    shared = [name for name in shared if set(grid[name].dims) == set(other[name].dims) != set()]
    turning = geographic(grid, "longitude")
    places, used = {}, set()
    for dimension in grid.dims:
        along = [name for name in shared if grid[name].dims == (dimension,)]
        keys = [name for name in along if grid[name].dtype.kind in "OUT"]
        keys += [name for name in along if name == dimension]
        for name in keys:
            found = _places(grid[name].to_numpy(), other[name].to_numpy(), name == turning)
            if found is not None:
                places[dimension] = found
                used.add(name)
                break
        else:
            if keys or grid.sizes[dimension] != other.sizes[dimension]:
                return None
    other = other.isel(places).transpose(*grid.dims)
    for name in {geographic(grid, role) for role in _ROLES} & set(shared) - used:
        apart = (other[name].variable - grid[name].variable + 180) % 360 - 180
        if (abs(apart) > 10 * _NEAR).any():
            return None
    return other.to_numpy().ravel()


def grid_in_words(grid: xr.DataArray) -> str:
    """'36 lat (41.5 to 44.4) × 36 lon (−74 to −71)'."""
    parts = []
    for dimension in map(str, grid.dims):
        labels = labels_of(grid.coords.to_dataset().assign(_=grid), dimension, "")
        is_named = not labels[0].lstrip("-")[:1].isdigit()
        span = listed(labels, most=4) if is_named else f"{labels[0]} to {labels[-1]}"
        parts.append(f"{len(labels):,} {dimension} ({span})")
    return " × ".join(parts) or "a single value"


def _places(wanted: np.ndarray, known: np.ndarray, turns: bool) -> np.ndarray | None:
    if np.array_equal(wanted, known):
        return np.arange(len(known))
    are_numbers = wanted.dtype.kind in "fiu" and known.dtype.kind in "fiu"
    if are_numbers and turns:
        wanted, known = ((values.astype(float) + 180.1234) % 360 for values in (wanted, known))
    index = pd.Index(known.astype(float) if are_numbers else known)
    if not index.is_unique or index.hasnans:
        return None
    index, order = index.sort_values(return_indexer=True)
    if are_numbers:
        near = 10 * _NEAR * np.diff(index).min() if known.dtype.kind == "f" else 0
        found = index.get_indexer(pd.Index(wanted.astype(float)), "nearest", tolerance=near)
    else:
        found = index.get_indexer(pd.Index(wanted))
    return order[found] if (found >= 0).all() else None
