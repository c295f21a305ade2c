"""The look that all figures share."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

from matplotlib.figure import Figure

from hawk.core.finding import DataRecord

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, VERMILION, GREEN, ORANGE = "#0072b2", "#d55e00", "#009e73", "#e69f00"
SKY, PURPLE = "#56b4e9", "#cc79a7"
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY)
INK, GREY, PALE = "#1c2530", "#6b7682", "#e3e7eb"
SIGN_COLOURS = {"positive": VERMILION, "negative": BLUE, "mixed": GREY}
DIVERGING, SEQUENTIAL = "RdBu_r", "Blues"
MOST_ROWS = 50  # labelled rows in one figure; the tables hold the rest

SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,  # a $ in a column name is a dollar sign
    "text.usetex": False,
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "figure.titlesize": 11,
    "figure.titleweight": "bold",
    "legend.frameon": False,
    "figure.dpi": 110,
}


def new_figure(width: float, height: float, title: str, laid_out: bool = True) -> Figure:
    """An empty figure, sized in inches, that lays itself out unless told not to."""
    figure = Figure(figsize=(width, height), layout="constrained" if laid_out else None)
    figure.suptitle(
        textwrap.fill(title, int(width * 10)),
        x=0.01,
        y=None if laid_out else 1 - 0.06 / height,
        ha="left",
    )
    return figure


def remark_figure(title: str, remark: str) -> Figure:
    """In place of a figure that has nothing to show."""
    figure = new_figure(7, 1.1, title, laid_out=False)
    figure.text(0.01, 0.3, remark, color=GREY, size=10)
    return figure


def short(name: str, most: int = 40) -> str:
    """A name on one line. Long ones lose their middle, as they often differ only at the end."""
    name = " ".join(name.split())
    return name if len(name) <= most else f"{name[: most // 2 - 1]}…{name[-(most // 2) :]}"


def with_units(name: str, data: DataRecord) -> str:
    return f"{short(name)} [{short(data.units[name], 20)}]" if name in data.units else short(name)


def panel_width(labels: Iterable[str]) -> float:
    """Inches for a small plot with these labels down its side."""
    return 3.1 + 0.07 * max((len(short(label)) for label in labels), default=0)


def lag_range(lags: Sequence[int]) -> str:
    return f"{lags[0]}–{lags[-1]}" if len(lags) > 1 else str(lags[0])
