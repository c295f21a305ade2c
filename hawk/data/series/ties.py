"""Anomalies that are fit for tests on ranks, where a series often has the same value.

Once cycle and trend are subtracted, dry days differ by those alone. Their ranks then spell out the
calendar, and any two rainy series look linked.
"""

from zlib import crc32

import numpy as np
from scipy.special import ndtri

from hawk.data.prepare.prepared import Period

_OFTEN = 0.1  # the share of one value from which it matters
_SMALLEST_GROUP, _MOST_GROUPS = 30, 50


def untied(period: Period, seed: int) -> Period:
    """Such series as normal scores among the steps that expect about as much, with ties drawn."""
    values = period.values.copy(order="K")
    for anomalies, baseline in zip(values.T, period.baseline.T, strict=True):
        times = np.flatnonzero(~np.isnan(anomalies))
        if not baseline[times].any():
            continue
        levels = _levels(anomalies[times] + baseline[times])
        counts = np.bincount(levels)
        if counts.max() < max(2, _OFTEN * len(times)):
            continue
        # Seeded by the series itself, so that neither its units nor its place change the draw.
        random = np.random.default_rng([seed, crc32((levels == counts.argmax()).tobytes())])
        drawn = levels + random.random(len(times))
        groups = min(max(len(times) // _SMALLEST_GROUP, 1), _MOST_GROUPS)
        for group in np.array_split(np.argsort(_levels(baseline[times]), kind="stable"), groups):
            in_order = group[np.argsort(drawn[group])]
            # A draw within each rank keeps the groups from tying with one another.
            shares = (np.arange(len(group)) + random.uniform(0.4, 0.6, len(group))) / len(group)
            anomalies[times[in_order]] = ndtri(shares)
    return Period(values, period.wanted)


def _levels(values: np.ndarray) -> np.ndarray:
    """The rank of each among the distinct values. Rounding errors make none distinct."""
    order, levels = np.argsort(values), np.zeros(len(values), np.int64)
    levels[order[1:]] = np.cumsum(np.diff(values[order]) > 1e-9 * np.abs(values).max())
    return levels
