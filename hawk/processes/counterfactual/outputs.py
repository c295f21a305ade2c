"""The draws of `counterfactual` as a dataset."""

from typing import Any

import numpy as np
import xarray as xr

from hawk.core.finding import Finding
from hawk.data.flags import flag_attributes
from hawk.processes.counterfactual.answer import WORLDS, Answer
from hawk.processes.counterfactual.model import words_of


def samples_dataset(finding: Finding) -> xr.Dataset:
    answer: Answer = finding.details
    case, arrays = answer.case_name, {}
    for name, node in answer.study.model.items():
        attributes: dict[str, Any] = {}
        if words := words_of(node):
            attributes = flag_attributes(words, np.dtype(float))
        elif name in finding.data.units:
            attributes = {"units": finding.data.units[name]}
        for world in WORLDS:
            dimensions, draws = (case, "draw"), getattr(answer, world)[name]
            if world == "interventional" and answer.kind != "storyline":
                dimensions, draws = ("interventional_draw",), draws[0]  # type: ignore[assignment]
            own = attributes | {"long_name": f"{name}, {world}"}
            arrays[f"{world}_{name}"] = xr.Variable(dimensions, draws, own)
        if name in answer.noises:
            own = {"long_name": f"noise of {name}, given the evidence", "units": "1"}
            arrays[f"noise_{name}"] = xr.Variable((case, "draw"), answer.noises[name], own)
    for array in arrays.values():
        array.encoding = {"zlib": True, "complevel": 1, "shuffle": False}
    title = "Draws with " + ", ".join(map(str, answer.changes.values()))
    return xr.Dataset(arrays, {case: _coordinate(answer, case)}, {"title": title})


def _coordinate(answer: Answer, case: str) -> tuple[str, Any, dict[str, str]]:
    if answer.study.timeline is None:
        return case, answer.labels, {"long_name": f"{case}, counted from 0"}
    axis = answer.study.timeline.test.axis
    if not axis.frequency.is_dated:
        return case, axis.steps, {"long_name": "time step"}
    stamps = axis.frequency.starts(axis.steps)
    calendar = {"standard": "proleptic_gregorian"}.get(stamps.calendar, stamps.calendar)
    units = {"units": "seconds since 1970-01-01", "calendar": calendar}
    return case, stamps.seconds, units | {"standard_name": "time"}
