"""From the user's files to samples, for the processes that need no regular time series."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import xarray as xr

from hawk.core import limits
from hawk.core.errors import InputError
from hawk.core.files import Source
from hawk.core.wording import counted, listed
from hawk.data.prepare.combine import combined, in_units, measured, units_of
from hawk.data.prepare.grids import grid_in_words, grid_of, same_cells
from hawk.data.prepare.names import find_name, match_name
from hawk.data.prepare.sample_times import Times, times_along
from hawk.data.prepare.split import hold_out
from hawk.data.read.arrays import BOUNDS, as_dataset, in_memory
from hawk.data.read.coordinates import is_time, sample_dimension, usual_dimension
from hawk.data.read.sources import Arrays, open_source


@dataclass(frozen=True)
class SampleSet:
    """The variables of one input, with a sample at each place along `dimension`."""

    dataset: xr.Dataset
    option: str
    dimension: str

    def __len__(self) -> int:
        return self.dataset.sizes[self.dimension]

    @cached_property
    def names(self) -> list[str]:
        """The variables, with the samples' own dates or names but no other dimension's."""
        dims = self.dataset.sizes
        return [
            str(name)
            for name, own in self.dataset.variables.items()
            if name not in BOUNDS
            and (name not in dims or (name == self.dimension and own.dtype.kind not in "iu"))
        ]

    @property
    def notes(self) -> list[str]:
        return self.dataset.attrs["notes"]

    @property
    def in_time(self) -> bool:
        return is_time(self.dataset, self.dimension)

    @cached_property
    def times(self) -> Times:
        """Samples that are not in time count by their position."""
        if self.in_time:
            return times_along(self.dataset, self.dimension, self.option)
        return Times(np.arange(len(self)))

    def match(self, typed: str, role: str, option: str | None = None) -> str:
        return match_name(typed, self.names, role, self.option, option or self.option)

    def units(self, names: Iterable[str]) -> dict[str, str]:
        stated = units_of(self.dataset)
        return {name: stated[name] for name in names if name in stated}

    def in_units_of(self, other: SampleSet, names: Iterable[str]) -> SampleSet:
        """With these variables in the units that the other samples have."""
        known, notes = measured(other.dataset, other.option), [*self.notes]
        spelled = {
            find_name(name, self.names) or "": known[name] for name in names if name in known
        }
        dataset = in_units(self.dataset, self.option, spelled, notes)
        return replace(self, dataset=dataset.assign_attrs(notes=notes))

    def along(self, names: Sequence[str]) -> SampleSet:
        """With the samples along the dimension that these variables share."""
        return replace(self, dimension=_shared_dimension(self.dataset, names, self.option))

    def take(self, rows: np.ndarray) -> SampleSet:
        return replace(self, dataset=self.dataset.isel({self.dimension: rows}))

    def split(self, fraction: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """The positions kept and those held out, in order of time."""
        kept, held = hold_out(len(self), fraction, seed, self.in_time)
        order = np.argsort(self.times.steps, kind="stable")
        return order[kept], order[held]

    def column(self, name: str) -> pd.Series:
        """A variable with one number or text for each sample."""
        variable = self.dataset.variables[name]
        if variable.dims != (self.dimension,):
            raise InputError(
                f"'{name}' in {self.option} must hold one value for each sample. Save it as one "
                "column.",
                self.option,
            )
        values = variable.to_numpy()
        if values.dtype.kind == "S":
            values = np.char.decode(values, "utf-8", "replace")
        column = pd.Series(values, name=name, copy=False)
        return column.replace("", np.nan) if column.dtype.kind == "O" else column

    def one(self, name: str) -> xr.DataArray:
        """The first sample of a variable, which shows its shape and its coordinates."""
        variable = self.dataset.variables[name]
        if variable.ndim == 1:  # xarray would search all of a wide table for coordinates
            return xr.DataArray(variable[0], name=name)
        return self.dataset[name].isel({self.dimension: 0}, drop=True)

    def cells(self, name: str, like: tuple[SampleSet, str]) -> np.ndarray:
        """Samples × cells of a numeric variable, in the order that one in other samples has."""
        variable = self.dataset.variables[name]
        if variable.dtype.kind not in "biuf" or self.dimension not in variable.dims:
            raise InputError(
                f"'{name}' in {self.option} does not hold numbers for each sample. Correct it.",
                self.option,
            )
        values = variable.transpose(self.dimension, ...).to_numpy().reshape(len(self), -1)
        if like[0] is self:
            return values
        if variable.ndim == like[0].dataset.variables[like[1]].ndim == 1:
            return values
        wanted, own = (
            grid_of(samples.dataset, spelling, samples.dimension, samples.option)
            for samples, spelling in (like, (self, name))
        )
        if own.shape == wanted.shape and not own.coords and set(own.dims) != set(wanted.dims):
            return values  # nothing but their places tells these cells apart
        if (places := same_cells(wanted, own)) is None:
            raise InputError(
                f"'{name}' is not on the same grid in {self.option}, with {grid_in_words(own)}, as "
                f"in {like[0].option}, with {grid_in_words(wanted)}. Put both on one grid.",
                self.option,
            )
        return values[:, places]


def read_samples(
    sources: Sequence[Source], option: str, missing_value: float | None, only_columns: bool = False
) -> SampleSet:
    """With `only_columns`, variables that have further dimensions are left out, and not loaded."""
    datasets, labels, size = [], [], 0
    for position, source in enumerate(sources):
        with open_source(source, missing_value, position, len(sources)) as opened:
            if isinstance(opened, Arrays):
                datasets.append(in_memory(opened, missing_value, size, only_columns))
            else:
                datasets.append(as_dataset(opened))
            labels.append(opened.label)
            size += datasets[-1].nbytes
    dataset = combined(datasets, labels)
    dimension = sample_dimension(dataset)
    if not dataset.sizes.get(dimension):
        raise InputError(f"There are no rows of data in {listed(labels)}. Export it again.", option)
    if only_columns:
        limits.require_table(dataset.sizes[dimension], len(dataset.data_vars), listed(labels))
    return SampleSet(dataset, option, dimension)


def _shared_dimension(dataset: xr.Dataset, names: Sequence[str], option: str) -> str:
    arrays = [dataset.variables[name] for name in names]
    shared = [str(d) for d in arrays[0].dims if all(d in array.dims for array in arrays)]
    if usual := usual_dimension(dataset, shared):
        return usual
    # A shared grid is no reason to take latitudes for samples.
    leading = [d for d in shared if all(array.dims[0] == d for array in arrays)]
    alone = [d for d in shared if any(array.ndim == 1 for array in arrays)]
    if found := alone or leading:
        return found[0]
    firsts = {array.dims[:1]: (name, array) for name, array in zip(names, arrays, strict=True)}
    sizes = [
        f"'{name}' has {counted(array.shape[0], 'sample')} along '{array.dims[0]}'"
        if array.ndim
        else f"'{name}' is a single value"
        for name, array in firsts.values()
    ]
    raise InputError(
        f"In {option}, {listed(sizes)}. They need an equal number of samples, "
        "along one dimension of the same name.",
        option,
    )
