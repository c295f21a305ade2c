"""Find the time in a table, and the columns that only count rows or tell the date."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from hawk.core.errors import InputError
from hawk.data.read.calendars import DAY, SEASONS, Stamps, from_fields, from_objects, month_number
from hawk.data.read.dates import CLOCK, clock_seconds, from_numbers, from_text, is_date
from hawk.data.read.indices import is_whole
from hawk.data.read.table import Table, is_unnamed

_TIME_NAMES = {
    "year": r"(decimal|dec|frac|fractional)?(years?|yr|yyyy|jahr|anno|annee|ano|jaar)(frac|dec)?"
    r"|dec(imal)?(date|time)",
    "date": r"dates?|datum|data|fecha|datetime|timestamp|yyyymm(dd)?(hh)?|yearmonth|messdatum",
    "time": r"time|times|t|(time)?steps?|zeit|tempo|validtime|timeutc",
}
_RUN_NAMES = r"(run|member|ens|ensemble(member)?|reali[sz]ation|sim(ulation)?|trial)(id|no|number)?"
# The names of each calendar column, and the values that it can hold.
_PARTS = {
    "year": (r"years?|yr|yy|yyyy|jahr|anno|annee|ano|jaar", -99_999, 99_999),
    "month": (r"month|mon|mo|mm|mn|monat|mese|mois|mes|maand|seas|season", 1, 12),
    "day": (r"day|dy|dd|da|dayofmonth|tag|giorno|jour|dia|dag", 1, 31),
    "hour": (r"hour|hr|hh|stunde|ora|heure|hora", 0, 24),
    "minute": (r"minute|min|mi", 0, 59),
    "day of year": (r"doy|dayofyear|yday|jday|julianday|day", 1, 366),
    "week": (r"week|wk|weekofyear|woche|settimana|semaine", 1, 53),
    "quarter": (r"quarter|qtr", 1, 4),
    "other": (r"weekday|dayofweek|dow|dekad|pentad|season|(water|hydro|iso)year", 0, 9999),
}


@dataclass
class Timing:
    """When each row is. A table may have dates, step numbers, or neither."""

    rows: np.ndarray  # which rows have a time
    stamps: Stamps | None
    counter: np.ndarray | None
    columns: list[str]  # where the time came from
    calendar_columns: list[str]
    runs: pd.Categorical | None = None  # of each step number, if they start again


def find_time(table: Table, named: str | None = None) -> Timing:
    frame = table.frame
    parts = _calendar_parts(frame)
    calendar = list(dict.fromkeys(parts.values()))
    if named in (None, parts.get("year")):
        dated = [name for name in frame if _holds_dates(frame[name])]
        dated.sort(key=lambda name: _time_kind(name) is None)
        numbered = [name for name in frame if frame[name].dtype.kind in "fiu" and _time_kind(name)]
        numbered.sort(key=lambda name: _time_kind(name) != "date")
        first = [name for name in frame.columns[:1] if is_unnamed(name)]
        finer = "year" in parts and len(parts.keys() - {"other"}) > 1
        candidates = [] if named else dated + ([] if finer else numbered + first)
        if finer and not named and not dated:
            candidates = [name for name in numbered if _time_kind(name) == "date"]
    else:
        candidates = [str(named)]
    timings = (_from_column(table, name, parts, is_named=bool(named)) for name in candidates)
    counted = None
    for timing in timings:
        if timing and timing.stamps:
            timing.calendar_columns = calendar + [n for n in candidates if _holds_dates(frame[n])]
            return timing
        counted = counted or timing
    if "year" in parts and (not named or named == parts["year"]):
        return _from_parts(table, parts, calendar)
    if named and not counted:
        raise InputError(
            f"Column '{named}' of {table.label} holds neither dates nor step numbers. Name "
            "another time_column, or write dates such as 2001-01-31.",
            "time_column",
        )
    return counted or Timing(np.ones(len(frame), bool), None, None, [], calendar)


def is_row_numbers(name: str, column: pd.Series) -> bool:
    if len(column) < 3 or not is_whole(column, 0, 2**53):
        return False
    steps = np.diff(column.to_numpy())
    if is_unnamed(name) or re.fullmatch(r"index|idx|id|row|rows|no|nr|n|obs|", _bare(name)):
        return bool(column.is_unique and np.median(np.diff(np.sort(column))) <= 2)
    return len(column) >= 10 and bool((steps == 1).all())


def _bare(name: str) -> str:
    name = re.sub(r"[\[(].*", "", name)
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name)).lower()


def _time_kind(name: str) -> str | None:
    bare = _bare(name)
    return next((kind for kind, names in _TIME_NAMES.items() if re.fullmatch(names, bare)), None)


def _probe(column: pd.Series) -> list[object]:
    return list(column.iloc[:: len(column) // 20 + 1].dropna())


def _holds_dates(column: pd.Series) -> bool:
    if column.dtype.kind != "O":
        return column.dtype.kind == "M"
    cells = _probe(column)
    dates = [hasattr(cell, "month") or is_date(str(cell)) for cell in cells]
    return 2 * sum(dates) > len(dates) and len(set(map(str, cells))) > 1


def _calendar_parts(frame: pd.DataFrame) -> dict[str, str]:
    parts: dict[str, str] = {}
    for name in frame:
        bare = _bare(name)
        for part, (names, low, high) in _PARTS.items():
            if part in parts or not re.fullmatch(names, bare):
                continue
            column = frame[name]
            is_named = part == "month" and column.dtype.kind == "O"
            if is_whole(column, low, high) or (
                is_named and all(month_number(str(cell)) for cell in _probe(column))
            ):
                parts[part] = name
                break
    # Short names are also millimetres, minimum, humidity and wind direction.
    for part, needs in (("month", "year"), ("day", "month"), ("hour", "day"), ("minute", "hour")):
        if part in parts and len(parts[part]) <= 3 and needs not in parts:
            is_plain = _bare(parts[part]) in ("day", "mon", "hh")
            parts = parts if is_plain else {k: v for k, v in parts.items() if k != part}
    return parts


def _timed_rows(table: Table, names: list[str]) -> np.ndarray:
    """The rows that have a time. One that has values without a time cannot be placed."""
    lacking = table.frame[names].isna().any(axis=1).to_numpy()
    if lacking.any():
        filled = table.frame.drop(columns=names).notna().any(axis=1).to_numpy()
        if (lacking & filled).any() or lacking.all():
            raise InputError(
                f"Data row {(lacking & filled).argmax() + 1:,} of {table.label} has values but "
                f"no time in '{names[0]}'. Give it its time, or delete the row."
            )
    return ~lacking


def _from_column(table: Table, name: str, parts: dict[str, str], is_named: bool) -> Timing | None:
    present = table.frame[name].notna().to_numpy()
    column = table.frame[name] if present.all() else table.frame[name][present]
    where = f"column '{name}' of {table.label}"
    if column.empty or (name in table.faults and not is_named):
        return None
    if column.dtype.kind in "fiu":
        values, kind = column.to_numpy(float), _time_kind(name)
        steps = np.diff(values)
        is_sorted = bool((steps >= 0).all() or (steps <= 0).all()) and np.ptp(values) > 0
        # "T" and "data" are measurements too, and then neither sorted nor whole and distinct.
        is_whole_and_distinct = bool((values % 1 == 0).all()) and column.is_unique
        is_plain = _bare(name) not in ("t", "data", "tempo") and kind is not None
        is_time = is_named or is_sorted or is_plain or (kind and is_whole_and_distinct)
        stamps = from_numbers(values, kind or "time") if is_time else None
        if stamps is None and (is_named or kind) and not column.is_unique:
            runs, labelled = _runs(table.frame[present], name, where)
            if runs is not None:
                rows = _timed_rows(table, [name])
                return Timing(rows, None, values, [name, *labelled], list(parts.values()), runs)
        if not is_time:
            return None
        if stamps is None:
            is_even = len(np.unique(np.round(np.diff(np.sort(values)), 6))) <= len(values) // 4 + 1
            if not (is_named or (kind and is_even and column.is_unique)):
                return None
            return Timing(_timed_rows(table, [name]), None, values, [name], list(parts.values()))
    elif not _holds_dates(column) and not is_date(str(column.iloc[0])):
        return None
    elif column.dtype.kind == "M" or all(hasattr(cell, "calendar") for cell in column):
        stamps = from_objects(column)
    else:
        stamps = from_text(column.astype("str"), where)
    rows = present if present.all() else _timed_rows(table, [name])
    timing = Timing(rows, stamps, None, [name], [])
    if not (stamps.seconds % DAY).any() and len(pd.unique(stamps.seconds)) < len(column):
        _add_clock(timing, stamps, table.frame[rows], parts)
    return timing


def _runs(frame: pd.DataFrame, step: str, where: str) -> tuple[pd.Categorical | None, list[str]]:
    """The run of each row where step numbers repeat, and the column that labels it, if any."""
    labelled = [
        name
        for name in frame
        if re.fullmatch(_RUN_NAMES, _bare(name))
        and not (frame[name].hasnans or frame.duplicated([name, step]).any())
    ][:1]
    values = frame[step].to_numpy(float)
    if labelled:
        codes, labels = pd.factorize(frame[labelled[0]].astype("str").str.removesuffix(".0"))
        order = np.lexsort((values, codes))
    else:
        codes, order = np.cumsum(np.diff(values, prepend=values[0]) < 0), np.arange(len(values))
        labels = pd.Index(range(1, codes[-1] + 2)).astype("str")
    rises = np.diff(values[order])[np.diff(codes[order]) == 0]
    usual = rises[rises > 0].min(initial=np.inf)
    # Measurements rise and fall too, but not by one and the same amount.
    if not codes.any() or np.isclose(rises, usual).sum() < 0.6 * len(values):
        return None, []
    if not rises.all():
        raise InputError(
            f"The step numbers in {where} start again, as in runs, but a run has duplicate times. "
            "Give one row for each step of each run."
        )
    return pd.Categorical.from_codes(codes, labels), labelled


def _add_clock(timing: Timing, days: Stamps, frame: pd.DataFrame, parts: dict[str, str]) -> None:
    """Dates that repeat have their time of day in another column."""
    for name in frame:
        column = frame[name]
        if column.hasnans:
            continue
        if column.dtype.kind == "O" and all(CLOCK.match(str(cell)) for cell in _probe(column)):
            codes, clocks = pd.factorize(column.astype("str"))
            seconds = np.array([clock_seconds(clock)[0] for clock in clocks])[codes]
        elif name == parts.get("hour"):
            minutes = frame[parts["minute"]].fillna(0) if "minute" in parts else 0
            seconds = (column * 3600 + minutes * 60).to_numpy(np.int64)
        else:
            continue
        timing.stamps = Stamps(days.seconds + seconds, days.calendar)
        timing.columns.append(name)
        return


def _from_parts(table: Table, parts: dict[str, str], calendar: list[str]) -> Timing:
    within = next((p for p in ("day of year", "week", "month", "quarter") if p in parts), None)
    if "month" in parts and "day" in parts:
        within = "month"
    finer = ("day", "hour", "minute") if within == "month" else ("hour", "minute")
    used = ["year", *([within] if within else []), *(part for part in finer if part in parts)]
    rows = _timed_rows(table, [parts[part] for part in used])
    columns = {part: table.frame[parts[part]][rows] for part in used}
    middle = 1
    if within == "month" and columns["month"].dtype.kind == "O":
        labels = columns["month"].astype("str")
        middle = 15 if labels.iloc[0].lower() in SEASONS else 1
        columns["month"] = labels.map(lambda label: month_number(label) or 0)
    fields = {part: column.to_numpy(np.int64) for part, column in columns.items()}
    month = 3 * fields["quarter"] - 2 if within == "quarter" else fields.get("month", 1)
    seconds = fields.get("hour", 0) * 3600 + fields.get("minute", 0) * 60
    if within == "day of year":
        seconds = seconds + (fields[within] - 1) * DAY
    elif within == "week":
        seconds = seconds + _days_before_week(fields["year"], fields["week"]) * DAY
    stamps, exists = from_fields(fields["year"], month, fields.get("day", middle), seconds)
    if not exists.all():
        row = int(np.flatnonzero(rows)[exists.argmin()])
        shown = ", ".join(f"{parts[part]} {table.frame[parts[part]].iloc[row]}" for part in used)
        raise InputError(
            f"Data row {row + 1:,} of {table.label} has a date that does not exist: {shown}. "
            "Correct or delete the row."
        )
    return Timing(rows, stamps, None, [parts[part] for part in used], calendar)


def _days_before_week(year: np.ndarray, week: np.ndarray) -> np.ndarray:
    """Weeks start again on 1 January, unless a 53rd shows them to be ISO weeks."""
    days = (week - 1) * 7
    if week.max() == 53 and year.min() >= 1 and year.max() <= 9999:
        days = days + 3 - np.array([date(one, 1, 4).weekday() for one in year])
    return days
