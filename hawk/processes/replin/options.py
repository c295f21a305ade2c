"""Options of `replin`."""

from pydantic import Field

from hawk.core.options import Column, MissingValue, Options


class ReplinOptions(Options):
    essential = (*Options.essential, "labels", "edges", "intervention_column")

    labels: list[Column] = Field(
        min_length=1,
        title="Labels",
        description="The columns to predict. Each holds classes, as numbers or as text.",
    )
    edges: list[str] = Field(
        min_length=1,
        title="Causal graph",
        description="cause:effect, for each label that directly affects another.",
    )
    intervention_column: Column = Field(
        default="intervened",
        title="Intervention column",
        description="Holds the name of the label that was set in a row, or nothing.",
    )
    features: list[Column] = Field(
        default=[],
        title="Features",
        description="What to predict from. band_* takes all that match. By default, every other "
        "numeric variable.",
    )
    steps: int = Field(
        default=3000,
        ge=200,
        le=1_000_000,
        title="Training steps",
        description="The steps of 256 rows that each of the three methods gets.",
    )
    dependence_weight: float = Field(
        default=3,
        ge=0,
        le=1000,
        title="Weight of independence",
        description="How hard RepLIn presses for independence under intervention.",
    )
    missing_value: MissingValue = None
