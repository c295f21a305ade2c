"""Figures of `counterfactual`."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hawk.plotting.style import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PALE,
    new_figure,
    remark_figure,
    short,
    with_units,
)
from hawk.processes.counterfactual.model import Continuous, Discrete
from hawk.processes.counterfactual.question import state_names
from hawk.processes.counterfactual.result import AverageEffect
from hawk.processes.counterfactual.worlds import (
    INTERVAL,
    CounterfactualDetails,
    CounterfactualFinding,
    shares,
)

_COLOURS = {"factual": INK, "counterfactual": BLUE, "interventional": ORANGE}
_MEANINGS = {
    "factual": "Factual: what was",
    "counterfactual": "Counterfactual: what would have been",
    "interventional": "Interventional: the same change, ignoring the evidence",
}
_MOST_NOISES = 12
_MOST_POINTS = 8  # a distribution with no more values than this is drawn as stems


def distributions(finding: CounterfactualFinding) -> Figure:
    details = finding.details
    name, effect = details.study.question.outcome, finding.answer.effect
    refits = details.effect_refits
    changes = ", ".join(short(str(change), 70) for change in list(details.changes.values())[:3])
    has_refits = effect is not None and effect.high > effect.low and len(refits) > 0
    layout = [[world] for world in details.by_world]
    if details.kind == "storyline":
        layout = [["paths"], ["change"], *layout]
    if has_refits:
        layout.append(["effect"])
    heights = [{"paths": 2.4, "change": 1.3}.get(row[0], 1) for row in layout]
    figure = new_figure(8, 0.6 + 1.35 * sum(heights), f"{short(name)}, with {changes}")
    panels = figure.subplot_mosaic(layout, height_ratios=heights)  # type: ignore[arg-type]
    node, label = details.study.model[name], with_units(name, finding.data)
    draws = {world: own[name].ravel() for world, own in details.by_world.items()}
    ends = np.quantile(np.concatenate([*draws.values()]), [0.001, 0.999])
    for world in draws:
        axes = panels[world]
        if isinstance(node, Discrete):
            _bars(axes, shares(node, draws[world]), _COLOURS[world])
        else:
            _density(axes, draws[world], _COLOURS[world], (ends[0], ends[1]), _bins(details))
            axes.set_title(
                f"mean {draws[world].mean():.5g}, sd {_sd(draws[world]):.4g}", loc="right", size=9
            )
        axes.set_title(_MEANINGS[world])
        if world != "factual":
            axes.sharex(panels["factual"])
    panels["interventional"].set_xlabel(label)
    if details.kind == "storyline":
        _paths(panels["paths"], panels["change"], details, label)
    if effect and has_refits:
        _effect(panels["effect"], effect, refits, label)
    return figure


def _sd(draws: np.ndarray) -> float:
    return float(np.std(draws - draws[0]))


def _bars(axes: Axes, chances: dict[str, float], colour: str) -> None:
    bars = axes.bar(range(len(chances)), list(chances.values()), 0.6, color=colour)
    is_crowded = len(chances) > 8
    names = [short(state, 8 if is_crowded else 14) for state in chances]
    axes.set_xticks(range(len(chances)), names, rotation=90 if is_crowded else 0)
    axes.set(ylim=(0, 1.2), yticks=[0, 0.5, 1], ylabel="Probability")
    if not is_crowded:
        axes.bar_label(bars, fmt="{:.1%}")


def _bins(details: CounterfactualDetails) -> int:
    """The draws of one row lie close together, so it is the rows that count."""
    cases = len(details.labels)
    return 60 if cases == 1 else int(np.clip(1.5 * np.sqrt(cases), 15, 60))


def _density(
    axes: Axes, draws: np.ndarray, colour: str, ends: tuple[float, float], bins: int
) -> None:
    low, high = ends if ends[1] > ends[0] else (ends[0] - 1, ends[0] + 1)
    _, first, counts = np.unique(
        np.round((draws - low) / (high - low), 7), return_index=True, return_counts=True
    )
    if len(first) <= _MOST_POINTS:
        axes.vlines(draws[first], 0, counts / len(draws), colour, lw=1.8)
        axes.plot(draws[first], counts / len(draws), "o", color=colour, ms=4)
        axes.update_datalim([(low, 0), (high, 0)])
        axes.set(ylim=(0, 1.1), ylabel="Probability")
        return
    start, stop = np.quantile(draws, [0.001, 0.999])
    heights, edges = np.histogram(draws, bins, (start, stop) if stop > start else (low, high))
    axes.stairs(heights / len(draws) / np.diff(edges), edges, fill=True, color=colour, alpha=0.85)
    axes.set_ylabel("Density")


def _paths(top: Axes, bottom: Axes, details: CounterfactualDetails, label: str) -> None:
    name, steps = details.study.question.outcome, np.arange(len(details.labels))
    was, would = details.factual[name], details.counterfactual[name]
    width = 1.1 if len(steps) < 400 else 0.5
    band = np.quantile(details.interventional[name], INTERVAL, axis=1)
    top.fill_between(steps, *band, color=ORANGE, alpha=0.25, lw=0, label="Interventional, 95%")
    top.plot(steps, was.mean(1), color=INK, lw=width, label="Factual")
    top.plot(steps, would.mean(1), color=BLUE, lw=1.3 * width, label="Counterfactual")
    top.legend(ncols=3, loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0)
    top.set_ylabel(textwrap.fill(label, 30))
    band = np.quantile(would - was, INTERVAL, axis=1)
    bottom.fill_between(steps, *band, color=BLUE, alpha=0.3, lw=0)
    bottom.plot(steps, (would - was).mean(1), color=BLUE, lw=width)
    bottom.axhline(0, color=GREY, lw=0.7)
    bottom.set(
        title="Counterfactual less factual, with the 95% interval of the fit", ylabel="Change"
    )
    ticks = np.unique(np.linspace(0, len(steps) - 1, 6).round().astype(int))
    for axes in (top, bottom):
        axes.set_xticks(ticks, [str(details.labels[tick]) for tick in ticks])
        axes.margins(x=0.01)


def _effect(axes: Axes, effect: AverageEffect, refits: np.ndarray, label: str) -> None:
    axes.hist(refits, 25, color=PALE, edgecolor=GREY, histtype="stepfilled")
    for value, style in (
        (effect.estimate, "solid"),
        (effect.low, "dashed"),
        (effect.high, "dashed"),
    ):
        axes.axvline(value, color=INK, ls=style)
    name = short(effect.treatment, 30)
    compared = f"{name} at {short(effect.treated, 14)} rather than {short(effect.control, 14)}"
    axes.set_title(f"Average effect of {f'one unit of {name}' if effect.per_unit else compared}")
    axes.set(
        xlabel=f"Change in {label}: the estimate (solid) and its 95% interval", ylabel="Refits"
    )


def noises(finding: CounterfactualFinding) -> Figure:
    """Those that the evidence moved furthest from their priors come first."""
    details = finding.details
    model, random = details.study.model, np.random.default_rng(0)
    posterior = {name: own[np.isfinite(own)] for name, own in details.noises.items()}
    priors = {
        n: model[n].draw_noise(random, (200_000,)) for n, own in posterior.items() if own.size
    }
    levels = np.linspace(0.05, 0.95, 10)

    def moved(name: str) -> float:
        ends = (np.quantile(own[name], levels) for own in (posterior, priors))
        return float(abs(np.subtract(*ends)).mean() / priors[name].std())

    names = sorted(priors, key=moved, reverse=True)[:_MOST_NOISES]
    if not names:
        remark = "No variable of this model has a noise that is a single number."
        return remark_figure("The noises given the evidence", remark)
    columns = min(len(names), 3)
    rows = -(-len(names) // columns)
    title = "The noises given the evidence (blue), against their priors (black line)"
    figure = new_figure(8, 0.6 + 2 * rows, title)
    for at, name in enumerate(names, 1):
        axes = figure.add_subplot(rows, columns, at)
        low, high = np.quantile(priors[name], [0.001, 0.999]).tolist()
        _density(axes, posterior[name], BLUE, (low, high), _bins(details))
        heights, edges = np.histogram(priors[name], 24, (low, high), density=True)
        if axes.get_ylabel() == "Probability":
            heights *= 0.5 / heights.max()  # only its shape can stand beside stems
        axes.plot((edges[1:] + edges[:-1]) / 2, heights, color=INK, lw=1)
        node = model[name]
        if isinstance(node, Discrete):
            first, *_, last = (short(state, 8) for state in state_names(node))
            axes.set_xlabel(f"Noise, from {first} to {last}")
        elif isinstance(node, Continuous):
            axes.set_xlabel("Noise, in units of its scale")
        axes.set_title(short(name, 26))
    return figure


def loss(finding: CounterfactualFinding) -> Figure:
    diagnostics = finding.answer.diagnostics
    losses, size = diagnostics.losses, diagnostics.effective_sample_size
    title = "Fitting the guides"
    if not losses:
        return remark_figure(title, "No guide was needed: the noises' posterior is known exactly.")
    figure = new_figure(8, 3, title)
    axes = figure.add_subplot()
    window = np.ones(max(len(losses) // 20, 1))
    smooth = np.convolve(losses, window / len(window), "valid")
    axes.plot(np.arange(len(losses)) + 1, losses, color=BLUE, lw=0.6, alpha=0.5, label="Each step")
    axes.plot(
        np.arange(len(smooth)) + (len(window) + 1) / 2, smooth, color=INK, label="Running mean"
    )
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Step", ylabel="Mean negative ELBO")
    axes.set_title(f"Effective sample size after importance weighting: {size:,.0f}")
    axes.legend()
    return figure
