"""Read any source, whatever its format."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from hawk import limits
from hawk.errors import InputError
from hawk.options.files import Document, File, Source
from hawk.read import content
from hawk.read.delimited import read_delimited
from hawk.read.frames import read_frame
from hawk.read.table import Table, is_unnamed
from hawk.read.time_columns import is_row_numbers
from hawk.read.workbook import read_workbook
from hawk.wording import listed

if TYPE_CHECKING:
    import xarray as xr


@dataclass
class Arrays:
    """NetCDF or xarray data. A file's values stay on disk until `netcdf.loaded` asks for them."""

    dataset: "xr.Dataset"
    label: str
    stem: str


@contextmanager
def open_source(
    source: Source, missing_value: float | None = None, position: int = 0
) -> Iterator[Table | Arrays]:
    """One source. Its position among several tells data in memory apart."""
    missing = [] if missing_value is None else [missing_value]
    if not isinstance(source, File):
        kind, stem = type(source).__name__, f"series_{position + 1}"
        label = f"{kind} {position + 1}" if position else f"the {kind}"
        if isinstance(source, pd.DataFrame | pd.Series):
            yield read_frame(source, label, stem, missing)
            return
        from hawk.read.netcdf import with_dates

        if not hasattr(source, "data_vars"):
            source = source.to_dataset(name=stem if source.name is None else source.name)
        yield Arrays(with_dates(source, label), label, stem)
        return
    start = content.first_bytes(source)
    data = None if start.startswith(content.NETCDF) else content.unpacked(source)
    if data is None or data.startswith(content.NETCDF):
        # Imported here because xarray and netCDF4 take longer to load than a table to read.
        from hawk.read.netcdf import open_netcdf

        with open_netcdf(data or source.path, source.label) as dataset:
            yield Arrays(dataset, source.label, source.stem)
        return
    if data.startswith(content.ZIP):
        table = read_workbook(data, source.label, source.stem, missing)
    else:
        table = read_delimited(
            content.as_utf8(data, source.label), source.label, source.stem, missing
        )
    del data
    yield table


def read_table(sources: Sequence[Source], missing_value: float | None = None) -> pd.DataFrame:
    """Rows of samples, in file order. Text columns are kept; numeric ones are numbers.

    `attrs` holds the `units` by column, and `notes` on how the files were read.
    """
    tables = []
    for position, source in enumerate(sources):
        with open_source(source, missing_value, position) as opened:
            if isinstance(opened, Arrays):
                from hawk.read.arrays import as_table

                opened = as_table(opened.dataset, opened.label, opened.stem, missing_value)
            tables.append(_samples(opened))
    frame = _joined(tables)
    frame.attrs = {
        "units": {name: unit for table in tables for name, unit in table.units.items()},
        "notes": [note for table in tables for note in table.notes],
    }
    return frame


def read_arrays(sources: Sequence[Source], missing_value: float | None = None) -> "xr.Dataset":
    """Variables with all their dimensions. A table's columns lie along `time` or `row`.

    `attrs` holds `notes` on how the files were read.
    """
    from hawk.read.arrays import as_dataset, in_memory
    from hawk.read.combine import combined

    datasets, labels, size = [], [], 0
    for position, source in enumerate(sources):
        with open_source(source, missing_value, position) as opened:
            if isinstance(opened, Arrays):
                datasets.append(in_memory(opened.dataset, opened.label, missing_value, size))
            else:
                datasets.append(as_dataset(_samples(opened)))
            labels.append(opened.label)
            size += datasets[-1].nbytes
    return combined(datasets, labels)


def read_json(document: Document) -> Any:
    if not isinstance(document, File):
        return document
    data = content.unpacked(document)
    try:
        return json.loads(data, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        if not data.lstrip().startswith((b"{", b"[")):
            content.refuse_typed_path(data, document.label)
        raise InputError(f"{document.label} is not valid JSON: {error}. Correct it.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of two entries with one name, `json` would silently drop the first."""
    for name, count in Counter(name for name, _ in pairs).items():
        if count > 1:
            raise ValueError(f"'{name:.60}' is given twice in one object")
    return dict(pairs)


def _samples(table: Table) -> Table:
    """Without row numbers, and without a slip that would turn measurements into labels."""
    for name, fault in table.faults.items():
        if table.frame[name].astype("str").str.contains(r"\d[.,]\d").mean() > 0.5:
            raise InputError(fault)
    numbering = [
        name for name in table.frame.columns[:1]
        if is_unnamed(name) and is_row_numbers(name, table.frame[name])
    ]  # fmt: skip
    table.frame = table.frame.drop(columns=numbering)
    if table.frame.empty:
        raise InputError(f"{table.label} has no rows of data. Export it again.")
    return table


def _joined(tables: list[Table]) -> pd.DataFrame:
    """One below the other if they have the same columns, and else side by side."""
    frames = [table.frame for table in tables]
    if len(frames) == 1:
        return frames[0]
    label = listed(table.label for table in tables)
    names = [set(frame.columns) for frame in frames]
    if all(own == names[0] for own in names):
        limits.require_table(sum(map(len, frames)), len(names[0]), label)
        return pd.concat(frames, ignore_index=True)
    every, shared = set.union(*names), set.intersection(*names)
    is_aligned = len(set(map(len, frames))) == 1 and all(
        frame[name].equals(frames[0][name]) for frame in frames for name in shared
    )
    if not is_aligned or sum(len(own - shared) for own in names) > len(every - shared):
        raise InputError(
            f"{label} cannot be joined: not all of them have {listed(sorted(every - shared))}, "
            "and their rows differ. Give files with the same columns, or with the same rows."
        )
    limits.require_table(len(frames[0]), len(every), label)
    return pd.concat([frames[0], *(f.drop(columns=list(shared)) for f in frames[1:])], axis=1)
