"""The target's model, cleared of its definitions and of its own effects."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from hawk.core.context import Context
from hawk.data.prepare.prepared import Prepared
from hawk.data.series.lagged import FEWEST_SAMPLES, require_samples
from hawk.graph.knowledge import Knowledge
from hawk.processes.causal.verdict.definitions import Definitions, find_definitions
from hawk.processes.causal.verdict.lags import Lookback, Span
from hawk.processes.causal.verdict.ordering import (
    MOST_NEIGHBOURS,
    NO_CAUSE,
    Orientation,
    orient_by_order,
)
from hawk.processes.causal.verdict.orientation import Claim, Judgement, orient
from hawk.processes.causal.verdict.scales import stabilised
from hawk.processes.causal.verdict.stepwise import Stepwise, search_for
from hawk.processes.causal.verdict.terms import Model, Term, Terms, spans_in


@dataclass(frozen=True)
class VerdictSettings:
    lookback: Lookback
    alpha: float
    knowledge: Knowledge
    seed: int


@dataclass(frozen=True)
class Selected:
    search: Stepwise
    model: Model

    @property
    def drivers(self) -> list[int]:
        return sorted({span.variable for span in self.search.links(self.model)})


@dataclass(frozen=True)
class Causes:
    tested: Selected  # on the scales with additive noise
    fitted: Selected  # the same links, on the data's own scales
    judgements: dict[int, Judgement]  # of every variable that was met
    definitions: Definitions
    logarithms: list[int]


def find_causes(data: Prepared, settings: VerdictSettings, context: Context) -> Causes:
    raw, target = Terms(data, settings.lookback), data.target
    usable = raw.usable(raw.train_times, [Span(target, 0), Span(target, 1)])
    require_samples(data, len(usable), FEWEST_SAMPLES + 5, "the lags")
    additive, logarithms = stabilised(data)
    terms = Terms(additive, settings.lookback, raw.cyclic) if logarithms else raw
    definitions = find_definitions(data, settings.knowledge.exogenous)
    others = [one for one in data.features if data.names[one] not in definitions.names]
    judge = _Judge(terms, raw, data.names, others, settings)

    allows, names = settings.knowledge.allows, data.names
    candidates = [one for one in others if allows(names[one], names[target])]
    judgements: dict[int, Judgement] = {}
    while True:  # once an effect is dropped, its own effects may step into its place
        context.report(1 - 0.8 ** len(judgements), "Verdict: finding what the target depends on")
        spans = settings.lookback.spans(candidates, settings.knowledge.min_lag)
        search = search_for(terms, target, spans, settings.alpha)
        tested = Selected(search, search.select())
        judgements |= {one: judge(one, tested.model) for one in tested.drivers}
        dropped = [one for one in tested.drivers if judgements[one].orientation in NO_CAUSE]
        if not dropped:
            break
        candidates = [one for one in candidates if one not in dropped]
        judge.dropped += dropped
    if not logarithms:
        return Causes(tested, tested, judgements, definitions, logarithms)
    search = search_for(raw, target, spans, settings.alpha)
    return Causes(
        tested, Selected(search, search.refined(tested.model)), judgements, definitions, logarithms
    )


class _Judge:
    """Runs the search with the roles swapped, and orients each variable against the target."""

    def __init__(
        self,
        terms: Terms,
        raw: Terms,
        names: list[str],
        others: list[int],
        settings: VerdictSettings,
    ) -> None:
        self.terms, self.raw, self.names, self.settings = terms, raw, names, settings
        self.everyone = frozenset([*others, terms.target])
        self.dropped: list[int] = []
        self._models: dict[tuple[int, frozenset[int]], Model] = {}

    def __call__(self, one: int, model: Model) -> Judgement:
        terms, target, knowledge = self.terms, self.terms.target, self.settings.knowledge
        if self.names[one] in knowledge.exogenous:
            return Judgement(Orientation.CAUSE)
        models = {target: model, one: self._model(one, self.everyone)}
        forward = Claim(terms, one, target, models)
        if knowledge.allows(self.names[target], self.names[one]):
            backward = Claim(terms, target, one, models)
            return orient(forward, backward, partial(self._by_order, one, model))
        if forward.has_better_hidden_cause():
            return Judgement(Orientation.UNDETERMINED, "hidden cause")
        return Judgement(Orientation.CAUSE)

    def _model(self, response: int, same_step: frozenset[int]) -> Model:
        if (response, same_step) not in self._models:
            near = range(self.terms.lookback.near + 1)
            spans = [Span(one, lag) for one in self.everyone - {response} for lag in near]
            spans = [span for span in spans if span.lag or span.variable in same_step]
            search = search_for(self.terms, response, spans, self.settings.alpha)
            self._models[response, same_step] = search.select()
        return self._models[response, same_step]

    def _by_order(self, one: int, model: Model) -> Orientation:
        """The order's answer, if each scale gives it and neither half of the record denies it."""
        terms, own = self.terms, self._model(one, self.everyone)
        company = [*self.dropped[::-1], *self._same_step([*model, *own])]
        members = frozenset([*dict.fromkeys([terms.target, one, *company])][: MOST_NEIGHBOURS + 1])
        models = {member: self._model(member, self.everyone) for member in sorted(members)}
        for member, found in models.items():
            if not members.issuperset(self._same_step(found)):
                models[member] = self._model(member, members)
        times = terms.train_times
        answer = orient_by_order(terms, models, times, one)
        if answer == Orientation.UNDETERMINED:
            return answer
        is_cause = answer == Orientation.CAUSE
        if self.raw is not terms:
            other = orient_by_order(self.raw, models, times, one)
            if other == Orientation.UNDETERMINED or (other == Orientation.CAUSE) != is_cause:
                return Orientation.UNDETERMINED
        halves = (orient_by_order(terms, models, half, one) for half in np.array_split(times, 2))
        denials = NO_CAUSE if is_cause else (Orientation.CAUSE,)
        return Orientation.UNDETERMINED if any(half in denials for half in halves) else answer

    def _same_step(self, model: Iterable[Term]) -> list[int]:
        spans = spans_in(model)
        return [one for one, lag, _ in spans if not lag and one != self.terms.cycle]
