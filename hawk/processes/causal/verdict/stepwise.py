"""Choose the terms of one variable's model, with the chance of any false driver held to alpha."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from hawk.processes.causal.verdict.fit import HuberFit, TermTest
from hawk.processes.causal.verdict.lags import Span
from hawk.processes.causal.verdict.screening import line_scores, product_scores, shape_scores
from hawk.processes.causal.verdict.shapes import CLIPPED, LINEAR
from hawk.processes.causal.verdict.terms import Model, Term, Terms, lines, spans_in, without_spans

# How alpha is shared among the ways in which a new link can show (weighted Bonferroni).
_AS_LINE, _AS_SHAPE, _WITH_KNOWN_FACTOR, _WITH_NEW_FACTOR = 0.6, 0.28, 0.08, 0.04
# A term that names no new link cannot be a false finding, and leaving it out can cause one.
_REFINING_LINE, _REFINING_SHAPE = 0.01, 0.001
_SHORTLIST = 3
_MOST_TERMS = 60
_MOST_PRODUCTS = 2e9  # multiplications in one look at all pairs


@dataclass
class Stepwise:
    terms: Terms
    response: int
    own: list[Span]  # what may be used freely: the response's past, its last step first
    candidates: list[Span]
    alpha: float
    _fits: dict[Model, HuberFit] = field(default_factory=dict)
    _refined: dict[Model, Model] = field(default_factory=dict)

    def select(self) -> Model:
        """Add links while one is significant, and drop any that the others make redundant."""
        model = self.refined(lines(self.own[:1]))
        seen = set()
        while frozenset(model) not in seen:
            seen.add(frozenset(model))
            while self._has_room(model) and (new := self._best_new_link(model)):
                model = self.refined((*model, new))
            pruned = self._pruned(model)
            if pruned == model:
                break
            model = pruned
        return model

    def links(self, model: Model, variable: int | None = None) -> list[Span]:
        """The model's spans of other variables, or of one of them."""
        found = (span for span in spans_in(model) if span not in self._is_own)
        return sorted(span for span in found if variable in (None, span.variable))

    def apart_from(self, model: Model, spans: Sequence[Span]) -> Model:
        """The best that the other links of `model` can do on their own."""
        return self.refined(without_spans(model, spans))

    def case_for(self, spans: Sequence[Span], model: Model, found: Model) -> tuple[float, TermTest]:
        """The best case for adding one of `spans` to `model`, with its corrected log p-value."""
        known = [term for term in found if not set(term.spans).isdisjoint(spans)]
        tried = self.tested(model, [*lines(spans), *known, *self.shortlist(model, spans)])
        return min(tried, key=lambda case: case[0])

    def tested(self, model: Model, terms: Iterable[Term]) -> list[tuple[float, TermTest]]:
        fit, links = self.fit(model), self.links(model)
        return [
            (evidence.log_p + self.log_cost(evidence.term, links), evidence)
            for evidence in map(fit.evidence, dict.fromkeys(terms))
        ]

    def shortlist(self, model: Model, spans: Sequence[Span]) -> list[Term]:
        """The most promising lines, and the most promising other shapes, of these spans."""
        if not spans or (fit := self.fit(model)).exhausted:
            return []
        priors = np.array([self.terms.lookback.prior(span) for span in spans])
        best = list(lines(spans[row] for row in _top(line_scores(fit, spans), 2 * np.log(priors))))
        if near := self._near(spans):
            scores = shape_scores(fit, near)[:, 1:]
            best += [
                Term((near[row],), 1 + int(scores[row].argmax())) for row in _top(scores.max(1))
            ]
        return best

    def fit(self, model: Model) -> HuberFit:
        if model not in self._fits:
            if len(self._fits) >= 4:
                del self._fits[next(iter(self._fits))]
            self._fits[model] = HuberFit(self.terms, self.response, model)
        return self._fits[model]

    def refined(self, start: Model) -> Model:
        """Get the most out of the links at hand, so that no proxy can pose as what they missed."""
        if start not in self._refined:
            model = start
            while self._has_room(model):
                used = spans_in(model)
                options = self.shortlist(model, self.own + self.links(model))
                if not (best := self._best(model, options + self._products(model, used, used))):
                    break
                model = (*model, best)
            self._refined[start] = self._refined[model] = model
        return self._refined[start]

    def log_cost(self, term: Term, links: Sequence[Span]) -> float:
        """The logarithm of the factor that corrects this term's p-value for the search."""
        lookback = self.terms.lookback
        new = [span for span in term.spans if span not in self._is_own and span not in links]
        if not new:
            is_plain = term.shape == LINEAR and lookback.is_near(term.spans[0])
            return math.log(self.alpha / (_REFINING_LINE if is_plain else _REFINING_SHAPE))
        # A further lag of a driver names no new one, so it competes only with that one's lags.
        drivers, share = {span.variable for span in links}, 1.0
        for span in new:
            rivals = self._priors[term.shape == LINEAR]
            total = (
                rivals[span.variable] * len(drivers) if span.variable in drivers else rivals.sum()
            )
            share *= lookback.prior(span) / total
        if len(new) == 2:
            return -math.log(2 * share * _WITH_NEW_FACTOR)
        if len(term.spans) == 2:
            return -math.log(share * _WITH_KNOWN_FACTOR / (len(links) + lookback.near + 1))
        shapes = self.terms.shape_count - 1
        return -math.log(share * (_AS_LINE if term.shape == LINEAR else _AS_SHAPE / shapes))

    @cached_property
    def _is_own(self) -> frozenset[Span]:
        return frozenset(self.own)

    @cached_property
    def _priors(self) -> dict[bool, np.ndarray]:
        """Each variable's summed weight, among all candidates (True) and the near ones."""
        prior, count = self.terms.lookback.prior, self.terms.variables
        return {
            is_all: np.bincount([span.variable for span in spans], [*map(prior, spans)], count)
            for is_all, spans in ((True, self.candidates), (False, self._near(self.candidates)))
        }

    def _near(self, spans: Sequence[Span]) -> list[Span]:
        return list(filter(self.terms.lookback.is_near, spans))

    def _best_new_link(self, model: Model) -> Term | None:
        links = set(self.links(model))
        others = [span for span in self.candidates if span not in links]
        drivers = {span.variable for span in links}
        further = [span for span in others if span.variable in drivers]
        if best := self._best(
            model, self.shortlist(model, others) + self.shortlist(model, further)
        ):
            return best
        options = self._products(model, spans_in(model), others := self._near(others))
        if len(others) ** 2 * len(self.terms.train_times) <= _MOST_PRODUCTS:
            options += self._products(model, others, others)
        return self._best(model, options)

    def _pruned(self, model: Model) -> Model:
        while links := self.links(model):
            cases = [self._weakest_case(model, link) for link in links]
            log_p, reduced = max(cases, key=lambda case: case[0])
            if log_p <= math.log(self.alpha):
                break
            model = reduced
        return model

    def _weakest_case(self, model: Model, link: Span) -> tuple[float, Model]:
        rest = self.apart_from(model, [link])
        return self.case_for([link], rest, model)[0], rest

    def _best(self, model: Model, options: list[Term]) -> Term | None:
        """Of the significant terms, the one that fits best for what it costs."""
        passed = [
            (evidence.fit_z**2 / 2 - (log_p - evidence.log_p), evidence.term)
            for log_p, evidence in self.tested(model, options)
            if log_p <= math.log(self.alpha)
        ]
        return max(passed)[1] if passed else None

    def _products(self, model: Model, firsts: list[Span], seconds: list[Span]) -> list[Term]:
        firsts, seconds = self._near(firsts), self._near(seconds)
        if not firsts or not seconds or self.fit(model).exhausted:
            return []
        scores = product_scores(self.fit(model), firsts, seconds)
        pairs = (divmod(flat, len(seconds)) for flat in _top(scores.ravel(), count=2 * _SHORTLIST))
        factors = (tuple(sorted((firsts[a], seconds[b]))) for a, b in pairs)
        return [Term(spans, CLIPPED) for spans in factors if spans[0] != spans[1]]

    def _has_room(self, model: Model) -> bool:
        return len(model) < min(_MOST_TERMS, 2 + len(self.fit(model).times) // 8)


def _top(scores: np.ndarray, bonus: np.ndarray | float = 0, count: int = _SHORTLIST) -> list[int]:
    """The highest few of those that are not plainly chance."""
    hopeful = np.flatnonzero(scores > 5)
    return hopeful[np.argsort(-(scores + bonus)[hopeful], kind="stable")[:count]].tolist()


def search_for(terms: Terms, response: int, candidates: Iterable[Span], alpha: float) -> Stepwise:
    own = [*terms.lookback.spans([response], 1), Span(response, terms.lookback.near + 1)]
    if response == terms.target:
        own += [Span(terms.slow_past, 1), Span(terms.cycle, 0), Span(terms.cycle, 1)]
    return Stepwise(terms, response, list(dict.fromkeys(own)), sorted(candidates), alpha)
