"""Tables as CSV, and as text for people."""

import re
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")
_HEADINGS = {"p_value": "p-value", "r2": "test R²", "validation_r2": "validation R²"}


def csv_bytes(table: pd.DataFrame) -> bytes:
    safe = table.copy()
    for name in table.select_dtypes(exclude=["number", "bool", "datetime"]):
        safe[name] = table[name].map(_as_text)
    return safe.rename(columns=_as_text).to_csv(index=False).encode()


def _as_text(cell: Any) -> Any:
    """Keep a spreadsheet from running a cell as a formula."""
    is_formula = isinstance(cell, str) and cell.startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula and not _NEGATIVE_NUMBER.fullmatch(cell) else cell


def readable(table: pd.DataFrame, most: int) -> tuple[list[str], list[list[str]]]:
    """The headings and the first rows, rounded for reading."""
    headings = [_HEADINGS.get(name, str(name).replace("_", " ")) for name in table.columns]
    columns = [_cells(column) for _, column in table.head(most).items()]
    return headings, [list(row) for row in zip(*columns, strict=True)]


def _cells(column: pd.Series) -> list[str]:
    """Whole numbers among fractions get decimals too, so that the points line up."""
    are_whole = all(value.is_integer() for value in column.dropna() if isinstance(value, float))
    return [
        "–" if is_missing else _cell(value, are_whole)
        for value, is_missing in zip(column.tolist(), column.isna(), strict=True)
    ]


def _cell(value: Any, is_whole: bool) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, float):
        return str(value)
    if is_whole or value == 0 or abs(value) >= 1000:
        return f"{value + 0:.6g}"  # adding 0 turns -0.0 into 0.0
    return f"{value:.3f}" if abs(value) >= 0.001 else f"{value:.1e}"
