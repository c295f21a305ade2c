"""The wrapper's R² along a ranking."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hawk.plotting.style import (
    BLUE,
    GREEN,
    GREY,
    MOST_ROWS,
    ORANGE,
    VERMILION,
    lag_range,
    new_figure,
    panel_width,
    short,
)
from hawk.stats.regression import Baselines
from hawk.stats.tefs.curve import Curve


def wrapper_curves(
    curves: list[Curve], baselines: Baselines, others: Sequence[Curve] = ()
) -> Figure:
    data = curves[0].ranking.entropy.data
    names = data.names
    width = max(7.5, len(curves) * panel_width(names))
    title = f"Skill in predicting {short(names[data.target])} as features are added"
    figure = new_figure(width, 2.4 + 0.22 * min(len(names), MOST_ROWS), title)
    panels = figure.subplots(1, len(curves), sharex=True, squeeze=False)[0]
    for axes, curve in zip(panels, curves, strict=True):
        for other in others:
            if other is not curve and other.ranking.direction == curve.ranking.direction:
                rows = range(len(other.test_r2))
                axes.plot(other.test_r2, rows, color="#c3cad1", lw=1, label="other lags, own order")
        draw_baselines(axes, baselines, vertical=True)
        _draw_curve(axes, curve)
        axes.set_xlabel("R² of the anomalies" if data.record.removed else "R²")
    handles, labels = axes.get_legend_handles_labels()
    keys = dict(zip(labels, handles, strict=True))
    figure.legend(list(keys.values()), list(keys), loc="outside lower center", ncols=4)
    return figure


def draw_baselines(axes: Axes, baselines: Baselines, vertical: bool) -> None:
    """The deepest autoregression, all features, and both."""
    styles = [(GREY, "solid"), (ORANGE, "dotted"), (GREEN, "dashdot")]
    shown = [*baselines.items()][-3:]
    for (label, baseline), (colour, line) in zip(shown, styles, strict=True):
        if np.isfinite(baseline.r2):
            words = (
                f"own past, {label}"
                if label.startswith("AR")
                else label.replace("AR", "own past").lower()
            )
            draw = axes.axvline if vertical else axes.axhline
            draw(baseline.r2, color=colour, linestyle=line, linewidth=1.2, label=words)


def _draw_curve(axes: Axes, curve: Curve) -> None:
    entropy, rows, size = (
        curve.ranking.entropy,
        np.arange(len(curve.test_r2)),
        curve.recommended_size,
    )
    axes.plot(curve.validation_r2, rows, "--", color=BLUE, lw=1, label="cross-validation")
    marked = curve.validation_r2
    if np.isfinite(curve.test_r2).any():
        axes.plot(marked := curve.test_r2, rows, "o-", color=BLUE, ms=4, label="test rows")
    axes.plot(marked[size], size, "*", color=VERMILION, ms=13, label="recommended")
    added = [f"+ {short(entropy.data.names[one])}" for one in curve.ranking.features[:MOST_ROWS]]
    axes.set_yticks(range(len(added) + 1), ["own past", *added])
    axes.set_ylim(len(added) + 0.5, -0.5)
    axes.xaxis.set_major_locator(MaxNLocator(4))
    features, past = lag_range(entropy.feature_lags), lag_range(entropy.target_lags)
    lags = f"feature lags {features}, target lags {past}"
    axes.set_title(f"{curve.ranking.direction.capitalize()}\n{lags}", fontsize=9)
