"""Which variables are the features, and their values as one row for each sample."""

import numpy as np

from hawk.core import limits
from hawk.core.errors import InputError
from hawk.core.finding import DataRecord
from hawk.data.prepare.categories import refuse_stray_text
from hawk.data.prepare.names import match_patterns
from hawk.data.prepare.samples import SampleSet
from hawk.data.read.time_columns import is_row_numbers


def feature_variables(
    samples: SampleSet, taken: list[str], typed: list[str], record: DataRecord
) -> list[str]:
    others = [name for name in map(str, samples.dataset.data_vars) if name not in taken]
    where = "the training data beside the labels"
    asked = match_patterns(typed, others, "Feature", where, "features")
    kept = []
    for name in asked or others:
        array, reason = samples.dataset.variables[name], ""
        if samples.dimension not in array.dims:
            reason = "It has no value for each sample."
        elif array.dtype.kind not in "fiub":
            reason = "It does not hold numbers."
            if array.ndim == 1:
                refuse_stray_text(samples.column(name), samples.option)
        elif not asked and array.ndim == 1 and is_row_numbers(name, samples.column(name)):
            reason = "It holds row numbers."
        if reason and asked:
            raise InputError(f"The feature '{name}' cannot be used. {reason}", "features")
        if reason:
            record.put_aside({name: reason})
        else:
            kept.append(name)
    if not kept:
        raise InputError(f"There is no numeric variable in {where}. Add the features.", "features")
    return kept


def feature_values(samples: SampleSet, names: list[str], train: SampleSet) -> np.ndarray:
    """`names` are those of the training data, whose order of cells the values take."""
    sizes = (train.dataset.variables[name].size // len(train) for name in names)
    limits.require_table(len(samples), sum(sizes), samples.option)
    blocks = [samples.cells(samples.match(name, "Feature"), (train, name)) for name in names]
    values = np.concatenate(blocks, axis=1, dtype=float)
    values[np.isinf(values)] = np.nan
    return values
