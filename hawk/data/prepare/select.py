"""Pick a station, a level or the nearest point out of labelled arrays."""

import re

import numpy as np
import xarray as xr

from hawk.core.errors import InputError
from hawk.core.wording import listed, suggestion
from hawk.data.prepare.names import find_name
from hawk.data.read.coordinates import SPELLINGS, geographic
from hawk.data.read.netcdf import loaded


def labels_of(dataset: xr.Dataset, dimension: str, label: str) -> list[str]:
    """What the steps of a dimension are called: its names if it has any, else its numbers."""
    along = [n for n, v in dataset.variables.items() if v.dims == (dimension,)]
    texts = [n for n in along if dataset[n].dtype.kind in "OSUT"]
    for name in sorted(texts, key=lambda name: name != dimension) + [dimension] * (
        dimension in along
    ):
        return _texts(loaded(dataset[name], label))
    return [str(position) for position in range(dataset.sizes[dimension])]


def selection(
    dataset: xr.Dataset, select: dict[str, str], label: str
) -> tuple[dict[str, int], dict[str, str]]:
    """The position along each chosen dimension, and what each key that applies came to mean."""
    positions: dict[str, int] = {}
    meanings: dict[str, str] = {}
    point: dict[str, tuple[str, str]] = {}
    known = [*map(str, dataset.dims), *(str(n) for n, v in dataset.variables.items() if v.ndim < 2)]
    for key, typed in select.items():
        name = find_name(key, list(dict.fromkeys(known)))
        for which, spelling in SPELLINGS.items():
            own = geographic(dataset, which)
            if own and (name == own or re.fullmatch(spelling, key, re.IGNORECASE)):
                point[which] = (key, own)
                break
        else:
            if name is not None and (name in dataset.dims or dataset[name].ndim):
                dimension = name if name in dataset.dims else str(dataset[name].dims[0])
                positions[dimension], found = _position(dataset, name, dimension, typed, label)
                meanings[key] = f"{name} {found}"
    if point:
        nearest = _nearest(dataset.isel(positions), point, select, label)
        positions |= nearest
        for key, name in point.values():
            found = dataset[name].isel(positions, missing_dims="ignore").item()
            meanings[key] = f"{name} {found:g}"
    return positions, meanings


def _texts(values: np.ndarray) -> list[str]:
    if values.dtype.kind == "f":
        return [f"{value:.7g}" for value in values]
    return [
        (v.decode(errors="replace") if isinstance(v, bytes) else str(v)).strip() for v in values
    ]


def _position(
    dataset: xr.Dataset, name: str, dimension: str, typed: str, label: str
) -> tuple[int, str]:
    names = labels_of(dataset, dimension, label)
    own = _texts(loaded(dataset[name], label)) if name in dataset.variables else names
    spellings = [typed] + ([f"{number:.7g}"] if (number := _number(typed)) is not None else [])
    for labels in (own, names):
        for spelling in spellings:
            if (found := find_name(spelling, labels)) is not None:
                return labels.index(found), found
    is_map = name in dataset.variables and re.fullmatch(r"[xy]|r(lat|lon)", name)
    if is_map and number is not None and dataset[name].dtype.kind in "fiu":
        values = dataset[name].to_numpy()
        if values.min() <= number <= values.max():
            position = int(np.abs(values - number).argmin())
            return position, own[position]
    raise InputError(
        f"{label} has no {name} '{typed}'.{suggestion(typed, own[:1000])} "
        f"Its labels are {listed(own, most=30)}.",
        "select",
    )


def _number(typed: str) -> float | None:
    """45.5, and also 45,5 or 73.4W."""
    found = re.fullmatch(
        r"([-+]?(?:\d+[.,]?\d*|\.\d+)(?:e[-+]?\d+)?) ?°? ?([nsew]?)", typed.lower()
    )
    return (
        float(found[1].replace(",", ".")) * (-1 if found[2] in ("s", "w") else 1) if found else None
    )


def _nearest(
    dataset: xr.Dataset, point: dict[str, tuple[str, str]], select: dict[str, str], label: str
) -> dict[str, int]:
    """On a regular grid, on a curved one, or among stations."""
    offsets = {}
    for which, (key, name) in point.items():
        wanted, array = _number(select[key]), dataset[name]
        if wanted is None or abs(wanted) > 360:
            raise InputError(f"In select, {key} must be in degrees, not '{select[key]}'.", "select")
        offset = xr.Variable(array.dims, (loaded(array, label) - wanted + 180.0) % 360 - 180)
        gaps = [np.diff(offset.values, axis=at) for at, n in enumerate(offset.shape) if n > 1]
        spacing = max((np.nanmedian(np.abs(gap)) for gap in gaps), default=1)
        if not np.nanmin(np.abs(offset.values)) <= spacing:
            raise InputError(
                f"{key}={select[key]} lies outside {label}, whose {name} runs from "
                f"{np.nanmin(array.values):g} to {np.nanmax(array.values):g}. "
                "Choose a point within it.",
                "select",
            )
        offsets[which] = offset
    if len(offsets) == 2 and offsets["latitude"].dims == offsets["longitude"].dims:
        shrink = np.cos(np.radians(_number(select[point["latitude"][0]]) or 0))
        distances = [offsets["latitude"] ** 2 + (offsets["longitude"] * shrink) ** 2]
    elif any(offset.ndim > 1 for offset in offsets.values()):
        raise InputError(f"The grid of {label} is curved, so select both lat and lon.", "select")
    else:
        distances = [abs(offset) for offset in offsets.values()]
    return {
        str(dimension): int(position)
        for distance in distances
        for dimension, position in zip(
            distance.dims,
            np.unravel_index(np.nanargmin(distance.values), distance.shape),
            strict=True,
        )
    }
