"""Which way same-step links point.

Each order of the variables within a step gives a model: every variable from the past and from those
before it. A wrong order needs more terms, since conditioning on an effect ties its causes together,
and it leaves errors that look more normal (Hyvärinen and Smith 2013). The best order wins,
unless a hidden cause of both explains the link better.
"""

from enum import Enum, auto
from functools import cache
from itertools import combinations

import numpy as np

from hawk.processes.causal.verdict.fit import FEWEST_SPARE
from hawk.processes.causal.verdict.lags import Span
from hawk.processes.causal.verdict.subsets import best_subset, penalty
from hawk.processes.causal.verdict.terms import Model, Terms, lines, spans_in

MOST_NEIGHBOURS = 5
_CLEAR_LEAD = 4.0  # in deviance: one ordering is then e² times as likely as the other
_HIDDEN_LEAD = 6.0  # a true hidden cause leads by about 8, the cost of the term that it saves
_SMALL_SAMPLE = 300  # over the rows, a further lead: in few rows, chance supplies whole terms
_CHANCE_NON_NORMALITY = 9.0  # exceeded by one normal sample in a hundred


class Orientation(Enum):
    CAUSE = auto()
    EFFECT = auto()
    CONFOUNDED = auto()  # an effect, or else driven by a hidden cause of the target
    UNDETERMINED = auto()


NO_CAUSE = (Orientation.EFFECT, Orientation.CONFOUNDED)


def orient_by_order(
    terms: Terms, models: dict[int, Model], times: np.ndarray, neighbour: int
) -> Orientation:
    """What the neighbour is to the target.

    `models` holds the target's model and each neighbour's, with the others allowed at lag 0.
    """
    target = terms.target
    neighbours = frozenset(models) - {target}
    spans = spans_in(term for model in models.values() for term in model)
    straight = set(lines([*spans, *(Span(variable, 0) for variable in models)]))
    pool = sorted(straight.union(*models.values()))
    times = terms.usable(times, spans_in(pool))
    if len(times) < len(pool) + FEWEST_SPARE:
        return Orientation.UNDETERMINED
    columns = terms.columns(pool, times)[1:]
    columns -= columns.mean(axis=1, keepdims=True)
    gram = columns @ columns.T

    @cache
    def fitted(variable: int, before: frozenset[int]) -> tuple[float, np.ndarray]:
        barred = {Span(other, 0) for other in models if other not in before}
        inputs = [
            position
            for position, term in enumerate(pool)
            if (term in straight or term in models[variable]) and barred.isdisjoint(term.spans)
        ]
        (response,) = lines([Span(variable, 0)])
        cost, errors = best_subset(columns, gram, pool.index(response), inputs)
        return cost - _non_normality(errors), errors

    @cache
    def best_order(placed: frozenset[int], left: frozenset[int]) -> float:
        costs = (fitted(one, placed)[0] + best_order(placed | {one}, left - {one}) for one in left)
        return min(costs, default=0.0)

    def with_target_after(before: frozenset[int], confounded: int | None = None) -> float:
        """The best order in which the target follows `before`, its errors tied to another's."""
        cost, errors = fitted(target, before)
        placed = before | {target}
        if confounded is not None:
            its_cost, its_errors = fitted(confounded, before)
            tying = max(_tying_cost(errors, its_errors), _tying_cost(its_errors, errors))
            cost, placed = cost + its_cost + tying, placed | {confounded}
        return best_order(frozenset(), before) + cost + best_order(placed, neighbours - placed)

    sizes = range(len(neighbours) + 1)
    subsets = [frozenset(some) for size in sizes for some in combinations(neighbours, size)]
    orderings = {
        (before, confounded): with_target_after(before, confounded)
        for before in subsets
        for confounded in [None, *neighbours - before]
    }
    return _orientation(neighbour, orderings, _SMALL_SAMPLE / len(times))


def _orientation(
    one: int, orderings: dict[tuple[frozenset[int], int | None], float], margin: float
) -> Orientation:
    """`orderings` holds costs by the target's causes, and by who shares a hidden cause with it."""
    clear = _CLEAR_LEAD + margin
    as_cause = min(cost for (before, _), cost in orderings.items() if one in before)
    later = [(other, cost) for (before, other), cost in orderings.items() if one not in before]
    as_effect = min(cost for other, cost in later if other is None)
    as_confounded = min(cost for other, cost in later if other == one)
    if as_effect + clear < min(as_cause, as_confounded):
        return Orientation.EFFECT
    as_follower = min(cost for other, cost in later if other != one)
    # A hidden cause can mimic any cause that has no past. So a draw with it does not count, and
    # only a longer lead takes a driver off the list.
    lead = as_cause - min(as_follower, as_confounded)
    if lead > _HIDDEN_LEAD + margin or as_effect + clear < as_cause:
        return Orientation.CONFOUNDED
    is_cause = as_cause + clear < as_follower and lead < _CLEAR_LEAD
    return Orientation.CAUSE if is_cause else Orientation.UNDETERMINED


def _tying_cost(first: np.ndarray, second: np.ndarray) -> float:
    """The change in deviance from letting two series of errors correlate."""
    rest = second - first * (first @ second) / (first @ first + 1e-300)
    kept = max((rest @ rest) / (second @ second + 1e-300), 1e-9)
    shape = _non_normality(second) - _non_normality(rest)
    return len(first) * np.log(kept) + penalty(len(first)) + shape


def _non_normality(errors: np.ndarray) -> float:
    """The deviance saved by errors that are not normal, from the negentropy of Hyvärinen (1998)."""
    scaled = errors / (errors.std() + 1e-300)
    peakedness = np.mean(np.logaddexp(scaled, -scaled) - np.log(2)) - 0.37457
    skew = np.mean(scaled * np.exp(-(scaled**2) / 2))
    negentropy = 79.047 * peakedness**2 + 7.4129 * skew**2
    return max(0.0, 2 * len(errors) * negentropy - _CHANCE_NON_NORMALITY)
