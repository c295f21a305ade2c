"""The three worlds, as draws: what was, what would have been, and what is under the change."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from hawk.processes.counterfactual.model import Discrete, Node, Values
from hawk.processes.counterfactual.question import Change, state_names
from hawk.processes.counterfactual.study import Study

WORLDS = ("factual", "counterfactual", "interventional")
INTERVAL = (0.025, 0.975)
_QUANTILES = (0.025, 0.05, 0.25, 0.5, 0.75, 0.95, 0.975)


@dataclass
class Effect:
    estimate: float
    low: float
    high: float
    control: Change
    treated: Change
    is_per_unit: bool
    unadjusted: float | None
    refits: np.ndarray


@dataclass
class Answer:
    """Values are cases × draws. In a storyline, those are time steps × refits."""

    study: Study
    changes: dict[str, Change]
    kind: Literal["case", "no evidence", "rows", "storyline"]
    labels: list[Any]  # of the cases
    factual: Values
    counterfactual: Values
    interventional: Values
    noises: Values  # one number each, so none for unordered states or equations
    affected: list[str]
    diagnostics: dict[str, Any]
    # How far the mean change moves when the model is fitted again.
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    losses: np.ndarray = field(default_factory=lambda: np.zeros(0))
    effect: Effect | None = None

    @property
    def case_name(self) -> str:
        return {"storyline": "time", "rows": "row"}.get(self.kind, "case")

    def change(self, name: str) -> dict[str, float | None]:
        low, high = self.intervals.get(name, (None, None))
        estimate = float(np.mean(self.counterfactual[name] - self.factual[name]))
        return {"estimate": estimate, "low": low, "high": high}


def has_mean(node: Node) -> bool:
    """With two states of text, the mean is the chance of the second."""
    return not isinstance(node, Discrete) or node.is_ordered


def shares(node: Discrete, draws: np.ndarray) -> dict[str, float]:
    states = zip(state_names(node), node.levels, strict=True)
    return {state: float(np.mean(draws == level)) for state, level in states}


def described(node: Node, draws: np.ndarray) -> dict[str, Any]:
    found: dict[str, Any] = dict.fromkeys(("mean", "sd", "quantiles"))
    if has_mean(node):
        quantiles = np.quantile(draws, _QUANTILES, method="inverted_cdf")
        found["quantiles"] = dict(zip(map(str, _QUANTILES), quantiles.tolist(), strict=True))
        # About the median, so that a single value comes back exactly, with no spread.
        middle = found["quantiles"]["0.5"]
        found |= {"mean": middle + np.mean(draws - middle), "sd": np.std(draws - middle)}
    if isinstance(node, Discrete):
        found["probabilities"] = shares(node, draws)
    return found
