"""Numbers as people write them, and the marks that stand for none."""

import re
import unicodedata

import numpy as np
import pandas as pd

from hawk.data.read.table import Table

# Missing in any column. The other marks could be labels, so they count only among numbers.
ALWAYS_MISSING = ["", "NA", "N/A", "n/a", "NaN", "nan", "NAN", "NaT", "null", "NULL", "#N/A"]
MARK = re.compile(
    r"|n\.?/?[ad]\.?|[+-]?nan|<na>|nat|null|none|nil|missing|no ?data|m|[-–—?.*/_]+|#+"
    r"|#(n/a|div/0!|value!|ref!|num!|name\?|null!|nv|wert!)",
    re.IGNORECASE,
)
_ANSWERS = {"yes": 1, "y": 1, "true": 1, "no": 0, "n": 0, "false": 0}


def _spelling(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{thousands} '\u2019]\d{{3}})+|\d+)"
    digits = rf"(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)"
    return re.compile(rf"[+-]?(?:{digits}(?:[ed][+-]?\d+)?|inf(?:inity)?)", re.I | re.ASCII)


_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}


def tidied(cell: str) -> str:
    """Without stray spaces, full-width digits or a typographic minus."""
    if cell.isascii():
        return cell.strip()
    return re.sub(r"^[−–](?=.)", "-", unicodedata.normalize("NFKC", cell).strip())


def decimal_signs(cell: str) -> set[str]:
    """The decimal signs with which this is a number: none, one, or both as in 1,234 and 12."""
    return {sign for sign, spelling in _SPELLINGS.items() if spelling.fullmatch(cell)}


def yes_or_no(column: pd.Series) -> pd.Series:
    """1 and 0 for a column of such answers; any other column as it is."""
    if column.dtype.kind != "O":
        return column
    words = column.astype("str").str.strip().str.casefold()
    numbers = words.map(_ANSWERS).astype(float)
    is_blank = words.isna() | words.str.fullmatch(MARK)
    return numbers if numbers.notna().any() and (numbers.notna() | is_blank).all() else column


def settle_numbers(table: Table, decimal: str | None) -> None:
    """Turn text columns that hold numbers into numbers. `decimal` is the table's sign, if known."""
    for name, kind in table.frame.dtypes.items():
        if kind == np.dtype(object) or isinstance(kind, pd.StringDtype):
            _settle(table, str(name), decimal)


def _settle(table: Table, name: str, decimal: str | None) -> None:
    column = table.frame[name]
    present = column.iloc[:: len(column) // 5000 + 1].dropna()
    present = present if len(present) else column.dropna()
    probe = [tidied(str(cell)) for cell in present.iloc[:: len(present) // 200 + 1]]
    probe = [cell for cell in probe if not MARK.fullmatch(cell)]
    if 2 * sum(bool(decimal_signs(cell)) for cell in probe) < len(probe):
        if any(cell != cell.strip() for cell in map(str, present.iloc[:200])):
            table.frame[name] = column.astype("str").str.strip().replace("", None)
        return
    codes, distinct = pd.factorize(column.astype("str"))
    cells = [tidied(cell) for cell in distinct]
    signs = {cell: decimal_signs(cell) for cell in cells if not MARK.fullmatch(cell)}
    if cells and not signs:
        return
    possible = {".", ","}.intersection(*signs.values())
    if not possible:
        usual = decimal or "."
        odd = next((cell for cell in signs if not signs[cell]), None)
        odd = odd or next(cell for cell in signs if usual not in signs[cell])
        row = int(np.argmax(codes == cells.index(odd))) + 1
        table.faults[name] = (
            f"Column '{name}' of {table.label} holds numbers, but data row {row:,} has "
            f"{odd[:40]!r}. Write a number like the others there, or leave the cell empty."
        )
        return
    unclear = next((cell for cell in signs if "," in cell), None)
    if len(possible) == 2 and unclear and not decimal:
        table.faults[name] = (
            f"In column '{name}' of {table.label}, the comma in '{unclear}' could mark decimals "
            "or thousands. Save the numbers with a decimal point and no thousands separator."
        )
        return
    sign = possible.pop() if len(possible) == 1 else decimal or "."
    to_python = str.maketrans({**dict.fromkeys(".,'\u2019 "), sign: ".", "d": "e", "D": "e"})
    numbers = [float(cell.translate(to_python)) if cell in signs else np.nan for cell in cells]
    table.frame[name] = np.array([*numbers, np.nan])[codes]
