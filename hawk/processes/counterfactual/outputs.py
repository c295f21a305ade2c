"""The draws of `counterfactual` as a dataset."""

import numpy as np
import xarray as xr

from hawk.data.flags import flag_attributes
from hawk.processes.counterfactual.model import words_of
from hawk.processes.counterfactual.worlds import CounterfactualDetails, CounterfactualFinding


def samples_dataset(finding: CounterfactualFinding) -> xr.Dataset:
    details = finding.details
    case, arrays = details.case_name, {}
    for name, node in details.study.model.items():
        attributes: dict[str, object] = {}
        if words := words_of(node):
            attributes = flag_attributes(words, np.dtype(float))
        elif name in finding.data.units:
            attributes = {"units": finding.data.units[name]}
        for world, values in details.by_world.items():
            dimensions, draws = [case, "draw"], values[name]
            if world == "interventional" and details.kind != "storyline":
                dimensions, draws = ["interventional_draw"], draws[0]
            own = attributes | {"long_name": f"{name}, {world}"}
            arrays[f"{world}_{name}"] = xr.Variable(dimensions, draws, own)
        if name in details.noises:
            own = {"long_name": f"noise of {name}, given the evidence", "units": "1"}
            arrays[f"noise_{name}"] = xr.Variable((case, "draw"), details.noises[name], own)
    for array in arrays.values():
        array.encoding = {"zlib": True, "complevel": 1, "shuffle": False}
    title = "Draws with " + ", ".join(map(str, details.changes.values()))
    return xr.Dataset(arrays, {case: _coordinate(details, case)}, {"title": title})


def _coordinate(details: CounterfactualDetails, case: str) -> tuple[str, object, dict[str, str]]:
    if details.study.timeline is None:
        return case, details.labels, {"long_name": f"{case}, counted from 0"}
    axis = details.study.timeline.test.axis
    if not axis.frequency.is_dated:
        return case, axis.steps, {"long_name": "time step"}
    stamps = axis.frequency.starts(axis.steps)
    calendar = {"standard": "proleptic_gregorian"}.get(stamps.calendar, stamps.calendar)
    units = {"units": "seconds since 1970-01-01", "calendar": calendar}
    return case, stamps.seconds, units | {"standard_name": "time"}
