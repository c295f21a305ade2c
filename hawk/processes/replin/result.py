"""The keys that `replin` adds to `result.json`."""

from dataclasses import dataclass
from typing import Literal

type TrainingMethod = Literal["replin", "erm", "erm_resampled"]


@dataclass(frozen=True)
class RegimeAccuracy:
    """The share of test rows predicted correctly, without and with an intervention."""

    observational: float
    interventional: float


@dataclass(frozen=True)
class KernelDependence:
    """Normalised HSIC and kernel canonical correlation, each with its mean over shuffled rows."""

    hsic: float
    hsic_baseline: float
    kcc: float
    kcc_baseline: float


@dataclass(frozen=True)
class EdgeDependence:
    """Dependence between the representations of a cause and of its effect, where that was set."""

    cause: str
    effect: str
    hsic: float
    hsic_baseline: float
    kcc: float
    kcc_baseline: float


@dataclass(frozen=True)
class MeanDependence(KernelDependence):
    """The mean over the edges that interventions cut in the test rows."""

    edges: list[EdgeDependence]


@dataclass(frozen=True)
class HyperparameterTrial:
    """A short training run, and its Brier score on the validation rows."""

    method: TrainingMethod
    frequency: float
    blur: float
    validation_error: float
    chosen: bool


@dataclass(frozen=True)
class ReplinAnswer:
    """How well RepLIn and its two baselines keep predicting each label under intervention."""

    accuracy: dict[str, dict[str, RegimeAccuracy]]  # by method, then by label
    relative_drop: dict[str, dict[str, float]]
    dependence: dict[str, MeanDependence]  # by method
    settings: list[HyperparameterTrial]  # the chosen trial of each method
