"""Figures of `causal_map`."""

import textwrap

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import BoundaryNorm, ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from hawk.core.finding import Finding
from hawk.core.wording import counted, listed
from hawk.data.series.lagged import lags_in_words
from hawk.plotting.maps import MASKED, colour_scale, draw_map, map_dimensions, map_shape
from hawk.plotting.style import GREY, INK, PALETTE, new_figure, remark_figure, short
from hawk.processes.causal_map.result import CausalMapAnswer

_WIDTH = 10  # inches
_MOST_MAPS = 12  # in one figure; the NetCDF file holds the rest


def driver_maps(finding: Finding[CausalMapAnswer, xr.Dataset]) -> Figure:
    """One map for each driver, with each cell at its strongest lag."""
    maps, drivers = finding.details, finding.answer.drivers
    panels = [
        (f"{short(one.name, 24)}: {counted(one.cells, 'cell')}", maps.sel(driver=one.name))
        for one in drivers[:_MOST_MAPS]
    ]
    title = f"Where each driver acts on {short(maps.target)}, at its strongest lag"
    if len(panels) < len(drivers):
        title += f" (the widest {len(panels)} of {len(drivers)} drivers)"
    return _strength_maps(maps, title, panels)


def lag_maps(finding: Finding[CausalMapAnswer, xr.Dataset]) -> Figure:
    """One map for each driver and lag; of many, those with the most significant cells."""
    maps, rows = finding.details, finding.answer.lags
    widest = sorted(np.argsort([-row.cells for row in rows], kind="stable")[:_MOST_MAPS])
    panels = [
        (
            f"{short(row.driver, 20)}, {lags_in_words([row.lag], maps.step)}",
            maps.sel(driver=row.driver, lag=row.lag),
        )
        for row in (rows[at] for at in widest)
    ]
    title = f"Drivers of {short(maps.target)}, lag by lag"
    if len(panels) < len(rows):
        title += f" (the widest {len(panels)} of {len(rows)} maps)"
    lags = len({row.lag for row in rows})
    is_whole = len(panels) == len(rows) and lags <= 4
    return _strength_maps(maps, title, panels, lags if is_whole else 3)


def leading_map(finding: Finding[CausalMapAnswer, xr.Dataset]) -> Figure:
    """The strongest significant driver of each cell."""
    maps = finding.details
    shown = _strongest(maps, maps)
    leaders = sorted(finding.answer.drivers, key=lambda one: -one.cells_leading)
    names = [one.name for one in leaders if one.cells_leading]
    colours = dict(zip(names, PALETTE, strict=False))
    keys = [(short(name, 30), colour) for name, colour in colours.items()]
    keys += [("another driver", INK), ("no significant driver", "white"), ("skipped", MASKED)]
    places = {name: place for place, name in enumerate(colours)}
    codes = np.vectorize(lambda name: places.get(name, len(places)))(shown.driver)
    codes = np.where(shown.significant, codes, len(places) + 1)
    codes = np.where(shown.strength.isnull(), len(places) + 2, codes)

    title = f"The leading driver of {short(maps.target)}{_beyond_the_map(maps)}"
    figure, (axes,) = _page(maps, title, 1, 1)
    norm = BoundaryNorm(np.arange(len(keys) + 1) - 0.5, len(keys))
    scale = ScalarMappable(norm, ListedColormap([colour for _, colour in keys]))
    draw_map(axes, shown.strength.copy(data=codes), scale)
    patches = [
        Patch(facecolor=colour, edgecolor=GREY, label=f" {label}")  # a leading _ would hide it
        for code, (label, colour) in enumerate(keys)
        if (codes == code).any()
    ]
    figure.legend(handles=patches, loc="outside lower center", ncols=min(len(patches), 4))
    return figure


def skill_map(finding: Finding[CausalMapAnswer, xr.Dataset]) -> Figure:
    maps = finding.details
    title = f"What the drivers add to the forecast of {short(maps.target)}"
    gain = maps.r2_gain.mean(others := _other_dimensions(maps))
    if others:
        title += f", as a mean over {listed(short(name, 20) for name in others)}"
    if gain.isnull().all():
        return remark_figure(title, "There are too few test rows to tell.")
    figure, (axes,) = _page(maps, title, 1, 1)
    scale = colour_scale(gain.clip(min=-1), centred=True)
    draw_map(axes, gain, scale)
    _colour_bar(figure, scale, "Gain in test R² over the cell's own past")
    return figure


def _strength_maps(
    maps: xr.Dataset, title: str, panels: list[tuple[str, xr.Dataset]], across: int = 0
) -> Figure:
    across = min(across or (2 if len(panels) <= 4 else 3), len(panels))
    figure, grid = _page(maps, title + _beyond_the_map(maps), len(panels), across)
    shown = [_strongest(maps, part) for _, part in panels]
    # Short of the darkest colours, on which hatching cannot be seen.
    scale = colour_scale(1.25 * np.array([part.strength for part in shown]), centred=True)
    for axes, (name, _), part in zip(grid, panels, shown, strict=True):
        draw_map(axes, part.strength, scale, part.significant)
        axes.set_title(textwrap.fill(name, 120 // across), size=9, pad=3)
    label = (
        f"{maps.strength.long_name.capitalize()}. Hatched or ringed: "
        f"{maps.significant.long_name}. Grey: skipped."
    )
    _colour_bar(figure, scale, label)
    return figure


def _page(maps: xr.Dataset, title: str, count: int, across: int) -> tuple[Figure, list[Axes]]:
    shape = map_shape(maps.r2.isel(dict.fromkeys(_other_dimensions(maps), 0)))
    down = -(-count // across)
    width = min(_WIDTH, max(7, across * (5 / shape + 0.6)))
    figure = new_figure(width, down * (min((width / across - 0.6) * shape, 5) + 0.55) + 1.1, title)
    return figure, [figure.add_subplot(down, across, at + 1) for at in range(count)]


def _colour_bar(figure: Figure, scale: ScalarMappable, label: str) -> None:
    figure.colorbar(scale, ax=figure.axes, location="bottom", aspect=45, shrink=0.7, label=label)


def _other_dimensions(maps: xr.Dataset) -> list[str]:
    """Levels, members and whatever else a map cannot show."""
    return [str(name) for name in maps.r2.dims if name not in map_dimensions(maps.r2)]


def _beyond_the_map(maps: xr.Dataset) -> str:
    others = listed(short(name, 20) for name in _other_dimensions(maps))
    return f", at the {others} where the link is strongest" if others else ""


def _strongest(maps: xr.Dataset, part: xr.Dataset) -> xr.Dataset:
    """In each place on the map, the strongest significant link, or else the strongest."""
    links = part[["strength", "significant"]]
    hidden = [name for name in links.strength.dims if name not in map_dimensions(maps.r2)]
    if not hidden:
        return links
    size = abs(links.strength).fillna(-1)
    return links.isel((size + links.significant * (size.max() + 1)).argmax(hidden))
