"""A small convolutional network that tells how much of each local pattern a grid holds.

It pools over the whole grid, so it finds a pattern wherever that lies, from few samples. Patterns
that keep their place are left to the other estimators.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import optax

from hawk.core.context import Context
from hawk.processes.cfl.microvariables import InputVariable
from hawk.stats.jax_setup import jax, jnp

_WINDOW, _FILTERS, _HIDDEN = 5, 8, 16
_BATCH, _STEPS_PER_ROUND, _ROUNDS = 64, 125, 12
_TRIAL_ROUNDS = 3
_MOST_CELLS = 600  # larger grids are averaged in blocks
_MOST_CHANNELS = 12
_CHUNK = 512
_OPTIMISER = optax.adamw(
    optax.cosine_decay_schedule(0.01, _ROUNDS * _STEPS_PER_ROUND, 0.02), weight_decay=0.1
)

type Weights = dict[str, Any]
type Inputs = tuple[Any, Any]  # images [row, y, x, channel], and the other columns


def as_inputs(variables: list[InputVariable], values: np.ndarray) -> Inputs:
    """The fields that share the first grid become channels, as do their levels."""
    grids = [variable for variable in variables if variable.template.ndim >= 2]
    shape = grids[0].template.shape[-2:]
    is_image = np.zeros(values.shape[1], bool)
    for variable in grids:
        is_image[variable.columns] = variable.template.shape[-2:] == shape
    images = values[:, is_image].reshape(len(values), -1, *shape)
    side = math.ceil(math.sqrt(math.prod(shape) / _MOST_CELLS))
    for axis, block in ((1, math.ceil(images.shape[1] / _MOST_CHANNELS)), (2, side), (3, side)):
        if block > 1:
            starts = np.arange(0, images.shape[axis], block)
            images = np.add.reduceat(images, starts, axis) / np.float32(block)
    return np.ascontiguousarray(np.moveaxis(images, 1, -1)), values[:, ~is_image]


def fit_network(
    inputs: Inputs,
    rows: np.ndarray,
    targets: np.ndarray,
    split: tuple[np.ndarray, np.ndarray],
    stopping_loss: float,
    seed: int,
    context: Context,
) -> Callable[[np.ndarray], np.ndarray]:
    """Train on some of `rows`, keep the round that is best on the rest, and return a predictor.

    Training ends early if the mean loss is still above `stopping_loss` after the first rounds.
    """
    random = np.random.default_rng(seed)
    fit, validation = split[0], split[1][:: len(split[1]) // 4000 + 1]
    images = inputs[0] / max(inputs[0][rows[fit]].std(), 1e-6)
    others, size = inputs[1], float(np.sqrt((targets[fit] ** 2).sum(axis=1).mean())) or 1.0

    def predict(weights: Weights, wanted: np.ndarray) -> np.ndarray:
        # Chunks of one size, so that one compiled function serves any number of rows.
        chunks = np.resize(wanted, (-(-len(wanted) // _CHUNK), _CHUNK))
        outputs = [np.asarray(_forward(weights, (images[at], others[at]))) for at in chunks]
        return size * np.concatenate(outputs)[: len(wanted)]

    weights = _initial(images.shape[-1], others.shape[1], targets.shape[1], random)
    state, best, least = _start(weights), weights, np.inf
    for done in range(_ROUNDS):
        context.report(done / _ROUNDS, "Training the convolutional network")
        batches = np.resize(random.permutation(fit), (_STEPS_PER_ROUND, _BATCH))
        batch_inputs = images[rows[batches]], others[rows[batches]]
        weights, state = _train(weights, state, batch_inputs, targets[batches] / size)
        misses = predict(weights, rows[validation]) - targets[validation]
        if (error := (misses**2).sum(axis=1).mean()) < least:
            best, least = weights, error
        if done + 1 == _TRIAL_ROUNDS and least > stopping_loss:
            break
    return lambda wanted: predict(best, wanted)


def _initial(channels: int, others: int, outputs: int, random: np.random.Generator) -> Weights:
    def layer(inputs: int, width: int, gain: float) -> tuple[np.ndarray, np.ndarray]:
        matrix = random.standard_normal((inputs, width)) * gain / math.sqrt(inputs)
        return matrix.astype(np.float32), np.zeros(width, np.float32)

    return {
        "filters": layer(_WINDOW**2 * channels, _FILTERS, 0.3),
        "hidden": layer(_FILTERS + others, _HIDDEN, 0.5),
        "output": layer(_HIDDEN, outputs, 0.3 / math.sqrt(outputs)),
    }


_start = jax.jit(_OPTIMISER.init)


@jax.jit
def _forward(weights: Weights, inputs: Inputs) -> Any:
    def dense(name: str, values: Any) -> Any:
        return values @ weights[name][0] + weights[name][1]

    images, others = inputs
    count, height, width, _ = images.shape
    margin = (_WINDOW // 2,) * 2
    padded = jnp.pad(images, ((0, 0), margin, margin, (0, 0)))
    # On a CPU, one product over shifted copies beats XLA's own convolution.
    shifts = [padded[:, y : y + height, x : x + width] for y, x in np.ndindex(_WINDOW, _WINDOW)]
    windows = jnp.concatenate(shifts, axis=-1).reshape(count * height * width, -1)
    responses = jax.nn.relu(dense("filters", windows)).reshape(count, -1, _FILTERS)
    # The logarithm of the mean energy: as sharp as a maximum, but every cell gives a gradient.
    pooled = jnp.log(0.05 + (responses**2).mean(axis=1))
    return dense("output", jnp.tanh(dense("hidden", jnp.concatenate([pooled, others], axis=1))))


@jax.jit
def _train(weights: Weights, state: Any, inputs: Inputs, targets: Any) -> tuple[Weights, Any]:
    def loss(own: Weights, batch: Inputs, wanted: Any) -> Any:
        return ((_forward(own, batch) - wanted) ** 2).sum(axis=1).mean()

    def step(carried: tuple[Weights, Any], batch: tuple[Inputs, Any]) -> tuple[Any, None]:
        own, before = carried
        updates, after = _OPTIMISER.update(jax.grad(loss)(own, *batch), before, own)
        return (optax.apply_updates(own, updates), after), None

    return jax.lax.scan(step, (weights, state), (inputs, targets))[0]
