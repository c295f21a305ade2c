"""A model with the data and the question that go with it."""

from dataclasses import dataclass, field

import networkx as nx
import numpy as np

from hawk.finding import DataRecord
from hawk.methods.counterfactual.fitting import Fit
from hawk.methods.counterfactual.model import Model, Values
from hawk.methods.counterfactual.question import Question
from hawk.prepare.frequency import Axis


@dataclass
class Period:
    """Regular time steps, after a lead-in as long as the longest lag."""

    values: Values  # as the model sees them: anomalies, if those were taken
    baseline: Values  # what to add for the user's own values
    lead: int
    real: np.ndarray  # the steps that the data have a row for
    axis: Axis  # of the real steps

    def __len__(self) -> int:
        return len(next(iter(self.values.values())))


@dataclass
class Timeline:
    lagged: dict[str, tuple[str, int]]  # the variable and the lag behind each parent's name
    train: Period
    test: Period  # the training period, if none was held out
    step: str


@dataclass
class Study:
    model: Model
    graph: nx.DiGraph  # as stated, with an arrow for each cause at any lag
    question: Question
    record: DataRecord
    test: Values = field(default_factory=dict)
    test_rows: np.ndarray = field(default_factory=lambda: np.zeros(0, int))  # in their file
    is_copy: np.ndarray | None = None  # the test rows that repeat a training row
    fit: Fit | None = None
    timeline: Timeline | None = None
    warnings: list[str] = field(default_factory=list)
