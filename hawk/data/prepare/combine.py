"""Bring several datasets of samples together, without losing a cell or a sample unnoticed."""

from collections.abc import Hashable, Mapping
from typing import Literal

import xarray as xr

from hawk.core.errors import InputError
from hawk.core.wording import counted, listed
from hawk.data.prepare.intervals import initial_states_in_words
from hawk.data.prepare.names import respelled
from hawk.data.prepare.sample_alignment import at_one_frequency, line_up, without_overlap
from hawk.data.prepare.sample_times import sample_stamps
from hawk.data.read.arrays import BOUNDS
from hawk.data.read.cf_time import later
from hawk.data.read.coordinates import (
    SPELLINGS,
    geographic,
    is_dated,
    sample_dimension,
    usual_dimension,
)
from hawk.data.read.units import Measured, conversion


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
        joined = [
            listed((own for _, own in group), most=4, last="with") for group in groups.values()
        ]
        parts = [
            _without_initial_states(_in_sequence(group, notes), label, notes)
            for group, label in zip(groups.values(), joined, strict=True)
        ]
        whole = _side_by_side(parts, joined, notes) if parts[1:] else parts[0]
    except InputError:
        raise
    except ValueError, TypeError, IndexError:
        raise InputError(
            f"{listed(labels)} do not fit together. Give files with the same variables on the "
            "same grid, or with different variables for the same samples."
        ) from None
    return whole.assign_attrs(notes=list(dict.fromkeys(notes)))


def units_of(dataset: xr.Dataset) -> dict[str, str]:
    stated = (
        (name, array.attrs.get("units")) for name, array in dataset.data_vars.variables.items()
    )
    return {str(name): str(unit) for name, unit in stated if unit}


def measured(dataset: xr.Dataset, label: str) -> dict[str, Measured]:
    units = units_of(dataset).items()
    return {name: Measured(unit, label, dataset.variables[name].data) for name, unit in units}


def in_units(
    dataset: xr.Dataset, label: str, known: Mapping[str, Measured], notes: list[str]
) -> xr.Dataset:
    """With each variable that is `known` in the units that it has there."""
    changed = {}
    for name, own in measured(dataset, label).items():
        if name in known and own.unit != known[name].unit and own.values.dtype.kind in "fiu":
            variable = dataset.variables[name]
            values = conversion(name, own, known[name], notes)(own.values)
            changed[name] = variable.dims, values, variable.attrs | {"units": known[name].unit}
    return dataset.assign(changed) if changed else dataset


def _without_initial_states(dataset: xr.Dataset, label: str, notes: list[str]) -> xr.Dataset:
    if BOUNDS[0] not in dataset.coords:
        return dataset
    along = str(dataset[BOUNDS[0]].dims[0])
    if not (are_initial := sample_stamps(dataset, along).are_initial_states).any():
        return dataset
    notes.append(initial_states_in_words(int(are_initial.sum()), label))
    return dataset.isel({along: ~are_initial})


def _in_sequence(group: list[tuple[xr.Dataset, str]], notes: list[str]) -> xr.Dataset:
    (first, label), *others = group
    if not others:
        return first
    along = sample_dimension(first)
    datasets, known = [first], measured(first, label)
    for other, other_label in others:
        other = in_units(_along(other, along), other_label, known, notes)
        known = measured(other, other_label) | known
        datasets.append(other)
        if unlike := _unlike([_grid(first, along), _grid(other, along)]):
            raise InputError(
                f"The grids of {label} and {other_label} differ in {listed(unlike)}, so one cannot "
                "continue the other. Regrid them to the same cells."
            )
    datasets = at_one_frequency(datasets, [label for _, label in group], along, notes)
    datasets = without_overlap(datasets, along)
    # Each file may tell the same kind of time in columns of its own.
    shared = set.intersection(*(set(dataset.coords) for dataset in datasets))
    if BOUNDS[0] not in shared:
        datasets = [_dated_by_start(own, along) for own in datasets]
    datasets = [
        own.drop_vars(n for n in set(own.coords) - shared if along in own[n].dims)
        for own in datasets
    ]
    return xr.concat(
        datasets, along, data_vars="minimal", coords="minimal", compat="override", join="exact"
    )


def _dated_by_start(dataset: xr.Dataset, along: str) -> xr.Dataset:
    """For a file that is to lose its bounds, where a step's end would pass for the next step."""
    if BOUNDS[0] not in dataset.coords:
        return dataset
    shift = dataset[BOUNDS[0]].to_numpy() - sample_stamps(dataset, along).seconds
    return dataset.assign_coords({along: later(dataset.variables[along], shift)})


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
    along = dimensions[sampled[0]]
    parts = [_along(part, along) for part in parts]
    if lined_up := line_up(
        [parts[at] for at in sampled], [labels[at] for at in sampled], along, notes
    ):
        parts = [lined_up.pop(0) if at in sampled else part for at, part in enumerate(parts)]
    elif len(set(counts)) > 1 and not all(is_dated(parts[at], along) for at in sampled):
        raise InputError(
            f"The samples do not pair up: {sizes}. Give each variable an equal number."
        )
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
