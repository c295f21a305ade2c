"""Small directed graphs, drawn with labels that can be read."""

import textwrap
from collections.abc import Hashable, Mapping
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Text

from hawk.plotting.style import BLUE, INK, short

type Point = tuple[float, float]


def layered_positions(graph: nx.DiGraph) -> dict[Any, Point]:
    """Places in the unit square for an acyclic graph, with causes left of their effects."""
    layers = list(nx.topological_generations(graph))
    places: dict[Any, Point] = {}

    def height_of_causes(node: Hashable) -> float:
        heights = [places[cause][1] for cause in graph.predecessors(node)]
        return sum(heights) / max(len(heights), 1)

    for column, layer in enumerate(layers):
        # Level with their causes, so that few arrows cross.
        for row, node in enumerate(sorted(layer, key=height_of_causes, reverse=True)):
            places[node] = ((column + 0.5) / len(layers), 1 - (row + 0.5) / len(layer))
    return places


def extent(graph: nx.DiGraph) -> tuple[int, int]:
    """The columns and rows of boxes in `layered_positions`, to size a figure by."""
    layers = list(nx.topological_generations(graph))
    return len(layers), max(map(len, layers))


def draw_graph(
    axes: Axes,
    graph: nx.DiGraph,
    places: Mapping[Any, Point] | None = None,
    colour: str = BLUE,
) -> dict[Any, Text]:
    """Draw boxes and arrows in the unit square, and return the boxes. Allow 1.7 by 0.7 inches each.

    A node may have a `label` and a `colour`; an edge may have the keywords of `draw_arrow`.
    """
    places = places or layered_positions(graph)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    axes.set_axis_off()
    boxes = {}
    for node, style in graph.nodes(data=True):
        edge = style.get("colour", colour)
        boxes[node] = axes.text(
            *places[node],
            _wrapped(str(style.get("label", node))),
            ha="center",
            va="center",
            bbox={"boxstyle": "round,pad=0.45", "fc": "white", "ec": edge, "lw": 1.4},
        )
    for cause, effect, style in graph.edges(data=True):
        inches = np.hypot(*np.subtract(places[effect], places[cause]) * axes.bbox.size)
        inches /= axes.figure.dpi
        # A long arrow rises little more than a short one, so that it stays on the page.
        bend = min(0.5, 1 / inches + 0.04) if _is_blocked(places, cause, effect) else 0.0
        draw_arrow(axes, boxes[cause], boxes[effect], **{"bend": bend, **style})
    return boxes


def _wrapped(label: str) -> str:
    """On short lines, broken at spaces and underscores."""
    return textwrap.fill(short(label, 48).replace("_", "_ "), 18).replace("_ ", "_")


def _is_blocked(places: Mapping[Any, Point], cause: Hashable, effect: Hashable) -> bool:
    """Whether a straight arrow would run through another box."""
    path = np.linspace(places[cause], places[effect], 30)
    others = [place for node, place in places.items() if node not in (cause, effect)]
    return any((abs(path - place) < 0.05).all(axis=1).any() for place in others)


def draw_arrow(
    axes: Axes,
    start: Text,
    end: Text,
    label: str = "",
    colour: str = INK,
    width: float = 1.1,
    dashed: bool = False,
    bend: float = 0.0,
) -> None:
    """An arrow from the rim of one box to the rim of another. Only straight ones take a label."""
    axes.annotate(
        "",
        xy=end.get_position(),
        xytext=start.get_position(),
        zorder=4,  # after the boxes, whose size is known only once they are drawn
        arrowprops={
            "arrowstyle": "-|>",
            "patchA": start.get_bbox_patch(),
            "patchB": end.get_bbox_patch(),
            "connectionstyle": f"arc3,rad={-bend}",
            "color": colour,
            "linewidth": width,
            "linestyle": (0, (4, 3)) if dashed else "solid",
            "mutation_scale": 12 + width,
        },
    )
    if label:
        share = 0.38  # off the middle, where arrows cross
        (x0, y0), (x1, y1) = start.get_position(), end.get_position()
        axes.text(
            x0 + share * (x1 - x0),
            y0 + share * (y1 - y0),
            label,
            ha="center",
            va="center",
            fontsize=8,
            zorder=5,
            bbox={"boxstyle": "round,pad=0.15", "fc": "white", "ec": "none"},
        )
