"""A nonlinear model of runoff with an unmeasured soil, and its counterfactual by quadrature."""

from typing import Any

import numpy as np

MODEL: dict[str, Any] = {
    "variables": {
        "wetness": {"distribution": "normal"},
        "rain": {"distribution": "lognormal", "log_mean": "3 + 0.3 * wetness", "log_sd": 0.5},
        "runoff": {
            "distribution": "gumbel",
            "location": "rain * sigmoid(2 * wetness)",
            "scale": "0.5 + 0.05 * rain",
        },
    }
}


def by_quadrature(runoff: float, rain: float) -> tuple[float, float, float]:
    """Given only the runoff: its mean and sd had the rain been `rain`, and the log evidence."""
    axis, step = np.linspace(-7, 7, 1401, retstep=True)
    wetness, noise = np.meshgrid(axis, axis, sparse=True)
    share, fallen = 1 / (1 + np.exp(-2 * wetness)), np.exp(3 + 0.3 * wetness + 0.5 * noise)
    scale = 0.5 + 0.05 * fallen
    solved = (runoff - fallen * share) / scale
    weights = np.exp(-(wetness**2 + noise**2) / 2 - solved - np.exp(-solved)) / scale
    would = rain * share + (0.5 + 0.05 * rain) * solved
    mean = np.average(would, weights=weights)
    sd = np.sqrt(np.average((would - mean) ** 2, weights=weights))
    return mean, sd, np.log(weights.sum() * step**2 / (2 * np.pi))
