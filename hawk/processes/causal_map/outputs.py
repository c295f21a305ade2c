"""The maps of `causal_map`, encoded for a file."""

import xarray as xr

from hawk.core.finding import Finding
from hawk.processes.causal_map.result import CausalMapAnswer


def maps_dataset(finding: Finding[CausalMapAnswer, xr.Dataset]) -> xr.Dataset:
    maps = finding.details.copy()
    for name, variable in maps.variables.items():
        is_axis = name in maps.dims  # CF allows these no fill value
        variable.encoding = {"_FillValue": None} if is_axis else {}
        if variable.dtype.kind == "i" and variable.ndim:
            variable.encoding |= {"zlib": True, "complevel": 1}
    return maps
