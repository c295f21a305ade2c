"""The column of samples that holds a variable of the problem, and its states."""

import numpy as np
import pandas as pd

from hawk.core.errors import InputError
from hawk.core.wording import listed
from hawk.data.prepare.categories import spelled
from hawk.data.prepare.samples import SampleSet
from hawk.processes.abstraction.document import VariableEntry
from hawk.processes.abstraction.spaces import StateSpace


def column_of(samples: SampleSet, entry: VariableEntry) -> pd.Series:
    try:
        name = samples.match(entry.column or entry.name, "Variable")
    except InputError as error:
        remedy = f"Name the right one under the key column of '{entry.name}' in the problem."
        raise InputError(f"{error} {remedy}", samples.option) from None
    return samples.column(name)


def codes_of(samples: SampleSet, entry: VariableEntry, space: StateSpace) -> np.ndarray:
    column = column_of(samples, entry)
    if len(unknown := space.unknown_values(column)):
        raise InputError(
            f"Column '{column.name}' of {samples.option} holds '{spelled(unknown.iloc[0])}', "
            f"which is not a state of '{entry.name}'. Its states are {listed(space.labels)}. "
            "Correct the value, or give that state or the edges of bins in the problem.",
            samples.option,
        )
    return space.nearest(column)
