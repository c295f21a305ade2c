"""The series of a block of cells, as the search and the regressions take them."""

from dataclasses import dataclass

import numpy as np

from hawk.data.prepare.cells import Split, clean_rows
from hawk.data.prepare.prepared import Period, Prepared
from hawk.data.series.lagged import FEWEST_SAMPLES
from hawk.data.series.ties import untied
from hawk.stats.pcmci.samples import Samples
from hawk.stats.pcmci.search import Settings

_SAME = 1e-10  # the variance of a difference that makes one standardised series another's copy


@dataclass(frozen=True)
class Block:
    """Series are cells × variables × times, standardised, and NaN if unusable."""

    shared: Prepared
    is_shared: np.ndarray  # per variable: whether it is alike in all cells
    train: np.ndarray
    test: np.ndarray
    tested: np.ndarray  # the training rows as the search is to see them
    wanted: np.ndarray  # the training times that the search explains
    usable: np.ndarray  # cells × variables

    @classmethod
    def of(cls, split: Split, fields: dict[str, np.ndarray], settings: Settings) -> Block:
        """`fields` holds each field's raw rows × cells."""
        shared = split.shared
        cells = fields[shared.names[shared.target]].shape[1]
        forms = [
            np.repeat(own.T[None], cells, axis=0)
            for own in _standardised(shared.train, shared.test, settings)
        ]
        for name, rows in fields.items():
            columns = clean_rows(split.recipe, rows)
            kept = np.flatnonzero([not flaw for flaw in columns.flaws])
            for form, own in zip(
                forms, _standardised(columns.train, columns.test, settings), strict=True
            ):
                form[kept, shared.names.index(name)] = own.T
        train, test, tested = forms[0], forms[1], forms[2 if settings.on_ranks else 0]
        is_shared = ~np.isin(shared.names, list(fields))
        wanted = Samples(shared.train, settings.max_lag).wanted
        usable = _usable(train, shared.target, wanted)
        return cls(shared, is_shared, train, test, tested, wanted, usable)


def _standardised(train: Period, test: Period, settings: Settings) -> list[np.ndarray]:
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
