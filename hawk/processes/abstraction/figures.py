"""Figures of `abstraction`."""

import textwrap

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from hawk.core.finding import Finding
from hawk.plotting.diagram import draw_graph, extent, layered_positions
from hawk.plotting.style import BLUE, GREY, ORANGE, PALE, VERMILION, new_figure, short
from hawk.processes.abstraction.learned import LARGEST_ERROR, LearnedAbstraction
from hawk.processes.abstraction.result import AbstractionAnswer

_MOST_MAPS, _MOST_BARS, _MOST_TICKS = 12, 40, 40
_REMARKS = {
    "": (BLUE, "its state"),
    "tied": (ORANGE, "differs among tied optima"),
    "spare": ("#b4bcc5", "no bearing on the error"),
}


def graphs(finding: Finding[AbstractionAnswer, LearnedAbstraction]) -> Figure:
    learned = finding.details
    levels = {"low": learned.low.graph, "high": learned.high.graph}
    columns, rows = zip(*map(extent, levels.values()), strict=True)
    figure = new_figure(
        min(max(7, 1.9 * max(columns) + 1), 30),
        min(0.8 * sum(rows) + 2.6, 24),
        f"The two models, with an abstraction error of {finding.answer.error:.3f}",
    )
    axes = figure.add_subplot()
    # The low level lies above the high one. Each has room at its top for bent arrows.
    total = sum(rows) + 2
    spare = 0.6 / total
    bands = {"low": (1 - spare - rows[0] / total, rows[0] / total), "high": (0.0, rows[1] / total)}
    both, places = nx.DiGraph(), {}
    mapped = {name: target.name for target in learned.problem.targets for name in target.members}
    for (level, graph), model in zip(levels.items(), (learned.low, learned.high), strict=True):
        bottom, height = bands[level]
        axes.axhspan(bottom, bottom + height + spare, color=PALE, alpha=0.45, linewidth=0)
        axes.text(0.012, bottom + height / 2, level.title(), rotation=90, va="center", color=GREY)
        for name, (x, y) in layered_positions(graph).items():
            colour = VERMILION if level == "high" else BLUE if name in mapped else GREY
            label = f"{short(name, 40)} ({model.size([name])})"
            both.add_node((level, name), label=label, colour=colour)
            places[level, name] = (0.03 + 0.97 * x, bottom + height * y)
        both.add_edges_from(((level, cause), (level, effect)) for cause, effect in graph.edges)
    for fine, coarse in mapped.items():
        both.add_edge(("low", fine), ("high", coarse), colour=VERMILION, dashed=True)
    draw_graph(axes, both, places)
    figure.supxlabel("In brackets: the number of states", x=0.99, ha="right", size=8, color=GREY)
    return figure


def heat_maps(finding: Finding[AbstractionAnswer, LearnedAbstraction]) -> Figure:
    learned = finding.details
    targets = learned.problem.targets[:_MOST_MAPS]
    heights = [min(0.25 * len(target.space), 4) + 0.2 for target in targets]
    title = "Where each low-level state goes"
    if len(learned.problem.targets) > _MOST_MAPS:
        title += f", for the first {_MOST_MAPS} variables"
    figure = new_figure(8, sum(heights) + 1.25 * len(targets) + 0.7, title)
    panels = figure.subplots(len(targets), height_ratios=heights, squeeze=False)[:, 0]
    colours = ListedColormap(["white", *(colour for colour, _ in _REMARKS.values())])
    shown = set()
    for at, (axes, target) in enumerate(zip(panels, targets, strict=True)):
        remarks = learned.remarks(at)
        shown |= set(remarks)
        cells = np.zeros((len(target.space), target.size))
        kinds = [1 + list(_REMARKS).index(remark) for remark in remarks]
        cells[learned.solution.maps[at], np.arange(target.size)] = kinds
        lines = PALE if target.size <= 150 else "none"
        axes.pcolormesh(cells, cmap=colours, vmin=0, vmax=3, edgecolors=lines, linewidth=0.4)
        _label_cells(axes, target.low_labels, target.space.labels)
        axes.set_title(short(target.name, 70))
        axes.set_xlabel(textwrap.shorten(", ".join(map(short, target.members)), 100))
    if shown != {""}:
        keys = [Patch(color=c, label=words) for key, (c, words) in _REMARKS.items() if key in shown]
        figure.legend(handles=keys, loc="outside lower center", ncols=3)
    return figure


def _label_cells(axes: Axes, columns: list[str], rows: list[str]) -> None:
    for axis, labels, most in ((axes.xaxis, columns, _MOST_TICKS), (axes.yaxis, rows, 20)):
        ticks = np.arange(0, len(labels), -(-len(labels) // most))
        axis.set_ticks(ticks + 0.5, [short(labels[at], 34) for at in ticks], size=8)
    if min(len(columns), _MOST_TICKS) * (1 + max(map(len, columns))) > 90:
        axes.tick_params(axis="x", rotation=90)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def error_bars(finding: Finding[AbstractionAnswer, LearnedAbstraction]) -> Figure:
    errors, diagrams = np.array(finding.answer.diagram_errors), finding.details.problem.diagrams
    title = "Error by diagram" if len(errors) <= _MOST_BARS else f"The {_MOST_BARS} largest errors"
    shown = np.argsort(-errors, kind="stable")[:_MOST_BARS]
    figure = new_figure(7, 0.3 * len(shown) + 1.2, title)
    axes = figure.add_subplot()
    bars = axes.barh(range(len(shown)), errors[shown], height=0.6, color=BLUE)
    axes.bar_label(bars, fmt="%.3f", padding=3)
    axes.set_yticks(range(len(shown)), [short(diagrams[at].name, 50) for at in shown])
    axes.set(xlim=(0, LARGEST_ERROR), xlabel="Largest Jensen-Shannon distance")
    axes.invert_yaxis()
    return figure
