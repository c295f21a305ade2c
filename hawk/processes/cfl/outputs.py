"""The states of `cfl` as a dataset."""

import numpy as np
import xarray as xr

from hawk.core.finding import Finding
from hawk.processes.cfl.macro import MacroModel
from hawk.processes.cfl.patterns import feature_names
from hawk.processes.cfl.result import CflAnswer


def patterns_dataset(finding: Finding[CflAnswer, MacroModel]) -> xr.Dataset:
    """A field keeps its grid; single columns lie along `ROLE_feature`."""
    macro = finding.details
    dims = ("cause_state", "effect_state")
    about = {"long_name": "observed probability of the effect state given the cause state"}
    dataset = xr.Dataset(
        {"probability": (dims, macro.table, about | {"units": "1"})},
        {name: np.arange(size) for name, size in zip(dims, macro.table.shape, strict=True)},
        {"title": "Macro-states found by causal feature learning"},
    )
    for role, patterns in macro.patterns.items():
        columns = [pattern for pattern in patterns if not pattern.variable.is_field]
        by_state = (f"{role}_state", f"{role}_feature")
        for kind, along, arrays in (
            ("mean", by_state, [p.mean for p in patterns]),
            ("anomaly", by_state, [p.anomaly for p in patterns]),
            ("importance", by_state[1:], [p.importance for p in patterns]),
        ):
            flat = []
            for pattern, array in zip(patterns, arrays, strict=True):
                if pattern.variable.is_field:
                    dataset[f"{role}_{pattern.variable.name}_{kind}"] = array
                else:
                    flat.append(array.to_numpy().reshape((*array.shape[: len(along) - 1], -1)))
            if flat:
                about = {"long_name": f"{kind} of each {role} column"}
                dataset[f"{role}_{kind}"] = (along, np.concatenate(flat, axis=-1), about)
        if columns:
            dataset[f"{role}_feature"] = [
                name for p in columns for name in feature_names(p.variable)
            ]
    for coordinate in dataset.coords.values():  # the bounds themselves stay behind
        coordinate.attrs.pop("bounds", None)
    return dataset
