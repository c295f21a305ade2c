"""The macro-level model: states, the table between them, and what it scores on test rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from hawk.core.wording import listed
from hawk.processes.cfl.clustering import state_means
from hawk.processes.cfl.data import MicroData
from hawk.processes.cfl.experiments import merge_alike
from hawk.processes.cfl.patterns import StatePattern, feature_names, find_patterns
from hawk.processes.cfl.result import CflScores, Role
from hawk.processes.cfl.states import NO_STATE, cross_counts, row_shares


@dataclass(frozen=True)
class MacroModel:
    """The observational partition of the cause and the effect (Chalupka et al. 2016)."""

    data: MicroData
    causes: np.ndarray  # each row's state
    effects: np.ndarray

    def counts(self, pairs: np.ndarray) -> np.ndarray:
        shape = self.causes.max() + 1, self.effects.max() + 1
        return cross_counts(self.causes[pairs[0]], self.effects[pairs[1]], shape)

    @cached_property
    def table(self) -> np.ndarray:
        return row_shares(self.counts(self.data.train))

    @cached_property
    def groups(self) -> list[list[int]] | None:
        """The causal states, as groups of cause states; None without experiments."""
        return (
            merge_alike(self.counts(self.data.experiments)) if self.data.experiments.size else None
        )

    @cached_property
    def causal_counts(self) -> np.ndarray:
        counts = self.counts(self.data.experiments)
        merged = [counts[group].sum(axis=0) for group in self.groups or []]
        return np.reshape(merged, (len(merged), counts.shape[1]))

    @cached_property
    def causal_states(self) -> np.ndarray:
        numbers = np.full(len(self.table) + 1, NO_STATE)  # the last one is for rows with no state
        for number, group in enumerate(self.groups or []):
            numbers[group] = number
        return numbers[self.causes]

    @cached_property
    def patterns(self) -> dict[Role, list[StatePattern]]:
        data, (earlier, later) = self.data, self.data.train
        return {
            "cause": find_patterns("cause", data.cause, earlier, self.causes[earlier]),
            "effect": find_patterns("effect", data.effect, later, self.effects[later]),
        }

    @cached_property
    def effect_meanings(self) -> list[str]:
        """For an effect of one variable, its values in each state; else nothing."""
        micro, rows = self.data.effect, self.data.train[1]
        variable, meanings = micro.variables[0], []
        for state in range(self.table.shape[1]):
            own = micro.raw[rows[self.effects[rows] == state]]
            if len(micro.variables) > 1 or variable.is_field:
                meanings.append("")
            elif variable.is_category:
                names = np.array(feature_names(variable))[own.any(axis=0)]
                meanings.append(listed(names, most=3, last="or"))
            elif len(levels := np.unique(own)) <= 3:
                meanings.append(
                    f"{variable.name} = {listed((f'{v:g}' for v in levels), last='or')}"
                )
            else:
                meanings.append(f"{variable.name} near {np.median(own):.3g}")
        return meanings

    def probabilities(self, counts: np.ndarray, **first: np.ndarray | list[str]) -> pd.DataFrame:
        shares = {f"effect_state_{at}": own for at, own in enumerate(row_shares(counts).T)}
        return pd.DataFrame({**first, "rows": counts.sum(axis=1), **shares})

    def scores(self, expected: np.ndarray, targets: np.ndarray) -> CflScores:
        """On the test pairs. `targets` is every row's effect, in the columns of `expected`."""
        data, (earlier, later) = self.data, self.data.test
        counts = self.counts(data.test)
        if not counts.any():
            return CflScores(np.nan, np.nan, np.nan, np.nan)
        learned = self.causes[data.train[0]], targets[data.train[1]]
        by_state = state_means(*learned, len(counts))[self.causes[earlier]]
        # Against all the variance, also what the leading components leave out.
        level = data.effect.scaled[data.train[1]].mean(axis=0)
        total = max(((data.effect.scaled[later] - level) ** 2).sum(dtype=float), 1e-30)
        baseline = ((targets[later] - learned[1].mean(axis=0)) ** 2).sum(dtype=float)
        commonest = self.counts(data.train).sum(axis=0).argmax()
        hits = counts[np.arange(len(counts)), self.table.argmax(axis=1)]
        return CflScores(
            r2=(baseline - ((targets[later] - expected[earlier]) ** 2).sum(dtype=float)) / total,
            r2_states=(baseline - ((targets[later] - by_state) ** 2).sum()) / total,
            accuracy=hits.sum() / counts.sum(),
            accuracy_baseline=counts[:, commonest].sum() / counts.sum(),
        )

    def rows(self) -> pd.DataFrame:
        """Every row of the inputs, in their order, with its states."""
        sources = self.data.sources
        use = np.where(np.concatenate([s.experimental for s in sources]), "experiment", "train")
        use[self.data.test_rows] = "test"
        table = pd.DataFrame({"use": use, "row": np.concatenate([range(len(s)) for s in sources])})
        inputs = [source.samples for source in sources]
        if all(own.dimension in own.dataset.coords for own in inputs):
            labels = [own.column(own.dimension).astype("str") for own in inputs]
            table["time" if self.data.in_time else "sample"] = pd.concat(labels).to_numpy()
        columns = {"cause_state": self.causes, "effect_state": self.effects}
        for name, states in (columns | {"causal_state": self.causal_states}).items():
            if (states != NO_STATE).any():
                table[name] = pd.Series(states, dtype="Int64").mask(states == NO_STATE)
        return table
