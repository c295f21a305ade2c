"""tigramite's CMIknn test: the same statistic and surrogates, on ranks held as small integers."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.spatial import cKDTree
from scipy.special import digamma
from tigramite.independence_tests.cmiknn import CMIknn

from hawk.core.threads import thread_count, thread_map
from hawk.data.series.lagged import FEWEST_SAMPLES
from hawk.stats.kernels import shuffles
from hawk.stats.kernels.rank_information import conditional_information, rank_type
from hawk.stats.pcmci.samples import Samples, TigramiteNode
from hawk.stats.surrogates import SurrogateTest

_SURROGATES_AT_ONCE = 64  # they share the distances in the other columns


class FastCMIknn(CMIknn):
    def __init__(self, samples: Samples, surrogates: SurrogateTest, seed: int) -> None:
        super().__init__(sig_samples=surrogates.count, sig_blocklength=block_length(samples))
        self.samples, self.surrogates, self.seed = samples, surrogates, seed
        self._digamma = digamma(np.arange(len(samples.times) + 1))
        self._known: dict[tuple, tuple[float, float]] = {}

    def run_test(
        self,
        X: list[TigramiteNode],
        Y: list[TigramiteNode],
        Z: list[TigramiteNode],
        tau_max: int,
        alpha_or_thres: float,
    ) -> tuple[float, float, bool]:
        # The test is symmetric, so both directions of a same-step link share one answer.
        nodes = (*sorted(X + Y, key=lambda node: node[::-1]), *sorted(Z))
        if nodes not in self._known:
            self._known[nodes] = self._test(nodes)
        value, p_value = self._known[nodes]
        return value, p_value, p_value <= alpha_or_thres

    def _test(self, nodes: tuple[TigramiteNode, ...]) -> tuple[float, float]:
        samples = self.samples.of(nodes)
        count = samples.shape[1]
        if count < FEWEST_SAMPLES or not np.ptp(samples[:2], axis=1).all():
            return 0.0, 1.0
        # Seeded by what is tested, so that no answer depends on the order of the tests.
        random = np.random.default_rng([self.seed, *np.abs(nodes).ravel()])
        ranks = _ranks(samples[np.ptp(samples, axis=1) > 0], random)
        fixed, shuffled, shuffle = self._surrogate_maker(ranks)
        seeds = random.integers(2**64, size=self.surrogates.count, dtype=np.uint64)
        neighbours = max(1, int(self.knn * count))

        def information(versions: np.ndarray) -> np.ndarray:
            return conditional_information(fixed, versions, ranks[2:], neighbours, self._digamma)

        def reaches(numbers: range) -> np.ndarray:
            threads = thread_count()
            tasks = threads * -(-len(numbers) // (threads * _SURROGATES_AT_ONCE))
            parts = np.array_split(seeds[numbers], min(tasks, len(numbers)))
            return (
                np.concatenate(thread_map(lambda part: information(shuffle(part)), parts)) >= value
            )

        value = float(information(shuffled[None])[0])
        return value, self.surrogates.p_value(reaches)

    def _surrogate_maker(
        self, ranks: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, Callable[[np.ndarray], np.ndarray]]:
        """The column that stays, the one that is shuffled, and seeds -> its surrogates."""
        x, y, conditions = ranks[0], ranks[1], ranks[2:].T
        if not conditions.size:
            return y, x, partial(shuffles.in_blocks, x, self.sig_blocklength)
        tree = cKDTree(conditions)
        nearest = tree.query(conditions, self.shuffle_neighbors, p=np.inf, workers=thread_count())
        return x, y, partial(shuffles.among_neighbours, y, nearest[1])


def block_length(samples: Samples) -> int:
    """Blocks that keep the memory of the most persistent series (Mader et al. 2013)."""
    products = samples.series[:, 1:] * samples.series[:, :-1]
    pairs = np.maximum(np.isfinite(products).sum(axis=1), 1)
    memory = float(np.clip((np.nansum(products, axis=1) / pairs).max(), 0, 0.999))
    odds, count = memory / (1 - memory), len(samples.times)
    best = (4 * count * ((odds + odds**2) / (1 + 2 * odds)) ** 2) ** (1 / 3)
    return max(1, min(int(best), count // 10))


def _ranks(samples: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each row as a permutation of 0 … n−1, with ties broken at random."""
    count = samples.shape[1]
    ranks: np.ndarray = np.empty(samples.shape, rank_type(count))
    for row, values in zip(ranks, samples, strict=True):
        mixed = random.permutation(count)
        row[mixed[np.argsort(values[mixed], kind="stable")]] = np.arange(count)
    return ranks
