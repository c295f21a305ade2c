"""Options of the web page's errands."""

from pydantic import Field

from hawk.core.files import Source
from hawk.core.options import Options


class ColumnsOptions(Options):
    as_series: bool = Field(
        default=False,
        title="As time series",
        description="Whether to name the variables as the time-series processes do.",
    )


class ExampleOptions(Options):
    dataset_train: list[Source] = Field(default=[], title="Data", description="Not used.")
    process: str = Field(title="Process", description="The process whose example to make.")
