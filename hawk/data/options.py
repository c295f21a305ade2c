"""Options shared by the time-series processes."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field, field_validator

from hawk.core import limits
from hawk.core.errors import InputError
from hawk.core.options import Column, MissingValue, Options

TimeColumn = Annotated[
    Column | None,
    Field(
        title="Time column",
        description="The column that holds the time. By default, it is recognised.",
    ),
]
Selection = Annotated[
    list[str],
    Field(
        title="Station, level or point",
        description="dimension=label, such as location=Halifax or lat=45.5, for NetCDF data.",
    ),
]
Anomalies = Annotated[
    Literal["auto", "none"],
    Field(
        title="Anomalies",
        description="auto removes the seasonal cycle, daily cycle and trend; none keeps them.",
    ),
]


class SeriesOptions(Options):
    essential: ClassVar[tuple[str, ...]] = ("dataset_train", "dataset_test", "target_column_name")

    target_column_name: Column = Field(
        default="target",
        title="Target",
        description="The variable whose drivers you want to know.",
    )
    features: list[Column] = Field(
        default=[],
        title="Candidate drivers",
        description="The variables to consider. By default, every other numeric variable.",
    )
    alpha: float = Field(
        default=0.01,
        ge=0.0001,
        le=0.5,
        title="Significance level",
        description="The accepted chance of a false finding.",
    )
    time_column: TimeColumn = None
    select: Selection = Field(default=[])
    anomalies: Anomalies = "auto"
    months: list[Annotated[int, Field(ge=1, le=12)]] = Field(
        default=[],
        title="Months",
        description="Explain the target in these months only. Lags still reach back before them.",
    )
    missing_value: MissingValue = None
    engine: Literal["fast", "reference"] = Field(
        default="fast",
        title="Engine",
        description="reference runs the stock tigramite and tefs code, to confirm a result.",
    )

    forbid: list[str] = Field(
        default=[],
        title="Forbidden links",
        description="cause:effect, for a link that you know cannot exist, at any lag.",
    )
    exogenous: list[Column] = Field(
        default=[],
        title="Exogenous variables",
        description="Variables that nothing else in the data can drive, such as sunshine.",
    )
    min_lag: int = Field(
        default=0,
        ge=0,
        le=limits.LAG,
        title="Shortest lag",
        description="The fewest steps after which one variable can act on another.",
    )

    @field_validator("select")
    @classmethod
    def _check_select(cls, items: list[str]) -> list[str]:
        _selection(items)
        return items

    @property
    def selection(self) -> dict[str, str]:
        """`select`, as the label for each dimension."""
        return _selection(self.select)


def _selection(items: list[str]) -> dict[str, str]:
    labels: dict[str, str] = {}
    for item in items:
        dimension, _, label = (part.strip() for part in item.partition("="))
        if not dimension or not label:
            raise InputError(
                f"Write select as dimension=label, such as location=Halifax, not as '{item}'.",
                "select",
            )
        if labels.setdefault(dimension, label) != label:
            raise InputError(f"select names '{dimension}' twice. Choose one label.", "select")
    return labels
