"""Background knowledge: the links that the user rules out before any search."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hawk.core.errors import InputError
from hawk.core.finding import DataRecord
from hawk.data.options import SeriesOptions
from hawk.data.prepare.names import match_edge, match_name


@dataclass(frozen=True)
class Knowledge:
    forbidden: frozenset[tuple[str, str]] = frozenset()  # (cause, effect)
    exogenous: frozenset[str] = frozenset()
    min_lag: int = 0

    @classmethod
    def of(cls, options: SeriesOptions, record: DataRecord, longest_lag: int) -> Knowledge:
        if options.min_lag > longest_lag:
            raise InputError(
                f"min_lag is {options.min_lag}, but the longest lag is {longest_lag}, so no lag is "
                "left. Lower min_lag, or raise the longest lag.",
                "min_lag",
            )
        known = record.variables + [column["name"] for column in record.set_aside]
        where, role = "the training data", "The exogenous variable"
        return cls(
            frozenset(match_edge(edge, known, where, "forbid") for edge in options.forbid),
            frozenset(
                match_name(one, known, role, where, "exogenous") for one in options.exogenous
            ),
            options.min_lag,
        )

    def allows(self, cause: str, effect: str) -> bool:
        is_driven_from_outside = effect in self.exogenous and cause != effect
        return not is_driven_from_outside and (cause, effect) not in self.forbidden

    def ruled_out(self, names: Sequence[str], target: str) -> list[str]:
        """The other variables that may not drive the target."""
        return [name for name in names if name != target and not self.allows(name, target)]

    def require_a_driver(self, names: Sequence[str], target: str) -> None:
        if target in self.exogenous:
            raise InputError(
                f"The target '{target}' is exogenous, so no candidate driver is left. Take it out "
                "of exogenous, or choose another target.",
                "exogenous",
            )
        if len(self.ruled_out(names, target)) == len(names) - 1:
            raise InputError(
                f"forbid rules out every link into '{target}', so no candidate driver is left. "
                "Allow one, or add another series.",
                "forbid",
            )

    def allowed(self, names: Sequence[str], max_lag: int) -> np.ndarray:
        """Cause × effect × lag. A variable's own past is not held to `min_lag`."""
        pairs = np.array([[self.allows(cause, effect) for effect in names] for cause in names])
        shortest = np.where(np.eye(len(names), dtype=bool), 1, self.min_lag)
        return pairs[:, :, None] & (np.arange(max_lag + 1) >= shortest[:, :, None])


NO_KNOWLEDGE = Knowledge()
