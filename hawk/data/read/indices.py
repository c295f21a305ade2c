"""Climate indices as NOAA and KNMI publish them: no names, and often a year to a row."""

import numpy as np
import pandas as pd

from hawk.core.errors import InputError
from hawk.data.read.calendars import month_number
from hawk.data.read.table import Table


@np.errstate(invalid="ignore")
def is_whole(column: pd.Series, low: float, high: float) -> bool:
    """Whether the column holds whole numbers within these bounds, and little else."""
    if column.dtype.kind not in "fiu" or (column.to_numpy()[:20] % 1 > 0).any():
        return False
    values = column.dropna().to_numpy()
    if not len(values) or not low <= values[0] <= high or 2 * len(values) < len(column):
        return False
    return bool(low <= values.min() and values.max() <= high and (values % 1 == 0).all())


def name_columns(table: Table) -> None:
    """Name the columns of a table with no heading by what they hold."""
    frame = table.frame
    names = list(frame.columns)
    if not names:
        return
    first, dated = frame.iloc[:, 0], []
    if len(names) > 1 and first.dtype.kind in "fiu" and first.is_monotonic_increasing:
        if is_whole(first, 800, 3000):
            dated = ["year"]
            for part, low, high in (("month", 1, 12), ("day", 1, 31), ("hour", 0, 24)):
                at = len(dated)
                repeats = frame.iloc[:, :at].duplicated().any()
                if at + 1 < len(names) and repeats and is_whole(frame.iloc[:, at], low, high):
                    dated.append(part)
        elif first.between(800, 3000).all() or is_whole(first, 100_001, 300_012_312_359):
            dated = ["time"]
    names[: len(dated)] = dated
    series = [at for at in range(len(dated), len(names)) if frame.dtypes.iloc[at].kind in "fiu"]
    if len(series) == 1 and table.stem not in names:
        names[series[0]] = table.stem
    frame.columns = pd.Index(names)


def unfold_months(table: Table) -> None:
    """Turn a year-by-month table into one series, named after the file."""
    frame = table.frame
    names = list(frame.columns)
    if len(names) < 5 or not is_whole(frame.iloc[:, 0], 1, 9999):
        return
    by_name = {name: month for name in names[1:] if (month := month_number(name))}
    is_year = is_whole(frame.iloc[:, 0], 800, 3000) and 13 <= len(names) <= 14
    if is_year and names[1:13] in (
        [f"column_{at}" for at in range(2, 14)],
        [f"{at}" for at in range(1, 13)],
        [f"{at:02}" for at in range(1, 13)],
    ):
        months = dict(zip(names[1:13], range(1, 13), strict=True))
    elif len(set(list(by_name.values())[:12])) == 12:
        months = dict(list(by_name.items())[:12])  # annual and seasonal means may follow
    elif [name.upper() for name in by_name] == ["DJF", "MAM", "JJA", "SON"] and len(names) < 7:
        months = by_name
    else:
        return
    for name in months:
        if name in table.faults:
            raise InputError(table.faults[name])
    values = frame[list(months)].apply(pd.to_numeric, errors="coerce").to_numpy(float)
    name = table.stem if table.stem not in ("year", "month") else f"{table.stem}_index"
    labels = list(months) if len(months) == 4 else list(months.values())
    table.frame = pd.DataFrame(
        {
            "year": np.repeat(frame.iloc[:, 0].to_numpy(), len(months)),
            "month": labels * len(frame),
            name: values.ravel(),
        }
    )
    table.units, table.faults = {}, {}
    table.notes.append(f"{table.label} has a year to a row, and was read as the series '{name}'.")
