"""Categories as people type them."""

import unicodedata

import pandas as pd

_RARE = 0.1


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
