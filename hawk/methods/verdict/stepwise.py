"""Choose the terms of one variable's model, with the chance of any false link held to alpha."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from hawk.methods.series.lagged import Node
from hawk.methods.verdict.fit import Evidence, Fit
from hawk.methods.verdict.screening import product_scores, shape_scores
from hawk.methods.verdict.terms import CLIPPED, LINEAR, Term, Terms, nodes_in

type Model = tuple[Term, ...]

# How alpha is shared among the ways in which a new link can show (weighted Bonferroni).
_AS_LINE, _AS_SHAPE, _WITH_KNOWN_FACTOR, _WITH_NEW_FACTOR = 0.55, 0.3, 0.1, 0.05
# A term that names no new link cannot be a false finding, and leaving it out can cause one.
_REFINING_LINE, _REFINING_SHAPE = 0.01, 0.001
_SHORTLIST = 4
_MOST_TERMS = 60
_MOST_PRODUCTS = 2e9  # multiplications in one look at all pairs


@dataclass
class Stepwise:
    terms: Terms
    response: int
    own: list[Node]  # what may be used freely: the response's past
    candidates: list[Node]
    alpha: float
    _fits: dict[Model, Fit] = field(default_factory=dict)
    _refined: dict[Model, Model] = field(default_factory=dict)

    def select(self) -> Model:
        """Add links while one is significant, and drop any that the others make redundant."""
        model = self.refined((Term((self.own[0],), LINEAR),))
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

    def links(self, model: Model) -> list[Node]:
        return [node for node in nodes_in(model) if node not in self.own]

    def apart_from(self, model: Model, nodes: Sequence[Node]) -> Model:
        """The best that the other links of `model` can do on their own."""
        return self.refined(tuple(term for term in model if set(term.nodes).isdisjoint(nodes)))

    def case_for(self, nodes: Sequence[Node], model: Model, found: Model) -> tuple[float, Evidence]:
        """The best case for adding one of `nodes` to `model`, with its corrected log p-value."""
        known = [term for term in found if not set(term.nodes).isdisjoint(nodes)]
        lines = [Term((node,), LINEAR) for node in nodes]
        tried = self.tested(model, [*lines, *known, *self.shortlist(model, nodes)])
        return min(tried, key=lambda case: case[0])

    def tested(self, model: Model, terms: Iterable[Term]) -> list[tuple[float, Evidence]]:
        fit, known = self.fit(model), self._known(model)
        return [
            (evidence.log_p + self._log_cost(evidence.term, known), evidence)
            for evidence in map(fit.evidence, dict.fromkeys(terms))
        ]

    def shortlist(self, model: Model, nodes: Sequence[Node]) -> list[Term]:
        """The most promising lines, and the most promising other shapes, of these nodes."""
        if not nodes or self.fit(model).exhausted:
            return []
        scores = shape_scores(self.fit(model), nodes)
        shapes = 1 + scores[:, 1:].argmax(axis=1)
        lines = [Term((nodes[row],), LINEAR) for row in _top(scores[:, LINEAR])]
        return lines + [Term((nodes[row],), int(shapes[row])) for row in _top(scores[:, 1:].max(1))]

    def fit(self, model: Model) -> Fit:
        if model not in self._fits:
            if len(self._fits) >= 4:
                del self._fits[next(iter(self._fits))]
            self._fits[model] = Fit(self.terms, self.response, model)
        return self._fits[model]

    def refined(self, start: Model) -> Model:
        """Get the most out of the links at hand, so that no proxy can pose as what they missed."""
        if start not in self._refined:
            model = start
            while self._has_room(model):
                known, used = self._known(model), nodes_in(model)
                options = self.shortlist(model, known) + self._products(model, used, used)
                if not (best := self._best(model, options)):
                    break
                model = (*model, best)
            self._refined[start] = self._refined[model] = model
        return self._refined[start]

    def _best_new_link(self, model: Model) -> Term | None:
        known = self._known(model)
        others = [node for node in self.candidates if node not in known]
        if best := self._best(model, self.shortlist(model, others)):
            return best
        options = self._products(model, nodes_in(model), others)
        if len(others) ** 2 * len(self.terms.train_times) <= _MOST_PRODUCTS:
            options += self._products(model, others, others)
        return self._best(model, options)

    def _pruned(self, model: Model) -> Model:
        while links := self.links(model):
            reduced = [self.apart_from(model, [link]) for link in links]
            log_ps = [
                self.case_for([link], rest, model)[0]
                for link, rest in zip(links, reduced, strict=True)
            ]
            if max(log_ps) <= math.log(self.alpha):
                break
            model = reduced[int(np.argmax(log_ps))]
        return model

    def _best(self, model: Model, options: list[Term]) -> Term | None:
        """Of the significant terms, the one that fits best for what it costs."""
        passed = [
            (evidence.fit_z**2 / 2 - (log_p - evidence.log_p), evidence.term)
            for log_p, evidence in self.tested(model, options)
            if log_p <= math.log(self.alpha)
        ]
        return max(passed)[1] if passed else None

    def _products(self, model: Model, firsts: list[Node], seconds: list[Node]) -> list[Term]:
        if not firsts or not seconds or self.fit(model).exhausted:
            return []
        scores = product_scores(self.fit(model), firsts, seconds)
        pairs = (divmod(flat, len(seconds)) for flat in _top(scores.ravel()))
        factors = (tuple(sorted((firsts[a], seconds[b]))) for a, b in pairs)
        return [Term(nodes, CLIPPED) for nodes in factors if nodes[0] != nodes[1]]

    def _log_cost(self, term: Term, known: list[Node]) -> float:
        """The logarithm of the factor that corrects this term's p-value for the search."""
        new, links = sum(node not in known for node in term.nodes), len(self.candidates)
        if not new:
            return math.log(
                self.alpha / (_REFINING_LINE if term.shape == LINEAR else _REFINING_SHAPE)
            )
        if len(term.nodes) == 1:
            shapes = self.terms.shapes.shape[1] - 1
            return math.log(
                links / _AS_LINE if term.shape == LINEAR else links * shapes / _AS_SHAPE
            )
        if new == 1:
            return math.log(links * len(known) / _WITH_KNOWN_FACTOR)
        return math.log(links**2 / 2 / _WITH_NEW_FACTOR)

    def _known(self, model: Model) -> list[Node]:
        return self.own + self.links(model)

    def _has_room(self, model: Model) -> bool:
        return len(model) < min(_MOST_TERMS, 2 + len(self.terms.train_times) // 8)


def _top(scores: np.ndarray) -> list[int]:
    """The highest few of those that are not plainly chance."""
    best = np.argsort(-scores, kind="stable")[:_SHORTLIST]
    return best[scores[best] > 4].tolist()
