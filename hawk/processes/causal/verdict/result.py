"""What the verdict returns. `result.json` holds these classes field by field."""

from dataclasses import dataclass
from typing import Literal

type Direction = Literal["causes", "undetermined"]
type Sign = Literal["positive", "negative", "mixed"]
# Why a driver is undetermined.
type Doubt = Literal["same step", "two-way", "hidden cause", "collider", "differencing"]


@dataclass(frozen=True)
class Estimate:
    estimate: float
    low: float  # of a 95% interval
    high: float

    @property
    def sign(self) -> int:
        """0 if the interval holds zero."""
        return (self.low > 0) - (self.high < 0)


@dataclass(frozen=True)
class ResponsePoint:
    value: float  # of the driver
    effect: Estimate  # on the target, over its mean response


@dataclass(frozen=True)
class LagEffect:
    """A driver's direct effect at one lag, or that of its mean over a span of lags."""

    lags: list[int]
    direction: Direction
    sign: Sign
    slope: float  # in the target's units per unit of the driver
    low: float
    high: float
    net: float  # the slope, plus what the target's memory has kept of the driver's shorter lags
    response: list[ResponsePoint] | None  # where the effect is not a straight line
    seasons: dict[str, Estimate] | None  # the slope in each, where it changes with the season

    @property
    def is_clear(self) -> bool:
        """Whether there is an effect at these lags. Cutting spans apart can leave some without."""
        parts = [*(self.seasons or {}).values(), *(point.effect for point in self.response or ())]
        return self.low * self.high > 0 or any(part.sign for part in parts)


@dataclass(frozen=True)
class Skill:
    r2: float
    baseline_r2: float
    gain: float
    low: float
    high: float


@dataclass(frozen=True)
class Driver:
    name: str
    lags: list[int]
    direction: Direction
    doubt: Doubt | None
    strength: float
    sign: Sign
    shape: Literal["linear", "nonlinear", "seasonal"]
    interacts_with: list[str]
    p_value: float
    stability: float
    links: list[LagEffect]
    skill: Skill | None
    methods: list[str]  # the others that select it too


@dataclass(frozen=True)
class NearMiss:
    name: str
    lags: list[int]
    strength: float
    p_value: float


@dataclass(frozen=True)
class Formula:
    """Variables that nearly determine the target within the step."""

    names: list[str]
    weights: list[float] | None  # in the data's units, where a weighted sum fits
    has_constant: bool  # whether that sum needs one
    r2: float


@dataclass(frozen=True)
class Verdict:
    drivers: list[Driver]  # strongest first
    effects: list[str]  # that it drives: same-step neighbours, and drivers in a feedback
    companions: list[
        str
    ]  # same-step neighbours that it drives, or that share a hidden cause with it
    definitions: list[str]
    formulas: list[Formula]
    running_means: list[str]  # of the target; they are among the definitions
    near_misses: list[NearMiss]
    detectable_strength: float  # of a straight link at lag 0 or 1 that four runs in five find
    longest_lag: int
    logarithms: list[str]  # the variables that were searched on that scale
    skill: Skill | None
