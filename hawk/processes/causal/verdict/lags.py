"""How far back the verdict looks: every recent lag, then spans that widen with the lag."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from hawk.core import limits
from hawk.data.prepare.prepared import Prepared

WIDTHS = (3, 6, 12, 24, 48, 96)
_LAST_SINGLE_LAG = 13
_USUAL_REACH = 24
_ROWS_PER_LAG = 12


class Span(NamedTuple):
    """The mean of a variable over `width` steps, the latest of which lies `lag` steps back."""

    variable: int
    lag: int
    width: int = 1

    @property
    def lags(self) -> range:
        return range(self.lag, self.lag + self.width)


@dataclass(frozen=True)
class Lookback:
    near: int  # up to this lag, a link may have any shape
    reach: int  # beyond `near` and up to here, only a straight line

    @classmethod
    def for_record(cls, data: Prepared, near: int) -> Lookback:
        """A year or 24 steps, whichever is more, as far as the record's length allows."""
        per_year = data.recipe.train.frequency.per_year if data.recipe else 1
        wanted = min(max(round(per_year), _USUAL_REACH), limits.LAG)
        return cls(near, max(near, min(wanted, len(data.train.values) // _ROWS_PER_LAG)))

    def is_near(self, span: Span) -> bool:
        return span.width == 1 and span.lag <= self.near

    def spans(self, variables: Iterable[int], first: int) -> list[Span]:
        """All that are tried, from the lag `first` on."""
        last_single = max(self.near, min(self.reach, _LAST_SINGLE_LAG), first)
        places = {(lag, 1) for lag in range(first, last_single + 1)}
        for width in (one for one in WIDTHS if self.near < one):
            last = self.reach - width + 1
            # Half overlapping, so that no window of lags falls between two.
            starts = [1, *range(1 + width // 2, 3 * width + 2, width // 2)]
            places |= {(max(first, min(start, last)), width) for start in starts if first <= last}
        return [Span(one, *place) for one in variables for place in sorted(places)]

    def prior(self, span: Span) -> float:
        """Its weight in the Bonferroni correction. Short delays are the commonest."""
        return 1 / max(span.lag, 1) if self.is_near(span) else 1 / (2 * span.lag + span.width)
