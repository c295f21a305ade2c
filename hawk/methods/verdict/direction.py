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

from hawk.methods.verdict.fit import FEWEST_SPARE
from hawk.methods.verdict.stepwise import Model
from hawk.methods.verdict.terms import LINEAR, Term, Terms, nodes_in

MOST_NEIGHBOURS = 5
_CLEAR_LEAD = 4.0  # in deviance: one account is then e² times as likely as the other
_HIDDEN_LEAD = 6.0  # a true hidden cause leads by about 8, the cost of the term that it saves
_CHANCE_NON_NORMALITY = 9.0  # exceeded by one normal sample in a hundred


class Standing(Enum):
    CAUSE = auto()
    EFFECT = auto()
    NO_CAUSE = auto()  # an effect, or else driven by a hidden cause of the target
    UNKNOWN = auto()


def standings(terms: Terms, models: dict[int, Model]) -> dict[int, Standing]:
    """What each neighbour is to the target.

    `models` holds the target's model and each neighbour's, with the others allowed at lag 0.
    """
    target = terms.target
    neighbours = frozenset(models) - {target}
    nodes = nodes_in(term for model in models.values() for term in model)
    lines = {Term((node,), LINEAR) for node in [*nodes, *((variable, 0) for variable in models)]}
    pool = sorted(lines.union(*models.values()))
    times = terms.usable(terms.train_times, nodes_in(pool))
    if len(times) < len(pool) + FEWEST_SPARE:
        return dict.fromkeys(neighbours, Standing.UNKNOWN)
    columns = terms.columns(pool, times)[1:]
    columns -= columns.mean(axis=1, keepdims=True)
    gram = columns @ columns.T

    @cache
    def fitted(variable: int, before: frozenset[int]) -> tuple[float, np.ndarray]:
        barred = {(other, 0) for other in models if other not in before}
        inputs = [
            position
            for position, term in enumerate(pool)
            if (term in lines or term in models[variable]) and barred.isdisjoint(term.nodes)
        ]
        return _best_subset(columns, gram, pool.index(Term(((variable, 0),), LINEAR)), inputs)

    @cache
    def best_order(placed: frozenset[int], left: frozenset[int]) -> float:
        costs = (fitted(one, placed)[0] + best_order(placed | {one}, left - {one}) for one in left)
        return min(costs, default=0.0)

    def with_target_after(before: frozenset[int], twin: int | None = None) -> float:
        """The best order in which the target follows `before`, its errors tied to a twin's."""
        cost, errors = fitted(target, before)
        placed = before | {target}
        if twin is not None:
            twin_cost, twin_errors = fitted(twin, before)
            tying = max(_tying_cost(errors, twin_errors), _tying_cost(twin_errors, errors))
            cost, placed = cost + twin_cost + tying, placed | {twin}
        return best_order(frozenset(), before) + cost + best_order(placed, neighbours - placed)

    sizes = range(len(neighbours) + 1)
    subsets = [frozenset(some) for size in sizes for some in combinations(neighbours, size)]
    accounts = {
        (before, twin): with_target_after(before, twin)
        for before in subsets
        for twin in [None, *neighbours - before]
    }
    return {one: _standing(one, accounts) for one in neighbours}


def _standing(one: int, accounts: dict[tuple[frozenset[int], int | None], float]) -> Standing:
    """`accounts` holds the cost of each set of the target's causes, with each twin or none."""
    as_cause = min(cost for (before, _), cost in accounts.items() if one in before)
    later = [(twin, cost) for (before, twin), cost in accounts.items() if one not in before]
    as_effect = min(cost for twin, cost in later if twin is None)
    as_twin = min(cost for twin, cost in later if twin == one)
    if as_effect + _CLEAR_LEAD < min(as_cause, as_twin):
        return Standing.EFFECT
    as_follower = min(cost for twin, cost in later if twin != one)
    # A hidden cause can mimic any cause that has no past. So a draw with it does not count, and
    # only a longer lead takes a driver off the list.
    lead = as_cause - min(as_follower, as_twin)
    if lead > _HIDDEN_LEAD or as_effect + _CLEAR_LEAD < as_cause:
        return Standing.NO_CAUSE
    is_cause = as_cause + _CLEAR_LEAD < as_follower and lead < _CLEAR_LEAD
    return Standing.CAUSE if is_cause else Standing.UNKNOWN


def _tying_cost(first: np.ndarray, second: np.ndarray) -> float:
    """The change in deviance from letting two series of errors correlate."""
    rest = second - first * (first @ second) / (first @ first + 1e-300)
    kept = max((rest @ rest) / (second @ second + 1e-300), 1e-9)
    shape = _non_normality(second) - _non_normality(rest)
    return len(first) * np.log(kept) + _penalty(len(first)) + shape


def _penalty(count: int) -> float:
    """The cost of one more term: Schwarz's, and a little for having chosen among many."""
    return np.log(count) + 2


def _best_subset(
    columns: np.ndarray, gram: np.ndarray, response: int, inputs: list[int]
) -> tuple[float, np.ndarray]:
    """The penalised deviance and the errors of the best subset, by backward elimination."""
    count = columns.shape[1]
    penalty, floor = _penalty(count), 1e-9 * count
    inverse = np.linalg.inv(gram[np.ix_(inputs, inputs)] + floor * np.eye(len(inputs)))
    slopes, kept = inverse @ gram[inputs, response], np.ones(len(inputs), bool)
    unexplained = max(gram[response, response] - slopes @ gram[inputs, response], floor)
    while kept.any():
        losses = np.where(kept, slopes**2 / np.maximum(np.diag(inverse), 1e-300), np.inf)
        weakest = int(np.argmin(losses))
        if count * np.log1p(losses[weakest] / unexplained) > penalty:
            break
        unexplained += losses[weakest]
        ties = inverse[weakest] / inverse[weakest, weakest]
        slopes, inverse = (
            slopes - slopes[weakest] * ties,
            inverse - np.outer(inverse[weakest], ties),
        )
        kept[weakest] = False
    errors = columns[response] - slopes @ columns[inputs]
    return count * np.log(unexplained) + penalty * kept.sum() - _non_normality(errors), errors


def _non_normality(errors: np.ndarray) -> float:
    """The deviance saved by errors that are not normal, from the negentropy of Hyvärinen (1998)."""
    scaled = errors / (errors.std() + 1e-300)
    peakedness = np.mean(np.logaddexp(scaled, -scaled) - np.log(2)) - 0.37457
    skew = np.mean(scaled * np.exp(-(scaled**2) / 2))
    negentropy = 79.047 * peakedness**2 + 7.4129 * skew**2
    return max(0.0, 2 * len(errors) * negentropy - _CHANCE_NON_NORMALITY)
