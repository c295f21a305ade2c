"""The cause or the effect as one matrix: a row for each sample, a column for each cell."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import xarray as xr

from hawk.core.errors import InputError
from hawk.core.finding import DataRecord
from hawk.core.limits import VALUES, require_at_most
from hawk.core.wording import counted, listed
from hawk.data.prepare.anomalies import fit_baseline
from hawk.data.prepare.area import cell_areas
from hawk.data.prepare.categories import as_labels, refuse_stray_text
from hawk.data.prepare.frequency import Axis
from hawk.processes.cfl.result import Role
from hawk.processes.cfl.rows import InputSamples

MOST_LEVELS = 20  # a variable with no more distinct values is discrete
_MOST_CATEGORIES = 100
_MOST_GAPS = 0.2  # the share of a row's values that may be filled in
_CHUNK = 128


@dataclass(frozen=True)
class InputVariable:
    """One variable, with the shape that it has in one sample. Categories lie along a dimension."""

    name: str
    template: xr.DataArray
    columns: slice
    is_category: bool

    @property
    def is_field(self) -> bool:
        return self.template.ndim > 0 and not self.is_category


@dataclass(frozen=True)
class Microvariable:
    """The high-dimensional cause X or effect Y of Chalupka et al., made of input variables."""

    variables: list[InputVariable]
    raw: np.ndarray  # training rows, then those of the test data
    scaled: np.ndarray  # anomalies, each variable with unit variance; 0 where there is no value
    units: np.ndarray  # what one scaled unit is in each column; NaN in a masked one
    usable: np.ndarray  # the rows without many gaps

    @cached_property
    def row_ids(self) -> np.ndarray:
        """A number for each row, which only equal rows share."""
        hashes = [hash(row.tobytes()) for row in self.scaled]
        return np.unique(hashes, return_inverse=True)[1]


def build_microvariable(
    role: Role, sources: list[InputSamples], learning: np.ndarray, detrend: bool, record: DataRecord
) -> Microvariable:
    """Whatever is fitted is fitted on the `learning` rows, which are in order of time."""
    names = [source.cause if role == "cause" else source.effect for source in sources]
    variables: list[InputVariable] = []
    blocks = []
    for own in zip(*names, strict=True):
        template, block = _variable(sources, own, learning)
        start = variables[-1].columns.stop if variables else 0
        is_category = f"{own[0]}_category" in template.dims
        variables.append(
            InputVariable(own[0], template, slice(start, start + block.shape[1]), is_category)
        )
        blocks.append(block)
        require_at_most(
            len(block) * variables[-1].columns.stop,
            VALUES,
            f"values in the {role}",
            "Cut out a region, or use a coarser grid.",
        )
    raw = np.hstack(blocks) if len(blocks) > 1 else blocks[0]
    del blocks

    scaled, spread = np.zeros(raw.shape, np.float32), np.full(raw.shape[1], np.nan)
    for start in range(0, raw.shape[1], _CHUNK):
        own_rows = raw[learning, start : start + _CHUNK]
        columns = start + np.flatnonzero(np.isnan(own_rows).mean(axis=0) <= 0.5)
        values = _anomalies(raw[:, columns].astype(float), sources, learning, detrend, record)
        scaled[:, columns], spread[columns] = values, np.nanstd(values[learning], axis=0)
    gaps = np.isnan(scaled)
    scaled[gaps] = 0
    units = np.full(raw.shape[1], np.nan)
    for variable in variables:
        units[variable.columns] = _unit(
            variable, spread[variable.columns], raw[learning, variable.columns], record
        )
        if role == "effect" and variable.is_field:
            units[variable.columns] /= _area_weights(variable, sources[0])
    if np.isnan(units).all():
        raise InputError(
            f"The {role} ({listed(names[0])}) is constant or missing in the training rows, "
            "so it has no states. Choose other variables.",
            role,
        )
    scaled *= np.nan_to_num(1 / units).astype(np.float32)
    return Microvariable(
        variables, raw, scaled, units, gaps[:, ~np.isnan(units)].mean(axis=1) <= _MOST_GAPS
    )


def _variable(
    sources: list[InputSamples], names: tuple[str, ...], learning: np.ndarray
) -> tuple[xr.DataArray, np.ndarray]:
    given = [(source.samples, name) for source, name in zip(sources, names, strict=True)]
    template = sources[0].samples.one(names[0])
    if template.dtype.kind in "OUST" and not template.ndim:
        columns = [samples.column(name) for samples, name in given]
        refuse_stray_text(columns[0], "dataset_train")
        return _categories(names[0], as_labels(pd.concat(columns)), learning)
    blocks = [samples.cells(name, like=given[0]) for samples, name in given]
    block = np.concatenate(blocks, dtype=np.result_type(np.float32, *blocks))
    block[np.isinf(block)] = np.nan
    return template.squeeze(), block


def _categories(
    name: str, words: pd.Series, learning: np.ndarray
) -> tuple[xr.DataArray, np.ndarray]:
    known = pd.Index(words.iloc[learning].dropna().unique()).sort_values()
    require_at_most(
        len(known),
        _MOST_CATEGORIES,
        f"different texts in '{name}'",
        "If it holds numbers, correct those that are not; if it holds names, leave it out.",
    )
    codes = known.get_indexer(words)[:, None]
    block = np.where(codes < 0, np.nan, codes == np.arange(len(known))).astype(np.float32)
    return xr.DataArray(np.zeros(len(known)), {f"{name}_category": known.to_numpy(str)}), block


def _anomalies(
    values: np.ndarray,
    sources: list[InputSamples],
    learning: np.ndarray,
    detrend: bool,
    record: DataRecord,
) -> np.ndarray:
    if detrend:
        # Less its cycle, a yes-or-no variable would no longer have two values.
        ordered = np.sort(values[learning], axis=0)
        smooth = np.flatnonzero((np.diff(ordered, axis=0) > 0).sum(axis=0) >= MOST_LEVELS)
        if len(smooth):
            steps = np.concatenate([source.steps for source in sources])
            own = Axis(sources[0].samples.times.frequency, steps[learning])
            baseline = fit_baseline(own, values[np.ix_(learning, smooth)], steps)
            values[:, smooth] -= baseline.values[len(learning) :]
            record.removed += [item for item in baseline.removed if item not in record.removed]
            record.notes += [note for note in baseline.notes if note not in record.notes]
    return values - np.nanmean(values[learning], axis=0)


def _unit(
    variable: InputVariable, spread: np.ndarray, raw: np.ndarray, record: DataRecord
) -> np.ndarray:
    """One scale for all of a variable's cells, so that quiet cells stay quiet."""
    present = ~np.isnan(spread)
    size = float(np.sqrt(np.mean(spread[present] ** 2))) if present.any() else 0.0
    if not present.any() or size <= 1e-12 * np.nanmax(np.abs(raw)):
        record.put_aside(
            {variable.name: f"It is {'constant' if present.any() else 'mostly missing'}."}
        )
        return np.full(len(spread), np.nan)
    if not present.all():
        record.notes.append(f"{variable.name} has {counted(int((~present).sum()), 'masked cell')}.")
    return np.where(present, size, np.nan)


def _area_weights(variable: InputVariable, source: InputSamples) -> np.ndarray | float:
    """So that the many small cells near a pole do not outvote the rest."""
    areas = cell_areas(
        source.samples.dataset[[variable.name]], variable.name, source.samples.option
    )
    if areas is None or not set(areas.squeeze().dims) <= set(variable.template.dims):
        return 1.0
    flat = areas.squeeze().set_dims(dict(variable.template.sizes)).to_numpy().ravel()
    return np.sqrt(np.maximum(flat / flat.mean(), 1e-6))
