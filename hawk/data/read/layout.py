"""Where the table lies in a text file: its separator, its names, its first and last row."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass

from hawk.core import limits
from hawk.core.errors import InputError
from hawk.data.read.calendars import ISO_DATE
from hawk.data.read.heading import FirstRows, cell_kind, is_all_words, value_kinds
from hawk.data.read.numbers import decimal_signs, tidied

SPACES = " "
COMMENT = rb"[ \t]*(?:#(?!N/A|DIV/0|VALUE!|REF!|NUM!|NAME\?|NULL!|#+[,;\t])|%|```)"
KNMI_UNITS = re.compile(r"^# *\S+ \[([^\]\n]*)\] ", re.MULTILINE)

_SEPARATORS = ("\t", ";", "|", ",", SPACES)
_TOTAL = re.compile(r"(grand )?(totals?|totale|sum|summe|mean|average|avg|gesamt):?", re.I)
_LINES_SEEN = 120
_CELLS_SEEN = 20_000


@dataclass
class TableLayout:
    separator: str
    decimal: str | None  # None when the numbers seen do not tell
    names: list[str]  # empty for a column with no name
    units: list[str]
    start: int  # the bytes that hold the rows
    end: int
    footer: list[str]
    dates: list[int]  # the columns of plain ISO dates, which the parser converts fastest


def split(line: str, separator: str) -> list[str]:
    if separator == SPACES and '"' not in line:
        return line.split()
    if '"' not in line:
        return [cell.strip() for cell in line.split(separator)]
    line = line.strip().replace("\t", " ") if separator == SPACES else line
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def find_layout(data: bytes, label: str) -> TableLayout:
    starts, lines, comments = _first_lines(data, label)
    separator = max(_SEPARATORS, key=lambda sign: _fitness(lines, sign))
    if _is_one_column_with_decimal_commas(lines):
        separator = ";"
    rows = [split(line, separator) for line in lines]
    width = _usual_width(rows[len(rows) // 4 :])
    body = [row for row in rows[len(rows) // 2 :] if len(row) == width] or rows[-1:]
    valued = [
        at
        for at, cells in enumerate(zip(*body, strict=True))
        if sum(cell_kind(cell) == "value" for cell in cells)
        > sum(cell_kind(c) == "word" for c in cells)
    ]
    first, names, units = FirstRows(rows, width, valued, separator == SPACES).heading()
    if first == len(rows):
        raise InputError(f"{label} has no rows of data below its heading. Export it again.")
    if not names:
        names = _names_in_comment(comments.get(first, ""), separator, width)
    if not names and first and separator != SPACES and is_all_words(rows[first - 1]):
        names = rows[first - 1]  # too few of them, which the first long row will show
    elif not names or _has_row_names(rows[first:], separator):
        names = [""] * (width - len(names)) + names
    end, footer = _footer(data, starts[first], separator, valued, width)
    decimal = _decimal([cell for row in rows[first:] for cell in row[:200]], separator)
    dates = [at for at in valued[: len(names)] if ISO_DATE.fullmatch(body[0][at])]
    return TableLayout(separator, decimal, names, units, starts[first], end, footer, dates)


def _first_lines(data: bytes, label: str) -> tuple[list[int], list[str], dict[int, str]]:
    """Where the first lines start, their text, and the comment just above each."""
    starts: list[int] = []
    lines: list[str] = []
    comments = {}
    stream, cells = io.BytesIO(data), 0
    longest = 100 * limits.COLUMNS
    while len(lines) < _LINES_SEEN and (cells < _CELLS_SEEN or len(lines) < 12):
        start, line = stream.tell(), stream.readline(longest + 1)
        if not line:
            break
        limits.require_at_most(len(line), longest, f"bytes in a line of {label}", "Is it a table?")
        if re.match(COMMENT, line):
            comments[len(lines)] = line.decode().strip()
        elif line.strip(b' \t\r\n,;|"'):
            for _ in range(5):  # a quoted name may hold a line break
                if line.count(b'"') % 2 and re.search(rb'(^|[,;\t])"[^"]*$', line):
                    line = line.rstrip() + b" " + stream.readline(longest)
            starts.append(start)
            lines.append(line.decode(errors="replace").rstrip("\r\n"))
            cells += max(map(lines[-1].count, ",;\t"))
    if not lines:
        raise InputError(f"{label} is empty. Export it again.")
    return starts, lines, comments


def _usual_width(rows: list[list[str]]) -> int:
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width))


def _fitness(lines: list[str], separator: str) -> float:
    """How well the lines fall into rows of one width whose cells are values."""
    rows = [split(line, separator) for line in lines[len(lines) // 4 :]]
    width = _usual_width(rows)
    even = [row for row in rows if len(row) == width]
    cells = [cell for row in even[:: len(even) // 12 + 1] for cell in row[:100]]
    share = sum(cell_kind(cell) != "word" for cell in cells) / max(len(cells), 1)
    # Spaces also occur inside cells, and one column is what any absent separator gives.
    weight = 0.05 if width < 2 else 0.75 if separator == SPACES else 1
    headed = any(len(split(line, separator)) == width for line in lines[:1])
    return weight * (share + 0.3 + 0.2 * headed) * (0.5 + len(even) / len(rows))


def _is_one_column_with_decimal_commas(lines: list[str]) -> bool:
    numbers = [re.fullmatch(r"-?\d+(,\d+)?", line.strip()) for line in lines[1:]]
    years = all(re.match(r"[12]\d{3},", line) for line in lines[1:])
    return "," not in lines[0] and cell_kind(lines[0]) == "word" and all(numbers) and not years


def _has_row_names(rows: list[list[str]], separator: str) -> bool:
    """Whether a heading one name short lacks its first, as R writes it, rather than its last."""
    if not any(row[-1] for row in rows):
        return False
    counts = [int(row[0]) for row in rows if re.fullmatch("[0-9]{1,9}", row[0])]
    # Between commas, one cell too many is more often a decimal comma.
    return separator != "," or (len(counts) == len(rows) and counts == sorted(set(counts)))


def _names_in_comment(comment: str, separator: str, width: int) -> list[str]:
    names = split(comment.lstrip("#% "), separator)
    is_prose = "::" in comment or KNMI_UNITS.match(comment)
    return names if len(names) == width and not is_prose else []


def _footer(
    data: bytes, start: int, separator: str, valued: list[int], width: int
) -> tuple[int, list[str]]:
    """Where the rows end, and the lines of text, totals or a missing code below them."""
    end = len(data)
    footer: list[str] = []
    for _ in range(10_000):
        begin = max(start, data.rfind(b"\n", start, end - 1) + 1)
        if begin == start:
            break
        line = data[begin:end].decode(errors="replace").strip("\r\n")
        row = split(line, separator)
        if any(row) and not re.match(COMMENT, line.encode()):
            kinds = value_kinds(row, valued)
            is_whole = len(row) > 1 or width == 1
            is_row = is_whole and "word" not in kinds[:1] and 2 * kinds.count("word") <= len(kinds)
            is_row &= not valued or any(row[at] for at in valued if at < len(row)) or all(row[:2])
            if is_row and not _TOTAL.fullmatch(next(filter(None, row))):
                break
            footer.insert(0, line.strip())
        end = begin
    return end, footer


def _decimal(cells: list[str], separator: str) -> str | None:
    marked = [tidied(cell) for cell in cells if "," in cell]
    if not marked:
        return "." if any("." in cell for cell in cells) else None
    if any(decimal_signs(cell) == {","} for cell in marked):
        return ","
    if any(decimal_signs(tidied(cell)) == {"."} for cell in cells):
        return "."
    return "," if separator == ";" else None
