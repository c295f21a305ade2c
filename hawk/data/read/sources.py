"""Open any source, whatever its format."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from hawk.core.files import File, Source
from hawk.data.read import content
from hawk.data.read.delimited import read_delimited
from hawk.data.read.frames import read_frame
from hawk.data.read.table import Table
from hawk.data.read.workbook import read_workbook

if TYPE_CHECKING:
    import xarray as xr


@dataclass
class Arrays:
    """NetCDF or xarray data. A file's values stay on disk until `netcdf.loaded` asks for them."""

    dataset: xr.Dataset
    label: str
    stem: str


@contextmanager
def open_source(
    source: Source, missing_value: float | None = None, position: int = 0, count: int = 1
) -> Iterator[Table | Arrays]:
    """One source. Its position among `count` of them tells data in memory apart."""
    missing = [] if missing_value is None else [missing_value]
    if not isinstance(source, File):
        kind, stem = type(source).__name__, f"series_{position + 1}"
        label = f"{kind} {position + 1}" if position else f"the {kind}"
        if isinstance(source, pd.DataFrame | pd.Series):
            yield read_frame(source, label, stem, missing)
            return
        from hawk.data.read.cf_time import require_bounds, with_dates

        if not hasattr(source, "data_vars"):
            source = source.to_dataset(name=stem if source.name is None else source.name)
        dataset = with_dates(source, label)
        if count > 1:  # alone, a shift by one step changes no link
            require_bounds(dataset, label)
        yield _arrays(dataset, label, stem, count)
        return
    start = content.first_bytes(source)
    data = None if start.startswith(content.NETCDF) else content.unpacked(source)
    if data is None or data.startswith(content.NETCDF):
        # Imported here because xarray and netCDF4 take longer to load than a table to read.
        from hawk.data.read.netcdf import open_netcdf

        with open_netcdf(data or source.path, source.label) as dataset:
            yield _arrays(dataset, source.label, source.stem, count)
        return
    if data.startswith(content.ZIP):
        table = read_workbook(data, source.label, source.stem, missing)
    else:
        table = read_delimited(
            content.as_utf8(data, source.label), source.label, source.stem, missing
        )
    del data
    yield table


def _arrays(dataset: xr.Dataset, label: str, stem: str, count: int) -> Arrays:
    from hawk.data.read.netcdf import with_time_dimension

    return Arrays(with_time_dimension(dataset, label) if count > 1 else dataset, label, stem)
