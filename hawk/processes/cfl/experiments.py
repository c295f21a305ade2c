"""Recommend interventions, and coarsen the observational partition to the causal one.

By the causal coarsening theorem (Chalupka et al. 2015), experiments need only merge states.
"""

from itertools import combinations

import numpy as np
from scipy.stats import chi2_contingency
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import NearestNeighbors

from hawk.processes.cfl.clustering import state_means
from hawk.processes.cfl.states import row_shares

LEAST_EXPERIMENTS = 30  # in a state, before a lack of difference counts as likeness
_ALPHA = 0.01
_NEGLIGIBLE = 0.03  # a difference in probability that only stray rows would explain
_NEIGHBOURS, _KEPT, _MARGIN = 5, 100, 0.5
_MOST_ROWS = 50_000


def recommend(points: np.ndarray, states: np.ndarray) -> np.ndarray:
    """The positions of typical rows: where points are dense, and far from other states."""
    positions = np.arange(0, len(points), len(points) // _MOST_ROWS + 1)
    centres = state_means(states, points, states.max() + 1)
    points, states = points[positions], states[positions]
    # Trees slow down among copies, and a copy's nearest neighbours are its own kind anyway.
    distinct, own, copies = np.unique(points, axis=0, return_inverse=True, return_counts=True)
    search = NearestNeighbors(n_neighbors=min(_NEIGHBOURS + 1, len(distinct))).fit(distinct)
    distances, near = search.kneighbors(distinct)
    taken = np.diff(np.minimum(copies[near].cumsum(axis=1), _NEIGHBOURS + 1), prepend=0)
    sparseness = ((distances * taken).sum(axis=1) / _NEIGHBOURS)[own]

    apart = pairwise_distances(points, centres)
    to_own = apart[np.arange(len(points)), states].copy()
    apart[np.arange(len(points)), states] = np.inf
    is_clear = to_own <= (1 - _MARGIN) * apart.min(axis=1)
    chosen = []
    for state in np.unique(states):
        members = np.flatnonzero(states == state)
        members = members[np.argsort(sparseness[members], kind="stable")]
        is_dense = sparseness[members] <= sparseness[members[:_KEPT][-1]]
        chosen.append(members[is_dense & is_clear[members]])
    return positions[np.concatenate(chosen)]


def merge_alike(counts: np.ndarray) -> list[list[int]]:
    """Groups of cause states, given their experiments' counts by effect state.

    Groups join, closest first, while no two of their states differ in a chi-squared test.
    """
    shares, groups = row_shares(counts), [[state] for state in range(len(counts))]
    tested = np.flatnonzero(counts.sum(axis=1) >= LEAST_EXPERIMENTS)
    pairs = list(combinations(tested, 2))
    apart = np.full((len(counts),) * 2, np.inf)
    for one, other in pairs:
        both = counts[[one, other]]
        difference = abs(shares[one] - shares[other]).sum() / 2
        p_value = chi2_contingency(both[:, both.any(axis=0)]).pvalue
        if difference < _NEGLIGIBLE or p_value > _ALPHA / len(pairs):
            apart[one, other] = apart[other, one] = difference
    while len(groups) > 1:
        gap, first, second = min(
            (apart[np.ix_(a, b)].max(), a, b) for a, b in combinations(groups, 2)
        )
        if gap == np.inf:
            break
        groups = sorted([*(g for g in groups if g not in (first, second)), sorted(first + second)])
    return groups


def difference_bound(counts: np.ndarray, groups: list[list[int]]) -> float:
    """The largest difference in probability within a group that experiments leave open (95%)."""
    sizes, shares = counts.sum(axis=1, keepdims=True), row_shares(counts)
    # Two more of each outcome keep a share of 0 or 1 from looking certain.
    smooth = (counts + 2) / (sizes + 4)
    variances = smooth * (1 - smooth) / (sizes + 4)
    bounds = [
        (abs(shares[a] - shares[b]) + 1.96 * np.sqrt(variances[a] + variances[b])).max()
        for group in groups
        for a, b in combinations(group, 2)
    ]
    return float(max(bounds, default=0.0))
