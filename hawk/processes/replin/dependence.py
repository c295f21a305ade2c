"""Kernel measures of dependence between two representations, with permutation baselines."""

import numpy as np
from scipy.spatial.distance import pdist

from hawk.processes.replin.result import KernelDependence

_MOST_ROWS, _PERMUTATIONS = 2000, 10
_HSIC_FEATURES, _KCC_FEATURES, _RIDGE = 200, 100, 0.01


def measure(first: np.ndarray, second: np.ndarray, seed: int) -> KernelDependence:
    """The Hilbert-Schmidt independence criterion (HSIC) and kernel canonical correlation."""
    random = np.random.default_rng(seed)
    rows = random.permutation(len(first))[:_MOST_ROWS]
    one, other = (_fourier_features(side[rows].astype(float), random) for side in (first, second))
    size = np.linalg.norm(one.T @ one) * np.linalg.norm(other.T @ other)
    left, right = _whitening(one), _whitening(other)

    def both(order: np.ndarray) -> tuple[float, float]:
        cross = one.T @ other[order]
        whitened = left.T @ cross[:_KCC_FEATURES, :_KCC_FEATURES] @ right
        return (cross**2).sum() / max(size, 1e-12), float(np.linalg.norm(whitened, 2))

    hsic, kcc = both(np.arange(len(rows)))
    chance = np.mean([both(random.permutation(len(rows))) for _ in range(_PERMUTATIONS)], axis=0)
    return KernelDependence(float(hsic), float(chance[0]), kcc, float(chance[1]))


def _fourier_features(points: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Centred random Fourier features, scaled so that the first 100 give covariances."""
    squares = pdist(points[:500], "sqeuclidean")
    width = np.sqrt(np.median(squares[squares > 0]) / 2) if squares.any() else 1.0
    angles = points @ random.standard_normal((points.shape[1], _HSIC_FEATURES)) / width
    waves = np.cos(angles + random.uniform(0, 2 * np.pi, _HSIC_FEATURES))
    return (waves - waves.mean(axis=0)) * np.sqrt(2 / _KCC_FEATURES / len(points))


def _whitening(waves: np.ndarray) -> np.ndarray:
    """With the ridge undone for the leading direction, so that a copy scores 1."""
    sizes, axes = np.linalg.eigh(waves[:, :_KCC_FEATURES].T @ waves[:, :_KCC_FEATURES])
    return axes / np.sqrt((sizes + _RIDGE) * max(sizes[-1], 1e-12) / (sizes[-1] + _RIDGE))
