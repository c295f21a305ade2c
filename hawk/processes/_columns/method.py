"""The variables in a user's files, under the names that the processes will know them by."""

from collections import Counter
from contextlib import suppress

from hawk.core.context import Context
from hawk.core.errors import InputError
from hawk.core.finding import DataRecord, Finding
from hawk.core.wording import counted
from hawk.data.prepare.datasets import read_files
from hawk.data.prepare.fields import array_series
from hawk.data.prepare.file_series import ReadOptions, table_series
from hawk.data.prepare.names import folded
from hawk.data.read.netcdf import helpers
from hawk.data.read.sources import Arrays, open_source
from hawk.data.read.table import Table
from hawk.service.web.errand_options import ColumnsOptions

_NAMES_ONLY = ReadOptions(only_named=True)


def run(options: ColumnsOptions, context: Context) -> Finding:
    """`measured` are the variables that hold measurements; `others` are times, labels and such."""
    measured, others = [], []
    for position, source in enumerate(options.dataset_train):
        with open_source(source, position=position) as opened:
            own, every = _of_arrays(opened) if isinstance(opened, Arrays) else _of_table(opened)
        measured += own
        others += sorted(set(every) - set(own))
    if options.as_series and max(Counter(map(folded, measured)).values(), default=0) > 1:
        # Only their values tell whether these are one series, or several that get new names.
        with suppress(InputError):
            files = read_files(options.dataset_train, ReadOptions())
            measured = [name for file in files for name in file.names]
    listed = dict.fromkeys(measured)
    values = {
        "measured": [*listed],
        "others": [n for n in dict.fromkeys(others) if n not in listed],
    }
    return Finding(f"{counted(len(listed), 'variable')}.", values, DataRecord([], 0, 0), None)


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
