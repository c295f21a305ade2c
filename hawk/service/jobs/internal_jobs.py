"""Work for the web page that reads files or computes, and so has to run in a job."""

from base64 import b64encode
from collections import Counter
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from typing import Any

from hawk import catalogue
from hawk.core.declaration import RESULT
from hawk.core.errors import InputError
from hawk.core.files import File
from hawk.data.prepare.datasets import read_files
from hawk.data.prepare.fields import array_series
from hawk.data.prepare.file_series import ReadOptions, table_series
from hawk.data.prepare.names import folded
from hawk.data.read.netcdf import helpers
from hawk.data.read.sources import Arrays, open_source
from hawk.data.read.table import Table
from hawk.report.documents import json_bytes
from hawk.service.jobs.spec import COLUMNS_JOB, JobTask

_NAMES_ONLY = ReadOptions(only_named=True)


def run_internal_job(task: JobTask) -> str:
    spec = task.spec
    if spec.process == COLUMNS_JOB:
        as_series = spec.values["as_series"] == ["True"]
        answer = _columns(spec.located("dataset_train", task.inputs), as_series)
    else:
        answer = _example(spec.values["process"][0])
    (task.outputs / RESULT.file_name).write_bytes(json_bytes(answer))
    return "Done."


def _columns(sources: list[File], as_series: bool) -> dict[str, Any]:
    """The files' variables, under the names that the processes will know them by.

    `measured` are those that hold measurements; `others` are times, labels and such.
    """
    measured, others = [], []
    for position, source in enumerate(sources):
        with open_source(source, position=position) as opened:
            own, every = _of_arrays(opened) if isinstance(opened, Arrays) else _of_table(opened)
        measured += own
        others += sorted(set(every) - set(own))
    if as_series and max(Counter(map(folded, measured)).values(), default=0) > 1:
        # Only their values tell whether these are one series, or several that get new names.
        with suppress(InputError):
            files = read_files(sources, ReadOptions())
            measured = [name for file in files for name in file.names]
    listed = dict.fromkeys(measured)
    return {"measured": [*listed], "others": [n for n in dict.fromkeys(others) if n not in listed]}


def _of_table(table: Table) -> tuple[list[str], list[str]]:
    every = list(table.frame)
    try:
        return table_series(table, _NAMES_ONLY).offered, every
    except InputError:  # no time series as it stands, yet good as samples or with more options
        return [name for name in every if table.frame[name].dtype.kind in "fiub"], every


def _of_arrays(arrays: Arrays) -> tuple[list[str], list[str]]:
    dataset = arrays.dataset.drop_vars(helpers(arrays.dataset))
    every = [*map(str, dataset.variables), *map(str, dataset.dims)]
    try:
        return array_series(arrays, _NAMES_ONLY).offered, every
    except InputError:
        return [*map(str, dataset.data_vars)], every


def _example(identifier: str) -> dict[str, Any]:
    """A process's example request, files included."""
    process = catalogue.find(identifier)
    takes_files = {item.name for item in process.options.inputs() if item.is_file}
    values, files = {}, {}
    with TemporaryDirectory() as folder:
        for name, value in resolve_name(process.example)(Path(folder)).items():
            items = value if isinstance(value, list | tuple) else [value]
            if name in takes_files:
                files[name] = [
                    {"name": path.name, "base64": b64encode(path.read_bytes()).decode()}
                    for path in map(Path, items)
                ]
            else:
                values[name] = [
                    str(item).lower() if isinstance(item, bool) else str(item) for item in items
                ]
    return {"values": values, "files": files}
