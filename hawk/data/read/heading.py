"""Tell the names of a table from the titles above them, and the units and rows below."""

import re
from dataclasses import dataclass
from functools import lru_cache

from hawk.data.read.calendars import MONTH_NAMES
from hawk.data.read.numbers import MARK, decimal_signs, tidied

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


@lru_cache(maxsize=4096)
def cell_kind(cell: str) -> str:
    """`value` for a number or a date, `missing`, or `word`."""
    cell = tidied(cell)
    if len(cell) < 60 and (decimal_signs(cell) or _DATE.fullmatch(cell)):
        return "value"
    return "missing" if MARK.fullmatch(cell) else "word"


def is_all_words(row: list[str]) -> bool:
    return len(row) > 1 and all(cell_kind(cell) == "word" for cell in row)


def value_kinds(row: list[str], valued: list[int]) -> list[str]:
    """What a row holds in the columns where the table has numbers or dates."""
    return [cell_kind(row[at]) for at in valued if at < len(row)]


@dataclass
class FirstRows:
    """The first rows of a file, and what the rows of data among them look like."""

    rows: list[list[str]]
    width: int
    valued: list[int]  # the columns of numbers or dates
    is_spaced: bool  # then a longer row is a sentence, not a heading with spare names

    def heading(self) -> tuple[int, list[str], list[str]]:
        """The position of the first row of data, and the names and units above it."""
        rows = self.rows
        if not self.valued:
            top = next(at for at, row in enumerate(rows) if len(row) >= self.width)
            return top + 1, rows[top], []
        first = self._first_clean_row()
        heads = self._heads(first)
        if not heads:
            if first + 1 < len(rows) and _is_numbering(rows[first], rows[first + 1]):
                return first + 1, rows[first], []
            return first, [], []
        top, below = heads[-1], heads[-1] + 1
        while top - 1 in heads and _is_units(rows[top], rows[top - 1], self.valued):
            top -= 1
        while below < first and all(re.fullmatch(r"[-=_: ]*", cell) for cell in rows[below]):
            below += 1  # a rule, or dashes for no unit
        has_units = below > top + 1 and len(rows[top + 1]) == len(rows[top])
        return below, rows[top], rows[top + 1] if has_units else []

    def _could_name(self, row: list[str]) -> bool:
        spare = len(row) - self.width
        fits = spare in (-1, 0) or (spare > 0 and not self.is_spaced)
        is_title = self.width > 1 and len(row) == 1
        return fits and not is_title and 2 * sum(map(bool, row)) >= self.width

    def _first_clean_row(self) -> int:
        rows = self.rows
        kinds = (value_kinds(row, self.valued) if len(row) >= self.width else [] for row in rows)
        clean = (at for at, own in enumerate(kinds) if "value" in own and "word" not in own)
        first = next(clean, len(rows))
        # Details above the names can look like data: "Exported,2024-01-31", or a position.
        for at in range(first + 1, min(first + 12, len(rows) // 2)):
            row = rows[at]
            is_new = len(set(row)) == len(row) and row not in rows[:at]
            if is_new and self._could_name(row) and is_all_words(row):
                first = at + 1
        return first

    def _heads(self, first: int) -> list[int]:
        """The rows that may hold names or units, as against data with a stray word in it."""
        heads: list[int] = []
        for at, row in enumerate(self.rows[:first]):
            if "word" not in map(cell_kind, row):
                continue
            kinds = value_kinds(row, self.valued)
            is_like_data = "value" in kinds and 2 * kinds.count("word") <= len(kinds)
            above = self.rows[heads[-1]] if heads else []
            if self._could_name(row):
                # Names may be mostly numbers, as in "Year,1,2,3", but then no fuller row is above.
                is_fuller = kinds[:1] == ["word"] and sum(map(bool, row)) > sum(map(bool, above))
                heads += [at] * (not is_like_data or not heads or is_fuller)
            elif heads and not is_like_data and _is_units(row, above, self.valued):
                heads.append(at)
        return heads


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
