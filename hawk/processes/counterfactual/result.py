"""The keys that `counterfactual` adds to `result.json`."""

from dataclasses import dataclass
from typing import Literal

type AbductionMethod = Literal["exact", "closed form", "guide"]
type Form = Literal["linear", "smooth", "flexible"]
type NoiseLaw = Literal[
    "normal", "uniform", "exponential", "laplace", "logistic", "gumbel", "empirical"
]
type NoiseKind = NoiseLaw | Literal["threshold", "Gumbel-max", "none"]


@dataclass(frozen=True)
class Marginal:
    """One variable over all cases and draws. Three or more states of text have no mean."""

    mean: float | None
    sd: float | None
    quantiles: dict[str, float] | None
    probabilities: dict[str, float] | None = None  # of a discrete variable's states


@dataclass(frozen=True)
class MeanChange:
    """Counterfactual less factual, with a 95% bootstrap interval if the model was fitted."""

    estimate: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class AverageEffect:
    """The average treatment effect, with its 95% interval."""

    treatment: str
    control: str
    treated: str
    per_unit: bool
    estimate: float
    low: float
    high: float
    unadjusted: float


@dataclass(frozen=True)
class Storyline:
    """The outcome at each time step, with a 95% band for the counterfactual."""

    time: list[str]
    factual: list[float]
    counterfactual: list[float]
    low: list[float]
    high: list[float]


@dataclass(frozen=True)
class AbductionDiagnostics:
    method: AbductionMethod
    cases: int
    draws: int
    effective_sample_size: float  # of the worst case
    log_evidence: float | None
    losses: list[float]  # the guides' mean negative ELBO at each step


@dataclass(frozen=True)
class MechanismSummary:
    parents: str
    form: Form | Literal["given"]
    noise: NoiseKind


@dataclass(frozen=True)
class MechanismScore:
    """On the test rows: accuracy for a discrete variable, R² and coverage for a continuous one."""

    rows: int
    r2: float
    accuracy: float
    coverage: float
    log_density: float


@dataclass(frozen=True)
class CounterfactualAnswer:
    """Each variable as it was, as it would have been, and under the plain intervention."""

    factual: dict[str, Marginal]
    counterfactual: dict[str, Marginal]
    interventional: dict[str, Marginal]
    intervention: list[str]
    change: dict[str, MeanChange]
    effect: AverageEffect | None
    storyline: Storyline | None
    diagnostics: AbductionDiagnostics
    mechanisms: dict[str, MechanismSummary]
    scores: dict[str, MechanismScore]
