"""Read any source, whatever its format."""

import json
from collections.abc import Sequence
from typing import Any

import pandas as pd
import xarray as xr

from hawk.errors import InputError
from hawk.options.files import Document, File, Source


def read_table(sources: Sequence[Source], missing_value: float | None = None) -> pd.DataFrame:
    """Rows of samples, in file order. Text columns are kept; numeric ones are numbers."""
    frames = [pd.read_csv(s.path) if isinstance(s, File) else s for s in sources]
    return pd.concat(frames, ignore_index=True)


def read_arrays(sources: Sequence[Source], missing_value: float | None = None) -> xr.Dataset:
    """Variables with all their dimensions. A table's columns lie along `time` or `row`."""
    first = sources[0]
    if isinstance(first, xr.Dataset):
        return first
    if isinstance(first, File) and first.path.read_bytes()[:3] in (b"CDF", b"\x89HD"):
        return xr.load_dataset(first.path)
    return read_table(sources, missing_value).rename_axis("row").to_xarray()


def read_json(document: Document) -> Any:
    if not isinstance(document, File):
        return document
    try:
        return json.loads(document.path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{document.label} is not valid JSON: {error}.") from None
