"""From the user's files to a target field and its drivers, ready to be taken in chunks of cells."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from tempfile import TemporaryFile

import numpy as np
import xarray as xr

from hawk.core.errors import InputError
from hawk.core.finding import DataRecord
from hawk.core.wording import listed
from hawk.data.options import SeriesOptions
from hawk.data.prepare.columns import Columns, clean_columns
from hawk.data.prepare.datasets import Datasets, read_datasets
from hawk.data.prepare.file_series import FileSeries
from hawk.data.prepare.frequency import Axis
from hawk.data.prepare.grids import grid_in_words, same_cells
from hawk.data.prepare.join import on_axis
from hawk.data.prepare.prepared import Period, Prepared, Recipe
from hawk.data.prepare.series import describe, recipe_for, set_aside, with_held_out
from hawk.data.prepare.stored import StoredField
from hawk.data.read.codes import mask_coded_cells
from hawk.data.read.units import Conversion

_SAMPLE = 6  # cells of each field that are searched for a cycle, where there are no dates


@dataclass(frozen=True)
class Cells:
    """Some cells of one field, as its files have them."""

    name: str
    numbers: np.ndarray
    trains: list[FileSeries]
    tests: list[FileSeries]
    test_steps: np.ndarray

    def part(self, cells: slice) -> Cells:
        trains, tests = (
            [replace(file, values=file.values[:, cells]) for file in files]
            for files in (self.trains, self.tests)
        )
        return replace(self, numbers=self.numbers[cells], trains=trains, tests=tests)

    def joined(self, recipe: Recipe) -> tuple[np.ndarray, int]:
        """The training and then the test rows, and how many values were codes for missing ones."""
        names = [f"{self.name}, cell {number}" for number in self.numbers.tolist()]
        coded = 0

        def ready(file: FileSeries) -> FileSeries:
            nonlocal coded
            values = file.values.astype(float)
            coded += mask_coded_cells(values)
            values = file.conversions.get(self.name, Conversion())(values)
            turn = file.directions.get(self.name)
            directions = dict.fromkeys(names, turn) if turn else {}
            return replace(file, names=names, values=values, directions=directions)

        trains, tests = [*map(ready, self.trains)], [*map(ready, self.tests)]
        frequency = recipe.train.frequency
        if tests:
            test = on_axis(tests, Axis(frequency, self.test_steps))
            return np.vstack([on_axis(trains, recipe.train), test]), coded
        return on_axis(trains, Axis(frequency, np.r_[recipe.train.steps, recipe.test.steps])), coded


@dataclass(frozen=True)
class _FieldFile:
    file: FileSeries
    stored: StoredField
    places: np.ndarray  # of the target's cells, in this file

    def read(self, cells: np.ndarray) -> FileSeries:
        """With nothing that ties it to the scratch file, so that it can be sent to a worker."""
        values = self.stored.read(self.places[cells])
        return replace(self.file, values=values, fields={}, notes=[])


@dataclass(frozen=True)
class MapField:
    name: str
    trains: list[_FieldFile]
    tests: list[_FieldFile]
    test_steps: np.ndarray

    @property
    def rows(self) -> int:
        return sum(len(file.stored.order) for file in self.trains + self.tests)

    def varying(self) -> np.ndarray:
        """Over all files together, since each may hold a single step."""
        low, high = np.full((2, len(self.trains[0].places)), np.nan)
        for own in self.trains:
            least, most = own.stored.extremes[:, own.places]
            low, high = np.fmin(low, least), np.fmax(high, most)
        return np.flatnonzero(low < high)

    def sample(self, recipe: Recipe) -> np.ndarray:
        """The training and test rows of a few cells that vary."""
        cells = self.varying()
        places = np.unique(np.linspace(0, len(cells) - 1, _SAMPLE).astype(int))
        return self.read(cells[places]).joined(recipe)[0]

    def read(self, cells: np.ndarray) -> Cells:
        trains, tests = ([own.read(cells) for own in files] for files in (self.trains, self.tests))
        return Cells(self.name, cells, trains, tests, self.test_steps)


@dataclass(frozen=True)
class Split:
    """What all cells have in common, for one choice of the training rows."""

    shared: Prepared  # all variables in the order of their names; the columns of fields are NaN
    recipe: Recipe


@dataclass(frozen=True)
class MapData:
    grid: xr.DataArray
    cells: np.ndarray  # those in which the target varies
    fields: list[MapField]  # the target among them
    # The first gives the maps and the last the scores: two if test rows were cut off the others.
    splits: list[Split]

    @property
    def shared(self) -> Prepared:
        return self.splits[0].shared


@contextmanager
def open_map(options: SeriesOptions) -> Iterator[MapData]:
    with TemporaryFile() as scratch:
        data = read_datasets(options, scratch)
        scoring, names = recipe_for(data, options), data.train.names
        grid = _target_grid(data)
        kept = {name for file in data.trains for name in file.fields}
        fields = [_field(data, name, grid) for name in names if name in kept]
        series = [name for name in names if name not in kept]
        rows = _with_sample_cells(data, series, fields, scoring)

        whole = data.uncut() if data.is_cut else data
        recipe = recipe_for(whole, options)
        columns = clean_rows(recipe, rows)
        flaws = dict(zip(series, columns.flaws, strict=False))
        set_aside(whole, [flaws.get(name, "") for name in names])
        record, cleaned = describe(whole, columns.baseline, options.months), [(recipe, columns)]
        if data.is_cut:
            record = with_held_out(record, data, "maps")
            cleaned.append((scoring, clean_rows(scoring, rows)))
        cells = next(field for field in fields if field.name == data.target).varying()
        splits = [_split(*own, series, data.target, record) for own in cleaned]
        yield MapData(grid, cells, fields, splits)


def clean_rows(recipe: Recipe, rows: np.ndarray) -> Columns:
    """`rows` holds the recipe's training rows, and then its test rows."""
    cut = len(recipe.train.steps)
    return clean_columns(recipe, rows[:cut], rows[cut:])


def _split(
    recipe: Recipe, columns: Columns, series: list[str], target: str, record: DataRecord
) -> Split:
    """`columns` starts with the `series`. One that has a flaw in this split alone is NaN."""
    names = sorted(record.variables)
    cleaned = [name for name, flaw in zip(series, columns.flaws, strict=False) if not flaw]
    sources = [at for at, name in enumerate(cleaned) if name in names]
    places = [names.index(cleaned[at]) for at in sources]

    def placed(period: Period) -> Period:
        values = np.full((len(period.values), len(names)), np.nan)
        baseline = np.zeros(values.shape)
        values[:, places] = period.values[:, sources]
        baseline[:, places] = period.baseline[:, sources]
        return Period(values, period.wanted, baseline)

    train, test, step = placed(columns.train), placed(columns.test), recipe.train.frequency.name
    return Split(
        Prepared(names, names.index(target), train, test, step, record),
        replace(recipe, like=replace(columns.baseline, values=np.zeros(0))),
    )


def _target_grid(data: Datasets) -> xr.DataArray:
    file = next(file for file in data.trains if data.target in file.names)
    if data.target not in file.fields:
        others = listed(dict.fromkeys(name for own in data.trains for name in own.fields))
        raise InputError(
            f"The target '{data.target}' of {file.label} is a single series, so there is nothing "
            "to map. Use pcmci for it, or choose a NetCDF variable on a grid or at stations"
            f"{f': {others}' if others else ''}.",
            "target_column_name",
        )
    return file.fields[data.target].grid


def _field(data: Datasets, name: str, grid: xr.DataArray) -> MapField:
    def placed(file: FileSeries) -> _FieldFile:
        stored = file.fields.get(name)
        places = same_cells(grid, stored.grid) if stored else None
        if stored and places is not None:
            return _FieldFile(file, stored, places)
        raise InputError(
            f"The grids do not match: '{name}' in {file.label} has "
            f"{grid_in_words(stored.grid) if stored else 'a single series'}, and the target "
            f"'{data.target}' has {grid_in_words(grid)}. Regrid it to the target's cells, choose "
            "a level with select, or name only the other drivers in features."
        )

    trains, tests = (
        [placed(file) for file in files if name in file.names]
        for files in (data.trains, data.tests)
    )
    return MapField(name, trains, tests, data.test_steps)


def _with_sample_cells(
    data: Datasets, series: list[str], fields: list[MapField], recipe: Recipe
) -> np.ndarray:
    """The single series first, and then a few cells, which may show a cycle that those lack."""
    places = [data.train.names.index(name) for name in series]
    single = np.vstack([data.train.values[:, places], data.test.values[:, places]])
    return np.hstack([single, *(field.sample(recipe) for field in fields if len(field.varying()))])
