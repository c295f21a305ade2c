"""The time coordinate of NetCDF and xarray data: its zone, its bounds, and forecasts."""

import re
import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
import xarray as xr

from hawk.core import limits
from hawk.core.errors import InputError
from hawk.data.read.calendars import DAY, Stamps, from_objects, usual_step

_ZONE = re.compile(r"(.*\d:\d\d(?:\.\d*)?) ?(?:UTC)? ?([+-])(\d\d?):?(\d\d)?\s*")


def with_dates(dataset: xr.Dataset, label: str) -> xr.Dataset:
    """Decode the time axes and their bounds, in any calendar. Other variables stay numbers."""
    for name, variable in list(dataset.variables.items()):
        is_axis = name in dataset.coords or str(name).lower() in ("time", "valid_time")
        if not is_axis or variable.ndim > (2 if _is_valid_time(dataset, str(name)) else 1):
            continue
        units = str(variable.attrs.get("units", variable.encoding.get("units")))
        if " since " not in units:
            continue
        calendar = str((variable.encoding | variable.attrs).get("calendar", "standard")).lower()
        decoded = {}
        for part in {str(name), bounds_name(variable)} & set(dataset.variables):
            try:
                decoded[part] = _in_utc(dataset.variables[part], units, calendar)
            except ValueError, OverflowError, TypeError:
                if part == name and variable.ndim == 1:
                    raise InputError(
                        f"The times in '{name}' of {label} cannot be read with the units "
                        f"{units[:60]!r} and the calendar {calendar[:30]!r}. Give every step a "
                        "time in CF units, such as 'days since 1950-01-01'."
                    ) from None
        if name in decoded:
            ahead = _zone(units)[1]
            if ahead and _keeps_local_date(decoded[str(name)].to_numpy(), units):
                decoded = {part: later(own, ahead) for part, own in decoded.items()}
            dataset = dataset.assign(decoded).set_coords(name)
    return _with_valid_time(dataset, label)


def are_dates(variable: xr.Variable) -> bool:
    is_objects = variable.dtype.kind == "O" and variable.size > 0
    return variable.dtype.kind == "M" or (
        is_objects and hasattr(variable.values.flat[0], "calendar")
    )


def dated_coordinate(dataset: xr.Dataset, ndim: int = 1) -> str | None:
    """The one that tells when the values hold: of a forecast, the valid time and not the start."""
    return max(
        (
            str(n)
            for n, own in dataset.coords.variables.items()
            if own.ndim == ndim and are_dates(own)
        ),
        key=lambda name: (
            dataset.variables[name].size > 1,
            not _is_start(dataset, name),
            name == "valid_time",
            name in dataset.dims,
        ),
        default=None,
    )


def bounds_name(variable: xr.Variable) -> str:
    return str(variable.attrs.get("bounds") or variable.encoding.get("bounds") or "")


def stamps_of(dataset: xr.Dataset, name: str, label: str, notes: list[str]) -> Stamps:
    """The dates of a coordinate, with their bounds where it has any."""
    variable = dataset.variables[name]
    stamps, edges = from_objects(variable.to_numpy()), dataset.variables.get(bounds_name(variable))
    if _is_start(dataset, name):
        notes.append(f"{label} is dated by the start of each forecast, '{name}'.")
    elif any(_is_start(dataset, str(other)) for other in dataset.coords):
        notes.append(f"{label} holds forecasts, and is dated by their valid time, '{name}'.")
    if edges is None:
        if _needs_bounds(stamps, variable):
            notes.append(f"{_lacks_bounds(variable, label)} Its dates alone were used.")
        return stamps
    if edges.size != 2 * variable.size or edges.shape[-1] != 2 or not are_dates(edges):
        return stamps
    if pd.isna(dates := edges.to_numpy().ravel()).any():
        return stamps
    bounds = np.sort(from_objects(dates).seconds.reshape(-1, 2))
    if ((stamps.seconds < bounds[:, 0]) | (stamps.seconds > bounds[:, 1])).mean() > 0.5:
        notes.append(f"The times of {label} lie outside their bounds, so the bounds were ignored.")
        return stamps
    return Stamps(stamps.seconds, stamps.calendar, bounds)


def require_bounds(dataset: xr.Dataset, label: str) -> None:
    """Taking a variable out of an xarray Dataset leaves the time bounds behind."""
    if (name := dated_coordinate(dataset)) is None:
        return
    variable = dataset.variables[name]
    if bounds_name(variable) in dataset.variables or pd.isna(variable.to_numpy()).any():
        return
    if _needs_bounds(from_objects(variable.to_numpy()), variable):
        raise InputError(
            f"{_lacks_bounds(variable, label)} Give the file, or a Dataset that has them. If each "
            f"date starts its step, remove 'bounds' from the attrs and encoding of '{name}'."
        )


def _lacks_bounds(variable: xr.Variable, label: str) -> str:
    return (
        f"The time bounds '{bounds_name(variable)[:60]}' are missing from {label}, so a date "
        "could be the start, the middle or the end of its step."
    )


def _needs_bounds(stamps: Stamps, variable: xr.Variable) -> bool:
    """A date inside a day, a month or a season tells which one is meant. Others do not."""
    step = usual_step(stamps.seconds)
    if not bounds_name(variable) or 0 < step < DAY:
        return False
    if step <= DAY:
        return not (stamps.seconds % DAY).any()
    return not (27 * DAY < step < 100 * DAY and stamps.into_month.any())


def _role(dataset: xr.Dataset, name: str) -> str:
    return str(dataset.variables[name].attrs.get("standard_name", name))


def _is_start(dataset: xr.Dataset, name: str) -> bool:
    return _role(dataset, name) in ("forecast_reference_time", "reftime", "init_time")


def _is_valid_time(dataset: xr.Dataset, name: str) -> bool:
    return _role(dataset, name) in ("time", "valid_time")


def _with_valid_time(dataset: xr.Dataset, label: str) -> xr.Dataset:
    """A forecast that only states its start and its lead time holds at their sum."""
    dated = [str(name) for name, own in dataset.coords.variables.items() if are_dates(own)]
    leads = [n for n in map(str, dataset.variables) if _role(dataset, n) == "forecast_period"]
    if not (leads and len(dated) == 1 and _is_start(dataset, dated[0])):
        return dataset
    start, lead = (dataset.variables[name].to_base_variable() for name in (dated[0], leads[0]))
    count = max(start.size, lead.size) if start.dims == lead.dims else start.size * lead.size
    limits.require_at_most(count, limits.ROWS, f"forecast times in {label}", "Keep one lead time.")
    with suppress(ValueError, OverflowError):  # such as a lead in months, which have no one length
        start, lead = xr.broadcast(xr.DataArray(start), xr.DataArray(lead))  # type: ignore[assignment]
        unit = None if lead.dtype.kind == "m" else str(lead.attrs.get("units"))
        seconds = pd.to_timedelta(lead.to_numpy().ravel(), unit).total_seconds().to_numpy()
        valid = later(xr.Variable(start.dims, start.data), seconds.reshape(start.shape))
        dataset = dataset.assign_coords(valid_time=valid).set_coords(leads[0])
    return dataset


def _zone(units: str) -> tuple[str, int]:
    """The units without their time zone, and by how many seconds that is ahead of UTC."""
    if not (found := _ZONE.fullmatch(units[:200])):
        return units, 0
    return found[1], int(f"{found[2]}1") * (int(found[3]) * 3600 + int(found[4] or 0) * 60)


def _keeps_local_date(utc: np.ndarray, units: str) -> bool:
    """As in tables, days and months do, and hours go to UTC."""
    seconds = from_objects(utc.ravel()).seconds
    step = usual_step(seconds) or (DAY if re.match(r"(?i)\s*(day|month|year)", units) else 0)
    return step >= DAY - 3600 and bool((seconds % DAY).any())


def later(dates: xr.Variable, seconds: np.ndarray | int) -> xr.Variable:
    shift = np.rint(seconds).astype("m8[s]")
    moved = dates.to_numpy() + (shift if dates.dtype.kind == "M" else shift.astype(object))
    return xr.Variable(dates.dims, moved, dates.attrs)


def _in_utc(numbers: xr.Variable, units: str, calendar: str) -> xr.Variable:
    if are_dates(numbers):
        return numbers
    values, calendar = numbers.to_numpy(), {"360": "360_day"}.get(calendar, calendar)
    if not np.isfinite(values).all():
        raise ValueError
    own = str(numbers.attrs.get("units"))
    units, ahead = _zone(own if " since " in own else units)
    unit, origin = units.split(" since ", 1)
    months = {"month": 1, "year": 12}.get(unit.strip().lower().removesuffix("s"))
    if months:  # whole months have no fixed length, but 30 days in the 360-day calendar
        values, units, calendar = values * 30.0 * months, f"days since {origin}", "360_day"
    encoded = xr.Variable(numbers.dims, values, {"units": units, "calendar": calendar})
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        dates = xr.coders.CFDatetimeCoder().decode(encoded).to_numpy()
    attributes = {k: v for k, v in numbers.attrs.items() if k not in ("units", "calendar")}
    decoded = xr.Variable(numbers.dims, dates, attributes)
    return later(decoded, -ahead) if ahead else decoded
