"""A field kept in a scratch file, from which any cells can be read without the others.

NetCDF files are mostly compressed one time step at a time. Reading chunks of cells straight from
them would unpack the whole file once for each chunk.
"""

import io
import math
import shutil
import tempfile
from dataclasses import dataclass, field
from itertools import product
from typing import IO

import numpy as np
import xarray as xr

from hawk.core import limits
from hawk.data.read.netcdf import loaded

_VALUES_AT_ONCE, _MOST_AT_ONCE = 4_000_000, 60_000_000


@dataclass(frozen=True)
class _Block:
    rows: slice
    cells: slice
    offset: int
    dtype: np.dtype


@dataclass
class StoredField:
    scratch: IO[bytes]
    grid: xr.DataArray  # the number of each cell, with its coordinates
    order: np.ndarray  # the rows that are used, in the order of time
    extremes: np.ndarray = field(init=False)  # the least and the greatest value of each cell
    _steps: int = 0
    _blocks: list[_Block] = field(default_factory=list)

    def fill(
        self, array: xr.DataArray, time: str, label: str, missing_value: float | None
    ) -> np.ndarray:
        """Copy a lazy array, in one pass. Gives the mean of the cells at each of its times."""
        limits.require_at_most(
            array.nbytes,
            shutil.disk_usage(tempfile.gettempdir()).free // 2,
            f"bytes in {label}, unpacked, for half of the free temporary space",
            "Cut out the region and period that you need.",
        )
        steps, leading = array.sizes[time], self.grid.dims[0]
        self._steps = steps
        length, breadth = len(self.grid), self.grid.size // len(self.grid)
        stored = array.encoding.get("preferred_chunks", {})
        if stored or array.dims[0] == time:  # without chunks, whole maps lie side by side
            shape = _block_shape(stored.get(time, 1), stored.get(leading, length), length, breadth)
        else:
            shape = _block_shape(steps, 1, length, breadth)
        low, high = np.full((2, self.grid.size), np.nan)
        sums, counts = np.zeros((2, steps))
        for row, first in product(range(0, steps, shape[0]), range(0, length, shape[1])):
            rows, last = slice(row, min(row + shape[0], steps)), min(first + shape[1], length)
            cells = slice(first * breadth, last * breadth)
            values = loaded(
                array.isel({time: rows, leading: slice(first, last)}), label, missing_value
            )
            values = np.moveaxis(values, array.get_axis_num(time), 0).reshape(rows.stop - row, -1)
            present = ~np.isnan(values)
            if present.any():
                offset = self.scratch.seek(0, io.SEEK_END)
                self.scratch.write(np.ascontiguousarray(values).data)
                self._blocks.append(_Block(rows, cells, offset, values.dtype))
                low[cells] = np.fmin(low[cells], np.fmin.reduce(values))
                high[cells] = np.fmax(high[cells], np.fmax.reduce(values))
                sums[rows] += values.sum(axis=1, dtype=float, where=present)
                counts[rows] += np.count_nonzero(present, axis=1)
        self.scratch.flush()
        self.extremes = np.array([low, high])
        return sums / np.where(counts, counts, np.nan)

    def read(self, cells: np.ndarray) -> np.ndarray:
        """Steps × these cells, in the order of time."""
        dtype = np.result_type(np.float32, *{block.dtype for block in self._blocks})
        values = np.full((self._steps, len(cells)), np.nan, dtype)
        for block in self._blocks:
            inside = (block.cells.start <= cells) & (cells < block.cells.stop)
            if inside.any():
                shape = [part.stop - part.start for part in (block.rows, block.cells)]
                # Mapped afresh, since the pages of a lasting map would count as memory in use.
                mapped = np.memmap(self.scratch, block.dtype, "r", block.offset, tuple(shape))
                columns = slice(None) if inside.all() else inside
                values[block.rows, columns] = mapped.take(cells[inside] - block.cells.start, axis=1)
        return values if np.array_equal(self.order, np.arange(self._steps)) else values[self.order]


def _block_shape(rows: int, lines: int, length: int, breadth: int) -> tuple[int, int]:
    """Times, and steps along the grid's first dimension: whole chunks of the file, if they fit."""
    rows = min(rows, math.ceil(_MOST_AT_ONCE / (lines * breadth)))
    lines = min(length, lines * max(1, _VALUES_AT_ONCE // (rows * lines * breadth)))
    return rows * max(1, _VALUES_AT_ONCE // (rows * lines * breadth)), lines
