"""Which variables are the features, and their values as one row for each sample."""

from contextlib import suppress

import numpy as np
import pandas as pd
import xarray as xr

from hawk import limits
from hawk.errors import InputError
from hawk.finding import DataRecord
from hawk.prepare.names import match_patterns
from hawk.read.time_columns import is_row_numbers
from hawk.wording import counted


def feature_variables(
    data: xr.Dataset, taken: list[str], typed: list[str], record: DataRecord
) -> list[str]:
    others = [name for name in map(str, data.data_vars) if name not in taken]
    where = "the training data beside the labels"
    asked = match_patterns(typed, others, "Feature", where, "features")
    kept = []
    for name in asked or others:
        array, reason = data[name], ""
        if not set(data[taken[-1]].dims) <= set(array.dims):
            reason = "It has no value for each sample."
        elif array.dtype.kind not in "fiub":
            reason = "It does not hold numbers."
        elif not asked and array.ndim == 1 and is_row_numbers(name, pd.Series(array.to_numpy())):
            reason = "It holds row numbers."
        if reason and asked:
            raise InputError(f"The feature '{name}' cannot be used. {reason}", "features")
        if reason:
            record.set_aside.append({"name": name, "reason": reason})
        else:
            kept.append(name)
    if not kept:
        raise InputError(f"There is no numeric variable in {where}. Add the features.", "features")
    return kept


def feature_values(
    data: xr.Dataset, marker: str, names: list[str], templates: list[xr.DataArray], option: str
) -> np.ndarray:
    """Each variable is laid out like its template, which is one training sample of it."""
    samples = data[marker]
    limits.require_table(len(samples), sum(template.size for template in templates), option)
    blocks = [
        _like(template, data[name], samples, option).to_numpy().reshape(len(samples), -1)
        for name, template in zip(names, templates, strict=True)
    ]
    values = np.concatenate(blocks, axis=1, dtype=float)
    values[np.isinf(values)] = np.nan
    return values


def _like(
    template: xr.DataArray, array: xr.DataArray, samples: xr.DataArray, option: str
) -> xr.DataArray:
    shared = [name for name in template.dims if name in array.dims]
    if samples.dims[0] in array.dims and array.dtype.kind in "fiub":
        order = shared if len(shared) == template.ndim else []
        array = array.transpose(*samples.dims, *order, ...)
        with suppress(KeyError, ValueError, pd.errors.InvalidIndexError):
            for name, wanted in template.indexes.items():
                if name in array.indexes and not wanted.equals(array.indexes[name]):
                    array = array.sel({name: wanted})
            if array.shape[1:] == template.shape:
                return array
    raise InputError(
        f"In {option}, '{array.name}' must hold {counted(template.size, 'number')} for each "
        "sample, on the same coordinates as in the training data.",
        option,
    )
