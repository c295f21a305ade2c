"""The losses and the measures of dependence, against their definitions."""

import numpy as np
import pytest

from hawk.core.threads import serial_algebra
from hawk.processes.replin import losses
from hawk.processes.replin.dependence import measure
from hawk.stats.jax_setup import jax


def normalised_hsic(one, other):
    one, other = one - one.mean(axis=0), other - other.mean(axis=0)
    sizes = np.linalg.norm(one.T @ one) * np.linalg.norm(other.T @ other)
    return np.linalg.norm(one.T @ other) ** 2 / sizes


def unit(values):
    return (values / np.linalg.norm(values, axis=-1, keepdims=True)).astype("f4")


@pytest.mark.parametrize("classes", [2, 5])
def test_the_closed_form_equals_the_measure_on_gram_matrices(classes):
    random = np.random.default_rng(0)
    label = np.eye(classes)[random.integers(classes, size=200)]
    features = unit(label @ random.standard_normal((classes, 3)) + random.normal(0.5, 1, (200, 3)))
    centred = label - label.mean(axis=0)
    expected = normalised_hsic(features @ features.T, centred @ centred.T)
    assert losses.self_dependence(features, label) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("spread", [0, 1e-4, 1e-3, 1e-2])
def test_features_that_collapse_to_a_point_keep_a_finite_gradient(spread):
    random = np.random.default_rng(0)
    label = np.eye(2, dtype="f4")[random.integers(2, size=256)]
    along = random.standard_normal((50, 256, 1)) * random.standard_normal((50, 1, 3))
    features = unit(random.standard_normal((50, 1, 3)) + spread * along)
    gradient = jax.jit(jax.vmap(jax.grad(losses.self_dependence), (0, None)))(features, label)
    assert np.isfinite(gradient).all()


def test_the_dependence_term_counts_the_parents_only():
    random = np.random.default_rng(0)
    child, stranger = unit(random.standard_normal((2, 500, 3)))
    features, draws = np.stack([child, -child, stranger]), random.standard_normal((3, 3, 200))
    copy, unrelated = (losses.dependence(features, 0, parents, draws) for parents in np.eye(3)[1:])
    assert copy > 0.9
    assert unrelated < 0.03


@serial_algebra()
def test_the_measures_see_a_curved_link_and_give_chance_for_none():
    one, other = np.random.default_rng(0).standard_normal((2, 1000, 3))
    unrelated, curved, copy = (measure(one, side, 0) for side in (other, one**2, one))
    assert unrelated.hsic == pytest.approx(unrelated.hsic_baseline, rel=0.5)
    assert unrelated.kcc == pytest.approx(unrelated.kcc_baseline, rel=0.3)
    assert 0.1 < unrelated.kcc_baseline < 0.25
    assert curved.hsic > 10 * curved.hsic_baseline
    assert copy.kcc > 0.9
