"""Options of `tefs` and `tefs_wrapper`."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from hawk.core import limits
from hawk.core.errors import InputError
from hawk.data.options import SeriesOptions

# `causal` takes these under other names.
Direction = Annotated[
    Literal["forward", "backward", "both"],
    Field(
        title="TEFS direction",
        description="forward adds the best feature at each step; backward removes the worst.",
    ),
]
TargetLag = Annotated[
    int,
    Field(
        ge=1,
        le=limits.LAG,
        title="Longest lag of the target",
        description="How many steps of the target's own past TEFS takes as given.",
    ),
]
Contemporaneous = Annotated[
    bool,
    Field(
        title="Same-step features",
        description="Whether TEFS also uses the features at lag 0.",
    ),
]
Neighbors = Annotated[
    int,
    Field(
        ge=1,
        le=1000,
        title="Neighbours",
        description="The k of the nearest-neighbour estimate of transfer entropy.",
    ),
]


class TefsOptions(SeriesOptions):
    essential = (*SeriesOptions.essential, "max_lag_features")

    max_lag_features: int = Field(
        default=1,
        ge=0,
        le=limits.LAG,
        title="Longest lag of the features",
        description="Each feature is taken at every lag up to this one.",
    )
    max_lag_target: TargetLag = 1
    contemporaneous: Contemporaneous = True
    direction: Direction = "both"
    neighbors: Neighbors = 10
    threshold: float | None = Field(
        default=None,
        ge=0,
        title="Threshold",
        description="Forward selection stops before its summed gain passes this many nats. "
        "Backward selection stops at the first loss, whatever the threshold.",
    )
    surrogates: int | None = Field(
        default=None,
        ge=0,
        le=limits.SURROGATES,
        title="Surrogates",
        description="Shifted copies in the significance test; 0 skips it. By default 199, or "
        "2 / alpha if that is more.",
    )

    @model_validator(mode="after")
    def _has_a_lag(self) -> Self:
        require_a_lag(
            self.contemporaneous, self.max_lag_features, "max_lag_features", "contemporaneous"
        )
        if self.min_lag > self.max_lag_features:
            raise InputError(
                f"min_lag is {self.min_lag}, but max_lag_features is {self.max_lag_features}, so "
                "the features have no lag left. Lower min_lag, or raise max_lag_features.",
                "min_lag",
            )
        return self


def directions(direction: str) -> list[str]:
    return ["forward", "backward"] if direction == "both" else [direction]


def feature_lags(contemporaneous: bool, longest: int, min_lag: int = 0) -> tuple[int, ...]:
    return tuple(range(max(min_lag, 0 if contemporaneous else 1), longest + 1))


def require_a_lag(contemporaneous: bool, longest: int, lag_option: str, switch: str) -> None:
    if not feature_lags(contemporaneous, longest):
        raise InputError(
            f"The features have no lag left. Set {lag_option} to at least 1, or {switch} to true.",
            lag_option,
        )
