"""Control the false discovery rate over many maps (Benjamini and Bogomolov 2014)."""

import numpy as np
from scipy.stats import false_discovery_control


def discoveries(p_values: np.ndarray, alpha: float) -> np.ndarray:
    """Which of maps × cells are significant. NaN stands for a test that was not made.

    First the maps that show anything at all are chosen, and then their cells. Pooling all tests
    would let a strong driver buy a scatter of false cells for one that drives nothing.
    """
    adjusted = np.full(p_values.shape, np.inf)
    for own, row in zip(adjusted, p_values, strict=True):
        if (made := ~np.isnan(row)).any():
            own[made] = false_discovery_control(row[made])
    by_map = adjusted.min(axis=1)  # Simes's p-value
    by_map = by_map[np.isfinite(by_map)]
    if not len(by_map):
        return np.zeros(p_values.shape, bool)
    return adjusted <= alpha * (false_discovery_control(by_map) <= alpha).mean()
