"""Tables in text files."""

import io
import re
import warnings
from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd

from hawk.core import limits
from hawk.core.errors import InputError
from hawk.core.wording import counted
from hawk.data.read.codes import mask_codes
from hawk.data.read.content import reraise_as_input_error
from hawk.data.read.indices import name_columns, unfold_months
from hawk.data.read.layout import COMMENT, KNMI_UNITS, SPACES, TableLayout, find_layout, split
from hawk.data.read.numbers import ALWAYS_MISSING, decimal_signs, settle_numbers
from hawk.data.read.table import Table, is_unnamed, placeholder

_INDEX_FILE_BYTES = 1_000_000


def read_delimited(data: bytes, label: str, stem: str, missing: list[float]) -> Table:
    """The table in UTF-8 text, with whatever stands above, below and between its rows."""
    if b"\r" in data and data.count(b"\r", 0, 1_000_000) > data.count(b"\r\n", 0, 1_000_001):
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    lines = _line_count(data)
    limits.require_table(lines - 1, 1, label)
    if len(data) < _INDEX_FILE_BYTES:
        # Fixed-width index files leave no space before a long negative number: -0.3-999.9
        data = re.sub(rb"(?<=\d)(?=-99+\.9+(?:[-\s]|$))", b" ", data)
    with reraise_as_input_error(label, "a table"):
        layout = find_layout(data, label)
    limits.require_table(lines - 1, len(layout.names), label)
    table = Table(pd.DataFrame(), label, stem)
    table.frame = _rows(data[: layout.end], layout, table)
    name_uniquely(table, layout.names)
    settle_numbers(table, layout.decimal)
    units = [unit.strip("[]()-=: ") for unit in layout.units]
    table.units = {name: unit for name, unit in zip(layout.names, units, strict=False) if unit}

    codes = [float(line) for line in layout.footer[:1] if _is_missing_code(line)]
    if layout.footer and not codes:
        table.notes.append(
            f"{counted(len(layout.footer), 'line')} below the table in {label} did not hold "
            f"data, starting with {layout.footer[0][:40]!r}."
        )
    if not any(layout.names):
        name_columns(table)
    unfold_months(table)
    stated = KNMI_UNITS.findall(data[: layout.start].decode(errors="replace"))
    if stated and stem in table.frame:
        table.units[stem] = stated[-1]
    mask_codes(table, missing + codes)
    return table


def name_uniquely(table: Table, given: list[str]) -> None:
    names = [" ".join(name.split()) or placeholder(at) for at, name in enumerate(given)]
    if sum(name.lower() in ("anom", "anomaly") for name in names) > 1:
        # NOAA's tables of several indices put ANOM after each of them.
        names[1:] = [
            f"{before}_{name}" if name.lower() in ("anom", "anomaly") else name
            for before, name in pairwise(names)
        ]
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(
                f"{table.label} has {count} columns named '{name}'. Give each its own name."
            )
    frame = table.frame.set_axis(names, axis=1)
    table.frame = frame.drop(columns=[n for n in names if is_unnamed(n) and frame[n].isna().all()])


def _line_count(data: bytes) -> int:
    """Several times as fast as `bytes.count`."""
    blocks = np.array_split(np.frombuffer(data, np.uint8), len(data) // 2**18 + 1)
    return sum(int(np.count_nonzero(block == ord("\n"))) for block in blocks)


def _is_missing_code(line: str) -> bool:
    return bool(re.fullmatch(r"-?\d+(\.\d*)?", line)) and not 1000 <= float(line) <= 2999


def _rows(data: bytes, layout: TableLayout, table: Table) -> pd.DataFrame:
    start = layout.start  # an offset rather than a slice, which would copy the whole file
    if data.find(b"#", start) >= 0 or data.find(b"%", start) >= 0:
        data, start = re.sub(rb"(?m)^" + COMMENT + rb".*\n?", b"", data[start:]), 0
    frame = _parse(data, start, layout, table.label)
    if frame.iloc[:, -1].hasnans and frame.isna().all(axis=1).any():
        # A row of bare separators is no time step, but a row of missing marks is one.
        kept, count = re.subn(rb'(?m)^[ "]*+[,;|\t][ \t,;|"]*+\r?(\n|\Z)', b"", data[start:])
        if count:
            table.notes.append(f"Skipped {counted(count, 'empty row')} in {table.label}.")
            frame = _parse(kept, 0, layout, table.label)
    if layout.separator == SPACES and frame.iloc[:-1, -1].hasnans:
        _refuse_uneven_row(data[start:].rstrip().rpartition(b"\n")[0], layout, table.label)
    return frame


def _parse(data: bytes, start: int, layout: TableLayout, label: str) -> pd.DataFrame:
    width, stream = len(layout.names), io.BytesIO(data)
    stream.seek(start)
    with reraise_as_input_error(label, "a table"), warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        try:
            # One spare column takes a trailing separator, or shows a row that is too long.
            frame = pd.read_csv(
                stream,
                sep=r"\s+" if layout.separator == SPACES else layout.separator,
                header=None,
                names=range(width + 1),
                decimal=layout.decimal or ".",
                skipinitialspace=True,
                parse_dates=layout.dates,
                date_format="ISO8601",
                keep_default_na=False,
                na_values=ALWAYS_MISSING,
            )
        except pd.errors.ParserError:
            _refuse_uneven_row(data[start:], layout, label)
            raise InputError(
                f'{label} has a quotation mark (") that is never closed, or rows of different '
                "lengths. Correct that row."
            ) from None
        if frame.pop(width).notna().any() or not isinstance(frame.index, pd.RangeIndex):
            _refuse_uneven_row(data[start:], layout, label)
            raise InputError(f"{label} has rows with more cells than names. Name every column.")
    return frame


def _refuse_uneven_row(body: bytes, layout: TableLayout, label: str) -> None:
    """With spaces between cells, a short row does not tell which of its cells is missing."""
    width = len(layout.names)
    for number, line in enumerate(io.BytesIO(body), 1):
        text = line.decode(errors="replace").strip()
        cells = split(text, layout.separator)
        if any(cells[width:]) or (layout.separator == SPACES and 0 < len(cells) < width):
            is_long = len(cells) > width and all(map(decimal_signs, cells[width:]))
            remedy = (
                "If its numbers have decimal commas, separate the cells with semicolons."
                if is_long and layout.separator == ","
                else "Give every row one cell for each column, with NA for a missing value."
            )
            raise InputError(
                f"Data row {number:,} of {label} has {counted(len(cells), 'cell')}, where the "
                f"table has {counted(width, 'column')}: {text[:60]!r}. {remedy}"
            )
