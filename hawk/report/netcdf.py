"""Arrays as CF NetCDF."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

import xarray as xr

from hawk import __version__


def netcdf_bytes(dataset: xr.Dataset) -> bytes:
    labelled = _with_legal_names(dataset).assign_attrs(
        Conventions="CF-1.10", source=f"Hawk {__version__}"
    )
    with TemporaryDirectory() as folder:
        path = Path(folder, "output.nc")
        labelled.to_netcdf(path, engine="netcdf4")
        return path.read_bytes()


def _with_legal_names(dataset: xr.Dataset) -> xr.Dataset:
    """Rename what NetCDF cannot name, and keep the user's own name in `long_name`."""
    dataset = dataset.copy()
    for name in map(str, list(dataset.variables)):
        legal = re.sub(r"^\W|[/\x00-\x1f\x7f]|\s$", "_", name[:60])
        if legal != name:
            while legal in dataset.variables:
                legal += "_"
            dataset[name].attrs.setdefault("long_name", name)
            dataset = dataset.rename({name: legal})
    return dataset
