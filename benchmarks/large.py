"""Long and wide series, beside the stock libraries on one core each."""

import sys

import numpy as np
from tigramite.data_processing import DataFrame
from tigramite.independence_tests.cmiknn import CMIknn

from benchmarks import series, stock
from benchmarks.series import Case
from hawk.data.prepare.prepared import Period
from hawk.examples.network import network
from hawk.stats.pcmci.cmiknn import FastCMIknn
from hawk.stats.pcmci.samples import Samples
from hawk.stats.surrogates import SurrogateTest


def one_cmiknn_test(rows, surrogates=39):
    """A true link, so that Hawk cannot stop early either."""
    values = network(3, rows, 0, seed=103).to_numpy(copy=True)
    values[:, 1] += values[:, 0]
    nodes = {"X": [(0, 0)], "Y": [(1, 0)], "Z": [(2, 0)], "tau_max": 0, "alpha_or_thres": 0.05}
    samples = Samples(Period(values, np.ones(rows, bool), np.zeros_like(values)), 0)

    def outcome(test):
        value, _, dependent = test.run_test(**nodes)
        return round(value, 6), dependent

    def theirs():
        test = CMIknn(sig_samples=surrogates, workers=1)
        test.set_dataframe(DataFrame(values))
        return outcome(test)

    return Case(
        f"One CMIknn test, {rows:,} rows, {surrogates} surrogates",
        lambda: outcome(FastCMIknn(samples, SurrogateTest(surrogates, 0.05), 0)),
        theirs,
    )


def main(only=""):
    cases = [
        series.tefs(3, 50_000),
        series.tefs(3, 50_000, stock.tefs_order_on_trees, ", against SciPy's trees"),
        one_cmiknn_test(10_000),
        series.pcmci(100, 5000, 5),
    ]
    series.compare(cases, only)


if __name__ == "__main__":
    main(*sys.argv[1:])
