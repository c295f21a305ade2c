"""The keys that `causal_map` adds to `result.json`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DriverCoverage:
    """The cells in which a driver is significant. `share` is of the analysed cells."""

    name: str
    share: float
    cells: int
    main_lag: int | None
    cells_leading: int
    cells_undetermined: int
    cells_reversed: int


@dataclass(frozen=True)
class LagCoverage:
    """The cells in which a driver is significant at one lag."""

    driver: str
    lag: int
    cells: int
    share: float
    positive: int
    negative: int
    mean_absolute_strength: float


@dataclass(frozen=True)
class CellCounts:
    analysed: int
    skipped: int


@dataclass(frozen=True)
class MedianSkill:
    """Test R², as medians over the cells whose training rows show a significant driver."""

    r2: float
    r2_baseline: float
    r2_gain: float


@dataclass(frozen=True)
class CausalMapAnswer:
    """In how many cells each driver acts, at which lags, and what that adds to a forecast."""

    drivers: list[DriverCoverage]
    lags: list[LagCoverage]
    cells: CellCounts
    scores: MedianSkill
