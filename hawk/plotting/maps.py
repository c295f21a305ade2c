"""Fields drawn as maps: regular or curved grids, stations, and plain images."""

import textwrap

import numpy as np
import xarray as xr
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator

from hawk.data.read.coordinates import geographic
from hawk.plotting.style import DIVERGING, GREY, short

MASKED = "#c4cad1"
_MOST_NAMED = 12  # stations


def map_dimensions(field: xr.DataArray) -> tuple[str, ...]:
    """The dimensions that a map shows: those of latitude and longitude, else the last two."""
    latitude, longitude = _position(field)
    if latitude is None or longitude is None:
        return tuple(map(str, field.dims[-2:]))
    return tuple(map(str, dict.fromkeys([*latitude.dims, *longitude.dims])))


def map_shape(field: xr.DataArray) -> float:
    """The height of its map over the width, kept within what a page can show."""
    x, y, _ = _cells(field)
    return float(np.clip((np.ptp(y) or 1) / (np.ptp(x) or 1), 0.2, 1.3))


def colour_scale(values: np.ndarray | xr.DataArray, centred: bool) -> ScalarMappable:
    """One scale for several maps and their colour bar. A centred one is white at zero."""
    finite = np.asarray(values, float)[np.isfinite(values)]
    low, high = (finite.min(), finite.max()) if finite.size else (0.0, 1.0)
    if centred:
        high = max(-low, high) or 1.0
        low = -high
    colours = colormaps[DIVERGING if centred else "viridis"].with_extremes(bad=MASKED)
    return ScalarMappable(Normalize(low, high), colours)


def draw_map(
    axes: Axes, field: xr.DataArray, scale: ScalarMappable, marked: xr.DataArray | None = None
) -> None:
    """Draw a field with only its `map_dimensions`. Missing cells are grey.

    `marked` cells are hatched, and marked stations get a black ring.
    """
    x, y, values = _cells(field)
    is_marked = np.zeros(values.shape, bool) if marked is None else _cells(marked)[2] > 0
    colours = {"cmap": scale.cmap, "norm": scale.norm}
    if values.ndim == 2:
        # A single row has no neighbours to give it a height.
        edges = (x, y) if len(values) > 1 else (np.arange(x.size + 1) - 0.5, [-0.5, 0.5])
        mesh = axes.pcolormesh(*edges, values, rasterized=True, **colours)  # type: ignore[arg-type]
        _hatch(axes, np.asarray(mesh.get_coordinates()), is_marked)
    else:
        size = np.clip(8000 / len(x), 2, 60)
        rim = {"edgecolors": GREY, "linewidths": 0.4 if len(x) < 500 else 0}
        axes.scatter(x, y, size, values, plotnonfinite=True, **colours, **rim)  # type: ignore[arg-type]
        ring = {"facecolors": "none", "edgecolors": "black", "linewidths": size**0.5 / 6}
        axes.scatter(x[is_marked], y[is_marked], 2 * size, **ring)
        axes.margins(0.12, 0.2)

    axes.spines[:].set_visible(True)
    axes.tick_params(labelsize=8)
    is_geographic = _position(field)[0] is not None
    inches = np.divide(axes.bbox.size, axes.figure.dpi)
    for axis, room in ((axes.xaxis, inches[0] / 0.6), (axes.yaxis, inches[1] / 0.25)):
        is_wide = is_geographic and np.ptp(axis.get_view_interval()) > 100
        steps = [1.5, 3, 4.5, 6, 9] if is_wide else [1, 2, 3, 5, 10]
        bins = int(np.clip(room, 3, 8))
        axis.set_major_locator(MaxNLocator(bins, steps=steps, integer=not is_geographic))
    if is_geographic:
        axes.xaxis.set_major_formatter(lambda at, _: _degrees((at + 180) % 360 - 180, "E", "W"))
        axes.yaxis.set_major_formatter(lambda at, _: _degrees(at, "N", "S"))
    else:
        *down, across = (textwrap.fill(short(name), 20) for name in map_dimensions(field))
        axes.set(xlabel=across, ylabel="".join(down))
        axes.yaxis.set_visible(bool(down))
    if field.ndim == 1 and field.size <= _MOST_NAMED:
        _name_stations(axes, field, x.ravel(), y.ravel())


def _name_stations(axes: Axes, field: xr.DataArray, x: np.ndarray, y: np.ndarray) -> None:
    texts = [own for own in field.coords.values() if own.ndim and own.dtype.kind in "OUT"]
    for own in texts[:1]:
        names = [short(str(name), 14) for name in own.to_numpy()]
        if _position(field)[0] is None:
            axes.set_xticks(x, names, rotation=90)
            return
        for name, place in zip(names, zip(x, y, strict=True), strict=True):
            axes.annotate(name, place, (0, 7), textcoords="offset points", ha="center", size=7)


def _hatch(axes: Axes, corners: np.ndarray, is_marked: np.ndarray) -> None:
    """One patch for all cells, so that the lines run on from each to the next."""
    row, column = (at[:, None] for at in np.nonzero(is_marked))
    if len(row):
        path = Path.make_compound_path_from_polys(
            corners[row + np.array([0, 0, 1, 1]), column + np.array([0, 1, 1, 0])]
        )
        hatching = PathPatch(path, fill=False, linewidth=0, hatch="////", edgecolor="black")
        hatching.set(hatch_linewidth=0.4, rasterized=len(row) > 2000, in_layout=False)
        axes.add_artist(hatching)


def _position(field: xr.DataArray) -> tuple[xr.DataArray, xr.DataArray] | tuple[None, None]:
    names = [geographic(field, which) for which in ("latitude", "longitude")]
    found = [field[name] for name in names if name and field[name].ndim]
    if len(found) == 2 and all(np.isfinite(own).all() for own in found):
        return found[0], found[1]
    return None, None


def _cells(field: xr.DataArray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where each cell lies, and its value."""
    latitude, longitude = _position(field)
    if latitude is None or longitude is None:
        values = np.atleast_2d(field.to_numpy())
        x, y = np.meshgrid(np.arange(values.shape[1]), np.arange(values.shape[0]))
        return x, y, values
    dims = map_dimensions(field)
    y, x, values = (a.transpose(*dims).to_numpy() for a in xr.broadcast(latitude, longitude, field))
    # Cut the globe in the widest gap, so that a region across 0° or 180° stays in one piece.
    around = np.unique(x % 360)
    gaps = np.diff(around, append=around[0] + 360)
    if gaps.max() > 1.5 * np.median(gaps):
        west = around[(gaps.argmax() + 1) % len(around)]
        x = x % 360 + np.where(x % 360 < west, 360, 0)
    if latitude.ndim == longitude.ndim == 1 and values.ndim == 2:
        order = np.ix_(y[:, 0].argsort(), x[0].argsort())
        return x[order], y[order], values[order]
    return np.unwrap(x, period=360) if x.ndim == 2 else x, y, values


def _degrees(value: float, positive: str, negative: str) -> str:
    value = round(value, 6)
    side = "" if value in (0, -180) else positive if value > 0 else negative
    return f"{abs(value):g}°{side}"
