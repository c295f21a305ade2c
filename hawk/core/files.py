"""Options that hold files, or their in-memory equivalents."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, WithJsonSchema


@dataclass(frozen=True)
class File:
    path: Path
    label: str  # what messages call it; never a server path
    stem: str  # the name of a series that has none of its own


def is_in_memory(value: Any) -> bool:
    """Whether this is pandas or xarray data, told without importing either."""
    return hasattr(value, "to_xarray") or hasattr(value, "to_netcdf")


def _file(value: str | os.PathLike[str]) -> File:
    path = Path(value).expanduser()
    if not path.is_file():
        raise ValueError(f"there is no file '{value}'. Check the path")
    return File(path, path.name, Path(path.name.removesuffix(".gz")).stem)


def _source(value: Any) -> Any:
    if isinstance(value, str | os.PathLike):
        return _file(value)
    if isinstance(value, File) or is_in_memory(value):
        return value
    raise ValueError(f"give a path, a DataFrame or an xarray Dataset, not {type(value).__name__}")


def _document(value: Any) -> Any:
    if isinstance(value, str | os.PathLike):
        return _file(value)
    if isinstance(value, File | dict | list):
        return value
    raise ValueError(f"give the path of a JSON file or a dict, not {type(value).__name__}")


# A File, a pandas DataFrame or an xarray Dataset.
Source = Annotated[Any, BeforeValidator(_source), WithJsonSchema({"type": "dataset"})]
# A File that holds JSON, or the parsed JSON itself.
Document = Annotated[Any, BeforeValidator(_document), WithJsonSchema({"type": "document"})]
