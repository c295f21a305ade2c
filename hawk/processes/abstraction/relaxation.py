"""Let states belong to several labels in part, so that many can change together.

Near a solution, wrong states often cancel each other's residual, and no single move helps.
"""

import numpy as np

from hawk.processes.abstraction.problem import Maps, Problem

STEPS = 250
_MOMENTUM = 0.9
_MOST_STATES_TO_SOLVE = 1500


def solve(problem: Problem, maps: Maps) -> list[np.ndarray]:
    """Each outcome's shares in the labels by least squares: exact once its causes are right."""
    shares, terms = _whole_shares(problem, maps), _terms(problem)
    solved = list(shares)
    for at, target in enumerate(problem.targets):
        own = [term for term in terms if term[1] == at]
        if own and not target.ordered and target.size <= _MOST_STATES_TO_SOLVE:
            design = np.vstack([weight * low for _, _, weight, low, _ in own])
            wanted = np.vstack([weight * shares[cause] @ high for cause, _, weight, _, high in own])
            gram = design.T @ design
            gram += (1e-9 * gram.diagonal().mean() + 1e-300) * np.eye(target.size)
            change = np.linalg.solve(gram, design.T @ (wanted - design @ shares[at]))
            solved[at] = shares[at] + change
    return solved


def relax(problem: Problem, maps: Maps) -> list[np.ndarray]:
    """Each state's shares in the labels, after projected gradient steps on the squared residual.

    That residual is convex in the shares. A growing reward for whole shares makes them a map again.
    """
    shares, terms = _whole_shares(problem, maps), _terms(problem)
    stiffness, own = np.zeros(len(maps)), [np.zeros((len(labels), 1)) for labels in maps]
    for cause, effect, weight, low, high in terms:
        spread = ((high - high.mean(axis=0)) ** 2).sum()
        own[cause] += weight**2 * spread / max(len(high) - 1, 1)
        own[effect] += ((weight * low) ** 2).sum(axis=0)[:, None]
        stiffness[cause] += weight.max() ** 2 * spread
        stiffness[effect] += ((weight * low).T @ (weight * low).sum(axis=1)).max()
    loose = [at for at in np.flatnonzero(stiffness) if not problem.targets[at].ordered]

    ahead = list(shares)
    for step in range(STEPS if loose else 0):
        slopes = [-step / STEPS * pull * share for pull, share in zip(own, ahead, strict=True)]
        for cause, effect, weight, low, high in terms:
            residual = weight**2 * (low @ ahead[effect] - ahead[cause] @ high)
            slopes[effect] += low.T @ residual
            slopes[cause] -= residual @ high.T
        for at in loose:
            new = _onto_simplex(ahead[at] - slopes[at] / stiffness[at])
            ahead[at], shares[at] = new + _MOMENTUM * (new - shares[at]), new
    return shares


def _whole_shares(problem: Problem, maps: Maps) -> list[np.ndarray]:
    return [np.eye(len(t.space))[labels] for t, labels in zip(problem.targets, maps, strict=True)]


def _terms(problem: Problem) -> list[tuple[int, int, np.ndarray, np.ndarray, np.ndarray]]:
    # With several variables on a side, the residual would no longer be linear in the shares.
    simple = [d for d in problem.diagrams if len(d.do) == len(d.on) == 1]
    return [(d.do[0], d.on[0], d.weight * d.counts[:, None], d.low, d.high) for d in simple]


def _onto_simplex(rows: np.ndarray) -> np.ndarray:
    excess = np.sort(rows)[:, ::-1].cumsum(axis=1) - 1
    return np.maximum(rows - (excess / np.arange(1, rows.shape[1] + 1)).max(axis=1)[:, None], 0)
