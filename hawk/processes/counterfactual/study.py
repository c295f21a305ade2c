"""A model with the data and the question that go with it."""

from collections.abc import Callable
from dataclasses import dataclass, field

import networkx as nx
import numpy as np

from hawk.core.errors import InputError
from hawk.core.finding import DataRecord
from hawk.data.prepare.frequency import Axis
from hawk.processes.counterfactual.fitting import FittedModel
from hawk.processes.counterfactual.model import Model, Values
from hawk.processes.counterfactual.question import Question


@dataclass
class StudyPeriod:
    """Regular time steps, after a lead-in as long as the longest lag."""

    values: Values  # as the model sees them: anomalies, if those were taken
    baseline: Values  # what to add for the user's own values
    lead: int
    real: np.ndarray  # the steps that the data have a row for
    axis: Axis  # of the real steps

    def __len__(self) -> int:
        return len(next(iter(self.values.values())))

    def ending(self, axis: Axis) -> StudyPeriod:
        """The last real steps, which are those of `axis`."""
        real = self.real[-len(axis.steps) :]
        start = real[0] - self.lead
        values, baseline = (
            {name: column[start:] for name, column in own.items()}
            for own in (self.values, self.baseline)
        )
        return StudyPeriod(values, baseline, self.lead, real - start, axis)


@dataclass
class Timeline:
    lagged: dict[str, tuple[str, int]]  # the variable and the lag behind each parent's name
    train: StudyPeriod
    test: StudyPeriod  # of the storyline; the training period, if there are no test rows
    step: str


@dataclass
class Study:
    model: Model
    graph: nx.DiGraph  # as stated, with an arrow for each cause at any lag
    question: Question
    record: DataRecord
    test: Values = field(default_factory=dict)
    test_rows: np.ndarray = field(default_factory=lambda: np.zeros(0, int))  # in their file
    is_copy: np.ndarray | None = None  # the test rows that are among those that were fitted
    fit: FittedModel | None = None
    timeline: Timeline | None = None
    warnings: list[str] = field(default_factory=list)
    scoring: Study | None = None  # a second fit, if the test rows are among those of this one

    def fit_for_scores(self, fitted: Callable[[], Study]) -> None:
        """The answer stands even if the rows that are left cannot be fitted alone."""
        try:
            self.scoring = fitted()
        except InputError as error:
            self.warnings.append(
                f"There are no scores, because the fit without the test rows failed: {error}"
            )
