"""Which features each configuration of `causal` selected, and how well they predict."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hawk.plotting.skill import draw_baselines
from hawk.plotting.style import (
    BLUE,
    INK,
    MOST_ROWS,
    PALE,
    PURPLE,
    SKY,
    lag_range,
    new_figure,
    panel_width,
    short,
)
from hawk.processes.causal.result import CausalFinding, PcmciEntry, TefsEntry

_MOST_COLUMNS = 72
_SCORES = (  # in the order of SelectionScores
    ("selected, same step", "v", SKY),
    ("selected, at their lags", "s", PURPLE),
    ("selected and own past", "o", BLUE),
)


def pcmci_selections(finding: CausalFinding) -> Figure:
    runs = finding.answer.pcmci
    labels = [str(run.lag) for run in runs]
    return _grid(finding, f"PCMCI+ ({runs[0].test})", runs, labels, "longest lag")


def tefs_selections(finding: CausalFinding) -> Figure:
    runs = finding.answer.tefs
    short_ways = {"forward": "fwd", "backward": "back"} if len(runs) > 8 else {}
    labels = [
        "\n".join([lag_range(run.lagfeatures), lag_range(run.lagtarget), short_ways.get(way, way)])
        for run in runs
        for way in [run.direction]
    ]
    return _grid(finding, "TEFS", runs, labels, "feature lags, target lags and direction")


def _grid(
    finding: CausalFinding,
    method: str,
    runs: Sequence[PcmciEntry | TefsEntry],
    labels: list[str],
    meaning: str,
) -> Figure:
    runs, labels = runs[-_MOST_COLUMNS:], labels[-_MOST_COLUMNS:]
    target = finding.details.graph.target
    votes = Counter(name for run in runs for name in run.selected)
    features = [name for name in finding.data.variables if name != target]
    features = sorted(features, key=lambda name: -votes[name])[:MOST_ROWS]
    rows_height = 0.2 + 0.21 * len(features)
    width = max(7.0, panel_width(features) - 2.4 + len(runs) * (0.4 if len(runs) > 8 else 0.7))
    title = f"Features that {method} selects for {short(target)}"
    figure = new_figure(width, rows_height + 3.6, title)
    dots, scores = figure.subplots(2, height_ratios=[rows_height, 1.7])

    chosen = np.array([[name in run.selected for run in runs] for name in features])
    for mask, colour, size in ((~chosen, PALE, 4), (chosen, INK, 8)):
        dots.plot(*np.nonzero(mask)[::-1], "o", color=colour, markersize=size)
    dots.set_yticks(range(len(features)), [short(name) for name in features])
    dots.set(xticks=[], xlim=(-0.5, len(runs) - 0.5), ylim=(len(features) - 0.4, -0.6))
    dots.set_title("A black dot marks a selected feature", fontsize=9)
    dots.spines["bottom"].set_visible(False)

    columns = np.transpose([astuple(run.scores) for run in runs])
    for offset, values, (words, marker, colour) in zip(
        (-0.1, 0, 0.1), columns, _SCORES, strict=True
    ):
        scores.plot(np.arange(len(runs)) + offset, values, marker, color=colour, label=words)
    draw_baselines(scores, finding.answer.baselines, vertical=False)
    if not finding.data.rows_test:
        scores.text(0.5, 0.5, "No rows were held out.", ha="center", transform=scores.transAxes)
    scores.set_xticks(range(len(runs)), labels)
    scores.set(xlim=dots.get_xlim(), xlabel=meaning, ylabel="test R²")
    scores.yaxis.set_major_locator(MaxNLocator(4))
    figure.legend(loc="outside lower center", ncols=3)
    return figure
