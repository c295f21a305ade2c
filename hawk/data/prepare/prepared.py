"""Time series as the methods receive them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from hawk.core.finding import DataRecord
from hawk.data.prepare.anomalies import Baseline
from hawk.data.prepare.frequency import Axis


@dataclass(frozen=True)
class Recipe:
    train: Axis
    test: Axis
    anomalies: bool
    months: Sequence[int]
    like: Baseline | None = None  # the jumps and undated cycles that were found in other columns


@dataclass(frozen=True)
class Period:
    """The training or the test rows, one for each regular time step."""

    values: np.ndarray  # steps × variables, float64; NaN where a value or a whole step is missing
    wanted: np.ndarray  # per step: whether the target is to be explained at that time
    # What was subtracted, so that values + baseline are the raw values; zeros if nothing was.
    baseline: np.ndarray = field(default_factory=lambda: np.zeros(0))

    def __post_init__(self) -> None:
        if not self.baseline.size:
            object.__setattr__(self, "baseline", np.zeros(self.values.shape))


@dataclass(frozen=True)
class Prepared:
    names: list[str]  # in the file's order, the target among them
    target: int
    train: Period
    test: Period  # has no rows when nothing is held out
    step: str  # what a lag of 1 is, such as "month", "day", "8-day step" or "step"
    record: DataRecord
    recipe: Recipe | None = None  # how the anomalies were made
    # Of standardised series: raw = (values + baseline) × scale + centre.
    centre: np.ndarray = field(default_factory=lambda: np.zeros(1))
    scale: np.ndarray = field(default_factory=lambda: np.ones(1))

    @property
    def features(self) -> list[int]:
        return [column for column in range(len(self.names)) if column != self.target]

    @property
    def raw(self) -> np.ndarray:
        """The training rows in the data's own units, with their cycles and trends."""
        return (self.train.values + self.train.baseline) * self.scale + self.centre
