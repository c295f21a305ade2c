"""The keys that `cfl` adds to `result.json`."""

from dataclasses import dataclass
from typing import Literal

type Estimator = Literal["linear", "perceptron", "trees", "convolutional"]
type Role = Literal["cause", "effect"]


@dataclass(frozen=True)
class CausalPartition:
    """The cause states, with those merged that experiments show to have the same effect."""

    states: list[list[int]]  # the cause states in each causal state
    table: list[list[float]]  # P(effect state | do(causal state))
    rows: list[int]  # the experiments in each
    test_states: list[int | None]


@dataclass(frozen=True)
class CflScores:
    """How well the effect and its state are predicted on the test rows."""

    r2: float  # from the full cause
    r2_states: float  # from the cause state alone
    accuracy: float
    accuracy_baseline: float  # of always naming the commonest effect state


@dataclass(frozen=True)
class FeatureImportance:
    """The Kullback-Leibler divergence of one feature between the states, in bits."""

    side: Role
    feature: str
    importance: float


@dataclass(frozen=True)
class CflAnswer:
    """The macro-states of the cause and the effect, and the probabilities that link them."""

    table: list[list[float]]  # P(effect state | cause state)
    cause_states: int
    effect_states: int
    counts: list[list[int]]
    estimator: Estimator
    validation_r2: dict[str, float]
    causal: CausalPartition | None  # None without experiments
    interventions: list[list[int]]  # for each cause state, the recommended training rows
    test_rows: list[int]
    test_cause_states: list[int | None]
    test_effect_states: list[int | None]
    test_table: list[list[float]]
    scores: CflScores
    importance: list[FeatureImportance]
