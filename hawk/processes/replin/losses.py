"""The terms that RepLIn adds to the prediction loss."""

from typing import Any

from hawk.stats.jax_setup import jax, jnp

RANDOM_FEATURES = 32
_TINY, _ROUNDING = 1e-12, 1e-8


def self_dependence(features: Any, label: Any) -> Any:
    """Normalised HSIC of the features' and the label's linear Gram matrices, in closed form.

    `label` has one column for each class, so that the order of the classes does not matter.
    """
    features, label = features / len(label) ** 0.5, label / len(label) ** 0.5
    centred, label = features - features.mean(axis=0), label - label.mean(axis=0)
    gram, cross, own = features.T @ features, centred.T @ label, label.T @ label
    mixed = gram @ (centred.T @ centred)
    # Where all rows have nearly the same features, rounding can take this trace below zero.
    size = jnp.sqrt(jnp.maximum(jnp.sum(mixed * mixed.T), 0) + _ROUNDING)
    label_size = jnp.sqrt(jnp.sum((own @ own) ** 2) + _TINY)
    return jnp.sum((gram @ cross) * (cross @ own)) / (size * label_size)


def dependence(features: Any, child: Any, parents: Any, draws: Any) -> Any:
    """Normalised HSIC between one label's features and its parents', averaged by `parents`.

    `features` is [label, row, feature], and `draws` are standard normal frequencies.
    """
    gaps = jax.lax.stop_gradient(features - jnp.roll(features, 1, axis=1))
    # The mean stands in for the median distance, which would cost a sort in every step.
    width = jnp.sqrt((gaps**2).sum(axis=2).mean(axis=1) / 2 + 1e-4)
    angles = features @ (draws / width[:, None, None])
    waves = jnp.concatenate([jnp.cos(angles), jnp.sin(angles)], axis=2)
    waves -= waves.mean(axis=1, keepdims=True)
    sizes = jnp.sqrt((jnp.einsum("lra,lrb->lab", waves, waves) ** 2).sum(axis=(1, 2)) + _TINY)
    shared = (jnp.einsum("lra,rb->lab", waves, waves[child]) ** 2).sum(axis=(1, 2))
    return parents @ (shared / (sizes * sizes[child] + 1e-6))
