"""PCMCI+ in each cell of a block: compiled for all at once, or by tigramite one by one."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.special import ndtr, stdtr, stdtrit

from hawk.core.context import Context
from hawk.data.prepare.prepared import Period
from hawk.processes.causal_map.block import Block
from hawk.processes.causal_map.kernels import cell_search as kinds
from hawk.processes.causal_map.kernels.cell_search import search_cells
from hawk.processes.causal_map.kernels.cell_weight import effective_samples
from hawk.stats.pcmci.search import Settings, search

_KINDS = {
    "": kinds.NONE,
    "-->": kinds.DIRECTED,
    "o-o": kinds.UNDIRECTED,
    "x-x": kinds.CONFLICTING,
    "<--": kinds.REVERSED,
}


@dataclass(frozen=True)
class LinkTests:
    """The links into the target: cells × variables × lags, with NaN where none was tested."""

    strength: np.ndarray
    p_value: np.ndarray
    p_value_robust: np.ndarray
    kind: np.ndarray


def is_compiled(settings: Settings) -> bool:
    return settings.engine == "fast" and settings.test != "CMIknn"


def search_block(block: Block, settings: Settings, robust_up_to: float) -> LinkTests:
    """Where the p-value is above `robust_up_to`, the robust one is not worked out."""
    target = block.shared.target
    allowed = settings.knowledge.allowed(block.shared.names, settings.max_lag)
    if is_compiled(settings):
        strength, p_value, kind = _all_at_once(block, settings, allowed)
    else:
        strength, p_value, kind = _one_by_one(block, settings)
    # A link that leaves the target is no evidence of a driver.
    strength[kind == kinds.REVERSED], p_value[kind == kinds.REVERSED] = 0, 1
    # A link that was ruled out is no test, and so must not count in the false discovery rate.
    is_untested = ~(block.usable[:, :, None] & allowed[:, target])
    strength[is_untested] = p_value[is_untested] = np.nan
    robust = p_value
    if settings.test == "ParCorr":
        needed = p_value <= robust_up_to
        needed[:, target] = False  # its own past has no map
        samples = effective_samples(block.train, block.wanted, target, needed)
        robust = np.maximum(p_value, _self_normalised(strength, samples))
    return LinkTests(strength, p_value, robust, kind)


def _self_normalised(strength: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """A p-value that holds in the far tail, which the correction for a field reads.

    Student's does not: among thousands of cells, two rainy series share a storm by chance in many.
    """
    # A true link between normal series lowers `samples` by this factor.
    return 2 * ndtr(-np.abs(strength) * np.sqrt(samples * (1 + 2 * strength**2)))


def _all_at_once(
    block: Block, settings: Settings, allowed: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    series, is_shared, target = block.tested, block.is_shared, block.shared.target
    order = np.empty((len(series), 0, 0), np.int64)
    if settings.test == "RobustParCorr":
        order = np.repeat(series[:1].argsort(), len(series), axis=0)
        order[:, ~is_shared] = series[:, ~is_shared].argsort()
    critical = _critical(len(block.wanted), settings.surrogates.alpha)
    value, freedom, kind = search_cells(
        series, order, block.usable, is_shared, target, block.wanted, allowed, critical
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        p_value = 2 * stdtr(freedom, -np.abs(value) * np.sqrt(freedom / (1 - value**2)))
    return value, np.where(freedom > 0, p_value, 1), kind


@lru_cache(maxsize=4)
def _critical(rows: int, alpha: float) -> np.ndarray:
    freedom = np.arange(rows + 1.0)
    student = stdtrit(freedom, alpha / 2)
    return np.sqrt(student**2 / (student**2 + freedom))


def _one_by_one(block: Block, settings: Settings) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    shared, usable = block.shared, block.usable
    shape = (*usable.shape, settings.max_lag + 1)
    strength, p_value, kind = np.zeros(shape), np.ones(shape), np.zeros(shape, np.int8)
    for at in np.flatnonzero(usable[:, shared.target]):
        kept = np.flatnonzero(usable[at]).tolist()
        names, target = [shared.names[own] for own in kept], kept.index(shared.target)
        period = Period(block.tested[at, kept].T, shared.train.wanted)
        data = replace(shared, names=names, target=target, train=period)
        found = search(data, settings, Context())
        strength[at, kept] = found["val_matrix"][:, target]
        p_value[at, kept] = found["p_matrix"][:, target]
        kind[at, kept] = [[_KINDS[mark] for mark in row] for row in found["graph"][:, target]]
    return strength, p_value, kind
