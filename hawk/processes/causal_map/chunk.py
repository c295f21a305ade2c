"""The work on one chunk of cells. It needs nothing but its argument, so it can run anywhere."""

from dataclasses import dataclass, fields
from functools import partial

import numpy as np

from hawk.core.threads import serial_algebra, thread_map
from hawk.data.prepare.cells import Cells, Split
from hawk.processes.causal_map.block import Block
from hawk.processes.causal_map.kernels.cell_search import NONE, REVERSED
from hawk.processes.causal_map.kernels.cell_skill import held_out_skill
from hawk.processes.causal_map.search import LinkTests, is_compiled, search_block
from hawk.stats.pcmci.search import Settings

_VALUES_AT_ONCE = 600_000  # of all variables; about what a core's cache holds


@dataclass(frozen=True)
class Chunk:
    splits: list[Split]  # the first gives the maps, and the last the scores
    settings: Settings
    fields: list[Cells]


@dataclass(frozen=True)
class CellLinks:
    """The links into the target: cells × variables × lags, with NaN where none was tested."""

    strength: np.ndarray
    p_value: np.ndarray
    p_value_robust: np.ndarray
    kind: np.ndarray
    p_value_scoring: np.ndarray  # the robust one, from the search that saw no test row
    skill: np.ndarray  # cells × 2: the test R² from the target's past, and with its drivers
    coded: np.ndarray  # counts of values that were codes for missing ones

    @classmethod
    def joined(cls, parts: list[CellLinks]) -> CellLinks:
        return cls(*(np.concatenate([getattr(p, own.name) for p in parts]) for own in fields(cls)))


@serial_algebra()
def analyse(chunk: Chunk) -> CellLinks:
    # Blocks never depend on the number of cores, and so neither does the rounding of a result.
    shared = chunk.splits[0].shared
    size = max(4, _VALUES_AT_ONCE // (shared.train.values.size + shared.test.values.size))
    blocks = [slice(at, at + size) for at in range(0, len(chunk.fields[0].numbers), size)]
    each = thread_map if is_compiled(chunk.settings) else map  # the others use threads themselves
    return CellLinks.joined(list(each(partial(_links, chunk), blocks)))


def _links(chunk: Chunk, cells: slice) -> CellLinks:
    rows, coded = {}, 0
    for field in chunk.fields:
        rows[field.name], count = field.part(cells).joined(chunk.splits[0].recipe)
        coded += count
    searches: list[LinkTests] = []
    for split in chunk.splits:
        block = Block.of(split, rows, chunk.settings)
        # A second search only has to tell what is significant, and nothing above alpha is.
        robust_up_to = chunk.settings.surrogates.alpha if searches else 1.0
        searches.append(search_block(block, chunk.settings, robust_up_to))
    mapped, scoring = searches[0], searches[-1]
    skill = _skill(block, scoring.kind)
    for tests in searches:
        skill[np.isnan(tests.p_value[:, block.shared.features]).all(axis=(1, 2))] = np.nan
    return CellLinks(
        mapped.strength.astype("f4"),
        mapped.p_value,
        mapped.p_value_robust,
        mapped.kind,
        scoring.p_value_robust.astype("f4"),
        skill.astype("f4"),
        np.array([coded]),
    )


def _skill(block: Block, kind: np.ndarray) -> np.ndarray:
    """The target's last step is an input even where the search keeps no link from it."""
    shared, lags = block.shared, kind.shape[2]
    inputs = np.zeros((*block.usable.shape, max(lags, 2)), bool)
    inputs[:, :, :lags] = (kind != NONE) & (kind != REVERSED)
    inputs[:, shared.target, 1] = True
    return held_out_skill(
        block.train, shared.train.wanted, block.test, shared.test.wanted, shared.target, inputs
    )
