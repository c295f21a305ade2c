"""Whether a variable that helps to predict the target is also a cause of it.

No one test of direction survives real records, so a claim needs several that agree. The thresholds
were set on the development part of `benchmarks.claims`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from hawk.processes.causal.verdict import granger
from hawk.processes.causal.verdict.latent import has_hidden_cause
from hawk.processes.causal.verdict.ordering import NO_CAUSE, Orientation
from hawk.processes.causal.verdict.result import Doubt
from hawk.processes.causal.verdict.terms import Model, Terms, spans_in

_SIGNIFICANT = 0.01
_DOMINANT = 2.5  # how many times larger one influence must be than its reverse
_FAINT_REVERSE = 0.1  # under this share, a reverse influence may come from any slight misfit
# Shares of the instantaneous dependence. Unequal responses to one storm give small leads.
_LEAST_LEAD, _CLEAR_LEAD = 0.04, 0.15
_STRONG = 0.05  # an influence that stands even against a reverse one
_DIFFERENCING = 0.2  # the spectral ratio under which a filter looks fitted backwards


@dataclass(frozen=True)
class Judgement:
    orientation: Orientation
    doubt: Doubt | None = None
    leads: bool = True  # if not, the direction within the step is unknown even for a cause
    is_driven_back: bool = False


class Claim:
    """The evidence that `cause` drives `effect`. `models` holds each one's selected model."""

    def __init__(self, terms: Terms, cause: int, effect: int, models: dict[int, Model]) -> None:
        self.terms, self.cause, self.effect, self.models = terms, cause, effect, models
        self.lags = {span.lag for span in spans_in(models[effect]) if span.variable == cause}
        # Alone, a neighbour up the chain cannot hide it. Given the others, they cannot fake it.
        self.pairwise, self.conditional = (
            granger.influence(terms, cause, effect, models[effect], pairwise)
            for pairwise in (True, False)
        )
        self.size = (self.pairwise.size + self.conditional.size) / 2
        self.halves = (self.pairwise.halves + self.conditional.halves) / 2

    @property
    def is_significant(self) -> bool:
        # In a short record, the search has shown a lagged link with more power than this test has.
        is_shown = bool(self.lags) and 0 not in self.lags and self.conditional.size >= _STRONG
        return is_shown or self.conditional.p_value <= _SIGNIFICANT

    @property
    def needs_collider(self) -> bool:
        """Whether it shows only given other variables, as the causes of a proxy do."""
        is_faint = self.pairwise.size < self.conditional.size / 4
        factors = ({span.variable for span in term.spans} for term in self.models[self.effect])
        interacts = any(self.cause in own and own - {self.cause, self.effect} for own in factors)
        return is_faint and not interacts and self.pairwise.p_value > _SIGNIFICANT

    @cached_property
    def is_differencing(self) -> bool:
        model = self.models[self.effect]
        return granger.spectral_ratio(self.terms, self.cause, self.effect, model) < _DIFFERENCING

    def has_better_hidden_cause(self, shared: float = 0) -> bool:
        dependence = self.size + shared
        return has_hidden_cause(self.terms, self.cause, self.effect, self.models, dependence)

    def shared_with(self, reverse: Claim) -> float:
        return granger.instantaneous(self.pairwise, reverse.pairwise)

    def leads(self, reverse: Claim) -> bool:
        """Whether it is much the larger influence, in both halves of the record."""
        shared = self.shared_with(reverse)
        if not self.is_significant or self.size < _LEAST_LEAD * shared:
            return False
        if reverse.pairwise.p_value > _SIGNIFICANT and not reverse.is_significant:
            return True
        if self.effect in self.terms.sparse:  # anything that follows it knows its unread days
            return False
        return self.size >= _DOMINANT * reverse.size and all(self.halves > reverse.halves)

    def needs_support(self, reverse: Claim) -> bool:
        """Whether its lead is small, and the spectra do not speak for it either."""
        return self.size < _CLEAR_LEAD * self.shared_with(reverse) and not reverse.is_differencing

    def doubt(self, reverse: Claim) -> Doubt | None:
        shared = self.shared_with(reverse)
        is_strong = self.size >= max(
            _STRONG + 2 * _CLEAR_LEAD * shared, reverse.size / (2 * _DOMINANT)
        )
        is_feedback = self.is_significant and is_strong and self.effect not in self.terms.sparse
        if not (self.leads(reverse) or is_feedback):
            if self.is_significant and reverse.is_significant:
                return "two-way"
            return "same step" if 0 in self.lags or self.is_significant else "collider"
        if self.needs_collider:
            return "collider"
        if self.is_differencing:
            return "differencing"
        # Two gauges of one hidden state each tell more of the other, and with the same sign.
        is_echoed = reverse.size > _FAINT_REVERSE * self.size
        if is_echoed and granger.is_reinforcing(self.terms, self.cause, self.effect, self.models):
            return "two-way"
        return "hidden cause" if self.has_better_hidden_cause(shared) else None


def orient(forward: Claim, backward: Claim, by_order: Callable[[], Orientation]) -> Judgement:
    """What `forward.cause` is to the target. `by_order` gives the same-step order's answer."""
    doubt, shared = forward.doubt(backward), forward.shared_with(backward)
    undetermined = Judgement(Orientation.UNDETERMINED, doubt or "same step")
    if doubt is None:
        if forward.needs_support(backward) and by_order() != Orientation.CAUSE:
            return undetermined
        is_driven_back = backward.doubt(forward) is None
        return Judgement(Orientation.CAUSE, None, forward.leads(backward), is_driven_back)
    if 0 not in forward.lags:
        return undetermined
    if backward.leads(forward) and not backward.is_differencing:
        if backward.needs_support(forward) and by_order() not in NO_CAUSE:
            return undetermined
        is_sure = backward.doubt(forward) is None
        return Judgement(Orientation.EFFECT if is_sure else Orientation.CONFOUNDED)
    is_led = forward.is_significant or backward.is_significant
    if is_led and forward.is_differencing == backward.is_differencing:
        return undetermined

    # Time tells nothing, or misleads. So the order within the step must decide.
    order = by_order()
    claim = forward if order == Orientation.CAUSE else backward
    if order == Orientation.UNDETERMINED or (is_led and claim.is_differencing):
        return undetermined
    # A further lag that only cancels the first is the mark of a hidden cause.
    is_plain = order != Orientation.CONFOUNDED and (claim.lags == {0} or is_led)
    if is_plain and not claim.has_better_hidden_cause(shared):
        return Judgement(order)
    return undetermined if order == Orientation.CAUSE else Judgement(Orientation.CONFOUNDED)
