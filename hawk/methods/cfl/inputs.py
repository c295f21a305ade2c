"""Bring the files of one input together. Each variable keeps its own grid."""

from collections.abc import Hashable

import xarray as xr

from hawk.errors import InputError
from hawk.methods.cfl.rows import is_dated, usual_dimension
from hawk.options.files import File, Source
from hawk.prepare.select import geographic
from hawk.read.arrays import combined
from hawk.read.netcdf import require_loadable
from hawk.read.sources import read_arrays
from hawk.wording import counted, listed


def read_samples(
    sources: list[Source], option: str, missing_value: float | None, notes: list[str]
) -> xr.Dataset:
    datasets: list[xr.Dataset] = []
    for source in sources:
        dataset = read_arrays([source], missing_value)
        notes += dataset.attrs["notes"] if isinstance(dataset.attrs.get("notes"), list) else []
        # Such as the height of a measurement, on which two files would disagree.
        datasets.append(dataset.drop_vars([n for n in dataset.coords if not dataset[n].ndim]))
        require_loadable(sum(dataset.nbytes for dataset in datasets), option)
    labels = [s.label if isinstance(s, File) else f"input {n}" for n, s in enumerate(sources, 1)]

    counts: dict[frozenset[Hashable], tuple[str, int]] = {}
    dimensions = [usual_dimension(dataset, [*map(str, dataset.dims)]) for dataset in datasets]
    for dataset, label, dimension in zip(datasets, labels, dimensions, strict=True):
        if dimension:
            variables = frozenset(dataset.data_vars)
            counts[variables] = label, counts.get(variables, ("", 0))[1] + dataset.sizes[dimension]
    if len(counts) < 2 or not all(dimensions):
        return combined(datasets, labels)

    sizes = listed(f"{label} has {counted(count, 'sample')}" for label, count in counts.values())
    are_equal = len({count for _, count in counts.values()}) == 1
    if not are_equal and not all(map(is_dated, datasets, dimensions)):  # type: ignore[arg-type]
        raise InputError(f"In {option}, {sizes}. Give an equal number of each variable.", option)
    along = str(dimensions[0])
    datasets = [own.rename({old: along}) for own, old in zip(datasets, dimensions, strict=True)]
    whole = combined(_grids_apart(datasets, along), labels)
    if whole.sizes[along] < max(count for _, count in counts.values()):
        notes.append(f"In {option}, {sizes}; the {whole.sizes[along]:,} that they share were used.")
    return whole


def _grids_apart(datasets: list[xr.Dataset], along: str) -> list[xr.Dataset]:
    """Unless all share one grid, name each after its variable: a join keeps only the overlap."""
    grids = [
        {
            name: dataset[name].variable
            for name in {*dataset.dims, *dataset.coords}
            if along not in dataset[name].dims
        }
        for dataset in datasets
    ]
    first = {name: axis for grid in grids for name, axis in grid.items()}
    if all(axis.equals(first[name]) for grid in grids for name, axis in grid.items()):
        return datasets
    renamed = []
    for dataset, grid in zip(datasets, grids, strict=True):
        dataset, owner = dataset.copy(), min(map(str, dataset.data_vars))
        for which in ("latitude", "longitude"):
            if name := geographic(dataset, which):
                dataset[name].attrs["standard_name"] = which
        renamed.append(dataset.rename({name: f"{name}_{owner}" for name in grid}))
    return renamed
