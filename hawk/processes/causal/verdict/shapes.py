"""The shapes in which a variable may act: a line, bends, steps and waves, or by the season."""

import numpy as np

LINEAR, CLIPPED = 0, 1
_KNOTS = (0.1, 0.25, 0.5, 0.75, 0.9)
_PHASES = np.arange(4) / 8  # in years; with either sign, they peak in any eighth of the year


def basis(values: np.ndarray, fitted: np.ndarray) -> np.ndarray:
    """The values, then bends, steps and waves of them. Only the first is open to outliers."""
    ordered = np.sort(values[fitted])
    # Rounded, so that a change of units cannot break a tie.
    values, ordered = np.round(values - ordered.mean(), 9), np.round(ordered - ordered.mean(), 9)
    low, *knots, high = ordered[(np.array([0.005, *_KNOTS, 0.995]) * len(ordered)).astype(int)]
    clipped = np.clip(values, low, high)
    rank = (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")) / 2
    waves = [np.cos(np.pi * order * rank / len(ordered)) for order in range(1, 6)]
    bends = [np.maximum(clipped - knot, 0) for knot in knots[2:]]
    bends += [np.minimum(clipped - knot, 0) for knot in knots[:3]]
    steps = [values > knot for knot in knots]
    return np.array(
        [values, clipped, clipped**2, np.abs(clipped - knots[2]), *waves, *bends, *steps]
    )


def annual_waves(years: np.ndarray) -> np.ndarray:
    """What a variable is multiplied by where its effect changes with the season."""
    return np.cos(2 * np.pi * (years - _PHASES[:, None]))


def raw_basis(anomalies: np.ndarray, baseline: np.ndarray, fitted: np.ndarray) -> np.ndarray:
    """Shapes of the raw value, since ice melts above 0 °C and not above the month's mean.

    The target's cycle is gone, so the cycle that each shape inherits is taken out as well.
    """
    cycle = baseline - baseline[fitted].mean()
    raw = np.round(np.nan_to_num(anomalies) + cycle, 9)
    knots = np.quantile(raw[fitted], _KNOTS[1:], method="lower")
    bends, steps = np.maximum(raw - knots[:, None], 0), raw > knots[:, None]
    shapes = np.vstack([np.nan_to_num(anomalies) * cycle, bends, steps])
    low, high = cycle[fitted].min(), cycle[fitted].max()
    phase = np.clip((cycle - low) / (high - low + 1e-9), 0, 1)
    smooth = np.polynomial.chebyshev.chebvander(2 * phase - 1, 6)
    return shapes - (smooth @ np.linalg.lstsq(smooth[fitted], shapes[:, fitted].T, 1e-6)[0]).T
