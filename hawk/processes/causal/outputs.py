"""The graph's file, and the pickles that scripts written for the CLINT prototype expect."""

from typing import Any

import networkx as nx
import numpy as np

from hawk.graph.graphml import as_networkx
from hawk.processes.causal.result import CausalFinding, PcmciEntry, TefsEntry


def causal_graph(finding: CausalFinding) -> nx.MultiDiGraph:
    return as_networkx(finding.details.graph)


def baseline(finding: CausalFinding) -> dict[str, Any]:
    return {label: dict(vars(one)) for label, one in finding.answer.baselines.items()}


def pcmci(finding: CausalFinding) -> list[dict[str, Any]]:
    return [
        _shared_keys(run, seconds)
        | {"algorithm": "pcmci_plus", "independencetest": run.test.lower(), "lag": run.lag}
        for run, seconds in zip(finding.answer.pcmci, finding.details.pcmci_seconds, strict=True)
    ]


def tefs(finding: CausalFinding) -> list[dict[str, Any]]:
    return [
        _shared_keys(run, seconds)
        | {"lagfeatures": run.lagfeatures, "lagtarget": run.lagtarget, "direction": run.direction}
        for run, seconds in zip(finding.answer.tefs, finding.details.tefs_seconds, strict=True)
    ]


def tefs_wrapper(finding: CausalFinding) -> list[dict[str, np.ndarray]]:
    return [
        {"test_r2_train_test": np.array([step.r2 for step in run.steps])}
        for run in finding.answer.wrapper
    ]


def _shared_keys(run: PcmciEntry | TefsEntry, seconds: float) -> dict[str, Any]:
    return {
        "selected_features": " ".join(run.selected),
        **vars(run.scores),
        "dataset_name": "normal",
        "execution_time": seconds,
    }
