"""TEFS: the ranking, and the scores behind each step."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from hawk.plotting.style import (
    BLUE,
    DIVERGING,
    GREY,
    INK,
    MOST_ROWS,
    SKY,
    new_figure,
    panel_width,
    short,
)
from hawk.stats.tefs.selection import Selection


def ranking(selections: list[Selection]) -> Figure:
    figure, panels = _panels(selections, "Information that each feature adds about")
    for axes, selection in zip(panels, selections, strict=True):
        found, direction = selection.scored(), selection.ranking.direction
        entries = found.ranking[:MOST_ROWS]
        names = [entry.name for entry in entries]
        colours = [
            BLUE
            if name in (found.significant or ())
            else SKY
            if name in found.selected
            else "white"
            for name in names
        ]
        scores = [entry.transfer_entropy for entry in entries]
        axes.barh(range(len(names)), scores, color=colours, edgecolor=GREY, linewidth=0.6)
        axes.axvline(0, color=INK, linewidth=0.8)
        axes.set_yticks(range(len(names)), [short(name) for name in names])
        axes.set(title=direction.capitalize(), ylim=(len(names) - 0.5, -0.5))
        axes.set_xlabel("transfer entropy (nats),\ngiven the features above")
        axes.xaxis.set_major_locator(MaxNLocator(4))
    keys = {"selected": SKY, "not selected": "white"}
    if found.significant is not None:
        keys = {"selected and significant": BLUE, **keys}
    handles = [Patch(facecolor=colour, edgecolor=GREY) for colour in keys.values()]
    figure.legend(handles, list(keys), loc="outside lower center", ncols=3)
    return figure


def scores_by_step(selections: list[Selection]) -> Figure:
    rankings = [selection.ranking for selection in selections]
    figure, panels = _panels(selections, "Each feature's score at each step, for")
    tables = [
        np.array([[step.scores.get(one, np.nan) for step in found.steps] for one in found.features])
        for found in rankings
    ]
    limit = np.nanmax(np.abs(tables), initial=1e-9)
    for axes, found, table in zip(panels, rankings, tables, strict=True):
        features, steps = found.features[:MOST_ROWS], np.arange(1, len(table) + 1)
        box = (0.5, len(steps) + 0.5, len(table) - 0.5, -0.5)
        image = axes.imshow(
            table,
            DIVERGING,
            vmin=-limit,
            vmax=limit,
            aspect="auto",
            extent=box,
            interpolation="none",
        )
        taken = [found.features.index(step.feature) for step in found.steps]
        axes.scatter(steps, taken, s=18, c="white", edgecolors=INK)
        axes.set_yticks(
            range(len(features)), [short(found.entropy.data.names[one]) for one in features]
        )
        verb = "added" if found.direction == "forward" else "removed"
        axes.set(
            title=found.direction.capitalize(), xlabel=f"step (a dot marks the feature {verb})"
        )
        axes.set_ylim(len(features) - 0.5, -0.5)
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
    figure.colorbar(image, ax=panels, label="transfer entropy (nats)", fraction=0.04, aspect=30)
    return figure


def _panels(selections: list[Selection], lead: str) -> tuple[Figure, list]:
    """One panel for each direction, with a row for each feature."""
    data, count = selections[0].ranking.entropy.data, len(selections)
    names = data.names
    height = 2.2 + 0.22 * min(len(names), MOST_ROWS)
    title = f"{lead} {short(names[data.target])}"
    figure = new_figure(max(6, count * panel_width(names)), height, title)
    return figure, list(figure.subplots(1, count, squeeze=False)[0])
