"""Options of `causal`. The first nine are those of the CLINT prototype, in its order."""

from typing import Self

from pydantic import Field, field_validator, model_validator

from hawk.core import limits
from hawk.data.options import SeriesOptions
from hawk.stats.pcmci.options import IndependenceTest, MaxLag, Shuffles
from hawk.stats.tefs.options import Contemporaneous, Direction, Neighbors, TargetLag, require_a_lag

USUAL_VERDICT_LAG = 3


class CausalOptions(SeriesOptions):
    essential = (*SeriesOptions.essential, "max_lag")
    leading = (
        *SeriesOptions.essential,
        "pcmci_test_choice",
        "pcmci_max_lag",
        "tefs_direction",
        "tefs_use_contemporary_features",
        "tefs_max_lag_features",
        "tefs_max_lag_target",
    )

    pcmci_test_choice: IndependenceTest = "ParCorr"
    pcmci_max_lag: MaxLag = 1
    tefs_direction: Direction = "both"
    tefs_use_contemporary_features: Contemporaneous = True
    tefs_max_lag_features: str = Field(
        default="1",
        title="Longest lag of the features",
        description=f"For TEFS: no_lag, or a number of steps up to {limits.LAG}.",
    )
    tefs_max_lag_target: TargetLag = 1
    max_lag: int | None = Field(
        default=None,
        ge=1,
        le=limits.LAG,
        title="Longest lag of a driver",
        description="How many steps back the verdict looks, for links of any shape. By default it "
        f"does so for {USUAL_VERDICT_LAG}, or the longest lag given for PCMCI+ or TEFS, and looks "
        "for straight links as far back as the time step and the record allow.",
    )
    neighbors: Neighbors = 10
    surrogates: Shuffles = None

    @property
    def longest_feature_lag(self) -> int:
        return 0 if self.tefs_max_lag_features == "no_lag" else int(self.tefs_max_lag_features)

    @property
    def verdict_lag(self) -> int:
        others = (self.pcmci_max_lag, self.longest_feature_lag, self.tefs_max_lag_target)
        return self.max_lag or max(USUAL_VERDICT_LAG, self.min_lag, *others)

    @field_validator("tefs_max_lag_features")
    @classmethod
    def _is_a_lag(cls, text: str) -> str:
        if text.strip() not in {"no_lag", *map(str, range(limits.LAG + 1))}:
            raise ValueError(f"give no_lag or a whole number up to {limits.LAG}, not {text!r:.40}")
        return text.strip()

    @model_validator(mode="after")
    def _has_a_lag(self) -> Self:
        require_a_lag(
            self.tefs_use_contemporary_features,
            self.longest_feature_lag,
            "tefs_max_lag_features",
            "tefs_use_contemporary_features",
        )
        return self
