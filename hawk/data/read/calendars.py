"""Moments in any CF calendar, as arrays of whole seconds."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

DAY = 86_400
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ][\d:.]+Z?)?")
MONTH_NAMES = (
    *("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"),
    *("january", "february", "march", "april", "may", "june", "july", "august", "september"),
    *("october", "november", "december"),
)
# DJF stands for its middle month and DJ for its second, as NOAA files them.
SEASONS = {("djfmamjjasondj")[at : at + size]: at + 1 for size in (2, 3) for at in range(12)}
_MONTHS = {name: at % 12 + 1 for at, name in enumerate(MONTH_NAMES)} | {"sept": 9} | SEASONS

_COMMON = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]
_LEAP = [31, 29, *_COMMON[2:]]
# The days before each month, over the years after which a calendar repeats, from 1970 on.
_STARTS = {
    name: np.cumsum([0, *lengths])
    for name, lengths in {
        "noleap": _COMMON,
        "all_leap": _LEAP,
        "360_day": [30] * 12,
        "julian": _COMMON * 2 + _LEAP + _COMMON,
    }.items()
}
_JULIAN_DAY_OF_1970 = 2_440_588


def month_number(name: str) -> int | None:
    """1 to 12 for the name of a month or a season."""
    return _MONTHS.get(name.strip().lower())


def month_start(months: np.ndarray, calendar: str) -> np.ndarray:
    """The second at which each month starts. Both are counted from January 1970."""
    if calendar == "standard":
        return months.astype("M8[M]").astype("M8[s]").astype(np.int64)
    starts = _STARTS[calendar]
    rounds, month = np.divmod(months, len(starts) - 1)
    return (rounds * starts[-1] + starts[month]) * DAY


def year_length(calendar: str) -> float:
    """The mean length of a year, in seconds."""
    return float(np.diff(month_start(np.array([0, 48]), calendar))[0] / 4)


@dataclass(frozen=True)
class Stamps:
    seconds: np.ndarray  # int64, since the start of 1970 in this calendar
    calendar: str = "standard"
    bounds: np.ndarray | None = None  # the start and the end of each one's interval, in seconds

    def __getitem__(self, rows: Any) -> Stamps:
        bounds = None if self.bounds is None else self.bounds[rows]
        return Stamps(self.seconds[rows], self.calendar, bounds)

    @property
    def centres(self) -> Stamps:
        return self if self.bounds is None else Stamps(self.bounds.sum(1) // 2, self.calendar)

    @property
    def are_initial_states(self) -> np.ndarray:
        """Instants among means over intervals, as some models write one before their first step."""
        if self.bounds is None or not np.ptp(self.bounds[:, 0]):  # sums since one start
            return np.zeros(len(self.seconds), bool)
        is_instant = self.bounds[:, 0] == self.bounds[:, 1]
        return is_instant & (is_instant.mean() < 0.5)

    @property
    def months(self) -> np.ndarray:
        """Counted from January 1970."""
        if self.calendar == "standard":
            return self.seconds.astype("M8[s]").astype("M8[M]").astype(np.int64)
        starts = _STARTS[self.calendar]
        rounds, day = np.divmod(self.seconds // DAY, starts[-1])
        return rounds * (len(starts) - 1) + np.searchsorted(starts, day, "right") - 1

    @property
    def into_month(self) -> np.ndarray:
        return self.seconds - month_start(self.months, self.calendar)

    @property
    def into_year(self) -> np.ndarray:
        return self.seconds - month_start(self.months // 12 * 12, self.calendar)

    def text(self, row: int) -> str:
        """'1990-01-31', with the time of day where it is not midnight."""
        one = self[[row]]
        year, month = divmod(int(one.months[0]), 12)
        day, second = divmod(int(one.into_month[0]), DAY)
        clock = f" {second // 3600:02}:{second // 60 % 60:02}" if second else ""
        return f"{year + 1970:04}-{month + 1:02}-{day + 1:02}{clock}"


def from_fields(year: Any, month: Any, day: Any, second: Any = 0) -> tuple[Stamps, np.ndarray]:
    """The moments, and which of them exist. A 30 February tells of a model's calendar."""
    year, month, day = (part.astype(np.int64) for part in np.broadcast_arrays(year, month, day))
    calendar = "360_day" if ((month == 2) & (day == 30)).any() and day.max() == 30 else "standard"
    months = (year - 1970) * 12 + month - 1
    stamps = Stamps(month_start(months, calendar) + (day - 1) * DAY, calendar)
    exists = (month >= 1) & (month <= 12) & (stamps.months == months)
    return Stamps(stamps.seconds + np.asarray(second, np.int64), calendar), exists


def from_objects(times: Any) -> Stamps:
    """From NumPy or pandas times, or cftime objects."""
    if times.dtype.kind == "M":
        index = pd.DatetimeIndex(times)
        if index.tz is not None:
            utc = from_objects(index.tz_convert(None))
            return without_zone(from_objects(index.tz_localize(None)), utc)
        return Stamps(index.round("s").as_unit("s").to_numpy().astype(np.int64))
    times = list(times)
    calendar = times[0].calendar
    clock = np.array(
        [t.hour * 3600 + t.minute * 60 + t.second + t.microsecond / 1e6 for t in times]
    )
    seconds = np.rint(clock).astype(np.int64)
    if calendar not in _STARTS:
        days = np.array([time.toordinal() for time in times]) - _JULIAN_DAY_OF_1970
        return Stamps(days * DAY + seconds)
    months = np.array([(time.year - 1970) * 12 + time.month - 1 for time in times])
    days = np.array([time.day - 1 for time in times])
    return Stamps(month_start(months, calendar) + days * DAY + seconds, calendar)


def without_zone(local: Stamps, utc: Stamps) -> Stamps:
    """Days and months keep their local date; hours go to UTC, which has no summer time."""
    return utc if 0 < usual_step(local.seconds) < DAY - 3600 else local


def usual_step(times: np.ndarray) -> float:
    """The distance between neighbours where nothing is missing; 0 for a single time."""
    steps = np.diff(np.sort(times))
    steps = steps[steps > 0]
    if not len(steps):
        return 0.0
    short = np.quantile(steps, 0.1, method="lower")
    return float(np.quantile(steps[steps <= 1.45 * short], 0.5, method="lower"))
