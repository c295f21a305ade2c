"""Variables that the target is computed from, or that are computed from it.

The mean of a day follows from its minimum and maximum, but they are not its causes. Left among the
candidates, they would explain it wholly and hide every real driver.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from hawk.core import limits
from hawk.data.prepare.prepared import Prepared
from hawk.processes.causal.verdict.formulas import (
    find_formulas,
    innovation_variance,
    residual_variance,
)
from hawk.processes.causal.verdict.result import Formula

_ROUNDING = 0.1  # what a running mean may leave, as a share of what its own past leaves
_MOST_ROWS = 5000


@dataclass(frozen=True)
class Definitions:
    formulas: list[Formula]
    running_means: list[str]

    @property
    def names(self) -> list[str]:
        parts = (name for formula in self.formulas for name in formula.names)
        return sorted({*parts, *self.running_means})


def find_definitions(data: Prepared, exogenous: frozenset[str]) -> Definitions:
    """A variable that the user calls exogenous is a cause, however exactly it gives the target."""
    causes = {one for one in data.features if data.names[one] in exogenous}
    means = [one for one in _running_means(data) if one not in causes]
    return Definitions(find_formulas(data, causes | set(means)), [data.names[one] for one in means])


def _running_means(data: Prepared) -> list[int]:
    """The variables that are trailing or centred running means of the target."""
    raw = pd.DataFrame((data.train.values + data.train.baseline)[:_MOST_ROWS])
    target, changes = raw[data.target], np.nan_to_num(raw.diff().to_numpy())
    widths = range(2, min(limits.LAG, len(raw) // 4) + 1)
    windows = [(width, lead) for width in widths for lead in sorted({0, (width - 1) // 2})]
    # A running mean changes by the value that enters, less the one that leaves.
    padded = np.pad(target.to_numpy(), limits.LAG, constant_values=np.nan)
    shifted = sliding_window_view(padded, len(raw))
    widths_of, leads = np.array(windows).T
    swaps = np.nan_to_num(shifted[limits.LAG + leads] - shifted[limits.LAG + leads - widths_of])
    ties = np.abs(swaps @ changes) / np.linalg.norm(swaps, axis=1, keepdims=True).clip(1e-300)
    found = []
    for one in data.features:
        if ties[:, one].max() < 0.8 * np.linalg.norm(changes[:, one]):
            continue
        width, lead = windows[ties[:, one].argmax()]
        pair = pd.concat([raw[one], target.rolling(width).mean().shift(-lead)], axis=1)
        own, mean = pair.dropna().T.to_numpy()
        if len(own) >= 20 and residual_variance(own, [mean]) <= _ROUNDING * innovation_variance(
            own
        ):
            found.append(one)
    return found
