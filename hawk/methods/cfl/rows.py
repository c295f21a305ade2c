"""Which variables and rows there are, and how causes pair up with effects."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from hawk.errors import InputError
from hawk.options.cfl import CflOptions
from hawk.prepare.fields import time_axis
from hawk.prepare.frequency import Axis
from hawk.prepare.names import find_name, match_name, match_patterns
from hawk.read.coordinates import is_dated, usual_dimension
from hawk.wording import counted, listed

_SET = {"1", "1.0", "true", "yes", "experiment", "experimental", "intervention", "interventional"}
_SEEN = {"0", "0.0", "false", "no", "observation", "observational", "observed", ""}


@dataclass(frozen=True)
class Sheet:
    """The chosen variables of one input, with their samples along `dimension`."""

    dataset: xr.Dataset
    option: str
    dimension: str
    cause: list[str]
    effect: list[str]
    experimental: np.ndarray
    steps: np.ndarray  # each row's place in time, or its position
    in_time: bool
    axis: Axis | None  # if the rows have regular dates
    labels: np.ndarray | None  # each row's date or name

    def __len__(self) -> int:
        return len(self.steps)


def open_sheet(
    dataset: xr.Dataset, option: str, options: CflOptions, like: Sheet | None = None
) -> Sheet:
    known = [str(name) for name in dataset.variables if name not in dataset.dims]
    cause = match_patterns(like.cause if like else options.cause, known, "Cause", option, "cause")
    effect = match_patterns(
        like.effect if like else options.effect, known, "Effect", option, "effect"
    )
    if (both := [name for name in cause if name in effect]) and not options.lag:
        raise InputError(
            f"{listed(both)} cannot be both cause and effect at the same time. "
            "Take it out of one of them, or give a lag.",
            "effect",
        )
    dimension = _sample_dimension(dataset, [*cause, *effect], option)
    count = dataset.sizes[dimension]
    experimental = np.zeros(count, bool)
    marker = options.experiment_column
    if marker and (like is None or find_name(marker, known)):
        marker = match_name(marker, known, "Experiment column", option, "experiment_column")
        experimental = _marks(dataset[marker], dimension)
        cause, effect = ([name for name in side if name != marker] for side in (cause, effect))
        if not (cause and effect):
            raise InputError(
                f"'{marker}' marks the experiments, so it cannot be the cause or the effect too.",
                "experiment_column",
            )
    steps, axis, in_time = _timing(dataset, dimension, option, options.lag)
    labels = dataset[dimension].to_numpy() if dimension in dataset.coords else None
    return Sheet(
        dataset, option, dimension, cause, effect, experimental, steps, in_time, axis, labels
    )


def _sample_dimension(dataset: xr.Dataset, names: list[str], option: str) -> str:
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
        f"In {option}, {listed(sizes)}. Cause and effect need an equal number of samples, "
        "along one dimension of the same name.",
        option,
    )


def _timing(
    dataset: xr.Dataset, dimension: str, option: str, lag: int
) -> tuple[np.ndarray, Axis | None, bool]:
    positions = np.arange(dataset.sizes[dimension])
    if not (is_dated(dataset, dimension) or dimension.lower() == "time"):
        return positions, None, lag > 0
    try:
        _, axis, order = time_axis(dataset, option, dimension)
    except InputError:
        if lag:
            raise
        # Without a lag, uneven or repeated times only need to be in order.
        return dataset[dimension].to_numpy().argsort(kind="stable").argsort(), None, True
    return axis.steps[order.argsort()], axis if axis.frequency.is_dated else None, True


def _marks(array: xr.DataArray, dimension: str) -> np.ndarray:
    if array.dims != (dimension,):
        raise InputError(
            f"Experiment column '{array.name}' must have one value for each {dimension}.",
            "experiment_column",
        )
    words = pd.Series(array.to_numpy()).astype("str").fillna("").str.strip().str.lower()
    if len(odd := words[~words.isin(_SET | _SEEN)]):
        raise InputError(
            f"Experiment column '{array.name}' holds '{odd.iloc[0]}'. "
            "Mark experiments with 1 or true, and observations with 0 or false.",
            "experiment_column",
        )
    return words.isin(_SET).to_numpy()


def pair_up(rows: np.ndarray, steps: np.ndarray, lag: int) -> np.ndarray:
    """In order of time, each of `rows` above the one `lag` steps later, if that is among them."""
    rows = rows[np.argsort(steps[rows], kind="stable")]
    later = pd.Index(steps[rows]).get_indexer(steps[rows] + lag)
    return np.array([rows[later >= 0], rows[later[later >= 0]]])
