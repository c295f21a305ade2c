"""tigramite's partial-correlation tests, with the same answers from one covariance matrix."""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.special import ndtri
from scipy.special.cython_special import stdtr
from tigramite.independence_tests.parcorr import ParCorr

from hawk.stats.kernels import partial_correlation as kernels
from hawk.stats.pcmci.samples import Samples, TigramiteNode

_LARGEST_MATRIX = 6_000  # columns; past this, each test reads its own samples
_VALUES_AT_ONCE = 4_000_000


class FastParCorr(ParCorr):
    def __init__(self, samples: Samples) -> None:
        super().__init__()
        self.samples = samples

    def set_dataframe(self, dataframe: Any) -> None:
        # The matrix is made here because tigramite copies a test just before this call.
        super().set_dataframe(dataframe)
        self._width = self.samples.reach + 1
        variables = range(len(self.samples.series))
        self._covariance = None
        if len(variables) * self._width <= _LARGEST_MATRIX and not all(self.samples.has_gaps):
            nodes = [(variable, lag) for variable in variables for lag in range(self._width)]
            # A column with gaps is NaN here, which sends its tests to their own samples.
            self._covariance = self._covariance_of(np.array(nodes))

    def run_test(
        self,
        X: list[TigramiteNode],
        Y: list[TigramiteNode],
        Z: list[TigramiteNode],
        tau_max: int,
        alpha_or_thres: float,
    ) -> tuple[float, float, bool]:
        nodes = X + Y + Z
        value, freedom = math.nan, len(self.samples.times) - len(nodes)
        if self._covariance is not None:
            width = self._width
            columns = np.array([variable * width - shift for variable, shift in nodes])
            value = kernels.from_covariance(self._covariance, columns)
        if math.isnan(value):
            times, rows = self.samples.locate(nodes)
            if len(times) < 3:
                return 0.0, 1.0, False
            value, varying = kernels.from_samples(self._gather(times, rows))
            freedom = len(times) - varying
        p_value = two_sided_p(value, freedom)
        return value, p_value, p_value <= alpha_or_thres

    def _gather(self, times: np.ndarray, nodes: np.ndarray) -> np.ndarray:
        return kernels.gather(self.samples.series, times, nodes)

    def _covariance_of(self, nodes: np.ndarray) -> np.ndarray:
        times = self.samples.times
        pieces = np.array_split(times, 1 + len(times) * len(nodes) // _VALUES_AT_ONCE)
        origin = self._gather(times[:1], nodes)  # so that a constant column gives exactly zero
        products, sums = np.zeros((len(nodes), len(nodes))), np.zeros(len(nodes))
        for piece in pieces:
            block = self._gather(piece, nodes)
            block -= origin
            products += block @ block.T
            sums += block.sum(axis=1)
        products -= np.outer(sums, sums / len(times))
        return products


class FastRobustParCorr(FastParCorr):
    """Partial correlation of normal scores, ranked within each test's own samples."""

    def __init__(self, samples: Samples) -> None:
        super().__init__(samples)
        self._order = np.argsort(samples.series, axis=1)

    def _gather(self, times: np.ndarray, nodes: np.ndarray) -> np.ndarray:
        scores = _normal_scores(len(times))
        return kernels.gather_by_rank(self.samples.series, self._order, times, nodes, scores)

    def _covariance_of(self, nodes: np.ndarray) -> np.ndarray:
        scores = self._gather(self.samples.times, nodes)
        scores -= scores[:, :1].copy()
        scores -= scores.mean(axis=1, keepdims=True)
        scores[np.array(self.samples.has_gaps)[nodes[:, 0]]] = np.nan
        return scores @ scores.T


def two_sided_p(correlation: float, freedom: int) -> float:
    if freedom < 1:
        return 1.0
    if abs(correlation) >= 1:
        return 0.0
    student = abs(correlation) * math.sqrt(freedom / (1 - correlation * correlation))
    return 2 * stdtr(float(freedom), -student)


@lru_cache(maxsize=64)
def _normal_scores(count: int) -> np.ndarray:
    quantiles = np.linspace(1 / count, 1, count)
    quantiles[-1] = 1 - 1e-5  # tigramite's stand-in for the top rank
    return ndtri(quantiles)
