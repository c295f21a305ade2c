"""Bring several datasets of samples together, without losing a cell or a sample unnoticed."""

from collections.abc import Hashable
from typing import Literal

import xarray as xr

from hawk.errors import InputError
from hawk.prepare.names import respelled
from hawk.read.coordinates import SPELLINGS, geographic, is_dated, sample_dimension, usual_dimension
from hawk.read.units import require_same_units
from hawk.wording import counted, listed


def combined(datasets: list[xr.Dataset], labels: list[str]) -> xr.Dataset:
    """Files with the same variables follow each other; the others line up on their samples.

    `attrs["notes"]` tells what that took.
    """
    notes = [note for dataset in datasets for note in dataset.attrs["notes"]]
    groups: dict[frozenset[Hashable], list[tuple[xr.Dataset, str]]] = {}
    spellings: dict[str, str] = {}
    for dataset, label in zip(datasets, labels, strict=True):
        dataset = dataset.rename(respelled([*map(str, dataset.data_vars)], spellings))
        # Such as the height of a measurement, on which two files would disagree.
        scalars = [name for name in dataset.coords if not dataset[name].ndim]
        groups.setdefault(frozenset(dataset.data_vars), []).append(
            (dataset.drop_vars(scalars), label)
        )
    try:
        parts = [_in_sequence(group) for group in groups.values()]
        joined = [" with ".join(label for _, label in group) for group in groups.values()]
        whole = _side_by_side(parts, joined, notes) if parts[1:] else parts[0]
    except InputError:
        raise
    except ValueError, TypeError, IndexError:
        raise InputError(
            f"{listed(labels)} do not fit together. Give files with the same variables on the "
            "same grid, or with different variables for the same samples."
        ) from None
    return whole.assign_attrs(notes=notes)


def units_of(dataset: xr.Dataset) -> dict[str, str]:
    stated = (
        (name, array.attrs.get("units")) for name, array in dataset.data_vars.variables.items()
    )
    return {str(name): str(unit) for name, unit in stated if unit}


def _in_sequence(group: list[tuple[xr.Dataset, str]]) -> xr.Dataset:
    (first, label), *others = group
    if not others:
        return first
    along = sample_dimension(first)
    datasets = [_along(dataset, along) for dataset, _ in group]
    units = units_of(first)
    for other, (_, other_label) in zip(datasets[1:], others, strict=True):
        require_same_units(units_of(other), other_label, units, "an earlier file")
        units |= units_of(other)
        if unlike := _unlike([_grid(first, along), _grid(other, along)]):
            raise InputError(
                f"The grids of {label} and {other_label} differ in {listed(unlike)}, so one cannot "
                "continue the other. Regrid them to the same cells."
            )
    # Each file may tell the same kind of time in columns of its own.
    shared = set.intersection(*(set(dataset.coords) for dataset in datasets))
    datasets = [
        own.drop_vars(n for n in set(own.coords) - shared if along in own[n].dims)
        for own in datasets
    ]
    return xr.concat(
        datasets, along, data_vars="minimal", coords="minimal", compat="override", join="exact"
    )


def _side_by_side(parts: list[xr.Dataset], labels: list[str], notes: list[str]) -> xr.Dataset:
    dimensions = [usual_dimension(part, part.dims) or "" for part in parts]
    sampled = [at for at, dimension in enumerate(dimensions) if dimension]
    if not sampled:
        return _merged(parts, "exact")
    counts = [parts[at].sizes[dimensions[at]] for at in sampled]
    sizes = listed(
        f"{labels[at]} has {counted(count, 'sample')}"
        for at, count in zip(sampled, counts, strict=True)
    )
    if len(set(counts)) > 1 and not all(is_dated(parts[at], dimensions[at]) for at in sampled):
        raise InputError(
            f"The samples do not pair up: {sizes}. Give each variable an equal number."
        )
    along = dimensions[sampled[0]]
    parts = [_along(part, along) for part in parts]
    if unlike := _unlike([_grid(part, along) for part in parts]):
        parts = [_on_own_grid(part, along) for part in parts]
        notes.append(f"{listed(labels)} differ in {listed(unlike)}, so each keeps its own grid.")
    whole = _merged(parts, "inner")
    if not whole.sizes[along]:
        raise InputError(f"{listed(labels)} share no {along}. Give them the same samples.")
    if whole.sizes[along] < max(counts):
        notes.append(f"Where {sizes}, the {whole.sizes[along]:,} that they share were used.")
    return whole


def _along(dataset: xr.Dataset, along: str) -> xr.Dataset:
    """With this name for its dimension of samples."""
    own = usual_dimension(dataset, dataset.dims)
    if own is None or along in dataset.dims:
        return dataset
    return dataset.drop_vars({along} & set(dataset.coords)).rename({own: along})


def _merged(parts: list[xr.Dataset], join: Literal["exact", "inner"]) -> xr.Dataset:
    return xr.merge(parts, join=join, compat="no_conflicts", combine_attrs="override")


def _grid(dataset: xr.Dataset, along: str) -> dict[Hashable, xr.Variable]:
    """The dimensions and coordinates that do not change from sample to sample."""
    arrays = (dataset[name] for name in {*dataset.dims, *dataset.coords})
    return {array.name: array.variable for array in arrays if along not in array.dims}


def _unlike(grids: list[dict[Hashable, xr.Variable]]) -> list[str]:
    last = {name: axis for grid in grids for name, axis in grid.items()}
    return sorted(
        {str(name) for grid in grids for name, axis in grid.items() if not axis.equals(last[name])}
    )


def _on_own_grid(dataset: xr.Dataset, along: str) -> xr.Dataset:
    """Its coordinates named after its variable, since a join would keep only the overlap."""
    dataset, owner = dataset.copy(), min(map(str, dataset.data_vars))
    for which in SPELLINGS:
        if name := geographic(dataset, which):
            dataset[name].attrs["standard_name"] = which
    return dataset.rename({name: f"{name}_{owner}" for name in _grid(dataset, along)})
