"""Visual Bars (Chalupka, Perona and Eberhardt 2015): images with four known macro-states."""

import numpy as np
import xarray as xr

# The chance of the target: with no bar, a vertical one, a horizontal one, and both.
CHANCES = (0.1, 0.4, 0.7, 1.0)


def visual_bars(
    count: int, size: int = 10, noise: float = 0.03, seed: int = 0, experiments: int = 0
) -> xr.Dataset:
    """A horizontal bar raises the target. A vertical one only shares a hidden cause with it.

    In the last `experiments` images, the vertical bar is drawn whatever that hidden cause is.
    """
    random = np.random.default_rng(seed)
    rows = np.arange(count + experiments)
    experimental = rows >= count
    hidden, horizontal, drawn = random.integers(2, size=(3, len(rows)))
    vertical = np.where(experimental, drawn, hidden)
    images = random.random((len(rows), size, size)) < noise
    images[rows, :, random.integers(size, size=len(rows))] |= vertical[:, None] == 1
    images[rows, random.integers(size, size=len(rows)), :] |= horizontal[:, None] == 1
    target = random.random(len(rows)) < np.take(CHANCES, hidden + 2 * horizontal)
    return xr.Dataset(
        {
            "image": (("sample", "y", "x"), images.astype("int8")),
            "target": ("sample", target.astype("int8")),
            "experiment": ("sample", experimental.astype("int8")),
            "true_state": ("sample", (vertical + 2 * horizontal).astype("int8")),
        }
    )
