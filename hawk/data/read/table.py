"""A table as it was read."""

import re
from dataclasses import dataclass, field

import pandas as pd


@dataclass
class Table:
    frame: pd.DataFrame
    label: str  # what messages call it
    stem: str
    units: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # Why a column of numbers stayed text. It matters only if the column is used.
    faults: dict[str, str] = field(default_factory=dict)


def placeholder(position: int) -> str:
    """The name of a column that has none."""
    return f"column_{position + 1}"


def is_unnamed(name: str) -> bool:
    return bool(re.fullmatch(r"column_\d+|Unnamed: \d+(\.\d+)?", name))
