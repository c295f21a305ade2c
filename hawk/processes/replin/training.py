"""Train one method: choose its settings on validation rows, then fit on all training rows."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import optax

from hawk.core.context import Context
from hawk.core.errors import InputError
from hawk.data.prepare.split import VALIDATION_FRACTION
from hawk.processes.replin import losses
from hawk.processes.replin.data import OBSERVED, ClassificationTask, LabelledRows
from hawk.processes.replin.network import Layers, Network, forward
from hawk.processes.replin.options import ReplinOptions
from hawk.processes.replin.result import HyperparameterTrial, TrainingMethod
from hawk.stats.jax_setup import jax, jnp

METHODS: dict[TrainingMethod, str] = {
    "replin": "RepLIn",
    "erm": "ERM",
    "erm_resampled": "ERM-Resampled",
}
_OBSERVATIONAL, _INTERVENTIONAL = 192, 64  # rows in a step
_ROUND = 50  # steps in one compiled call
_RATE = 0.01
_RAMP = (0.66, 0.99)  # the part of training in which the dependence term sets in
_ADAM = optax.scale_by_adam(b2=0.99)


@dataclass(frozen=True)
class Hyperparameters:
    frequency: float  # of the random Fourier features, per standard deviation of the inputs
    blur: float  # of interventional rows, as a share of the distance to their neighbours


_CANDIDATES = (
    Hyperparameters(0, 0),
    Hyperparameters(0, 0.6),
    Hyperparameters(4.5, 0),
    Hyperparameters(4.5, 0.6),
)


@dataclass(frozen=True)
class Trainer:
    """Trains RepLIn, or a baseline by empirical risk minimisation (ERM)."""

    method: TrainingMethod
    task: ClassificationTask
    options: ReplinOptions

    def best(
        self, rows: LabelledRows, context: Context
    ) -> tuple[Network, list[HyperparameterTrial]]:
        """The trained network, and how each candidate fared in a short trial."""
        fit, validation = rows.split(VALIDATION_FRACTION, self.options.seed + 1, self.task.in_time)
        # ERM is the baseline that does not tell the regimes apart, so it has no rows to blur.
        candidates = [one for one in _CANDIDATES if self.method != "erm" or not one.blur]
        count, errors = len(candidates), []
        for at, settings in enumerate(candidates):
            part = context.part(at / count / 2, (at + 1) / count / 2)
            trial = self.fit(fit, settings, self.options.steps // count, part)
            errors.append(_brier_score(trial, validation))
        chosen = candidates[int(np.argmin(errors))]
        trials = [
            HyperparameterTrial(self.method, one.frequency, one.blur, error, one == chosen)
            for one, error in zip(candidates, errors, strict=True)
        ]
        return self.fit(rows, chosen, self.options.steps, context.part(0.5, 1)), trials

    def fit(
        self, rows: LabelledRows, settings: Hyperparameters, steps: int, context: Context
    ) -> Network:
        is_replin, random = self.method == "replin", np.random.default_rng(self.options.seed + 2)
        counts, inputs = [*map(len, self.task.classes)], rows.features.shape[1]
        network = Network.initial(inputs, counts, settings.frequency, is_replin, self.options.seed)
        blur = settings.blur * _spacing(rows) if settings.blur else None
        shares = self.task.parents / np.maximum(self.task.parents.sum(axis=1, keepdims=True), 1)
        groups = {
            kind: np.flatnonzero(rows.intervened == kind) for kind in np.unique(rows.intervened)
        }
        kinds = rows.intervened[rows.is_interventional]
        shape = (_ROUND, len(counts), network.layers[-1][0].shape[1], losses.RANDOM_FEATURES // 2)
        layers, state = network.layers, _start(network.layers)
        rounds = -(-steps // _ROUND)
        for done in range(rounds):
            context.report(done / rounds, f"Training {METHODS[self.method]}")
            progress = (done + (np.arange(_ROUND) + 0.5) / _ROUND) / rounds
            child = random.choice(kinds, _ROUND)
            if self.method == "erm":
                batch = random.integers(len(rows), size=(_ROUND, _OBSERVATIONAL + _INTERVENTIONAL))
            else:
                seen = random.choice(groups[OBSERVED], (_ROUND, _OBSERVATIONAL))
                batch = np.hstack(
                    [seen, [random.choice(groups[kind], _INTERVENTIONAL) for kind in child]]
                )
            values = rows.features[batch]
            if blur is not None:
                noise = random.standard_normal((_ROUND, _INTERVENTIONAL, inputs), np.float32)
                values[:, _OBSERVATIONAL:] += blur[batch[:, _OBSERVATIONAL:], None] * noise
            ramp = np.interp(progress, _RAMP, (0, 1)) ** 2 * self.options.dependence_weight
            batches = {
                "embedded": network.embedded(values),
                "classes": rows.classes[batch],
                "child": child,
                "parents": shares[child] * ramp[:, None],
                "draws": random.standard_normal(shape, np.float32),
                "rate": _RATE * np.interp(progress, (0, 0.03, 0.5, 1), (0, 1, 1, 0)),
            }
            has_dependence = is_replin and bool(ramp.any())
            layers, state = jax.block_until_ready(
                _train(layers, state, batches, network.radius, has_dependence)
            )
        layers = jax.device_get(layers)
        if not all(np.isfinite(part).all() for part in jax.tree.leaves(layers)):
            raise InputError(
                f"The training of {METHODS[self.method]} did not converge. Lower "
                "dependence_weight, or try another seed."
            )
        return replace(network, layers=layers)


def _spacing(rows: LabelledRows) -> np.ndarray:
    """For each interventional row, the distance per feature to its third nearest of that kind."""
    spacing = np.zeros(len(rows), np.float32)
    for kind in np.unique(rows.intervened[rows.is_interventional]):
        own = np.flatnonzero(rows.intervened == kind)
        # Among many rows, neighbours are sought within parts, to keep the cost linear.
        parts = -(-len(own) // 4000)
        for part in (own[at::parts] for at in range(parts)):
            points, rank = rows.features[part], min(3, len(part) - 1)
            lengths = (points**2).sum(axis=1)
            squares = np.partition(lengths[:, None] + lengths - 2 * points @ points.T, rank)
            spacing[part] = np.sqrt(squares[:, rank].clip(0) / points.shape[1])
    return spacing


def _brier_score(network: Network, rows: LabelledRows) -> float:
    """The squared error of the probabilities, with both regimes counting alike."""
    probabilities = network(rows.features)[1]
    errors = (
        (probabilities - (rows.classes[..., None] == np.arange(probabilities.shape[2]))) ** 2
    ).sum(axis=2)
    return float(np.mean([errors[own].mean() for own in rows.regimes if own.any()]))


_start = jax.jit(_ADAM.init)


@partial(jax.jit, static_argnames="has_dependence")
def _train(layers: Layers, state: Any, batches: Any, radius: Any, has_dependence: bool) -> Any:
    def loss(own: Layers, batch: dict[str, Any]) -> Any:
        features, log_probabilities = forward(own, batch["embedded"], radius)
        truth = jax.nn.one_hot(batch["classes"].T, log_probabilities.shape[-1])
        total = -(truth * log_probabilities).sum(axis=-1).mean()
        # Only RepLIn has a radius. The baselines share this compiled code, without the term.
        total += jax.lax.cond(
            radius > 0,
            lambda: 1 - jax.vmap(losses.self_dependence)(features, truth).mean(),
            lambda: jnp.zeros(()),
        )
        if has_dependence:
            terms = batch["child"], batch["parents"], batch["draws"]
            total += losses.dependence(features[:, _OBSERVATIONAL:], *terms)
        return total

    def step(carried: tuple[Layers, Any], batch: dict[str, Any]) -> tuple[Any, None]:
        own, before = carried
        updates, after = _ADAM.update(jax.grad(loss)(own, batch), before)
        return (jax.tree.map(lambda old, up: old - batch["rate"] * up, own, updates), after), None

    return jax.lax.scan(step, (layers, state), batches)[0]
