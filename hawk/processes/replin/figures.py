"""Figures of `replin`."""

import numpy as np
from matplotlib.figure import Figure

from hawk.core.finding import Finding
from hawk.plotting.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PALE,
    VERMILION,
    new_figure,
    remark_figure,
    short,
)
from hawk.processes.replin.method import Learned
from hawk.processes.replin.training import METHODS

_MARKS = {"replin": (BLUE, "o"), "erm": (VERMILION, "s"), "erm_resampled": (GREEN, "^")}
_MEASURES = {"hsic": "Normalised HSIC", "kcc": "Kernel canonical correlation"}
_MOST_LABELS, _MOST_EDGES = 12, 6


def accuracy(finding: Finding) -> Figure:
    table = finding.tables["accuracy"].head(_MOST_LABELS * len(METHODS))
    title = "Accuracy with and without intervention"
    if not finding.data.rows_test:
        return remark_figure(title, "No rows were held out.")
    figure = new_figure(7.5, 1.4 + 0.28 * len(table), title)
    axes = figure.subplots()
    places = np.arange(len(table)) + np.arange(len(table)) // len(METHODS) * 0.6
    seen, done = (100 * table[name].to_numpy(float) for name in ("observational", "interventional"))
    axes.hlines(places, seen, done, color=PALE, linewidth=4)
    axes.plot(seen, places, "o", color=GREY, mfc="white", ms=8, label="Observational test rows")
    axes.plot(done, places, "D", color=BLUE, ms=5, label="Interventional test rows")
    names = zip(table["label"], table["method"], strict=True)
    axes.set_yticks(places, [f"{short(label, 30)}: {METHODS[method]}" for label, method in names])
    axes.set(xlabel="Rows predicted correctly [%]", ylim=(places[-1] + 0.7, -0.7))
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def accuracy_against_dependence(finding: Finding) -> Figure:
    links = finding.tables["dependence"]
    title = "Accuracy against dependence, where an edge was cut"
    if links.empty:
        return remark_figure(title, "Too few test rows have an intervention that cuts an edge.")
    scores = finding.tables["interventions"].set_index(["intervened", "label"]).sort_index()
    edges = [*links.groupby(["cause", "effect"], sort=False)]
    if len(edges) > _MOST_EDGES:
        title += f" (the first {_MOST_EDGES} of {len(edges)})"
    edges = edges[:_MOST_EDGES]
    figure = new_figure(8, 1.1 + 2.4 * len(edges), title)
    grid = figure.subplots(len(edges), 2, sharex=True, sharey="row", squeeze=False)
    for panels, ((cause, effect), own) in zip(grid, edges, strict=True):
        own, heights = own.set_index("method"), 100 * scores.loc[effect, cause]
        for axes, name in zip(panels, _MEASURES, strict=True):
            for method, (colour, marker) in _MARKS.items():
                place = own[name][method], heights[method]
                axes.plot(*place, marker, color=colour, ms=8, label=METHODS[method])
            chance = own[f"{name}_baseline"].mean()
            axes.axvline(chance, color=GREY, linestyle="--", label="With shuffled rows")
            axes.margins(y=0.15)
        title = f"{short(cause, 20)} → {short(effect, 20)}"
        panels[0].set(title=title, ylabel="Cause predicted correctly [%]")
    for axes, title in zip(grid[-1], _MEASURES.values(), strict=True):
        axes.set(xlabel=f"{title} of the features", xlim=(-0.03, 1.03))
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def histograms(finding: Finding) -> Figure:
    learned: Learned = finding.details
    if not finding.data.rows_test:
        return remark_figure("Learned features, by regime", "No rows were held out.")
    at = learned.exposed
    figure = new_figure(8, 6, f"Learned features of {short(learned.task.labels[at])}, by regime")
    grid = figure.subplots(len(METHODS), 3)
    styles = (
        {"color": ORANGE, "alpha": 0.6, "fill": True},
        {"color": BLUE, "linewidth": 1.5},
    )
    for panels, (method, features) in zip(grid, learned.representations.items(), strict=True):
        for axes, values in zip(panels, features[:, at].T, strict=False):
            edges = np.histogram_bin_edges(values.astype(float), 30)
            for (regime, rows), style in zip(
                learned.task.test.regimes.items(), styles, strict=True
            ):
                shares = 100 * np.histogram(values[rows], edges)[0] / max(rows.sum(), 1)
                axes.stairs(shares, edges, label=f"{regime.capitalize()} test rows", **style)
        panels[0].set(title=METHODS[method], ylabel="Rows [%]")
    for number, axes in enumerate(grid[-1], 1):
        axes.set_xlabel(f"Feature {number}")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure
