"""Figures of `replin`."""

from itertools import product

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
from hawk.processes.replin.method import TrainedNetworks
from hawk.processes.replin.result import ReplinAnswer, TrainingMethod
from hawk.processes.replin.training import METHODS

_MARKS: dict[TrainingMethod, tuple[str, str]] = {
    "replin": (BLUE, "o"),
    "erm": (VERMILION, "s"),
    "erm_resampled": (GREEN, "^"),
}
_MEASURES = ("Normalised HSIC", "Kernel canonical correlation")
_MOST_LABELS, _MOST_EDGES = 12, 6


def accuracy(finding: Finding[ReplinAnswer, TrainedNetworks]) -> Figure:
    lines = list(product(finding.details.task.labels[:_MOST_LABELS], METHODS))
    title = "Accuracy with and without intervention"
    if not finding.data.rows_test:
        return remark_figure(title, "No rows were held out.")
    figure = new_figure(7.5, 1.4 + 0.28 * len(lines), title)
    axes = figure.subplots()
    places = np.arange(len(lines)) + np.arange(len(lines)) // len(METHODS) * 0.6
    shares = [finding.answer.accuracy[method][label] for label, method in lines]
    observational, interventional = (
        100 * np.array([(own.observational, own.interventional) for own in shares]).T
    )
    axes.hlines(places, observational, interventional, color=PALE, linewidth=4)
    axes.plot(
        observational, places, "o", color=GREY, mfc="white", ms=8, label="Observational test rows"
    )
    axes.plot(interventional, places, "D", color=BLUE, ms=5, label="Interventional test rows")
    axes.set_yticks(places, [f"{short(label, 30)}: {METHODS[method]}" for label, method in lines])
    axes.set(xlabel="Rows predicted correctly [%]", ylim=(places[-1] + 0.7, -0.7))
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def accuracy_against_dependence(finding: Finding[ReplinAnswer, TrainedNetworks]) -> Figure:
    trained, task = finding.details, finding.details.task
    edges = [*zip(*(finding.answer.dependence[method].edges for method in _MARKS), strict=True)]
    title = "Accuracy against dependence, where an edge was cut"
    if not edges:
        return remark_figure(title, "Too few test rows have an intervention that cuts an edge.")
    if len(edges) > _MOST_EDGES:
        title += f" (the first {_MOST_EDGES} of {len(edges)})"
    edges = edges[:_MOST_EDGES]
    figure = new_figure(8, 1.1 + 2.4 * len(edges), title)
    grid = figure.subplots(len(edges), 2, sharex=True, sharey="row", squeeze=False)
    for panels, by_method in zip(grid, edges, strict=True):
        cause, effect = by_method[0].cause, by_method[0].effect
        rows = task.test.intervened == task.labels.index(effect)
        heights = [100 * trained.accuracy(m, task.labels.index(cause), rows) for m in _MARKS]
        hsic = [(edge.hsic, edge.hsic_baseline) for edge in by_method]
        kcc = [(edge.kcc, edge.kcc_baseline) for edge in by_method]
        for axes, measured in zip(panels, (hsic, kcc), strict=True):
            values, baselines = np.transpose(measured)
            for at, (method, (colour, marker)) in enumerate(_MARKS.items()):
                axes.plot(values[at], heights[at], marker, c=colour, ms=8, label=METHODS[method])
            axes.axvline(baselines.mean(), color=GREY, linestyle="--", label="With shuffled rows")
            axes.margins(y=0.15)
        title = f"{short(cause, 20)} → {short(effect, 20)}"
        panels[0].set(title=title, ylabel="Cause predicted correctly [%]")
    for axes, title in zip(grid[-1], _MEASURES, strict=True):
        axes.set(xlabel=f"{title} of the features", xlim=(-0.03, 1.03))
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def histograms(finding: Finding[ReplinAnswer, TrainedNetworks]) -> Figure:
    trained = finding.details
    if not finding.data.rows_test:
        return remark_figure("Learned features, by regime", "No rows were held out.")
    at = trained.most_affected
    figure = new_figure(8, 6, f"Learned features of {short(trained.task.labels[at])}, by regime")
    grid = figure.subplots(len(METHODS), 3)
    styles = (
        {"label": "Observational test rows", "color": ORANGE, "alpha": 0.6, "fill": True},
        {"label": "Interventional test rows", "color": BLUE, "linewidth": 1.5},
    )
    for panels, (method, features) in zip(grid, trained.representations.items(), strict=True):
        for axes, values in zip(panels, features[:, at].T, strict=False):
            edges = np.histogram_bin_edges(values.astype(float), 30)
            for rows, style in zip(trained.task.test.regimes, styles, strict=True):
                shares = 100 * np.histogram(values[rows], edges)[0] / max(rows.sum(), 1)
                axes.stairs(shares, edges, **style)
        panels[0].set(title=METHODS[method], ylabel="Rows [%]")
    for number, axes in enumerate(grid[-1], 1):
        axes.set_xlabel(f"Feature {number}")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure
