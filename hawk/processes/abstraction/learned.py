"""The learned abstraction: its answer, summary, tables and warnings."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from hawk.core.wording import counted, listed
from hawk.processes.abstraction.models import CausalModel
from hawk.processes.abstraction.problem import Problem, Solution
from hawk.processes.abstraction.result import (
    AbstractionAnswer,
    StatesByLevel,
    TiedOptima,
    TransportScores,
    VariableStates,
    WeightedDiagram,
)

LARGEST_ERROR = float(np.sqrt(np.log(2)))


@dataclass(frozen=True)
class LearnedAbstraction:
    """Two causal models, and the maps of states learned between them (Zennaro et al. 2023)."""

    method: str
    low: CausalModel
    high: CausalModel
    problem: Problem
    solution: Solution

    @cached_property
    def errors(self) -> np.ndarray:
        return self.problem.errors(self.solution.maps)

    @property
    def error(self) -> float:
        return float(self.errors.max())

    @property
    def _weights(self) -> np.ndarray:
        return np.array([diagram.weight for diagram in self.problem.diagrams])

    @property
    def _spare_count(self) -> int:
        return int((np.concatenate(self.problem.influence) == 0).sum())

    def summary(self, scores: TransportScores) -> str:
        if self.error == 0:
            sentences = ["The high-level model is an exact abstraction of the low-level one."]
        else:
            worst = self.problem.diagrams[self.errors.argmax()].name
            sentences = [
                f"The two models differ by an abstraction error of {self.error:.3f}, on a scale "
                f"from 0 to {LARGEST_ERROR:.3f}, and most on {worst}.",
                self._optimality(),
            ]
        if self.solution.ties > 1:
            more = "" if self.solution.ties_complete else "At least "
            sentences.append(f"{more}{self.solution.ties:,} sets of maps tie for that optimum.")
        errors = {
            "without transport": scores.no_transport,
            "with transport": scores.with_transport,
            "with naive pooling": scores.naive_pooling,
        }
        phrases = [f"{error:.3g} {words}" for words, error in errors.items() if not np.isnan(error)]
        if phrases:
            sentences.append(f"On the test rows, the mean squared error is {listed(phrases)}.")
        return " ".join(sentences)

    def _optimality(self) -> str:
        if not self.solution.optimal:
            finder = "search" if self.method == "search" else f"{self.method} learner"
            return f"These are the best maps that the {finder} found; better ones may exist."
        ordered = [target.name for target in self.problem.targets if target.ordered]
        among = f" that keep {listed(ordered)} in order" if ordered else ""
        measure = " under the diagrams' weights" if np.ptp(self._weights) else ""
        return f"It is proven that no maps{among} do better{measure}."

    def answer(self, scores: TransportScores) -> AbstractionAnswer:
        names, solution = [target.name for target in self.problem.targets], self.solution
        return AbstractionAnswer(
            error=self.error,
            weighted_error=float((self._weights * self.errors).max()),
            diagrams=[
                WeightedDiagram([names[at] for at in d.do], [names[at] for at in d.on], d.weight)
                for d in self.problem.diagrams
            ],
            diagram_errors=self.errors.tolist(),
            maps={name: own.tolist() for name, own in zip(names, solution.maps, strict=True)},
            optimal=bool(solution.optimal),
            ties=TiedOptima(int(solution.ties), bool(solution.ties_complete), self._spare_count),
            states=StatesByLevel(_states(self.low), _states(self.high)),
            scores=scores,
        )

    def remarks(self, at: int) -> np.ndarray:
        """For each low-level state of a target: "spare", "tied", or nothing."""
        contested = self.solution.contested[at] if self.solution.contested else False
        return np.where(self.problem.influence[at] == 0, "spare", np.where(contested, "tied", ""))

    def tables(self) -> dict[str, pd.DataFrame]:
        maps = [
            pd.DataFrame(
                {
                    "variable": target.name,
                    "low_variables": ", ".join(target.members),
                    "low_state": target.low_labels,
                    "high_state": np.take(target.space.labels, self.solution.maps[at]),
                    "remark": self.remarks(at),
                }
            )
            for at, target in enumerate(self.problem.targets)
        ]
        names = [diagram.name for diagram in self.problem.diagrams]
        errors = {"diagram": names, "weight": self._weights, "error": self.errors}
        return {"maps": pd.concat(maps, ignore_index=True), "diagram_errors": pd.DataFrame(errors)}

    def warnings(self) -> list[str]:
        warnings = []
        for level, model in (("low", self.low), ("high", self.high)):
            unseen = [
                f"{name} ({np.count_nonzero(~variable.seen)} of {variable.seen.size})"
                for name, variable in model.variables.items()
                if variable.seen is not None and not variable.seen.all()
            ]
            if unseen:
                outcome = {
                    "low": "Interventions that mostly lead there are left out of the error.",
                    "high": "The variable's overall frequencies stand in there.",
                }
                warnings.append(
                    f"The {level}-level samples lack some states of the parents of "
                    f"{listed(unseen)}. {outcome[level]} More rows or fewer bins would help."
                )
        for target, labels, influence in zip(
            self.problem.targets, self.solution.maps, self.problem.influence, strict=True
        ):
            if not influence.any():
                warnings.append(f"No diagram holds {target.name}, so its map is arbitrary.")
            elif unmet := sorted(set(labels) - set(labels[influence > 0])):
                warnings.append(
                    f"No low-level state that occurs maps to {target.name} = "
                    f"{listed(np.take(target.space.labels, unmet), last='or')}. "
                    "A spare state was put there only to make the map onto."
                )
        return warnings

    def notes(self) -> list[str]:
        notes = [
            f"{name} was cut into {counted(len(variable.space), 'bin')} between "
            f"{edges[0]:.4g} and {edges[-1]:.4g}; values beyond them count to the end bins."
            for model in (self.low, self.high)
            for name, variable in model.variables.items()
            if (edges := variable.space.edges) is not None
        ]
        if self._spare_count:
            notes.append(
                f"The error does not depend on {counted(self._spare_count, 'spare state')}, "
                "which no intervention reaches."
            )
        return notes


def _states(model: CausalModel) -> dict[str, VariableStates]:
    spaces = {name: variable.space for name, variable in model.variables.items()}
    return {
        name: VariableStates(space.states, None if space.edges is None else space.edges.tolist())
        for name, space in spaces.items()
    }
