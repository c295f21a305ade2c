"""The contents of the pickles that scripts written for the CLINT prototype expect."""

import io
import pickle
from typing import Any

import numpy as np

from hawk.finding import Finding

_PROTOCOL = 4  # named, since the default changes with Python and clients may be older


class _PortablePickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        # NumPy 2's own pickles name private modules that NumPy 1 does not have.
        if isinstance(value, np.ndarray):
            return np.array, (value.tolist(),)
        if isinstance(value, np.generic):
            return type(value.item()), (value.item(),)
        return NotImplemented


def pickle_bytes(content: Any) -> bytes:
    file = io.BytesIO()
    _PortablePickler(file, _PROTOCOL).dump(content)
    return file.getvalue()


def baseline(finding: Finding) -> dict[str, Any]:
    return finding.values["baselines"]


def pcmci(finding: Finding) -> list[dict[str, Any]]:
    return [
        _shared_keys(run, seconds)
        | {"algorithm": "pcmci_plus", "independencetest": run["test"].lower(), "lag": run["lag"]}
        for run, seconds in zip(
            finding.values["pcmci"], finding.details["seconds"]["pcmci"], strict=True
        )
    ]


def tefs(finding: Finding) -> list[dict[str, Any]]:
    return [
        _shared_keys(run, seconds)
        | {key: run[key] for key in ("lagfeatures", "lagtarget", "direction")}
        for run, seconds in zip(
            finding.values["tefs"], finding.details["seconds"]["tefs"], strict=True
        )
    ]


def tefs_wrapper(finding: Finding) -> list[dict[str, np.ndarray]]:
    return [
        {"test_r2_train_test": np.array([step["r2"] for step in run["steps"]])}
        for run in finding.values["wrapper"]
    ]


def _shared_keys(run: dict[str, Any], seconds: float) -> dict[str, Any]:
    return {
        "selected_features": " ".join(run["selected"]),
        **run["scores"],
        "dataset_name": "normal",
        "execution_time": seconds,
    }
