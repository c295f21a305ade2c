"""Load the time-series kernels that the examples do not reach, compiling them if need be."""

import numpy as np

from hawk.stats.kernels import partial_correlation, rank_information, shuffles


def warm() -> None:
    series, nodes = np.sin(np.arange(40.0)).reshape(2, 20), np.array([[0, 0], [1, 0]])
    times = partial_correlation.complete_rows(series, np.ones(20, bool), nodes)
    order, scores = np.argsort(series, axis=1), np.arange(20.0)
    partial_correlation.from_samples(
        partial_correlation.gather_by_rank(series, order, times, nodes, scores)
    )

    ranks, seeds = np.arange(20, dtype=np.int16), np.ones(1, np.uint64)
    shuffles.among_neighbours(ranks, order.T.copy(), seeds)
    surrogates = shuffles.in_blocks(ranks, 2, seeds)
    rank_information.conditional_information(ranks, surrogates, surrogates, 3, np.zeros(21))
