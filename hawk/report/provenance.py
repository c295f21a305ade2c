"""What a result was made from: versions and input hashes, also as W3C PROV-JSON."""

import hashlib
import json
import platform
from functools import cache
from importlib.metadata import version
from typing import Any

from hawk import __version__
from hawk.core.declaration import PROVENANCE, Process
from hawk.core.files import File
from hawk.core.options import Options

_LIBRARIES = (
    *("tigramite", "tefs", "numpy", "scipy", "numba", "scikit-learn", "pandas", "xarray"),
    *("jax", "optax", "numpyro"),
)


def provenance(options: Options) -> dict[str, Any]:
    inputs = []
    for item in options.inputs():
        value = getattr(options, item.name)
        if item.is_file and value is not None:
            inputs += [
                {
                    "input": item.name,
                    "name": source.label if isinstance(source, File) else type(source).__name__,
                    "sha256": _sha256(source),
                }
                for source in (value if item.repeatable else [value])
            ]
    return {"versions": versions(), "inputs": inputs}


def prov_json(process: Process, result: dict[str, Any]) -> dict[str, Any]:
    """The run as one activity that used the inputs and generated the outputs."""
    record = result["provenance"]
    run_hash = hashlib.sha256(json.dumps([record, result["options"]]).encode()).hexdigest()[:16]
    run = f"hawk:{process.identifier}-{run_hash}"
    inputs = {
        f"{run}-input-{number}": {
            "prov:label": item["name"],
            "hawk:input": item["input"],
            "hawk:sha256": item["sha256"],
        }
        for number, item in enumerate(record["inputs"], 1)
    }
    outputs = {
        f"{run}-{output.identifier}": {"prov:label": output.file_name}
        for output in process.outputs
        if output != PROVENANCE
    }
    settings = {f"hawk:{name}": json.dumps(value) for name, value in result["options"].items()}
    software = {f"hawk:{name}-version": number for name, number in record["versions"].items()}
    agent_type = {"$": "prov:SoftwareAgent", "type": "prov:QUALIFIED_NAME"}
    return {
        "prefix": {"hawk": "urn:hawk-wps:"},
        "agent": {"hawk:software": {"prov:type": agent_type, "prov:label": "Hawk", **software}},
        "activity": {run: {"prov:label": process.title, **settings}},
        "entity": inputs | outputs,
        "wasAssociatedWith": {"_:agent": {"prov:activity": run, "prov:agent": "hawk:software"}},
        "used": _relations("used", run, inputs),
        "wasGeneratedBy": _relations("generated", run, outputs),
    }


def _relations(kind: str, run: str, entities: dict[str, Any]) -> dict[str, Any]:
    return {
        f"_:{kind}{number}": {"prov:activity": run, "prov:entity": entity}
        for number, entity in enumerate(entities, 1)
    }


@cache
def versions() -> dict[str, str]:
    libraries = {name: version(name) for name in _LIBRARIES}
    return {"hawk": __version__, "python": platform.python_version(), **libraries}


def _sha256(source: Any) -> str:
    if isinstance(source, File):
        with source.path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    if isinstance(source, dict | list):
        return hashlib.sha256(json.dumps(source, default=str).encode()).hexdigest()
    return _sha256_of_arrays(source)


def _sha256_of_arrays(data: Any) -> str:
    import pandas as pd

    if hasattr(data, "to_netcdf"):
        own = data.data_vars if hasattr(data, "data_vars") else {data.name: data}
        arrays = {**data.coords, **own}.items()
    else:
        arrays = [("index", data.index), *pd.DataFrame(data).items()]  # type: ignore[assignment]
    digest = hashlib.sha256()
    for name, array in arrays:
        values = array.to_numpy()
        digest.update(str(name).encode())
        digest.update((values.astype(str) if values.dtype == object else values).tobytes())
    return digest.hexdigest()
