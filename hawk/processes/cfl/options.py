"""Options of `cfl`."""

from typing import Literal

from pydantic import Field

from hawk.core import limits
from hawk.core.options import Column, MissingValue, Options
from hawk.data.options import Anomalies

MOST_STATES = 30


class CflOptions(Options):
    essential = (*Options.essential, "cause", "effect")

    cause: list[Column] = Field(
        min_length=1,
        title="Cause",
        description="The columns or fields that make up the cause. wind_* takes all that match.",
    )
    effect: list[Column] = Field(
        min_length=1,
        title="Effect",
        description="The columns or fields that make up the effect. sst_* takes all that match.",
    )
    cause_states: int | None = Field(
        default=None,
        ge=1,
        le=MOST_STATES,
        title="Cause states",
        description="How many states the cause has. By default, the data decide.",
    )
    effect_states: int | None = Field(
        default=None,
        ge=1,
        le=MOST_STATES,
        title="Effect states",
        description="How many states the effect has. By default, the data decide.",
    )
    lag: int = Field(
        default=0,
        ge=0,
        le=limits.LAG,
        title="Lag",
        description="The time steps by which the effect follows the cause.",
    )
    experiment_column: Column | None = Field(
        default=None,
        title="Experiment column",
        description="A variable that is 1 or true in the rows where the cause was set on purpose.",
    )
    estimator: Literal["auto", "linear", "perceptron", "trees", "convolutional"] = Field(
        default="auto",
        title="Estimator",
        description="What predicts the effect from the cause. auto chooses on validation rows.",
    )
    anomalies: Anomalies = "auto"
    missing_value: MissingValue = None
