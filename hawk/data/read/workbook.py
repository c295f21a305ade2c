"""Excel workbooks: the sheet with the data is read as the text that it shows."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any
from xml.parsers import expat

from hawk.core import limits
from hawk.core.errors import InputError
from hawk.data.read.content import FORMATS, reraise_as_input_error
from hawk.data.read.delimited import read_delimited
from hawk.data.read.table import Table

_MOST_ROWS = 1_048_576  # Excel's own limit


def read_workbook(data: bytes, label: str, stem: str, missing: list[float]) -> Table:
    import openpyxl

    with reraise_as_input_error(label, "an xlsx workbook"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which hold no data
        _inspect(data, label)
        book = openpyxl.load_workbook(
            io.BytesIO(data), read_only=True, data_only=True, keep_links=False
        )
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        digits = [_cells_with_digits(sheet, label) for sheet in sheets]
        sheet = next(s for s, count in zip(sheets, digits, strict=True) if 4 * count >= max(digits))
        text = _as_text(sheet, label)
    table = read_delimited(text, label, stem, missing)
    if len(sheets) > 1:
        table.notes.append(f"Of the sheets in {label}, '{sheet.title}' was read.")
    return table


def _inspect(data: bytes, label: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "[Content_Types].xml" not in archive.namelist():
            raise InputError(f"{label} is a zip archive, not a workbook. Unpack it. {FORMATS}")
        # zipfile never unpacks more than a part declares.
        size = sum(part.file_size for part in archive.infolist())
        what = f"bytes in {label}, unpacked"
        limits.require_at_most(size, limits.WORKBOOK_BYTES, what, "Save the sheet as CSV.")
        for part in archive.infolist():
            with archive.open(part) as stream:
                _refuse_entities(stream, part.filename, label)


def _refuse_entities(stream: IO[bytes], name: str, label: str) -> None:
    """Entities need a document type, which comes before the first element or not at all."""

    def refuse(*_: object) -> None:
        raise InputError(
            f"{label} declares XML entities, which Excel never writes and Hawk does not "
            "expand. Save it again from a spreadsheet program, or as CSV."
        )

    elements: list[str] = []
    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler = refuse
    parser.StartElementHandler = lambda element, _: elements.append(element)
    try:
        while not elements and (chunk := stream.read(4096)):
            parser.Parse(chunk)
    except expat.ExpatError:
        if name.endswith((".xml", ".rels")):
            raise


def _rows(sheet: Any, label: str) -> Iterator[tuple[Any, ...]]:
    sheet.reset_dimensions()  # the stated size is often wrong
    width = 0
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        width = max(width, len(row))
        if number > _MOST_ROWS or number * width > limits.VALUES // 10:
            remedy = "Delete stray cells far from the table, or save the sheet as CSV."
            limits.require_at_most(number, _MOST_ROWS, f"rows in {label}", remedy)
            limits.require_at_most(number * width, limits.VALUES // 10, f"cells in {label}", remedy)
        yield row


def _cells_with_digits(sheet: Any, label: str) -> int:
    cells = (cell for row in islice(_rows(sheet, label), 100) for cell in row[:20])
    return sum(bool(re.match(r"[-+]?\d", str(cell))) for cell in cells)


def _as_text(sheet: Any, label: str) -> bytes:
    rows = [[_shown(cell) for cell in row] for row in _rows(sheet, label)]
    used = sorted({at for row in rows for at, cell in enumerate(row) if cell})
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
        [row[at] if at < len(row) else "" for at in used] for row in rows if any(row)
    )
    return text.getvalue().encode(errors="replace")


def _shown(cell: Any) -> str:
    if isinstance(cell, float):
        # 1.234e0 cannot be mistaken for a thousand beside text with decimal commas.
        return repr(cell) + ("e0" if repr(cell)[-4:-3] == "." else "")
    return "" if cell is None else " ".join(str(cell).split())
