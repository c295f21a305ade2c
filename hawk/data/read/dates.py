"""Dates in their usual spellings, as text and as numbers."""

import re
from datetime import date
from functools import lru_cache

import numpy as np
import pandas as pd

from hawk.core.errors import InputError
from hawk.data.read.calendars import (
    DAY,
    ISO_DATE,
    SEASONS,
    Stamps,
    from_fields,
    from_objects,
    month_number,
    month_start,
    usual_step,
    without_zone,
)

CLOCK = re.compile(
    r"(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?([ap]m)? ?(?:z|utc|gmt|([+-]\d\d):?(\d\d)?)?$", re.I
)
_ADVICE = "Write dates as year-month-day, such as 2001-01-31."
_EXCEL_DAY_OF_1970 = 25_569


def is_date(text: str) -> bool:
    return _parts(_date_and_clock(text)[0]) is not None


def clock_seconds(text: str) -> tuple[int, int]:
    """The seconds since midnight, and by how many the stated zone is ahead of UTC."""
    found = CLOCK.match(text)
    if not found:
        return 0, 0
    hour, minute, second, half, zone, zone_minute = found.groups()
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    ahead = int(zone) * 3600 + int(zone[0] + (zone_minute or "0")) * 60 if zone else 0
    return hours * 3600 + int(minute) * 60 + int(second or 0), ahead


def from_text(column: pd.Series, where: str) -> Stamps:
    if ISO_DATE.fullmatch(column.iloc[0]):
        try:
            return from_objects(pd.to_datetime(column, format="ISO8601", cache=False))
        except ValueError:
            pass  # a model's calendar, 24:00, or a slip that is named below
    days, clocks = zip(*map(_date_and_clock, column), strict=True)
    day_codes, distinct = pd.factorize(np.array(days, object))
    parts = [_parts(day) for day in distinct]
    if None in parts:
        raise InputError(f"{distinct[parts.index(None)][:40]!r} in {where} is no date. {_ADVICE}")
    stamps = _settle_order(np.array(parts), distinct, where)[day_codes]
    clock_codes, distinct = pd.factorize(np.array(clocks, object))
    seconds, ahead = np.array([clock_seconds(clock) for clock in distinct])[clock_codes].T
    local = Stamps(stamps.seconds + seconds, stamps.calendar)
    return without_zone(local, Stamps(local.seconds - ahead, local.calendar))


def _date_and_clock(text: str) -> tuple[str, str]:
    text = text.strip()[:60]
    clock = CLOCK.search(text) if ":" in text else None
    return (text[: clock.start()].rstrip("T ,_"), clock.group()) if clock else (text, "")


@lru_cache(maxsize=64)
def _parts(text: str) -> tuple[int, int, int, bool, bool] | None:
    """Year, month and day; whether the last two may be swapped; whether the century is left out."""
    words = re.findall(r"[0-9]+|[^\W\d_]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text))
    shape = "".join(
        {4: "Y", 3: "j", 2: "n", 1: "n", 8: "8"}.get(len(word), "?")
        if word.isascii() and word.isdigit()
        else "M" if month_number(word) else {"q": "Q", "m": "m"}.get(word.lower(), "?")
        for word in words
    )  # fmt: skip
    if "?" in shape or (len(words) == 2 and re.fullmatch(r"[-+]?\d+[.,]\d+", text)):
        return None
    numbers = [int(word) if word.isdigit() else month_number(word) or 0 for word in words]
    day = 15 if any(word.lower() in SEASONS for word in words) else 1
    match shape, numbers:
        case ("Ynn" | "YMn", [year, month, day]) | (
            "nMY" | "nMn" | "nnY" | "nnn",
            [day, month, year],
        ):
            pass
        case "MnY" | "Mnn", [month, day, year]:
            pass
        case ("Yn" | "YM", [year, month]) | ("nY" | "MY" | "Mn", [month, year]):
            pass
        case "Ymn", [year, _, month]:
            pass
        case ("YQn", [year, _, quarter]) | ("QnY", [_, quarter, year]):
            month = 3 * quarter - 2
        case "8", [digits]:
            year, month, day = digits // 10_000, digits // 100 % 100, digits % 100
        case _:
            return None
    return year, month, day, shape in ("nnY", "nnn"), "Y" not in shape and shape != "8"


def _settle_order(parts: np.ndarray, texts: np.ndarray, where: str) -> Stamps:
    """Day first or month first: the one reading that exists, or that makes a regular series."""
    year, month, day, swappable, short = parts.T
    orders = [(year, month, day)]
    if swappable.any():
        orders.append((year, np.where(swappable, day, month), np.where(swappable, month, day)))
    if (swappable & short).all():
        orders.append((day, month, year))
    readings = [from_fields(_with_century(y, short == 1), m, d) for y, m, d in orders]
    possible = sorted((stamps for stamps, exists in readings if exists.all()), key=_filled)
    if not possible:
        exists = max((exists for _, exists in readings), key=np.sum)
        raise InputError(
            f"The date '{texts[exists.argmin()]}' in {where} does not exist. {_ADVICE}"
        )
    best = possible[-1]
    for other in possible[:-1]:
        differs = other.seconds != best.seconds
        if differs.any() and 2 * _filled(other) > _filled(best):
            row = int(differs.argmax())
            raise InputError(
                f"The dates in {where} could be day-first or month-first: '{texts[row]}' is "
                f"{best.text(row)} or {other.text(row)}. {_ADVICE}"
            )
    return best


def _filled(stamps: Stamps) -> float:
    """The share of the steps from the first to the last that have a row."""
    step = usual_step(stamps.seconds)
    return len(stamps.seconds) / (np.ptp(stamps.seconds) / step + 1) if step else 1.0


def _with_century(year: np.ndarray, short: np.ndarray) -> np.ndarray:
    """Two-digit years as one unbroken run, which starts in the past."""
    if not short.any():
        return year
    used = np.unique(year[short])
    first = used[np.diff(used, prepend=used[-1] - 100).argmax()]
    start = 2000 + first if 2000 + first <= date.today().year else 1900 + first
    return np.where(short, start + (year - first) % 100, year)


def from_numbers(values: np.ndarray, name: str) -> Stamps | None:
    """Dates in the numbers of a column that is named as a `year`, a `date` or just a `time`."""
    low, high = values.min(), values.max()
    if not np.isfinite(values).all() or max(-low, high) > 1e14:
        return None
    is_whole = bool((values % 1 == 0).all())
    if is_whole and low >= 100_001 and (stamps := _from_digits(values.astype(np.int64))):
        return stamps
    if (name == "year" and max(-low, high) < 1e6) or (
        low >= (1500 if is_whole else 800) and high <= 2500
    ):
        return _from_years(values)
    if name == "date" and low >= 367 and high < 110_000:
        return Stamps(np.rint((values - _EXCEL_DAY_OF_1970) * 1440).astype(np.int64) * 60)
    if high > 1e8 and usual_step(values) >= 60:  # Unix time, in seconds or milliseconds
        return Stamps(np.rint(values / (1000 if high > 1e11 else 1)).astype(np.int64))
    return None


def _from_digits(values: np.ndarray) -> Stamps | None:
    """200101, 20010131, 2001013123 and longer, or 2001031 with the day of the year."""
    size = len(str(values.max()))
    year, rest = np.divmod(values, 10 ** (size - 4))
    if size == 7 and rest.min() >= 1 and rest.max() <= 366:
        return Stamps(from_fields(year, 1, 1)[0].seconds + (rest - 1) * DAY)
    if size % 2 or year.min() < 1000 or year.max() > 3000:
        return None
    month, day, hour, minute, second = (
        rest * 10 ** (14 - size) // 10**power % 100 for power in (8, 6, 4, 2, 0)
    )
    stamps, exists = from_fields(year, month, day + (size == 6), hour * 3600 + minute * 60 + second)
    return stamps if exists.all() and hour.max() <= 24 else None


def _from_years(values: np.ndarray) -> Stamps:
    step = usual_step(values)
    if not 0 < step < 1 / 15:
        # 1854.1666 is the start of March, written a little short; 1854.208 is its middle.
        months = np.floor((values - 1970) * 12 + 0.25).astype(np.int64)
        is_middle = np.median((values - 1970) * 12 - months) > 0.25
        return Stamps(month_start(months, "standard") + int(is_middle) * 14 * DAY)
    years = np.floor(values).astype(np.int64)
    start, end = (month_start((years - 1970 + more) * 12, "standard") for more in (0, 1))
    seconds = start + (values - years) * (end - start)
    unit = DAY if step > 0.6 / 366 else 60
    return Stamps(np.floor(seconds / unit + 0.25).astype(np.int64) * unit)
