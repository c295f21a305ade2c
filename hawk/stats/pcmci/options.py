"""Options of the PCMCI+ search."""

from typing import Annotated, Literal

from pydantic import Field

from hawk.core import limits

IndependenceTest = Annotated[
    Literal["ParCorr", "RobustParCorr", "CMIknn"],
    Field(
        title="Independence test",
        description="ParCorr finds linear links, RobustParCorr monotonic ones in skewed data, and "
        "CMIknn links of any shape, more slowly.",
    ),
]
MaxLag = Annotated[
    int,
    Field(
        ge=0,
        le=limits.LAG,
        title="Longest lag",
        description="The longest delay between a cause and its effect in PCMCI+, in time steps.",
    ),
]
Shuffles = Annotated[
    Annotated[int, Field(ge=1, le=limits.SURROGATES)] | None,
    Field(
        title="Surrogates",
        description="Shuffles for each CMIknn test. By default 500, or 2 / alpha if that is more.",
    ),
]
