"""Transfer entropy into the target, for every candidate of a step at once."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from hawk.core.threads import thread_count, thread_map
from hawk.data.prepare.prepared import Prepared
from hawk.data.series.lagged import FEWEST_SAMPLES, complete, lagged, nodes_of
from hawk.stats.kernels import mixed_information as kernels

# The estimator calls distances equal within 1e-15, which is less than the rounding error of
# standardising. On values shrunk by a power of two, ties stay ties in any units.
SHRINK = 2.0**-12
SURE = 5  # standard errors, which chance exceeds once in three million


@dataclass(frozen=True)
class TransferEntropy:
    data: Prepared
    feature_lags: tuple[int, ...]
    target_lags: tuple[int, ...]
    neighbours: int

    @property
    def fewest_samples(self) -> int:
        return self.neighbours + FEWEST_SAMPLES

    @cached_property
    def own(self) -> np.ndarray:
        """The target now, then its past."""
        return lagged(self.data.train, nodes_of([self.data.target], (0, *self.target_lags)))

    def rows_of(self, features: Sequence[int]) -> np.ndarray:
        return lagged(self.data.train, nodes_of(features, self.feature_lags))

    def given(self, chosen: Sequence[int]) -> np.ndarray:
        return np.vstack([self.own, self.rows_of(chosen)])

    def gains(self, chosen: Sequence[int], candidates: Sequence[int]) -> np.ndarray:
        """Each candidate's score given the chosen features; NaN where gaps leave too little."""
        return self.gains_of(self.given(chosen), [self.rows_of([one]) for one in candidates])

    def gains_of(
        self, given: np.ndarray, candidates: Sequence[np.ndarray], step: int = 1
    ) -> np.ndarray:
        """The scores. With a `step`, bounds from above instead, from one point in so many."""
        # Candidates with the same gaps share their samples, and so their distances.
        usable, alike = complete(given), defaultdict(list)
        for position, rows in enumerate(candidates):
            alike[(usable & complete(rows)).tobytes()].append(position)
        scores = np.full(len(candidates), np.nan)
        for positions in alike.values():
            columns = np.vstack([given, *(candidates[position] for position in positions)])
            terms = self._terms(kernels.with_each_group, columns, len(given), step)
            gains = terms[:-1] - terms[-1]
            error = gains.std(axis=1) * np.sqrt((1 - 1 / step) / gains.shape[1])
            scores[positions] = gains.mean(axis=1) + SURE * error
        return scores

    def losses(self, remaining: Sequence[int]) -> np.ndarray:
        """Each feature's score given all the others."""
        terms = self._terms(kernels.without_each_group, self.given(remaining), len(self.own))
        return (terms[-1] - terms[:-1]).mean(axis=1)

    def _terms(
        self, kernel: Callable, columns: np.ndarray, first_group: int, step: int = 1
    ) -> np.ndarray:
        """Sets × points: each point's share of each set's information, up to a constant."""
        width = len(self.feature_lags)
        sets = (len(columns) - first_group) // width + 1
        columns = columns.compress(complete(columns), axis=1) * SHRINK
        count = columns.shape[1]
        if count < self.fewest_samples:
            return np.full((sets, 1), np.nan)
        terms = np.empty((sets, count))
        samples = kernels.arrange(columns, first_group, width, self.neighbours)
        # Points in the middle of the order take longer, so long series are cut finer.
        parts = thread_count() * (1 if count < 2000 else 8)
        edges = [
            *(step * np.linspace(0, count // step, parts + 1)[:-1].astype(int)).tolist(),
            count,
        ]
        thread_map(lambda ends: kernel(terms, samples, (*ends, step)), pairwise(edges))
        return terms[:, ::step]
