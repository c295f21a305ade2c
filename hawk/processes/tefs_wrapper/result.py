"""What `tefs_wrapper` returns."""

from dataclasses import dataclass

from hawk.core.finding import Finding
from hawk.stats.regression import Baselines
from hawk.stats.tefs.curve import Curve, Recommendation
from hawk.stats.tefs.selection import ScoredSelection, Selection


@dataclass(frozen=True)
class WrappedSelection(Recommendation, ScoredSelection):
    """One direction's ranking, with the skill along it."""


@dataclass(frozen=True, kw_only=True)
class TefsWrapperAnswer(Recommendation):
    """The skill along the ranking of the `direction` that did best, and then along each."""

    direction: str
    forward: WrappedSelection | None = None
    backward: WrappedSelection | None = None
    baselines: Baselines


@dataclass(frozen=True)
class WrapperDetails:
    selections: list[Selection]
    curves: list[Curve]


type WrapperFinding = Finding[TefsWrapperAnswer, WrapperDetails]
