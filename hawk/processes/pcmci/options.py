"""Options of `pcmci`."""

from hawk.data.options import SeriesOptions
from hawk.stats.pcmci.options import IndependenceTest, MaxLag, Shuffles


class PcmciOptions(SeriesOptions):
    essential = (*SeriesOptions.essential, "max_lag")

    max_lag: MaxLag = 3
    test: IndependenceTest = "ParCorr"
    surrogates: Shuffles = None
