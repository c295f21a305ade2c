"""Options of `pcmci`."""

from typing import Literal

from pydantic import Field

from hawk import limits
from hawk.options.series import SeriesOptions

TestName = Literal["ParCorr", "RobustParCorr", "CMIknn"]
TEST_DESCRIPTION = (
    "ParCorr finds linear links, RobustParCorr monotonic ones in skewed data, and CMIknn links "
    "of any shape, more slowly."
)


class PcmciOptions(SeriesOptions):
    essential = (*SeriesOptions.essential, "max_lag")

    max_lag: int = Field(
        default=3,
        ge=0,
        le=limits.LAG,
        title="Longest lag",
        description="The longest delay between a cause and its effect, in time steps.",
    )
    test: TestName = Field(
        default="ParCorr", title="Independence test", description=TEST_DESCRIPTION
    )
    surrogates: int | None = Field(
        default=None,
        ge=1,
        le=limits.SURROGATES,
        title="Surrogates",
        description="Shuffles for each CMIknn test. By default 500, or 5 / alpha if that is more.",
    )
    forbid: list[str] = Field(
        default=[],
        title="Forbidden links",
        description="cause:effect, for a link that you know cannot exist, at any lag.",
    )
