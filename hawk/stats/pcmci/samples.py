"""The samples that each independence test sees."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from hawk.data.prepare.prepared import Period
from hawk.stats.kernels import partial_correlation as kernels

type TigramiteNode = tuple[int, int]  # (variable, −lag)


class Samples:
    """As in tigramite, the first 2·max_lag times are cut, and a gap costs only its own tests."""

    def __init__(self, period: Period, max_lag: int) -> None:
        self.series = np.ascontiguousarray(period.values.T)
        self.reach = 2 * max_lag
        self.wanted = period.wanted & (np.arange(len(period.wanted)) >= self.reach)
        self.times = np.flatnonzero(self.wanted)

    def __deepcopy__(self, memo: dict) -> Samples:
        return self  # tigramite copies its test; these never change

    @cached_property
    def has_gaps(self) -> list[bool]:
        return np.isnan(self.series).any(axis=1).tolist()

    def locate(self, nodes: Sequence[TigramiteNode]) -> tuple[np.ndarray, np.ndarray]:
        """The times at which all nodes have a value, and the nodes as (variable, lag) rows."""
        rows = np.array([(variable, -shift) for variable, shift in nodes])
        if any(self.has_gaps[variable] for variable, _ in nodes):
            return kernels.complete_rows(self.series, self.wanted, rows), rows
        return self.times, rows

    def of(self, nodes: Sequence[TigramiteNode]) -> np.ndarray:
        return kernels.gather(self.series, *self.locate(nodes))
