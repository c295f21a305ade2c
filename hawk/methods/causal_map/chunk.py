"""The work on one chunk of cells. It needs nothing but its argument, so it can run anywhere."""

from dataclasses import dataclass, fields, replace
from functools import lru_cache, partial

import numpy as np
from scipy.special import ndtr, stdtr, stdtrit

from hawk.context import Context
from hawk.kernels import cell_search as kinds
from hawk.kernels.cell_search import search_cells
from hawk.kernels.cell_skill import held_out_skill
from hawk.kernels.cell_weight import effective_samples
from hawk.methods.pcmci.samples import Samples
from hawk.methods.pcmci.search import Settings, search
from hawk.methods.series.lagged import FEWEST_SAMPLES
from hawk.methods.series.ties import untied
from hawk.prepare.cells import Cells
from hawk.prepare.columns import clean_columns
from hawk.prepare.prepared import Period, Prepared, Recipe
from hawk.threads import serial_algebra, thread_map

_VALUES_AT_ONCE = 600_000  # of all variables; about what a core's cache holds
_SAME = 1e-10  # the variance of a difference that makes one standardised series another's copy
_KINDS = {
    "-->": kinds.DIRECTED,
    "o-o": kinds.UNDIRECTED,
    "x-x": kinds.CONFLICTING,
    "<--": kinds.REVERSED,
}


@dataclass(frozen=True)
class Chunk:
    shared: Prepared
    recipe: Recipe
    settings: Settings
    fields: list[Cells]


@dataclass(frozen=True)
class Links:
    """The links into the target: cells × variables × lags, with NaN where none was tested."""

    strength: np.ndarray
    p_value: np.ndarray
    p_value_robust: np.ndarray
    kind: np.ndarray
    skill: np.ndarray  # cells × 2: the test R² from the target's past, and with its drivers
    coded: np.ndarray  # counts of values that were codes for missing ones

    @classmethod
    def joined(cls, parts: list[Links]) -> Links:
        return cls(*(np.concatenate([getattr(p, own.name) for p in parts]) for own in fields(cls)))


def is_compiled(settings: Settings) -> bool:
    return settings.engine == "fast" and settings.test != "CMIknn"


@serial_algebra()
def analyse(chunk: Chunk) -> Links:
    # Blocks never depend on the number of cores, and so neither does the rounding of a result.
    size = max(
        4, _VALUES_AT_ONCE // (chunk.shared.train.values.size + chunk.shared.test.values.size)
    )
    blocks = [slice(at, at + size) for at in range(0, len(chunk.fields[0].numbers), size)]
    each = thread_map if is_compiled(chunk.settings) else map  # the others use threads themselves
    return Links.joined(list(each(partial(_block, chunk), blocks)))


def _block(chunk: Chunk, cells: slice) -> Links:
    shared, settings, target = chunk.shared, chunk.settings, chunk.shared.target
    train, test, tested, coded = _series(chunk, cells)
    wanted = Samples(shared.train, settings.max_lag).wanted
    usable = _usable(train, target, wanted)
    if is_compiled(settings):
        strength, p_value, kind = _all_at_once(chunk, tested, usable, wanted)
    else:
        strength, p_value, kind = _one_by_one(chunk, tested, usable)
    # A link that leaves the target is no evidence of a driver.
    strength[kind == kinds.REVERSED], p_value[kind == kinds.REVERSED] = 0, 1
    strength[~usable] = p_value[~usable] = np.nan
    robust = p_value
    if settings.test == "ParCorr":
        samples = effective_samples(train, wanted, target, settings.max_lag + 1)
        robust = np.maximum(p_value, _self_normalised(strength, samples))

    inputs = np.zeros((*usable.shape, max(settings.max_lag, 1) + 1), bool)
    inputs[:, :, : settings.max_lag + 1] = (kind != kinds.NONE) & (kind != kinds.REVERSED)
    inputs[:, target, 1] = True
    skill = held_out_skill(train, shared.train.wanted, test, shared.test.wanted, target, inputs)
    skill[~usable[:, target]] = np.nan
    return Links(
        strength.astype("f4"), p_value, robust, kind, skill.astype("f4"), np.array([coded])
    )


def _self_normalised(strength: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """A p-value that holds in the far tail, which the correction for a field reads.

    Student's does not: among thousands of cells, two rainy series share a storm by chance in many.
    """
    # A true link between normal series lowers `samples` by this factor.
    return 2 * ndtr(-np.abs(strength) * np.sqrt(samples * (1 + 2 * strength**2)))


def _series(chunk: Chunk, cells: slice) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """Cells × variables × times, standardised and NaN if unusable.

    They are the training rows, the test rows, and the training rows as the search is to see them.
    """
    shared, parts, coded = chunk.shared, [field.part(cells) for field in chunk.fields], 0
    forms = [
        np.repeat(own.T[None], len(parts[0].numbers), axis=0)
        for own in _forms(shared.train, shared.test, chunk.settings)
    ]
    for part in parts:
        *rows, count = part.joined(chunk.recipe)
        columns, coded = clean_columns(chunk.recipe, *rows), coded + count
        kept = np.flatnonzero([not flaw for flaw in columns.flaws])
        for whole, own in zip(
            forms, _forms(columns.train, columns.test, chunk.settings), strict=True
        ):
            whole[kept, shared.names.index(part.name)] = own.T
    return forms[0], forms[1], forms[2 if chunk.settings.on_ranks else 0], coded


def _forms(train: Period, test: Period, settings: Settings) -> list[np.ndarray]:
    present = ~np.isnan(train.values)
    count = np.where(present.any(axis=0), present.sum(axis=0), np.nan)
    centre = np.where(present, train.values, 0).sum(axis=0) / count
    centred = train.values - centre
    scale = np.sqrt((np.where(present, centred, 0) ** 2).sum(axis=0) / count)
    forms = [centred / scale, (test.values - centre) / scale]
    if settings.on_ranks:
        scaled = Period(forms[0], train.wanted, train.baseline / scale)
        forms.append(untied(scaled, settings.seed).values)
    return forms


def _usable(train: np.ndarray, target: int, wanted: np.ndarray) -> np.ndarray:
    """Cells × variables. Of two copies one must go, as each would hide the other from all tests."""
    gaps = np.isnan(train)
    filled = np.where(gaps, 0, train) if gaps.any() else train
    products = filled @ filled.transpose(0, 2, 1)
    own = np.einsum("cvv->cv", products)
    is_same = own[:, None] + own[:, :, None] - 2 * np.abs(products) < _SAME * train.shape[2]
    rank = np.arange(train.shape[1])
    rank[target] = -1
    usable = (own > 0) & ~(is_same & (rank < rank[:, None])).any(axis=2)
    is_long = (wanted & ~gaps[:, target]).sum(axis=1) >= 2 * FEWEST_SAMPLES
    return usable & (is_long & (usable.sum(axis=1) > 1))[:, None]


def _all_at_once(
    chunk: Chunk, train: np.ndarray, usable: np.ndarray, wanted: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    shared, settings = chunk.shared, chunk.settings
    is_shared = ~np.isin(shared.names, [field.name for field in chunk.fields])
    order = np.empty((len(train), 0, 0), np.int64)
    if settings.test == "RobustParCorr":
        order = np.repeat(train[:1].argsort(), len(train), axis=0)
        order[:, ~is_shared] = train[:, ~is_shared].argsort()
    critical = _critical(len(wanted), settings.surrogates.alpha)
    value, freedom, kind = search_cells(
        train, order, usable, is_shared, shared.target, wanted, settings.max_lag, critical
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        p_value = 2 * stdtr(freedom, -np.abs(value) * np.sqrt(freedom / (1 - value**2)))
    return value, np.where(freedom > 0, p_value, 1), kind


@lru_cache(maxsize=4)
def _critical(rows: int, alpha: float) -> np.ndarray:
    freedom = np.arange(rows + 1.0)
    student = stdtrit(freedom, alpha / 2)
    return np.sqrt(student**2 / (student**2 + freedom))


def _one_by_one(
    chunk: Chunk, train: np.ndarray, usable: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    shared, shape = chunk.shared, (*usable.shape, chunk.settings.max_lag + 1)
    strength, p_value, kind = np.zeros(shape), np.ones(shape), np.zeros(shape, np.int8)
    for at in np.flatnonzero(usable[:, shared.target]):
        kept = np.flatnonzero(usable[at]).tolist()
        names, target = [shared.names[own] for own in kept], kept.index(shared.target)
        period = Period(train[at, kept].T, shared.train.wanted)
        data = replace(shared, names=names, target=target, train=period)
        found = search(data, chunk.settings, Context())
        strength[at, kept] = found["val_matrix"][:, target]
        p_value[at, kept] = found["p_matrix"][:, target]
        kind[at, kept] = [
            [_KINDS.get(m, kinds.NONE) for m in row] for row in found["graph"][:, target]
        ]
    return strength, p_value, kind
