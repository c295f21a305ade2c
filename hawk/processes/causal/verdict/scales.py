"""Variance-stabilising scales: a logarithm for series whose noise grows with their level.

On its own scale a river's flow has small errors in a drought and huge ones in a flood. That hides
links, and misleads every test of direction that assumes additive noise.
"""

from dataclasses import replace

import numpy as np

from hawk.data.prepare.columns import clean_columns
from hawk.data.prepare.prepared import Prepared
from hawk.data.prepare.split import regular_grid

# Of log(x − min + offset), as multiples of the median's height above the minimum. Mildest first.
_OFFSETS = (4, 1.5, 0.6, 0.25, 0.1)
_LEVEL, _UNEVEN = 1.3, 2.0  # the spread of the errors at high levels, over that at low ones
_FEWEST_ROWS = 100
_OFTEN = 0.1  # the share of dry days from which no scale helps


def stabilised(data: Prepared) -> tuple[Prepared, list[int]]:
    """The training anomalies on each variable's additive scale, and the variables that changed."""
    raw = data.train.values + data.train.baseline
    scaled = {one: own for one in range(raw.shape[1]) if (own := _log(raw[:, one])) is not None}
    if not scaled or not data.recipe:
        return data, []
    rows = regular_grid(data.recipe.train, (), 1).rows
    logs = np.column_stack(list(scaled.values()))[rows]
    columns = clean_columns(data.recipe, logs, np.zeros((len(data.recipe.test.steps), len(scaled))))
    kept = [one for one, flaw in zip(scaled, columns.flaws, strict=True) if not flaw]
    values, baseline = data.train.values.copy(), data.train.baseline.copy()
    centre, spread = (moment(columns.train.values, axis=0) for moment in (np.nanmean, np.nanstd))
    values[:, kept] = (columns.train.values - centre) / spread
    baseline[:, kept] = columns.train.baseline / spread
    return replace(data, train=replace(data.train, values=values, baseline=baseline)), kept


def _log(values: np.ndarray) -> np.ndarray | None:
    """The mildest shifted logarithm that levels the spread, or None if the values need none."""
    heights = np.round(values - np.nanmin(values), 9)
    median = np.nanmedian(heights)
    if np.mean(heights[~np.isnan(heights)] == 0) > _OFTEN or np.nanmean(heights) <= median:
        return None
    if (~np.isnan(heights[1:] + heights[:-1])).sum() < _FEWEST_ROWS or _spread_ratio(
        heights
    ) < _UNEVEN:
        return None
    for offset in _OFFSETS:
        logs = np.log(heights / median + offset)
        if _spread_ratio(logs) < _LEVEL:
            break
    return logs


def _spread_ratio(values: np.ndarray) -> float:
    """Tukey's spread-versus-level check, on the errors of predicting a step from the last."""
    before, now = (own[~np.isnan(values[1:] + values[:-1])] for own in (values[:-1], values[1:]))
    errors = now - np.polyval(np.polyfit(before, now, 1), before)
    low, _, high = np.array_split(errors[np.argsort(before.round(9), kind="stable")], 3)
    return float(
        np.abs(high - np.median(high)).mean() / (np.abs(low - np.median(low)).mean() + 1e-12)
    )
