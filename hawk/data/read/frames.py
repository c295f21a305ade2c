"""pandas data given in memory, brought to the form of a table read from a file."""

import pandas as pd

from hawk.core import limits
from hawk.data.read.codes import mask_codes
from hawk.data.read.delimited import name_uniquely
from hawk.data.read.indices import unfold_months
from hawk.data.read.numbers import settle_numbers
from hawk.data.read.table import Table


def read_frame(
    data: pd.DataFrame | pd.Series, label: str, stem: str, missing: list[float]
) -> Table:
    if isinstance(data, pd.Series):
        data = data.to_frame(stem if data.name is None else data.name)
    limits.require_table(len(data), len(data.columns), label)
    names = [" ".join(map(str, n)) if isinstance(n, tuple) else str(n) for n in data.columns]
    columns = [column for _, column in data.items()]
    for level in reversed(range(data.index.nlevels)):
        index = data.index.get_level_values(level)
        name = "" if index.name is None else str(index.name)
        is_years = index.dtype.kind in "iu" and len(index) and 1500 <= index[0] <= index[-1] <= 2500
        if name not in names and (name or is_years or index.dtype.kind not in "iu"):
            names.insert(0, name)
            columns.insert(0, index.to_series())
    frame = pd.DataFrame({at: _plain(column) for at, column in enumerate(columns)})
    table = Table(frame, label, stem)
    name_uniquely(table, names)
    settle_numbers(table, None)
    unfold_months(table)
    mask_codes(table, missing)
    return table


def _plain(column: pd.Series) -> pd.Series:
    """Without its index, and with NumPy's numbers and times in place of pandas' own kinds."""
    column = column.reset_index(drop=True)
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.astype(object).infer_objects()
    if isinstance(column.dtype, pd.api.extensions.ExtensionDtype) and column.dtype.kind in "fiub":
        return column.astype(float)
    return column
