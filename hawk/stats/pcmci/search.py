"""Run tigramite's PCMCI+ search, on our tests or on its own."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from tigramite.data_processing import DataFrame
from tigramite.pcmci import PCMCI

from hawk.core.context import Context
from hawk.core.errors import InputError
from hawk.core.threads import thread_count
from hawk.data.prepare.prepared import Prepared
from hawk.data.series.lagged import FEWEST_SAMPLES, require_samples
from hawk.data.series.ties import untied
from hawk.graph.knowledge import NO_KNOWLEDGE, Knowledge
from hawk.stats.pcmci.parcorr import FastParCorr, FastRobustParCorr
from hawk.stats.pcmci.samples import Samples, TigramiteNode
from hawk.stats.surrogates import SurrogateTest

USUAL_SURROGATES = 500
_GAP = 1e300  # tigramite wants a number in place of NaN


@dataclass(frozen=True)
class Settings:
    test: str
    max_lag: int
    surrogates: SurrogateTest  # holds alpha too
    engine: str = "fast"
    seed: int = 0
    knowledge: Knowledge = NO_KNOWLEDGE

    @property
    def on_ranks(self) -> bool:
        return self.test != "ParCorr"

    def links(self, variables: int) -> float:
        """How many are possible. A same-step pair has one."""
        return variables**2 * (self.max_lag + 0.5)


def search(data: Prepared, settings: Settings, context: Context) -> dict[str, np.ndarray]:
    """tigramite's `graph`, `val_matrix` and `p_matrix`."""
    if settings.on_ranks:
        data = replace(data, train=untied(data.train, settings.seed))
    samples = Samples(data.train, settings.max_lag)
    usable = len(samples.locate([(data.target, 0)])[0])
    require_samples(data, usable, 2 * FEWEST_SAMPLES, "the longest lag")
    _afford(len(data.names), usable, settings, context)
    frame = DataFrame(
        np.nan_to_num(data.train.values, nan=_GAP),
        mask=None
        if data.train.wanted.all()
        else np.tile(~data.train.wanted, (len(data.names), 1)).T,
        missing_flag=_GAP if any(samples.has_gaps) else None,
        var_names=data.names,
    )
    if settings.engine == "fast":
        pcmci = _QuickSearch(frame, _fast_test(samples, settings), context)
    else:
        pcmci = _ReportingSearch(frame, _stock_test(samples, frame, settings), context)
    try:
        return pcmci.run_pcmciplus(
            link_assumptions=_assumptions(data.names, settings),
            tau_min=0,
            tau_max=settings.max_lag,
            pc_alpha=settings.surrogates.alpha,
        )
    except ValueError as error:
        if "No valid samples" not in str(error):
            raise
        raise InputError(
            "Some variables never have values at the same time, which stops the reference engine. "
            "Leave out those with most gaps, or use engine=fast."
        ) from None


def _fast_test(samples: Samples, settings: Settings) -> Any:
    if settings.test == "CMIknn":
        from hawk.stats.pcmci.cmiknn import FastCMIknn

        return FastCMIknn(samples, settings.surrogates, settings.seed)
    return FastParCorr(samples) if settings.test == "ParCorr" else FastRobustParCorr(samples)


def _stock_test(samples: Samples, frame: DataFrame, settings: Settings) -> Any:
    from tigramite.independence_tests import cmiknn, parcorr, robust_parcorr

    from hawk.stats.pcmci.cmiknn import block_length

    shared = {"seed": settings.seed, "mask_type": None if frame.mask is None else "y"}
    if settings.test == "CMIknn":
        return cmiknn.CMIknn(
            sig_samples=settings.surrogates.count,
            sig_blocklength=block_length(samples),  # its own choice fails on NumPy 2.4
            workers=thread_count(),
            **shared,
        )
    return (parcorr.ParCorr if settings.test == "ParCorr" else robust_parcorr.RobustParCorr)(
        **shared
    )


def _assumptions(
    names: list[str], settings: Settings
) -> dict[int, dict[TigramiteNode, str]] | None:
    """Every link that may exist, in tigramite's notation."""
    if settings.knowledge == NO_KNOWLEDGE:
        return None
    allowed = settings.knowledge.allowed(names, settings.max_lag)
    links: dict[int, dict[TigramiteNode, str]] = {effect: {} for effect in range(len(names))}
    for cause, effect, lag in np.argwhere(allowed).tolist():
        if lag or not allowed[effect, cause, 0]:
            links[effect][cause, -lag] = "-?>"
            if not lag:
                links[cause][effect, 0] = "<?-"
        else:
            links[effect][cause, 0] = "o?o"
    return links


def _afford(variables: int, rows: int, settings: Settings, context: Context) -> None:
    """Every possible link is tested at least once."""
    tests = settings.links(variables)
    remedy = "Use fewer features or a shorter longest lag"
    if settings.test == "CMIknn":
        seconds = tests * 12 * rows**2 * 1e-10 / thread_count()
        remedy += ", fewer rows, or the ParCorr test"
    else:
        seconds = tests * 3e-6
    context.afford(seconds * (1 if settings.engine == "fast" else 40), f"{remedy}.")


class _ReportingSearch(PCMCI):
    """The stock search, telling how far it has come."""

    def __init__(self, frame: DataFrame, test: Any, context: Context) -> None:
        super().__init__(frame, test, verbosity=0)
        self._context = context
        self._sources_reached = 0

    def _run_pc_stable_single(self, j: int, **settings: Any) -> Any:
        self._context.report(0.5 * j / self.N, f"PCMCI+: past causes, variable {j + 1} of {self.N}")
        return super()._run_pc_stable_single(j, **settings)

    def _run_pcalg_test(self, *, i: int, **settings: Any) -> Any:
        if i >= self._sources_reached:  # the first round, the longest, goes through them in order
            self._sources_reached = i + 1
            self._context.report(0.5 + 0.4 * i / self.N, "PCMCI+: testing and orienting links")
        return super()._run_pcalg_test(i=i, **settings)

    def _check_cyclic(self, link_dict: Any) -> bool:
        # Forbidden directions may leave a ring of possible links; that asserts no cycle.
        return False


class _QuickSearch(_ReportingSearch):
    """The same search without the quadratic bookkeeping, which costs more than our tests."""

    def _get_sepsets(self, tau_min: int, tau_max: int) -> dict[Any, list[TigramiteNode]]:
        return defaultdict(list)

    def _iter_conditions(
        self, parent: TigramiteNode, conds_dim: int, all_parents: list[TigramiteNode]
    ) -> Iterator[list[TigramiteNode]]:
        # PCMCI+ uses only the first combination: the strongest other parents.
        yield [other for other in all_parents[: conds_dim + 1] if other != parent][:conds_dim]

    def _remaining_pairs(
        self, graph: np.ndarray, adjt: dict, tau_min: int, tau_max: int, p: int
    ) -> list[list[int]]:
        links = np.argwhere(graph != "").tolist()
        return [[i, j, lag] for i, j, lag in links if len(adjt[j]) - ((i, -lag) in adjt[j]) >= p]
