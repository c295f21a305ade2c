"""Figures of `cfl`."""

import textwrap

import networkx as nx
import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from hawk.core.finding import Finding
from hawk.plotting.diagram import draw_graph
from hawk.plotting.maps import colour_scale, draw_map, map_dimensions, map_shape
from hawk.plotting.style import (
    BLUE,
    GREEN,
    INK,
    SEQUENTIAL,
    VERMILION,
    new_figure,
    short,
    with_units,
)
from hawk.processes.cfl.macro import MacroModel
from hawk.processes.cfl.patterns import StatePattern, feature_names
from hawk.processes.cfl.result import CflAnswer, Role

_LEAST_DRAWN = 0.1
_MOST_FIELDS, _MOST_COLUMNS = 3, 25


def macro_graph(finding: Finding[CflAnswer, MacroModel]) -> Figure:
    answer, macro = finding.answer, finding.details
    table, counts = np.array(answer.table), np.array(answer.counts)
    height = min(0.75 * max(*table.shape, 3) + 1.3, 18)
    figure = new_figure(10.5, height, "Macro-states, and the chance that one goes with another")
    left, right = figure.subplots(1, 2, width_ratios=(3, 2))

    graph, places = nx.DiGraph(), {}
    for role, x, colour, axis in (("cause", 0.14, BLUE, 1), ("effect", 0.86, VERMILION, 0)):
        shares = counts.sum(axis=axis) / counts.sum()
        for state, share in enumerate(shares):
            meaning = macro.effect_meanings[state] if role == "effect" else ""
            label = f"{role} {state} ({share:.0%}) {short(meaning, 30)}"
            graph.add_node((role, state), label=label, colour=colour)
            places[role, state] = (x, 1 - (state + 0.5) / len(shares))
    for cause, effect in np.argwhere(table >= _LEAST_DRAWN):
        width = 4 * table[cause, effect]
        graph.add_edge(("cause", cause), ("effect", effect), width=width, bend=0.0)
    draw_graph(left, graph, places)
    left.set_title(f"Observed links with a chance of {_LEAST_DRAWN} or more")

    names = [f"cause {state}" for state in range(len(table))]
    if answer.causal:
        names += [
            short(f"set to {'+'.join(map(str, group))}", 24) for group in answer.causal.states
        ]
        right.axhline(len(table) - 0.5, color=GREEN, linewidth=2.5)
        table = np.vstack([table, answer.causal.table])
    _draw_table(right, table, names)
    right.set_title("Observed, and in experiments below" if answer.causal else "Observed chances")
    return figure


def _draw_table(axes: Axes, table: np.ndarray, names: list[str]) -> None:
    axes.imshow(table, cmap=SEQUENTIAL, vmin=0, vmax=1, aspect="auto")
    size = min(9, 90 / table.shape[1])
    for (row, column), chance in np.ndenumerate(table):
        if chance >= (0 if table.shape[1] <= 12 else _LEAST_DRAWN):
            colour = "white" if chance > 0.6 else INK
            axes.text(column, row, f"{chance:.2f}", ha="center", va="center", c=colour, size=size)
    axes.set_yticks(range(len(table)), names)
    axes.set(xticks=range(table.shape[1]), xlabel="Effect state")
    axes.tick_params(length=0, labelsize=max(size, 6))
    axes.spines[:].set_visible(False)


def cause_patterns(finding: Finding[CflAnswer, MacroModel]) -> Figure:
    return _patterns(finding, "cause")


def effect_patterns(finding: Finding[CflAnswer, MacroModel]) -> Figure:
    return _patterns(finding, "effect")


def _patterns(finding: Finding[CflAnswer, MacroModel], role: Role) -> Figure:
    patterns = finding.details.patterns[role]
    is_map = [p.variable.is_field and _is_mappable(p.variable.template) for p in patterns]
    fields = [pattern for pattern, drawn in zip(patterns, is_map, strict=True) if drawn]
    columns = [pattern for pattern, drawn in zip(patterns, is_map, strict=True) if not drawn]
    title, count = f"What each {role} state looks like", len(patterns[0].mean)
    if len(fields) > _MOST_FIELDS:
        title += f", in the first {_MOST_FIELDS} fields"
    fields = fields[:_MOST_FIELDS]
    heights = [_grid(_flat(p.mean)[0], count)[2] for p in fields]
    if columns:
        heights.append(0.26 * min(sum(p.importance.size for p in columns), _MOST_COLUMNS) + 1.1)
    figure = new_figure(10, min(sum(heights), 40) + 0.4, title)
    panels = figure.subfigures(len(heights), height_ratios=heights, squeeze=False)[:, 0]
    for panel, pattern in zip(panels, fields, strict=False):
        _draw_field(panel, pattern, with_units(pattern.variable.name, finding.data))
    if columns:
        _draw_columns(panels[-1], columns, role)
    return figure


def _is_mappable(template: xr.DataArray) -> bool:
    """A grid, or stations whose one dimension has both a latitude and a longitude."""
    return len(map_dimensions(template.expand_dims("one"))) == 1 or template.ndim >= 2


def _flat(by_state: xr.DataArray) -> xr.DataArray:
    """Averaged over levels, and whatever else a map cannot show."""
    shown = (by_state.dims[0], *map_dimensions(by_state[0]))
    return by_state.mean([name for name in by_state.dims if name not in shown])


def _grid(field: xr.DataArray, count: int) -> tuple[int, int, float]:
    """The rows and columns of maps in each half of the page, and their height in inches."""
    shape = map_shape(field)
    across = 1 if shape < 0.45 or count == 1 else 2 if count <= 8 else 3
    down = -(-count // across)
    return down, across, down * (min(4.2 / across * shape, 2.5) + 0.3) + 1.2


def _draw_field(panel: SubFigure, pattern: StatePattern, name: str) -> None:
    down, across, _ = _grid(_flat(pattern.mean)[0], len(pattern.mean))
    left, right = panel.subfigures(1, 2, squeeze=False)[0]
    for half, kind, whole in ((left, "mean", pattern.mean), (right, "anomaly", pattern.anomaly)):
        maps = _flat(whole)
        scale = colour_scale(maps, centred=kind == "anomaly")
        grid = half.subplots(down, across, sharex=True, sharey=True, squeeze=False).ravel()
        for state, axes in enumerate(grid):
            if state < len(maps):
                draw_map(axes, maps[state], scale)
                axes.set_title(f"State {state}", size=9, pad=3)
                axes.label_outer()
            else:
                axes.set_axis_off()
        over = [short(str(d), 20) for d in whole.dims if d not in maps.dims]
        label = f"{kind.title()} of {name}" + (f", over all {', '.join(over)}" if over else "")
        half.colorbar(scale, ax=grid, location="bottom", aspect=35, label=textwrap.fill(label, 60))


def _draw_columns(panel: SubFigure, patterns: list[StatePattern], role: Role) -> None:
    count = len(patterns[0].mean)
    names = np.array([name for pattern in patterns for name in feature_names(pattern.variable)])
    means = np.hstack([p.mean.to_numpy().reshape(count, -1) for p in patterns])
    anomalies = np.hstack([p.anomaly.to_numpy().reshape(count, -1) / p.spread for p in patterns])
    importance = np.concatenate([p.importance.to_numpy().ravel() for p in patterns])
    shown = np.argsort(-importance, kind="stable")[:_MOST_COLUMNS]

    axes, scale = panel.add_subplot(), colour_scale(anomalies[:, shown], centred=True)
    axes.imshow(scale.to_rgba(anomalies[:, shown].T), aspect="auto")
    for (state, row), mean in np.ndenumerate(means[:, shown] if count <= 12 else []):
        is_dark = abs(anomalies[state, shown[row]]) > 0.6 * scale.get_clim()[1]
        colour = "white" if is_dark else INK
        axes.text(state, row, f"{mean:.4g}", ha="center", va="center", c=colour, size=8)
    axes.set_yticks(range(len(shown)), [short(name) for name in names[shown]])
    axes.set(xticks=range(count), xlabel=f"{role.title()} state")
    some = f" of the {len(shown)} most important columns" if len(shown) < len(names) else ""
    axes.set_title(f"Means{some}, coloured by their anomaly in standard deviations")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    panel.colorbar(scale, ax=axes, aspect=max(len(shown), 4))
