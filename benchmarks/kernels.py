"""How near the kernels come to the machine's limit, and each part of `causal` to its kernels."""

import cProfile
import os
import pstats
from pathlib import Path

os.environ["NUMBA_ENABLE_SYS_MONITORING"] = "1"  # or else the profiler does not see the kernels

import numpy as np
from numba import njit
from scipy.special import digamma

from benchmarks.measuring import cores, print_table, seconds, shared_data, timed
from hawk.core.context import Context
from hawk.data.series.loading import load_fits
from hawk.examples.network import network
from hawk.graph.knowledge import NO_KNOWLEDGE
from hawk.processes.causal import grid
from hawk.processes.causal.options import CausalOptions
from hawk.processes.causal.verdict.causes import VerdictSettings
from hawk.processes.causal.verdict.drivers import reach_verdict
from hawk.processes.causal.verdict.lags import Lookback
from hawk.stats.kernels import mixed_information, neighbours
from hawk.stats.kernels.rank_information import conditional_information
from hawk.stats.surrogates import SurrogateTest

# The verdict has no numba kernel: its arithmetic is whole-array calls to NumPy in these files.
_ARRAY_CODE = ("screening.py", "fit.py", "terms.py")


@njit
def _only_distances(coarse, gaps, rounds):
    for point in range(rounds):
        neighbours.measure(gaps, coarse, 0, len(coarse), point % len(gaps), 0, len(gaps))


def vector_peak():
    """Operations a second of a loop that does nothing else, on data in the first-level cache."""
    coarse, rounds = np.ones((8, 2048), np.int16), 200_000
    spent = timed(lambda: _only_distances(coarse, np.zeros(2048, np.int16), rounds), 4)[1]
    return coarse.size * rounds / spent


def against_the_peak():
    """An operation is one coordinate of one pair's distance, counted as a full scan needs them."""
    peak = vector_peak()
    yield "Distances alone: the peak", "", f"{peak / 1e9:.0f}", "100%"
    for rows in (800, 10_000):
        for name, (work, coordinates) in _kernels(rows).items():
            rate = coordinates * rows**2 / timed(work, 4)[1]
            yield name, f"{rows:,}", f"{rate / 1e9:.1f}", f"{rate / peak:.0%}"


def _kernels(rows):
    columns = network(22, rows, 1, seed=104).to_numpy().T
    ranks, table = columns.argsort().argsort().astype(np.int16), digamma(np.arange(rows + 1))
    samples, terms = mixed_information.arrange(columns, 2, 2, 10), np.empty((11, rows))
    return {
        "CMIknn, 16 surrogates": (
            lambda: conditional_information(ranks[0], ranks[1:17], ranks[17:19], rows // 5, table),
            19,
        ),
        "TEFS, a forward step over 10 features": (
            lambda: mixed_information.with_each_group(terms, samples, (0, rows, 1)),
            22,
        ),
        "TEFS, a backward step over 10 features": (
            lambda: mixed_information.without_each_group(terms, samples, (0, rows, 1)),
            22,
        ),
    }


def against_their_kernels(name, **values):
    options, context = CausalOptions.parse(values), Context()
    fits, test = load_fits(options), SurrogateTest(1, options.alpha)
    data, lookback = fits.scoring, Lookback.for_record(fits.whole, options.verdict_lag)
    settings = VerdictSettings(lookback, options.alpha, NO_KNOWLEDGE, options.seed)
    parts = {
        "PCMCI+": lambda: grid.pcmci_runs(fits, options, NO_KNOWLEDGE, test, context),
        "TEFS": lambda: grid.tefs_runs(grid.tefs_configurations(data, options), "fast", context),
        "Verdict": lambda: reach_verdict(fits, settings, context),
    }
    for part, work in parts.items():
        whole, bare = timed(work, 2)[1], _in_kernels(work)
        yield name, part, seconds(whole), seconds(bare), f"{whole / bare:.1f}×"


def _in_kernels(work):
    with cProfile.Profile(builtins=False) as profile:
        work()
    return sum(
        own
        for (file, _, function), (_, _, own, *_) in pstats.Stats(profile).stats.items()
        if Path(file).parent.name == "kernels"
        or Path(file).name in _ARRAY_CODE
        or function == "_covariance_of"
    )


def parts_of_causal():
    if data := shared_data():
        yield from against_their_kernels(
            "Lake table, 46 columns",
            dataset_train=data / "po" / "lakes_Ticino_with_aggreg.csv",
            target_column_name="cyclostat_level_Maggiore",
        )
    yield from against_their_kernels(
        "10 × 23,000 rows", dataset_train=network(10, 23_000, seed=105)
    )


def main():
    with cores(1):
        headings = ["Kernel", "Rows", "Billion operations a second", "Of the peak"]
        print_table(headings, against_the_peak())
        print_table(["Data", "Part", "Whole", "In kernels", "Ratio"], parts_of_causal())


if __name__ == "__main__":
    main()
