"""PCMCI+ and TEFS at every lag up to those asked for."""

from dataclasses import dataclass
from time import perf_counter

from hawk.core import limits
from hawk.core.context import Context
from hawk.data.prepare.prepared import Prepared
from hawk.data.series.loading import Fits
from hawk.graph.causal_graph import CausalGraph
from hawk.graph.knowledge import Knowledge
from hawk.processes.causal.options import CausalOptions
from hawk.processes.causal.result import PcmciEntry, TefsConfiguration, TefsEntry, WrapperEntry
from hawk.stats.pcmci.graphs import ScoredGraph, find_graphs
from hawk.stats.pcmci.search import Settings
from hawk.stats.surrogates import SurrogateTest
from hawk.stats.tefs.curve import Curve
from hawk.stats.tefs.entropy import TransferEntropy
from hawk.stats.tefs.options import directions, feature_lags
from hawk.stats.tefs.search import rank
from hawk.stats.tefs.selection import Selection

_MOST_CONFIGURATIONS = 1500


@dataclass(frozen=True)
class PcmciRun:
    graph: CausalGraph
    entry: PcmciEntry
    seconds: float


@dataclass(frozen=True)
class TefsRun:
    selection: Selection
    curve: Curve  # along the same ranking
    entry: TefsEntry
    wrapper: WrapperEntry
    seconds: float


def pcmci_runs(
    fits: Fits,
    options: CausalOptions,
    knowledge: Knowledge,
    surrogates: SurrogateTest,
    context: Context,
) -> list[PcmciRun]:
    runs, test, count = [], options.pcmci_test_choice, options.pcmci_max_lag + 1
    # The longest lag goes first, so that a request that is too large is refused at once.
    for lag in reversed(range(count)):
        started = perf_counter()
        part = context.part(1 - ((lag + 1) / count) ** 2, 1 - (lag / count) ** 2)
        settings = Settings(test, lag, surrogates, options.engine, options.seed, knowledge)
        graph, scored = find_graphs(fits, settings, part)
        entry = PcmciEntry(**vars(ScoredGraph.of(graph, scored, fits.scoring)), lag=lag, test=test)
        runs.append(PcmciRun(graph, entry, perf_counter() - started))
    return runs[::-1]


def tefs_configurations(
    data: Prepared, options: CausalOptions
) -> list[tuple[TransferEntropy, str]]:
    """Each prefix of the feature lags × each prefix of the target lags × each direction."""
    longest = max(options.longest_feature_lag, options.min_lag)
    lags = feature_lags(options.tefs_use_contemporary_features, longest, options.min_lag)
    ways = directions(options.tefs_direction)
    limits.require_at_most(
        len(lags) * options.tefs_max_lag_target * len(ways),
        _MOST_CONFIGURATIONS,
        "TEFS configurations",
        "Lower tefs_max_lag_features or tefs_max_lag_target.",
    )
    entropies = [
        TransferEntropy(data, lags[:count], tuple(range(1, depth + 1)), options.neighbors)
        for count in range(1, len(lags) + 1)
        for depth in range(1, options.tefs_max_lag_target + 1)
    ]
    return [(entropy, way) for entropy in entropies for way in ways]


def tefs_runs(
    configurations: list[tuple[TransferEntropy, str]], engine: str, context: Context
) -> list[TefsRun]:
    runs, count = [], len(configurations)
    for number, (entropy, direction) in enumerate(configurations):
        started = perf_counter()
        ranking = rank(
            entropy, direction, engine, context.part(number / count, (number + 1) / count)
        )
        selection = Selection(ranking, ranking.selected(None))
        lags = TefsConfiguration([*entropy.feature_lags], [*entropy.target_lags], direction)
        curve = Curve.along(ranking)
        entry = TefsEntry(**vars(lags), **vars(selection.scored()))
        wrapper = WrapperEntry(**vars(lags), **vars(curve.recommendation()))
        runs.append(TefsRun(selection, curve, entry, wrapper, perf_counter() - started))
    return runs
