"""Tables as CSV, and as text for people."""

import math
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def csv_bytes(table: "pd.DataFrame") -> bytes:
    safe = table.copy()
    for name in table.select_dtypes(exclude=["number", "bool", "datetime"]):
        safe[name] = table[name].map(_as_text)
    return safe.rename(columns=_as_text).to_csv(index=False).encode()


def _as_text(cell: Any) -> Any:
    """Keep a spreadsheet from running a cell as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def readable(table: "pd.DataFrame", most: int) -> tuple[list[str], list[list[str]]]:
    """The headings and the first rows, rounded for reading."""
    headings = [_HEADINGS.get(name, str(name).replace("_", " ")) for name in table.columns]
    return headings, [[*map(_cell, row)] for row in table.head(most).itertuples(index=False)]


_HEADINGS = {"p_value": "p-value", "r2": "test R²", "validation_r2": "cross-validated R²"}


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float) and not math.isnan(value):
        if value.is_integer() or abs(value) >= 1000:
            return f"{value:.6g}"
        return f"{value:.3f}" if abs(value) >= 0.001 else f"{value:.1e}"
    return "–" if value is None or isinstance(value, float) else str(value)
