"""Fields drawn as maps: regular or curved grids, stations, and plain images."""

import textwrap

import numpy as np
import xarray as xr
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.ticker import MaxNLocator

from hawk.figures.style import DIVERGING, GREY, short
from hawk.prepare.select import geographic

MASKED = "#c4cad1"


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
    axes: Axes, field: xr.DataArray, scale: ScalarMappable, dots: xr.DataArray | None = None
) -> None:
    """Draw a field with only its `map_dimensions`. Missing cells are grey; `dots` marks some."""
    x, y, values = _cells(field)
    colours = {"cmap": scale.cmap, "norm": scale.norm}
    if values.ndim == 2:
        axes.pcolormesh(x, y, values, shading="nearest", rasterized=True, **colours)  # type: ignore[arg-type]
    else:
        rim = {"edgecolors": GREY, "linewidths": 0.4 if len(x) < 500 else 0}
        size = np.clip(8000 / len(x), 2, 60)
        axes.scatter(x, y, size, values, plotnonfinite=True, **colours, **rim)  # type: ignore[arg-type]
    if dots is not None:
        marked = _cells(field.copy(data=dots.transpose(*field.dims).to_numpy()))[2].astype(bool)
        axes.plot(x[marked], y[marked], ".", color="black", markersize=1.5)

    axes.spines[:].set_visible(True)
    axes.tick_params(labelsize=8)
    is_geographic = _position(field)[0] is not None
    inches = np.divide(axes.bbox.size, axes.figure.dpi)
    for axis, room in ((axes.xaxis, inches[0] / 0.6), (axes.yaxis, inches[1] / 0.25)):
        axis.set_major_locator(
            MaxNLocator(int(np.clip(room, 3, 8)), steps=[1, 2, 3, 5, 10], integer=not is_geographic)
        )
    if is_geographic:
        axes.xaxis.set_major_formatter(lambda at, _: _degrees((at + 180) % 360 - 180, "E", "W"))
        axes.yaxis.set_major_formatter(lambda at, _: _degrees(at, "N", "S"))
    else:
        down, across = (textwrap.fill(short(name), 20) for name in map_dimensions(field))
        axes.set(xlabel=across, ylabel=down)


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
        y, x = np.indices(field.shape)
        return x, y, field.to_numpy()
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
