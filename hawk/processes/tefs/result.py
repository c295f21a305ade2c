"""What `tefs` returns."""

from dataclasses import dataclass

from hawk.core.finding import Finding
from hawk.stats.regression import Baselines
from hawk.stats.tefs.selection import ScoredSelection, Selection


@dataclass(frozen=True, kw_only=True)
class TefsAnswer:
    """The ranking and the selection in each direction that was asked for."""

    forward: ScoredSelection | None = None
    backward: ScoredSelection | None = None
    baselines: Baselines


type TefsFinding = Finding[TefsAnswer, list[Selection]]
