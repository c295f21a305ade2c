"""Categories as people type them."""

import unicodedata

import numpy as np
import pandas as pd

from hawk.core.errors import InputError

_RARE = 0.1
_STRAY = 0.05


def spelled(value: object) -> str:
    """The same text whether a value was stored as 1, 1.0 or '1'."""
    return f"{value + 0:.15g}" if isinstance(value, float) else str(value).strip()


def as_labels(column: pd.Series) -> pd.Series:
    """Each value as text in its usual spelling, or missing."""
    column = without_slips(column)
    texts = {value: spelled(value) or None for value in column.dropna().unique().tolist()}
    return column.map(texts).astype(object)


def refuse_stray_text(column: pd.Series, option: str) -> None:
    """A few words among numbers are slips, and would turn every number into a category."""
    cells = column.dropna()
    stray = cells[pd.to_numeric(cells, errors="coerce").isna()]
    if 0 < len(stray) < _STRAY * len(cells):
        raise InputError(
            f"'{column.name}' in {option} holds numbers, but also the text "
            f"'{stray.iloc[0]!s:.40}'. Correct it, or leave the cell empty.",
            option,
        )


def spelling_key(text: str) -> str:
    """The text without its letter case, outer spaces, a last full stop or odd Unicode forms."""
    return unicodedata.normalize("NFKC", text).casefold().strip().rstrip(".")


def without_slips(column: pd.Series) -> pd.Series:
    """Rare spellings of a text take its usual one. Common ones may mean to differ, as AA and Aa."""
    if pd.api.types.is_numeric_dtype(column):
        return column
    counts = column.value_counts()
    usual: dict[str, str] = {}
    mended = {}
    for text, count in counts.items():
        if isinstance(text, str):
            first = usual.setdefault(spelling_key(text), text)
            is_same = unicodedata.normalize("NFKC", text) == unicodedata.normalize("NFKC", first)
            if text != first and (is_same or count <= max(_RARE * counts[first], 1)):
                mended[text] = first
    return column.replace(mended)


def as_numbers(column: pd.Series) -> np.ndarray:
    """With NaN for whatever is no finite number."""
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.isfinite(numbers), numbers, np.nan)
