"""PCMCI+'s links, as a process graph and as a time-series graph."""

from collections import defaultdict
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from hawk.core.finding import DataRecord
from hawk.graph.causal_graph import CausalGraph, Link, LinkType
from hawk.plotting.style import BLUE, GREY, INK, VERMILION, new_figure, with_units

_MOST_VARIABLES, _MOST_LINKS = 48, 150
_CROWDED = 25  # from this many links, those that miss the target step back


class _EdgeStyle(NamedTuple):
    arrow: str
    line: Any
    meaning: str


_STYLES: dict[LinkType, _EdgeStyle] = {
    "directed": _EdgeStyle("-|>", "solid", ""),
    "undirected": _EdgeStyle("-", (0, (4, 2)), "direction unknown"),
    "conflicting": _EdgeStyle("-", (0, (1, 1.5)), "directions conflict"),
    "confounded": _EdgeStyle("<|-|>", (0, (4, 1, 1, 1)), "hidden common cause"),
    "directed_or_confounded": _EdgeStyle("-|>", (0, (7, 2)), "cause or hidden cause"),
}


def process_graph(whole: CausalGraph, data: DataRecord) -> Figure:
    graph, note = _drawable(whole)
    labels = [with_units(name, data) for name in graph.names]
    count, reach = len(labels), 0.25 + 0.075 * max(map(len, labels))
    radius, spokes = max(1.7, 0.105 * count), count > 12
    above = 0.8 * reach if spokes else 0.45
    width, height = max(7.0, 2 * (radius + reach)), 2 * (radius + above) + 1.1
    title = f"Causal graph from PCMCI+, with lags up to {graph.max_lag}{note}"
    figure = new_figure(width, height, title, laid_out=False)
    # One unit of the axes is one inch.
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-width / 2, width / 2))
    axes.set_ylim(-height / 2 - 0.15, height / 2 - 0.15)
    axes.set_axis_off()
    order = [graph.target, *(name for name in graph.names if name != graph.target)]
    angles = {name: 2 * np.pi * position / count for position, name in enumerate(order)}
    places = {name: radius * np.array([np.cos(at), np.sin(at)]) for name, at in angles.items()}
    for name, label in zip(graph.names, labels, strict=True):
        (x, y), left = places[name] * (1 + 0.17 / radius), places[name][0] < -1e-9
        axes.text(
            x,
            y,
            label,
            ha="right" if left else "left",
            va="center",
            rotation=np.degrees(angles[name]) + 180 * left if spokes else 0,
            rotation_mode="anchor",
            weight="bold" if name == graph.target else "normal",
        )
    fills = [INK if name == graph.target else "white" for name in places]
    xs, ys = np.transpose([*places.values()])
    axes.scatter(xs, ys, s=150, c=fills, edgecolors=INK, zorder=3)

    bundles: dict[tuple[str, str, str], list[Link]] = defaultdict(list)
    for link in graph.links:
        if link.source != link.target:
            bundles[link.source, link.target, link.type].append(link)
    for (source, target, kind), links in bundles.items():
        start, end, bend = places[source], places[target], 0.12 if kind == "directed" else 0.0
        faint = len(bundles) >= _CROWDED and graph.target not in (source, target)
        _arrow(axes, start, end, links[0], bend, faint, gap=8)
        if not faint:
            # A point on the curve, nearer its start, since arrows crowd at their ends.
            sideways = bend * np.array([end[1] - start[1], start[0] - end[0]])
            x, y = start + 0.4 * (end - start) + 0.48 * sideways
            lags = ",".join(str(lag) for lag in sorted(link.lag for link in links))
            box = {"boxstyle": "square,pad=0.12", "fc": "white", "ec": "none"}
            axes.text(x, y, lags, ha="center", va="center", fontsize=8, bbox=box, zorder=4)
    _legend(figure, graph, f"Numbers are lags in {graph.step}s. ")
    return figure


def time_series_graph(whole: CausalGraph, data: DataRecord) -> Figure:
    graph, note = _drawable(whole)
    names = [*(name for name in graph.names if name != graph.target), graph.target]
    labels = [with_units(name, data) for name in names]
    width = max(7.0, 0.075 * max(map(len, labels)) + min(9, 1.3 * graph.max_lag) + 2)
    height = 2 + len(names) * (0.45 if len(names) < 15 else 0.28)
    figure = new_figure(width, height, f"Causes of the present, lag by lag{note}")
    figure.get_layout_engine().set(rect=(0, 0.65 / height, 1, 1 - 0.65 / height))  # type: ignore[union-attr, call-arg]
    axes = figure.subplots()
    lags, rows = np.meshgrid(np.arange(graph.max_lag + 1), np.arange(len(names)))
    fills = np.where(rows.ravel() == len(names) - 1, INK, "white")
    axes.scatter(-lags, rows, s=60 if graph.max_lag < 25 else 8, c=fills, edgecolors=GREY, zorder=3)
    for link in graph.links:
        start, end = (-link.lag, names.index(link.source)), (0, names.index(link.target))
        bend = -0.06 if link.lag > 1 else 0.0
        if not link.lag:  # bulge to the right, clear of the lagged links
            bend = np.sign(start[1] - end[1]) * min(0.5, 2.5 / abs(start[1] - end[1]))
        faint = len(graph.links) >= _CROWDED and graph.target not in (link.source, link.target)
        _arrow(axes, start, end, link, bend, faint, gap=5)
    ticks = range(0, graph.max_lag + 1, 1 + graph.max_lag // 13)
    axes.set_xticks([-lag for lag in ticks], [str(lag) if lag else "now" for lag in ticks])
    axes.set_yticks(range(len(names)), labels)
    axes.get_yticklabels()[-1].set_fontweight("bold")
    axes.set_xlim(-graph.max_lag - 0.2, max(0.7, 0.1 * graph.max_lag))
    axes.set(ylim=(len(names) - 0.5, -0.6), xlabel=f"{graph.step}s earlier")
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    _legend(figure, graph, "")
    return figure


def _drawable(graph: CausalGraph) -> tuple[CausalGraph, str]:
    """The graph, cut to what a page can hold: the target's links first, then the strongest."""
    links = sorted(graph.links, key=lambda link: graph.target not in (link.source, link.target))
    linked = [
        name for link in links if link.source != link.target for name in (link.source, link.target)
    ]
    shown = set([*dict.fromkeys([graph.target, *linked, *graph.names])][:_MOST_VARIABLES])
    kept = [link for link in links if link.source in shown and link.target in shown][:_MOST_LINKS]
    note = f" (the main {len(kept)} of {len(links)} links)" if len(kept) < len(links) else ""
    return replace(graph, names=[name for name in graph.names if name in shown], links=kept), note


def _arrow(
    axes: Axes, start: tuple, end: tuple, link: Link, bend: float, faint: bool, gap: float
) -> None:
    arrow = FancyArrowPatch(
        start,
        end,
        arrowstyle=_STYLES[link.type].arrow,
        connectionstyle=f"arc3,rad={bend}",
        mutation_scale=13,
        shrinkA=gap,
        shrinkB=gap,
        color=VERMILION if link.strength > 0 else BLUE,
        linewidth=0.8 + 3 * min(abs(link.strength), 1),
        linestyle=_STYLES[link.type].line,
        alpha=0.3 if faint else 1,
        zorder=1 if faint else 2,
        in_layout=False,
        clip_on=False,
    )
    axes.add_artist(arrow)


def _legend(figure: Figure, graph: CausalGraph, lead: str) -> None:
    keys = {}
    if graph.measure == "partial correlation":
        keys = {"raises": (VERMILION, "solid"), "lowers": (BLUE, "solid")}
    kinds = {link.type for link in graph.links}
    keys |= {
        one.meaning: (GREY, one.line)
        for kind, one in _STYLES.items()
        if kind in kinds and one.meaning
    }
    title = f"{lead}Width shows {graph.measure}. The target is black."
    handles = [Line2D([], [], color=colour, ls=line, lw=2) for colour, line in keys.values()]
    legend = figure.legend(handles, list(keys), loc="lower center", ncols=4, title=title)
    legend.set_in_layout(False)
