"""Maps for a search to start from. Each is onto, and in order where it must be."""

import numpy as np

from hawk.processes.abstraction.problem import Maps, MapTarget, Problem

_MOST_FEATURES = 1000


def random_maps(problem: Problem, random: np.random.Generator) -> Maps:
    return [_random_map(target, random) for target in problem.targets]


def _random_map(target: MapTarget, random: np.random.Generator) -> np.ndarray:
    count = len(target.space)
    if not target.ordered:
        return random.permutation(target.size) % count
    # Cut a line through the states that never steps down along any member.
    line = np.argsort(target.places @ random.uniform(0.2, 1, len(target.members)))
    cuts = np.sort(random.choice(np.arange(1, target.size), count - 1, replace=False))
    return np.argsort(target.space.ranks)[np.searchsorted(cuts, np.argsort(line), "right")]


def clustered_maps(problem: Problem, random: np.random.Generator) -> Maps:
    """Groups of states that act alike as causes and arise alike as effects, labelled anyhow."""
    # Slow to import, and only for large problems.
    from scipy.cluster.hierarchy import cut_tree, ward

    maps = random_maps(problem, random)
    for at, target in enumerate(problem.targets):
        features = _features(problem, at)
        if features and not target.ordered and target.size > len(target.space):
            points = np.hstack(features)
            if points.shape[1] > _MOST_FEATURES:
                points = points @ random.standard_normal((points.shape[1], _MOST_FEATURES))
            maps[at] = cut_tree(ward(points), len(target.space))[:, 0]
    return maps


def _features(problem: Problem, at: int) -> list[np.ndarray]:
    features = []
    for diagram in problem.diagrams:
        group = (*diagram.do, *diagram.on)
        if at in group:
            grid = diagram.low.reshape([problem.targets[member].size for member in group])
            profile = np.moveaxis(grid, group.index(at), 0).reshape(problem.targets[at].size, -1)
            features.append(np.sqrt(profile / np.maximum(profile.sum(1, keepdims=True), 1e-300)))
    return features
