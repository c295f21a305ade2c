"""The published learners: relax each map to a softmax, and descend on the transposed fit."""

from functools import partial, reduce
from typing import Any

import numpy as np
import optax

from hawk.core.context import Context
from hawk.core.limits import require_at_most
from hawk.processes.abstraction.options import AbstractionOptions
from hawk.processes.abstraction.problem import Diagram, Problem, Solution
from hawk.processes.abstraction.rounding import round_map
from hawk.stats.jax_setup import jax, jnp

_MOST_WEIGHTS = 20_000_000
_GUARD = 1e-7  # inside the logarithms, as published

type Shares = dict[int, Any]  # by target: [start, low-level state, high-level state]
type Sides = tuple[tuple[tuple[int, ...], tuple[int, ...]], ...]  # of each diagram


def learn(problem: Problem, options: AbstractionOptions, context: Context) -> Solution:
    """Every start of the ensemble runs in one batch; the best is chosen before rounding."""
    _require_affordable(problem, options, context)
    random = np.random.default_rng(options.seed)

    def optimise(diagrams: list[Diagram], frozen: Shares) -> Shares:
        new = sorted({at for d in diagrams for at in (*d.do, *d.on)} - set(frozen))
        shapes = {at: (problem.targets[at].size, len(problem.targets[at].space)) for at in new}
        logits = {
            at: random.standard_normal((options.ensemble, *shape), np.float32)
            for at, shape in shapes.items()
        }
        settings = options.model_dump(
            include={"temperature", "fit_weight", "surjectivity_penalty", "learning_rate", "steps"}
        )
        return _optimise(*_arguments(diagrams), logits, frozen, settings) if new else {}

    shares: Shares = {}
    if options.method == "joint":
        context.report(0, "Learning all maps together")
        shares = optimise(problem.diagrams, {})
    else:
        learned = []
        for number, diagram in enumerate(problem.diagrams):
            context.report(number / len(problem.diagrams), f"Learning {diagram.name}")
            learned.append(optimise([diagram], shares if options.method == "sequential" else {}))
            shares = {
                at: np.mean([np.asarray(part[at]) for part in learned if at in part], axis=0)
                for at in set().union(*learned)
            }

    best = int(np.argmin(_merit(*_arguments(problem.diagrams), shares)))
    maps = [
        round_map(target, np.asarray(shares[at])[best])
        if at in shares
        else round_map(target, np.zeros((target.size, len(target.space))))
        for at, target in enumerate(problem.targets)
    ]
    return Solution(maps, optimal=bool(problem.errors(maps).max() == 0))


def _require_affordable(problem: Problem, options: AbstractionOptions, context: Context) -> None:
    sizes = [sum(d.low.shape) * sum(d.high.shape) for d in problem.diagrams]
    remedy = "Use a smaller ensemble, or the method search."
    require_at_most(options.ensemble * sum(sizes), _MOST_WEIGHTS, "relaxed map entries", remedy)
    products = sum(d.low.size * d.high.shape[1] for d in problem.diagrams)
    context.afford(
        options.steps * options.ensemble * products / 1e11, f"Take fewer steps. {remedy}"
    )


def _arguments(diagrams: list[Diagram]) -> tuple[Sides, list[tuple[Any, ...]]]:
    sides = tuple((d.do, d.on) for d in diagrams)
    return sides, [(d.low, d.high, d.counts[:, None], d.weight) for d in diagrams]


def _fit(sides: Sides, tables: list[tuple[Any, ...]], shares: Shares) -> Any:
    """The weighted sum of transposed fits: over interventions first, then the worst outcome."""
    total = 0.0
    for (do, on), (low, high, counts, weight) in zip(sides, tables, strict=True):
        coarsened = low @ reduce(jnp.kron, [shares[at] for at in on])
        expected = reduce(jnp.kron, [shares[at] for at in do]) @ high
        middle = jnp.log((coarsened + expected) / 2 + _GUARD)
        terms = sum(path * (jnp.log(path + _GUARD) - middle) for path in (coarsened, expected))
        total += weight * jnp.sqrt(jnp.maximum((counts * terms).sum(axis=0).max() / 2, 1e-12))
    return total


def _penalty(shares: Shares) -> Any:
    return sum((1 - share.max(axis=0)).sum() for share in shares.values())


@partial(jax.jit, static_argnums=0)
def _merit(sides: Sides, tables: list[tuple[Any, ...]], shares: Shares) -> Any:
    def of_one_start(own: Shares) -> Any:
        return _fit(sides, tables, own) / len(sides) + _penalty(own) / len(own)

    return jax.vmap(of_one_start)(shares)


@partial(jax.jit, static_argnums=0)
def _optimise(
    sides: Sides,
    tables: list[tuple[Any, ...]],
    logits: Shares,
    frozen: Shares,
    settings: dict[str, Any],
) -> Shares:
    adam = optax.adam(settings["learning_rate"])

    def relaxed(weights: Shares) -> Shares:
        return {at: jax.nn.softmax(own / settings["temperature"]) for at, own in weights.items()}

    def loss(weights: Shares, fixed: Shares) -> Any:
        shares = relaxed(weights)
        fit = settings["fit_weight"] * _fit(sides, tables, fixed | shares)
        return fit + settings["surjectivity_penalty"] * _penalty(shares)

    def step(_: int, carried: tuple[Shares, Any]) -> tuple[Shares, Any]:
        weights, state = carried
        updates, state = adam.update(jax.vmap(jax.grad(loss))(weights, frozen), state)
        return optax.apply_updates(weights, updates), state

    return relaxed(jax.lax.fori_loop(0, settings["steps"], step, (logits, adam.init(logits)))[0])
