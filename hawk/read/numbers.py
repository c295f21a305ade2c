"""Numbers as people write them, and the marks that stand for none."""

import re
import unicodedata

import numpy as np
import pandas as pd

from hawk.read.table import Table
from hawk.wording import counted, listed

# Missing in any column. The other marks could be labels, so they count only among numbers.
ALWAYS_MISSING = ["", "NA", "N/A", "n/a", "NaN", "nan", "NAN", "NaT", "null", "NULL", "#N/A"]
MARK = re.compile(
    r"|n\.?/?[ad]\.?|[+-]?nan|<na>|nat|null|none|nil|missing|no ?data|m|[-–—?.*/_]+|#+"
    r"|#(n/a|div/0!|value!|ref!|num!|name\?|null!|nv|wert!)",
    re.IGNORECASE,
)
_CODES = (
    *(-99, -99.9, -99.99, -999, -999.9, -999.99, -9999, -9999.9, -9999.99, -99999, -999999),
    *(-32767, -32768, 99.99, 999, 999.9, 9999, 9999.9, 99999, 999999, 1e20, -1e20),
)
FILL = 1e30  # fill values, such as NetCDF's 9.97e36, lie beyond this; measurements do not


def _spelling(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{thousands} '\u2019]\d{{3}})+|\d+)"
    digits = rf"(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)"
    return re.compile(rf"[+-]?(?:{digits}(?:[ed][+-]?\d+)?|inf(?:inity)?)", re.I | re.ASCII)


_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}


def plain(cell: str) -> str:
    """Without stray spaces, full-width digits or a typographic minus."""
    if cell.isascii():
        return cell.strip()
    return re.sub(r"^[−–](?=.)", "-", unicodedata.normalize("NFKC", cell).strip())


def decimal_signs(cell: str) -> set[str]:
    """The decimal signs with which this is a number: none, one, or both as in 1,234 and 12."""
    return {sign for sign, spelling in _SPELLINGS.items() if spelling.fullmatch(cell)}


def settle_numbers(table: Table, decimal: str | None) -> None:
    """Turn text columns that hold numbers into numbers. `decimal` is the table's sign, if known."""
    for name, kind in table.frame.dtypes.items():
        if kind == np.dtype(object) or isinstance(kind, pd.StringDtype):
            _settle(table, str(name), decimal)


def _settle(table: Table, name: str, decimal: str | None) -> None:
    column = table.frame[name]
    present = column.iloc[:: len(column) // 5000 + 1].dropna()
    present = present if len(present) else column.dropna()
    probe = [plain(str(cell)) for cell in present.iloc[:: len(present) // 200 + 1]]
    probe = [cell for cell in probe if not MARK.fullmatch(cell)]
    if 2 * sum(bool(decimal_signs(cell)) for cell in probe) < len(probe):
        if any(cell != cell.strip() for cell in map(str, present.iloc[:200])):
            table.frame[name] = column.astype("str").str.strip().replace("", None)
        return
    codes, distinct = pd.factorize(column.astype("str"))
    cells = [plain(cell) for cell in distinct]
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


def mask_codes(table: Table, declared: list[float]) -> None:
    """Blank out the declared missing codes, the usual ones where they stand apart, and infinity."""
    found: dict[float, list[str]] = {}
    count = 0
    for name, column in table.frame.items():
        if column.dtype.kind not in "fiu" or column.empty:
            continue
        values = column.to_numpy()
        missing = _coded(values, declared)
        if missing is not None and missing.any():
            for code in np.unique(values[missing])[:5]:
                found.setdefault(float(code), []).append(str(name))
            count += int(missing.sum())
            table.frame[name] = np.where(missing, np.nan, values)
    if found:
        names = dict.fromkeys(name for names in found.values() for name in names)
        table.notes.append(
            f"In {table.label}, {listed((f'{code:g}' for code in found), most=5)} was read as "
            f"missing: {counted(count, 'value')} of {listed(names, most=5)}."
        )


def mask_coded_cells(values: np.ndarray) -> int:
    """As `mask_codes`, in place, for the many columns of a field. Tells how many were blanked."""
    low, high = np.fmin.reduce(values)[:, None], np.fmax.reduce(values)[:, None]
    codes = np.array(_CODES)
    margin = 1e-6 * np.abs(codes)
    in_range = (low - margin <= codes) & (codes <= high + margin)
    is_suspect = np.zeros(values.shape[1], bool)
    for code in codes[in_range.any(axis=0)]:
        is_suspect |= is_code(values, code).any(axis=0)
    count = 0
    for column in np.flatnonzero(is_suspect):
        if (missing := _coded(values[:, column], [])) is not None:
            values[missing, column] = np.nan
            count += int(missing.sum())
    return count


def is_code(values: np.ndarray, code: float) -> np.ndarray:
    """Equal to the code, also after a trip through single precision."""
    with np.errstate(over="ignore"):
        return (values == code) | (values == float(np.float32(code)))


def _coded(values: np.ndarray, declared: list[float]) -> np.ndarray | None:
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    if not declared and low > -98 and high < 99:
        return None
    missing = np.abs(values) >= FILL if max(-low, high) >= FILL else np.zeros(len(values), bool)
    for code in declared:
        missing |= is_code(values, code)
    for code in sorted(_CODES, key=abs, reverse=True):
        if not low - 1e-6 * abs(code) <= code <= high + 1e-6 * abs(code):
            continue
        hits = is_code(values, code)
        if hits.any():
            others = values[~hits & ~missing] / code
            is_apart = not (others > 0.5).any()
            # Among real values, a code shows as a pile where its neighbours are few.
            is_piled = code < 0 and hits.sum() >= 3 * (1 + (abs(others - 1) < 0.05).sum())
            if is_apart or is_piled:
                missing |= hits
    return missing
