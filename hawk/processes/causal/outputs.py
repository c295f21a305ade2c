"""The contents of the pickles that scripts written for the CLINT prototype expect."""

from typing import Any

import numpy as np

from hawk.core.finding import Finding
from hawk.graph.graphml import causal_graph as causal_graph


def baseline(finding: Finding) -> dict[str, Any]:
    return finding.answer["baselines"]


def pcmci(finding: Finding) -> list[dict[str, Any]]:
    return [
        _shared_keys(run, seconds)
        | {"algorithm": "pcmci_plus", "independencetest": run["test"].lower(), "lag": run["lag"]}
        for run, seconds in zip(
            finding.answer["pcmci"], finding.details["seconds"]["pcmci"], strict=True
        )
    ]


def tefs(finding: Finding) -> list[dict[str, Any]]:
    return [
        _shared_keys(run, seconds)
        | {key: run[key] for key in ("lagfeatures", "lagtarget", "direction")}
        for run, seconds in zip(
            finding.answer["tefs"], finding.details["seconds"]["tefs"], strict=True
        )
    ]


def tefs_wrapper(finding: Finding) -> list[dict[str, np.ndarray]]:
    return [
        {"test_r2_train_test": np.array([step["r2"] for step in run["steps"]])}
        for run in finding.answer["wrapper"]
    ]


def _shared_keys(run: dict[str, Any], seconds: float) -> dict[str, Any]:
    return {
        "selected_features": " ".join(run["selected"]),
        **run["scores"],
        "dataset_name": "normal",
        "execution_time": seconds,
    }
