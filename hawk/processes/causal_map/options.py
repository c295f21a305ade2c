"""Options of `causal_map`."""

from pydantic import Field

from hawk.core import limits
from hawk.core.options import Column
from hawk.data.options import SeriesOptions
from hawk.stats.pcmci.options import IndependenceTest, MaxLag


class CausalMapOptions(SeriesOptions):
    essential = (*SeriesOptions.essential, "max_lag")

    target_column_name: Column = Field(
        default="target",
        title="Target",
        description="The NetCDF variable, on a grid or at stations, whose drivers you want to map.",
    )
    alpha: float = Field(
        default=0.01,
        ge=0.0001,
        le=0.5,
        title="False discovery rate",
        description="The accepted share of false findings over the field, and the significance "
        "level of the search in each cell.",
    )
    max_lag: MaxLag = 3
    test: IndependenceTest = "ParCorr"
    surrogates: int | None = Field(
        default=None,
        ge=1,
        le=limits.SURROGATES,
        title="Surrogates",
        description="Shuffles for each CMIknn test. By default, enough to show a driver that acts "
        "in a tenth of the cells.",
    )
