"""The drivers: how strong each is, and what it adds on held-out rows."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hawk.data.series.lagged import lags_in_words
from hawk.plotting.style import (
    GREY,
    INK,
    MOST_ROWS,
    SIGN_COLOURS,
    new_figure,
    panel_width,
    remark_figure,
    with_units,
)
from hawk.processes.causal.result import CausalFinding
from hawk.processes.causal.verdict.result import Driver


def drivers(finding: CausalFinding) -> Figure:
    found = finding.answer.drivers[:MOST_ROWS]
    graph, step = finding.details.graph, finding.details.step
    title = f"What drives {with_units(graph.target, finding.data)}"
    if not found:
        return remark_figure(title, "No driver was found.")
    labels = [
        f"{with_units(driver.name, finding.data)}\n{_description(driver, step)}" for driver in found
    ]
    scored = any(driver.skill for driver in found)
    width = panel_width(line for label in labels for line in label.split("\n")) + 1 + 2 * scored
    figure = new_figure(max(7, width), 1.4 + 0.5 * len(found), title)
    panels = figure.subplots(1, 1 + scored, squeeze=False)[0]
    bars = panels[0].barh(
        range(len(found)),
        [driver.strength for driver in found],
        0.6,
        color=[SIGN_COLOURS[driver.sign] for driver in found],
        hatch=["" if driver.direction == "causes" else "///" for driver in found],
        edgecolor="white",
    )
    panels[0].bar_label(bars, fmt="{:.2f}", padding=3)
    panels[0].use_sticky_edges = False
    panels[0].margins(x=0.2)
    panels[0].set_yticks(range(len(found)), labels)
    panels[0].set_xlabel("strength (partial correlation)")
    if scored:
        for row, driver in enumerate(found):
            if skill := driver.skill:
                panels[1].plot([skill.low, skill.high], [row, row], color=GREY)
                panels[1].plot(skill.gain, row, "o", color=INK)
        panels[1].set(yticks=[], xlabel="test R² gained over its own past,\nwith a 95% interval")
    for axes in panels:
        axes.axvline(0, color=INK, linewidth=0.8)
        axes.set_ylim(len(found) - 0.5, -0.5)
        axes.spines["left"].set_visible(False)
        axes.tick_params(axis="y", length=0)
        axes.xaxis.set_major_locator(MaxNLocator(5))
    return figure


def _description(driver: Driver, step: str) -> str:
    words = [lags_in_words(driver.lags, step)]
    if driver.direction != "causes":
        words.append("undetermined")
    if driver.shape != "linear":
        words.append(driver.shape)
    return f"({', '.join(words)})"
