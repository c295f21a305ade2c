"""A sparse linear network of any size, for timing and for comparing engines."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter


def network(variables: int, rows: int, max_lag: int = 3, seed: int = 0) -> pd.DataFrame:
    """Each series has a memory and one or two causes before it. The last is `target`."""
    random = np.random.default_rng(seed)
    values = random.standard_normal((variables, rows + 100))
    for effect in range(variables):
        for cause in random.choice(effect, min(effect, int(random.integers(1, 3))), replace=False):
            size = random.uniform(0.2, 0.4) * random.choice([-1, 1])
            values[effect] += size * np.roll(values[cause], random.integers(max_lag + 1))
        values[effect] = lfilter([1], [1, -random.uniform(0.2, 0.7)], values[effect])
        values[effect] /= values[effect].std()
    names = [*(f"s{number:03}" for number in range(variables - 1)), "target"]
    return pd.DataFrame(values[:, 100:].T, columns=names)
