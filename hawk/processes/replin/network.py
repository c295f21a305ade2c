"""One small encoder and one linear head for each label, all computed side by side."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from hawk.core.errors import InputError
from hawk.stats.jax_setup import jax, jnp

LAYERS = ("first", "second", "representation", "head")
_HIDDEN, _FREQUENCIES, _MOST_INPUTS = 64, 32, 256
_RADIUS = 4.0  # of scaled features as the head sees them, so that it need not grow to be sure
_ABSENT = -1e9  # the bias of a class that only another label has
_CHUNK = 4096

type Layers = list[tuple[Any, Any]]  # weights [label, in, out] and biases [label, 1, out]


@dataclass(frozen=True)
class Scaling:
    """Standardises the features, and reduces very many to their principal components."""

    centre: np.ndarray
    matrix: np.ndarray  # features × inputs

    @classmethod
    def fit(cls, features: np.ndarray, seed: int) -> Scaling:
        present = np.ma.masked_invalid(features)
        centre, spread = present.mean(axis=0).filled(0), present.std(axis=0).filled(0)
        varies = spread > 1e-12 * np.abs(centre)
        if not varies.any():
            raise InputError("Every feature is constant in the training rows. Add one that varies.")
        factor = varies / np.where(varies, spread, 1)
        if len(centre) <= _MOST_INPUTS:
            return cls(centre, np.diag(factor)[:, varies])
        from sklearn.utils.extmath import randomized_svd

        subsample = np.nan_to_num((features[:: len(features) // 5000 + 1] - centre) * factor)
        _, sizes, axes = randomized_svd(subsample, _MOST_INPUTS, n_iter=2, random_state=seed)
        return cls(centre, factor[:, None] * axes.T / np.sqrt((sizes**2).mean() / len(subsample)))

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return (np.nan_to_num(features - self.centre) @ self.matrix).astype(np.float32)


@dataclass(frozen=True)
class Network:
    """For each label, a perceptron that learns its representation, and a linear classifier."""

    waves: np.ndarray  # of the random Fourier features: inputs × frequencies
    layers: Layers
    radius: float  # 0 leaves the representation unscaled

    @classmethod
    def initial(
        cls, inputs: int, classes: list[int], frequency: float, is_scaled: bool, seed: int
    ) -> Network:
        random = np.random.default_rng(seed)
        waves = random.standard_normal((inputs, _FREQUENCIES)) * frequency / np.sqrt(inputs)
        width = int(np.clip(max(classes) - 1, 3, 16))
        layers = []
        sizes = (inputs + 2 * _FREQUENCIES, _HIDDEN, _HIDDEN, width, max(classes))
        for (before, after), gain in zip(pairwise(sizes), (2, 2, 1, 1), strict=True):
            weights = random.standard_normal((len(classes), before, after)) * np.sqrt(gain / before)
            layers.append((weights.astype("f4"), np.zeros((len(classes), 1, after), "f4")))
        for label, count in enumerate(classes):
            layers[-1][1][label, 0, count:] = _ABSENT
        return cls(waves.astype("f4"), layers, _RADIUS if is_scaled else 0.0)

    def embedded(self, inputs: np.ndarray) -> np.ndarray:
        """Add random Fourier features, with which a small network learns fine boundaries."""
        angles = inputs @ self.waves
        return np.concatenate([inputs, np.sin(angles), np.cos(angles)], axis=-1)

    def __call__(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Representations [row, label, feature], and probabilities [row, label, class]."""
        parts = []
        for start in range(0, max(len(inputs), 1), _CHUNK):
            # Of one size, so that one compiled function serves any number of rows.
            chunk = np.resize(inputs[start : start + _CHUNK], (_CHUNK, inputs.shape[1]))
            parts.append(_predict(self.layers, self.embedded(chunk), self.radius))
        features, probabilities = (
            np.concatenate(own, axis=1).swapaxes(0, 1)[: len(inputs)]
            for own in zip(*parts, strict=True)
        )
        return features, probabilities


def forward(layers: Layers, embedded: Any, radius: Any) -> tuple[Any, Any]:
    """Representations [label, row, feature], and log probabilities [label, row, class]."""
    first, second, last, head = layers
    hidden = jax.nn.silu(jnp.einsum("ri,lio->lro", embedded, first[0]) + first[1])
    features = jax.nn.relu(hidden @ second[0] + second[1]) @ last[0] + last[1]
    length = jnp.sqrt((features**2).sum(axis=-1, keepdims=True) + 1e-6)
    features /= jnp.where(radius > 0, length, 1)
    logits = jnp.where(radius > 0, radius, 1) * features @ head[0] + head[1]
    return features, jax.nn.log_softmax(logits)


@jax.jit
def _predict(layers: Layers, embedded: Any, radius: Any) -> tuple[Any, Any]:
    features, log_probabilities = forward(layers, embedded, radius)
    return features, jnp.exp(log_probabilities)
