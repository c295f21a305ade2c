"""Where the table lies in a text file: its separator, its names, its first and last row."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from hawk import limits
from hawk.errors import InputError
from hawk.read.calendars import ISO_DATE, MONTH_NAMES
from hawk.read.numbers import MARK, decimal_signs, plain

SPACES = " "
COMMENT = rb"[ \t]*(?:#(?!N/A|DIV/0|VALUE!|REF!|NUM!|NAME\?|NULL!|#+[,;\t])|%|```)"
KNMI_UNITS = re.compile(r"^# *\S+ \[([^\]\n]*)\] ", re.MULTILINE)

_SEPARATORS = ("\t", ";", "|", ",", SPACES)
_DATE = re.compile(
    r"\d{1,4}([-/.])\d{1,3}(\1\d{1,4})?([T ]\d\d?:[\d:.]+ ?([AP]M|Z|UTC|[+-][\d:]+)?)?"
    r"|\d\d?:\d\d(:\d\d)?|\d{4}-?Q\d"
    rf"|(\d\d?[- ]?)?({'|'.join(MONTH_NAMES[:12])})[a-z]*[- .]*(\d\d?, )?\d{{2,4}}( [\d:]+)?",
    re.IGNORECASE,
)
_UNIT = re.compile(
    r"[\[(].*[\])]|.*[/°%^²³].*|-|units?|deg.*|[ymd]{2,4}-.*|\d*[dns]|\w+( \w+)* \w+-\d"
    r"|[mck]?m[23]?|k|c|[hk]?pa|mbar|kg|ppm|cfs|psu|days?|index|metres|meters",
    re.IGNORECASE,
)
_TOTAL = re.compile(r"(grand )?(totals?|totale|sum|summe|mean|average|avg|gesamt):?", re.I)
_LINES_SEEN = 120
_CELLS_SEEN = 20_000


@dataclass
class Layout:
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


def find_layout(data: bytes, label: str) -> Layout:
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
        if sum(_kind(cell) == "value" for cell in cells) > sum(_kind(c) == "word" for c in cells)
    ]
    first, names, units = _heading(rows, width, valued, separator)
    if first == len(rows):
        raise InputError(f"{label} has no rows of data below its heading. Export it again.")
    if not names:
        names = _names_in_comment(comments.get(first, ""), separator, width)
    if not names and first and separator != SPACES and _is_all_words(rows[first - 1]):
        names = rows[first - 1]  # too few of them, which the first long row will show
    elif not names or _has_row_names(rows[first:], separator):
        names = [""] * (width - len(names)) + names
    end, footer = _footer(data, starts[first], separator, valued, width)
    decimal = _decimal([cell for row in rows[first:] for cell in row[:200]], separator)
    dates = [at for at in valued[: len(names)] if ISO_DATE.fullmatch(body[0][at])]
    return Layout(separator, decimal, names, units, starts[first], end, footer, dates)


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


@lru_cache(maxsize=4096)
def _kind(cell: str) -> str:
    cell = plain(cell)
    if len(cell) < 60 and (decimal_signs(cell) or _DATE.fullmatch(cell)):
        return "value"
    return "missing" if MARK.fullmatch(cell) else "word"


def _usual_width(rows: list[list[str]]) -> int:
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width))


def _fitness(lines: list[str], separator: str) -> float:
    """How well the lines fall into rows of one width whose cells are values."""
    rows = [split(line, separator) for line in lines[len(lines) // 4 :]]
    width = _usual_width(rows)
    even = [row for row in rows if len(row) == width]
    cells = [cell for row in even[:: len(even) // 12 + 1] for cell in row[:100]]
    share = sum(_kind(cell) != "word" for cell in cells) / max(len(cells), 1)
    # Spaces also occur inside cells, and one column is what any absent separator gives.
    weight = 0.05 if width < 2 else 0.75 if separator == SPACES else 1
    headed = any(len(split(line, separator)) == width for line in lines[:1])
    return weight * (share + 0.3 + 0.2 * headed) * (0.5 + len(even) / len(rows))


def _is_one_column_with_decimal_commas(lines: list[str]) -> bool:
    numbers = [re.fullmatch(r"-?\d+(,\d+)?", line.strip()) for line in lines[1:]]
    years = all(re.match(r"[12]\d{3},", line) for line in lines[1:])
    return "," not in lines[0] and _kind(lines[0]) == "word" and all(numbers) and not years


def _kinds(row: list[str], valued: list[int]) -> list[str]:
    return [_kind(row[at]) for at in valued if at < len(row)]


def _is_data(row: list[str], valued: list[int]) -> bool:
    kinds = _kinds(row, valued)
    return "value" in kinds and 2 * kinds.count("word") <= len(kinds)


def _heading(
    rows: list[list[str]], width: int, valued: list[int], separator: str
) -> tuple[int, list[str], list[str]]:
    """The first row of data, and the names and units above it."""
    if not valued:
        top = next(at for at, row in enumerate(rows) if len(row) >= width)
        return top + 1, rows[top], []

    def could_name(row: list[str]) -> bool:
        fits = len(row) in (width - 1, width) or (len(row) > width and separator != SPACES)
        is_title = width > 1 and len(row) == 1
        return fits and not is_title and 2 * sum(map(bool, row)) >= width

    def is_clean(at: int) -> bool:
        kinds = _kinds(rows[at], valued)
        return len(rows[at]) >= width and "value" in kinds and "word" not in kinds

    first = next((at for at in range(len(rows)) if is_clean(at)), len(rows))
    # Details above the names can look like data: "Exported,2024-01-31", or a station's position.
    for at in range(first + 1, min(first + 12, len(rows) // 2)):
        names = rows[at]
        is_heading = could_name(names) and _is_all_words(names) and len(set(names)) == len(names)
        if is_heading and names not in rows[:at] and (len(valued) > 1 or width == 2):
            first = at + 1
    above = [at for at in range(first) if could_name(rows[at])]
    wordy = [at for at in above if "word" in map(_kind, rows[at])]
    heads = [at for at in wordy if not _is_data(rows[at], valued)] or wordy[:1]
    if (
        wordy
        and wordy[-1] > heads[-1]
        and _kind(rows[wordy[-1]][valued[0] % width - width]) == "word"
    ):
        # Names that are mostly numbers, as in "Year,1,2,3", below a title.
        fuller = sum(map(bool, rows[wordy[-1]])) > sum(map(bool, rows[heads[-1]]))
        heads += wordy[-1:] * fuller
    if not heads:
        if first + 1 < len(rows) and _is_numbering(rows[first], rows[first + 1]):
            return first + 1, rows[first], []
        return first, [], []
    top, below = heads[-1], heads[-1] + 1
    while len(heads) > 1 and heads[-2] == top - 1 and _is_units(rows[top], rows[top - 1], valued):
        heads.pop()
        top = heads[-1]
    if below == top + 1 and below < first and _is_units(rows[below], rows[top], valued):
        below += not _is_data(rows[below], valued) and "word" in map(_kind, rows[below])
    while below < first and all(re.fullmatch(r"[-=_: ]*", cell) for cell in rows[below]):
        below += 1
    has_units = below > top + 1 and len(rows[top + 1]) == len(rows[top])
    return below, rows[top], rows[top + 1] if has_units else []


def _is_all_words(row: list[str]) -> bool:
    return len(row) > 1 and all(_kind(cell) == "word" for cell in row)


def _has_row_names(rows: list[list[str]], separator: str) -> bool:
    """Whether a heading one name short lacks its first, as R writes it, rather than its last."""
    if not any(row[-1] for row in rows):
        return False
    counts = [int(row[0]) for row in rows if re.fullmatch("[0-9]{1,9}", row[0])]
    # Between commas, one cell too many is more often a decimal comma.
    return separator != "," or (len(counts) == len(rows) and counts == sorted(set(counts)))


def _is_numbering(row: list[str], following: list[str]) -> bool:
    """The names 0, 1, 2 that pandas gives to the columns of an array."""
    cells = row[1:] if row[0] == "" else row
    return cells == list(map(str, range(len(cells)))) and not all(map(str.isdigit, following))


def _is_units(row: list[str], above: list[str], valued: list[int]) -> bool:
    """Whether this row says something about the names above it, rather than being the names."""
    cells = [row[at] for at in valued if at < len(row) and row[at]]
    named = len(set(filter(None, above)))
    if named < len(set(filter(None, row))) - 1 or 2 * named <= len(above):
        return False
    repeats = len(set(filter(None, row))) < named - 1
    return repeats or 2 * sum(bool(_UNIT.fullmatch(cell[:60])) for cell in cells) >= len(cells)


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
            kinds = _kinds(row, valued)
            is_whole = len(row) > 1 or width == 1
            is_row = is_whole and "word" not in kinds[:1] and 2 * kinds.count("word") <= len(kinds)
            is_row &= not valued or any(row[at] for at in valued if at < len(row)) or all(row[:2])
            if is_row and not _TOTAL.fullmatch(next(filter(None, row))):
                break
            footer.insert(0, line.strip())
        end = begin
    return end, footer


def _decimal(cells: list[str], separator: str) -> str | None:
    marked = [plain(cell) for cell in cells if "," in cell]
    if not marked:
        return "." if any("." in cell for cell in cells) else None
    if any(decimal_signs(cell) == {","} for cell in marked):
        return ","
    if any(decimal_signs(plain(cell)) == {"."} for cell in cells):
        return "."
    return "," if separator == ";" else None
