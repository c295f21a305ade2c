"""The area-weighted mean of a field."""

import math
import re

import numpy as np
import xarray as xr

from hawk.core import limits
from hawk.data.prepare.directions import as_angles, as_vectors
from hawk.data.read.coordinates import geographic
from hawk.data.read.netcdf import loaded, require_loadable

_VALUES_AT_ONCE = 4_000_000


def cell_areas(dataset: xr.Dataset, name: str, label: str) -> xr.Variable | None:
    """The relative area of each cell of a variable; None if it is not a field, as with stations."""
    array = dataset[name]
    found = [geographic(dataset, which) for which in ("latitude", "longitude")]
    latitude, longitude = (
        dataset[own]
        if own and dataset[own].ndim and set(dataset[own].dims) <= set(array.dims)
        else None
        for own in found
    )
    if latitude is not None and longitude is not None:
        if latitude.dims == longitude.dims and latitude.ndim == 1 and not _stated(dataset, array):
            return None
        cells = math.prod(dataset.sizes[d] for d in {*latitude.dims, *longitude.dims})
        limits.require_at_most(cells, limits.VALUES // 5, f"cells in {label}", "Cut out a region.")
    if measure := _stated(dataset, array):
        return xr.Variable(dataset[measure].dims, loaded(dataset[measure], label)).fillna(0)
    if latitude is not None and longitude is not None and latitude.ndim == longitude.ndim == 2:
        return _curved(latitude, longitude.transpose(*latitude.dims), label)
    sides = [
        xr.Variable(axis.dims, _widths(dataset, axis, axis is latitude, label))
        for axis in (latitude, longitude)
        if axis is not None and axis.ndim == 1
    ]
    return math.prod(sides[1:], start=sides[0]) if sides else None


def area_mean(
    array: xr.DataArray,
    areas: xr.Variable,
    time: str,
    label: str,
    missing_value: float | None,
    turn: float,
) -> np.ndarray:
    """One value for each time, over the cells that have one. The field is read in slices.

    With a full `turn`, it holds directions.
    """
    require_loadable(array.nbytes, label)
    weights = (
        areas.transpose(*(d for d in array.dims if d != time)).to_numpy().astype(float).ravel()
    )
    stored = array.encoding.get("preferred_chunks", {}).get(time, 1)
    stride = max(1, _VALUES_AT_ONCE // len(weights) // stored) * stored
    means = []
    for start in range(0, array.sizes[time], stride):
        block = loaded(array.isel({time: slice(start, start + stride)}), label, missing_value)
        block = np.moveaxis(block, array.get_axis_num(time), 0).reshape(-1, len(weights))
        if turn:
            block = as_vectors(np.where(np.abs(block) <= turn, block, np.nan), turn)
        total, area = np.einsum("tc,c->t", block, weights), weights.sum()
        if np.isnan(total).any():
            present = ~np.isnan(block)
            total = np.einsum("tc,c->t", np.where(present, block, 0), weights)
            area = np.einsum("tc,c->t", present, weights)
        means.append(total * np.where(area > 0, 1, np.nan) / np.where(area > 0, area, 1))
    return as_angles(np.concatenate(means), turn) if turn else np.concatenate(means)


def _stated(dataset: xr.Dataset, array: xr.DataArray) -> str | None:
    measures = array.attrs.get("cell_measures") or array.encoding.get("cell_measures", "")
    found = re.search(r"area: *(\S+)", str(measures))
    if found and found[1] in dataset.variables and dataset[found[1]].ndim:
        return found[1] if set(dataset[found[1]].dims) < set(array.dims) else None
    return None


def _widths(dataset: xr.Dataset, axis: xr.DataArray, is_latitude: bool, label: str) -> np.ndarray:
    centres = np.radians(loaded(axis, label).astype(float))
    bounds = str(axis.attrs.get("bounds") or axis.encoding.get("bounds"))
    if bounds in dataset.variables and dataset[bounds].shape == (len(centres), 2):
        edges = np.radians(loaded(dataset[bounds], label).astype(float))
        edges = np.sin(edges) if is_latitude else np.unwrap(edges)
        widths = np.abs(edges[:, 1] - edges[:, 0])
        if (widths > 0).all():
            return widths
    if len(centres) == 1:
        return np.ones(1)
    # The nearer neighbour gives the width, so that a jump across a cut in the grid adds none.
    gaps = np.abs(np.diff(np.unwrap(centres)))
    widths = np.minimum(np.r_[gaps[0], gaps], np.r_[gaps, gaps[-1]])
    return widths * np.cos(centres) if is_latitude else widths


def _curved(latitude: xr.DataArray, longitude: xr.DataArray, label: str) -> xr.Variable:
    """From how far apart the cells' centres lie on the sphere."""
    north, east = (np.radians(loaded(axis, label).astype(float)) for axis in (latitude, longitude))
    if min(north.shape) < 2:
        return xr.Variable(latitude.dims, np.ones(north.shape))
    points = np.dstack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])
    spanned = np.cross(np.gradient(points, axis=0), np.gradient(points, axis=1))
    return xr.Variable(latitude.dims, np.nan_to_num(np.linalg.norm(spanned, axis=-1)))
