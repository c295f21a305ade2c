"""Abduction: sample all variables from their posterior, given the evidence."""

from dataclasses import dataclass

import numpy as np

from hawk.core.context import Context
from hawk.processes.counterfactual.gaussians import Gaussians, closed_form, modes
from hawk.processes.counterfactual.latents import Latents
from hawk.processes.counterfactual.model import Model, Values, completed
from hawk.processes.counterfactual.options import CounterfactualOptions
from hawk.processes.counterfactual.result import AbductionMethod

METHODS = ("exact", "closed form", "guide")  # from the cheapest up
_MOST_WEIGHED = 4_000_000  # free noises drawn for importance weights, in one batch
_MOST_GUIDES = 1024  # cases × combinations in one batch
_MOST_ROUNDS = 25


@dataclass
class Posterior:
    worlds: Values  # possible cases × draws
    log_evidence: np.ndarray  # of every case; minus infinity for an impossible one
    effective_size: np.ndarray  # of the possible cases
    method: AbductionMethod
    losses: np.ndarray


@dataclass
class _Picked:
    """For each case and draw, a combination of hidden states and the free noises."""

    combination: np.ndarray
    z: np.ndarray
    log_evidence: np.ndarray
    effective_size: np.ndarray
    method: AbductionMethod
    losses: np.ndarray


def abduce(
    model: Model,
    evidence: Values,
    shape: tuple[int, int],
    options: CounterfactualOptions,
    random: np.random.Generator,
    context: Context,
) -> Posterior:
    """Cases × draws, for cases in which the same variables were seen."""
    (cases, draws), latents = shape, Latents(model, evidence)
    size = max(1, _MOST_GUIDES * (1 if latents.free else 64) // len(latents.combinations))
    parts = []
    for first in range(0, cases, size):
        context.report(first / cases, "Inferring the noises from the evidence")
        own, count = {n: v[first : first + size] for n, v in evidence.items()}, cases - first
        parts.append(_pick(latents, own, (min(size, count), draws), options, random))
    combination, z, log_evidence, effective_size = (
        np.concatenate([getattr(part, key) for part in parts])
        for key in ("combination", "z", "log_evidence", "effective_size")
    )
    possible = np.isfinite(log_evidence)
    states = np.moveaxis(latents.combinations[combination[possible]], -1, 0)
    given = {name: column[possible, None] for name, column in evidence.items()}
    known, _ = latents.filled(given | dict(zip(latents.states, states, strict=True)), z[possible])
    worlds = completed(model, known, random, (int(possible.sum()), draws))
    hardest = max(parts, key=lambda part: METHODS.index(part.method))
    return Posterior(worlds, log_evidence, effective_size[possible], hardest.method, hardest.losses)


def _pick(
    latents: Latents,
    evidence: Values,
    shape: tuple[int, int],
    options: CounterfactualOptions,
    random: np.random.Generator,
) -> _Picked:
    (cases, draws), count = shape, len(latents.combinations)
    given, batch = latents.given(evidence, cases), cases * count
    z = random.standard_normal((*shape, len(latents.free)))
    method: AbductionMethod
    if not latents.free:
        method, log_weights = "exact", latents.log_joint(given, np.zeros((batch, 0)))
    elif options.inference == "auto" and (found := closed_form(latents, given, batch, random)):
        method, (posterior, log_weights) = "closed form", found
    else:
        return _pick_by_guide(latents, given, shape, options, random)
    weights, log_evidence = _normalised(log_weights.reshape(cases, count))
    combination = _resampled(weights, draws, random)
    if latents.free:
        for case, own in enumerate(combination):
            for at in np.unique(own):
                z[case, own == at] = posterior[case * count + at].at(z[case, own == at])
    return _Picked(combination, z, log_evidence, np.full(cases, draws), method, np.zeros(0))


def _pick_by_guide(
    latents: Latents,
    given: Values,
    shape: tuple[int, int],
    options: CounterfactualOptions,
    random: np.random.Generator,
) -> _Picked:
    from hawk.processes.counterfactual.guide import fit_guides

    (cases, draws), count, size = shape, len(latents.combinations), len(latents.free)
    batch = cases * count
    starts = modes(latents, given, (8 if batch <= 64 else 4, batch), random)
    guides, losses = fit_guides(latents, given, starts, options.steps, options.seed)
    # A guide is too narrow more often than too wide, and may miss a mode altogether. The widened
    # starts and the prior keep every weight bounded.
    prior = Gaussians(np.zeros((batch, size)), np.tile(np.eye(size), (batch, 1, 1)))
    proposals = [guides[at] for at in range(len(guides.mean))]
    proposals += [
        Gaussians(starts.mean[at], 2 * starts.root[at]) for at in (0, len(proposals) // 2)
    ]
    proposals += [prior, Gaussians(prior.mean, 2.5 * prior.root)]
    room = _MOST_WEIGHED // (batch * size * len(proposals))
    each = max(min(2 * draws // len(proposals), room), 8)
    pool, logs = [], []
    for _ in range(min(max(room // each, 1), _MOST_ROUNDS)):
        z = np.concatenate([q.at(random.standard_normal((each, batch, size))) for q in proposals])
        mixture = np.logaddexp.reduce([q.log_density(z) for q in proposals]) - np.log(
            len(proposals)
        )
        pool.append(z)
        logs.append(latents.log_joint(given, z) - mixture)
        weights, log_total = _normalised(np.concatenate(logs).T.reshape(cases, -1))
        effective_size = 1 / (weights**2).sum(-1)
        if (np.isfinite(log_total) & (effective_size >= draws)).all():
            break
    z = np.concatenate(pool)
    combination, draw = np.divmod(_resampled(weights, draws, random), len(z))
    picked = z[draw, np.arange(cases)[:, None] * count + combination]
    log_evidence = log_total - np.log(len(z))
    return _Picked(
        combination, picked, log_evidence, effective_size.clip(max=draws), "guide", losses
    )


def _normalised(log_weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's weights, and the log of their sum. A row with no weight at all gets equal ones."""
    top = log_weights.max(-1, keepdims=True)
    weights = np.where(np.isfinite(top), np.exp(log_weights - top), 1.0)
    total = weights.sum(-1, keepdims=True)
    return weights / total, (top + np.log(total))[:, 0]


def _resampled(weights: np.ndarray, draws: int, random: np.random.Generator) -> np.ndarray:
    """Systematic resampling, which keeps each share to within one draw. Then shuffled."""
    if weights.shape[1] == 1:
        return np.zeros((len(weights), draws), int)
    marks = (np.arange(draws) + random.random((len(weights), 1))) / draws
    ends = weights.cumsum(-1)
    picks = [np.searchsorted(own, at * own[-1]) for own, at in zip(ends, marks, strict=True)]
    return random.permuted(picks, axis=1)
