"""Draws from the factual, counterfactual and interventional distributions."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from hawk.core.finding import Finding
from hawk.processes.counterfactual.model import Discrete, Node, Values
from hawk.processes.counterfactual.question import Change, state_names
from hawk.processes.counterfactual.result import (
    AbductionDiagnostics,
    CounterfactualAnswer,
    Marginal,
    MeanChange,
)
from hawk.processes.counterfactual.study import Study

INTERVAL = (0.025, 0.975)
_QUANTILES = (0.025, 0.05, 0.25, 0.5, 0.75, 0.95, 0.975)

type QueryKind = Literal["case", "no evidence", "rows", "storyline"]


@dataclass
class CounterfactualDetails:
    """Values are cases × draws. In a storyline, those are time steps × refits."""

    study: Study
    changes: dict[str, Change]
    kind: QueryKind
    labels: list[int] | list[str]  # of the cases
    factual: Values
    counterfactual: Values
    interventional: Values
    noises: Values  # one number each, so none for unordered states or equations
    affected: list[str]
    diagnostics: AbductionDiagnostics
    # How far the mean change moves when the model is fitted again.
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)
    effect_refits: np.ndarray = field(default_factory=lambda: np.zeros(0))

    @property
    def by_world(self) -> dict[str, Values]:
        return {
            "factual": self.factual,
            "counterfactual": self.counterfactual,
            "interventional": self.interventional,
        }

    @property
    def case_name(self) -> str:
        return {"storyline": "time", "rows": "row"}.get(self.kind, "case")

    def change(self, name: str) -> MeanChange:
        low, high = self.intervals.get(name, (None, None))
        estimate = float(np.mean(self.counterfactual[name] - self.factual[name]))
        return MeanChange(estimate, low, high)


type CounterfactualFinding = Finding[CounterfactualAnswer, CounterfactualDetails]


def has_mean(node: Node) -> bool:
    """With two states of text, the mean is the chance of the second."""
    return not isinstance(node, Discrete) or node.is_ordered


def shares(node: Discrete, draws: np.ndarray) -> dict[str, float]:
    states = zip(state_names(node), node.levels, strict=True)
    return {state: float(np.mean(draws == level)) for state, level in states}


def marginal(node: Node, draws: np.ndarray) -> Marginal:
    probabilities = shares(node, draws) if isinstance(node, Discrete) else None
    if not has_mean(node):
        return Marginal(None, None, None, probabilities)
    values = np.quantile(draws, _QUANTILES, method="inverted_cdf").tolist()
    quantiles = dict(zip(map(str, _QUANTILES), values, strict=True))
    # About the median, so that a single value comes back exactly, with no spread.
    median = quantiles["0.5"]
    mean, sd = median + np.mean(draws - median), np.std(draws - median)
    return Marginal(float(mean), float(sd), quantiles, probabilities)
