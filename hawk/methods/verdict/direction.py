"""Which way same-step links point.

Each order of the variables within a step gives a model: every variable from the past and from those
before it. A wrong order needs more terms, since conditioning on an effect ties its causes together,
and it leaves errors that look more normal (Hyvärinen and Smith 2013). The best order wins.
"""

from collections.abc import Callable
from functools import cache
from itertools import combinations

import numpy as np

from hawk.methods.verdict.fit import FEWEST_SPARE
from hawk.methods.verdict.stepwise import Model
from hawk.methods.verdict.terms import LINEAR, Term, Terms, nodes_in

MOST_NEIGHBOURS = 5
_CHANCE_NON_NORMALITY = 9.0  # exceeded by one normal sample in a hundred


def leads(terms: Terms, models: dict[int, Model]) -> dict[int, float]:
    """For each neighbour, by how much it fits better before the target than after, in deviance.

    `models` holds the target's model and each neighbour's, with the others allowed at lag 0.
    """
    target = terms.target
    neighbours = frozenset(models) - {target}
    nodes = nodes_in(term for model in models.values() for term in model)
    lines = {Term((node,), LINEAR) for node in [*nodes, *((variable, 0) for variable in models)]}
    pool = sorted(lines.union(*models.values()))
    times = terms.usable(terms.train_times, nodes_in(pool))
    if len(times) < len(pool) + FEWEST_SPARE:
        return dict.fromkeys(neighbours, 0.0)
    columns = terms.columns(pool, times)[1:]
    columns -= columns.mean(axis=1, keepdims=True)
    gram = columns @ columns.T

    @cache
    def cost(variable: int, before: frozenset[int]) -> float:
        barred = {(other, 0) for other in models if other not in before}
        inputs = [
            position
            for position, term in enumerate(pool)
            if (term in lines or term in models[variable]) and barred.isdisjoint(term.nodes)
        ]
        return _deviance(columns, gram, pool.index(Term(((variable, 0),), LINEAR)), inputs)

    totals = {
        before: _best_order(cost, frozenset(), before)
        + cost(target, before)
        + _best_order(cost, before | {target}, neighbours - before)
        for size in range(len(neighbours) + 1)
        for before in map(frozenset, combinations(sorted(neighbours), size))
    }
    return {
        neighbour: min(total for before, total in totals.items() if neighbour not in before)
        - min(total for before, total in totals.items() if neighbour in before)
        for neighbour in neighbours
    }


def _best_order(
    cost: Callable[[int, frozenset[int]], float], placed: frozenset[int], left: frozenset[int]
) -> float:
    return min(
        (cost(one, placed) + _best_order(cost, placed | {one}, left - {one}) for one in left),
        default=0.0,
    )


def _deviance(columns: np.ndarray, gram: np.ndarray, response: int, inputs: list[int]) -> float:
    """Schwarz's criterion for the best subset of the inputs, by backward elimination."""
    count = columns.shape[1]
    penalty, floor = np.log(count) + 2, 1e-9 * count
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
    non_normality = max(0.0, 2 * count * _negentropy(errors) - _CHANCE_NON_NORMALITY)
    return count * np.log(unexplained) + penalty * kept.sum() - non_normality


def _negentropy(errors: np.ndarray) -> float:
    """How far the errors are from normal, by the approximation of Hyvärinen (1998)."""
    scaled = errors / (errors.std() + 1e-300)
    peakedness = np.mean(np.logaddexp(scaled, -scaled) - np.log(2)) - 0.37457
    skew = np.mean(scaled * np.exp(-(scaled**2) / 2))
    return 79.047 * peakedness**2 + 7.4129 * skew**2
