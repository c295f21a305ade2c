"""The keys that `abstraction` adds to `result.json`."""

from dataclasses import dataclass

type State = int | float | bool | str


@dataclass(frozen=True)
class WeightedDiagram:
    """The interventional distribution P(on | do), which is compared between the two levels."""

    do: list[str]
    on: list[str]
    weight: float


@dataclass(frozen=True)
class TiedOptima:
    """The sets of maps with the least error, not counting where spare states go."""

    count: int
    complete: bool  # otherwise the count is a lower bound
    spare_states: int


@dataclass(frozen=True)
class VariableStates:
    """A variable's states, with the edges of its bins if it is continuous."""

    states: list[State]
    edges: list[float] | None


@dataclass(frozen=True)
class StatesByLevel:
    """The states of each model's variables, by name."""

    low: dict[str, VariableStates]
    high: dict[str, VariableStates]


@dataclass(frozen=True)
class TransportErrors:
    """Mean squared error on the test rows, by the rows that the regression was fitted on."""

    no_transport: float
    with_transport: float
    naive_pooling: float


@dataclass(frozen=True)
class TransportScores(TransportErrors):
    """Mean squared errors, averaged over the high-level effects and for each of them."""

    by_variable: dict[str, TransportErrors]


@dataclass(frozen=True)
class AbstractionAnswer:
    """The maps from low-level to high-level states, and their abstraction error."""

    error: float
    weighted_error: float
    diagrams: list[WeightedDiagram]
    diagram_errors: list[float]
    maps: dict[str, list[int]]  # the high-level state of each joint low-level state, by position
    optimal: bool
    ties: TiedOptima
    states: StatesByLevel
    scores: TransportScores
