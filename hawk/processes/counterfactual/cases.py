"""Counterfactuals of one case, or of every test row: abduction, action and prediction."""

import numpy as np

from hawk.core.context import Context
from hawk.core.errors import InputError
from hawk.core.wording import counted, listed
from hawk.processes.counterfactual.abduction import METHODS, Posterior, abduce
from hawk.processes.counterfactual.cautions import surprises, unsupported
from hawk.processes.counterfactual.fitting import FittedModel
from hawk.processes.counterfactual.latents import Latents
from hawk.processes.counterfactual.model import (
    Equation,
    Model,
    Values,
    ancestors,
    completed,
    noises_given,
    reached,
    replayed,
)
from hawk.processes.counterfactual.options import CounterfactualOptions
from hawk.processes.counterfactual.question import Change, statements, value_of
from hawk.processes.counterfactual.result import AbductionDiagnostics
from hawk.processes.counterfactual.study import Study
from hawk.processes.counterfactual.worlds import (
    INTERVAL,
    CounterfactualDetails,
    QueryKind,
    has_mean,
)

MOST_CASES = 20_000
_MOST_VALUES = 10_000_000  # cases × draws × variables
_MOST_GUIDED = 20  # patterns of missing values, each of which compiles its own guide
_LEAST_DRAWS = 20
_REFITTED_DRAWS = 2000


def answer_cases(
    study: Study, changes: dict[str, Change], options: CounterfactualOptions, context: Context
) -> CounterfactualDetails:
    model, random = study.model, np.random.default_rng(options.seed)
    # First, so that a fault of the model is not blamed on the evidence.
    anyone = completed(model, {}, random, (1, options.draws))
    interventional = replayed(model, anyone, noises_given(model, anyone, random), changes)
    kind: QueryKind = "case" if options.evidence else "rows" if study.test else "no evidence"
    if kind == "rows":
        posterior, positions = _of_rows(study, options, random, context.part(0, 0.5))
        labels = study.test_rows[positions].tolist()
        observed = [n for n, own in study.test.items() if np.isfinite(own[positions]).all()]
    else:
        seen = statements(options.evidence, list(model), "evidence")
        evidence = {n: np.array([value_of(model[n], s.text, "evidence")]) for n, s in seen.items()}
        posterior = abduce(
            model, evidence, (1, options.draws), options, random, context.part(0, 0.6)
        )
        if not len(posterior.effective_size):
            raise _impossible(model, list(evidence), options.evidence)
        labels, observed = [0], list(evidence)
    factual, affected = posterior.worlds, reached(model, changes)
    noises = noises_given(model, factual, random)
    counterfactual = replayed(model, factual, noises, changes)
    effective_size = float(posterior.effective_size.min())
    draws = factual[study.question.outcome].shape[1]
    log_evidence = posterior.log_evidence
    if kind == "rows" and study.is_copy is not None and study.is_copy.all():
        log_evidence = _held_out_evidence(study.scoring, options, random, context.part(0.5, 0.6))
    log_evidence = log_evidence[np.isfinite(log_evidence)]
    diagnostics = AbductionDiagnostics(
        method=posterior.method,
        cases=len(labels),
        draws=draws,
        effective_sample_size=effective_size,
        log_evidence=float(log_evidence.mean()) if len(log_evidence) else None,
        losses=posterior.losses.tolist(),
    )
    if effective_size < min(400, draws / 4):
        study.warnings.append(
            f"The effective sample size is only {effective_size:.0f}"
            f"{' in the worst row' if kind == 'rows' else ''}, so the answer is rough. The guides "
            "fit the posterior poorly: raise steps, or give evidence on more variables."
        )
    if kind == "case":
        study.warnings += surprises(model, noises, observed)
    plain = {
        n: noises[n]
        for n in study.record.variables
        if noises[n].ndim == 2 and type(model[n]) is not Equation
    }
    worlds = factual, counterfactual, interventional
    details = CounterfactualDetails(
        study, changes, kind, labels, *worlds, plain, affected, diagnostics
    )
    if study.fit:
        study.warnings += unsupported(study.fit, affected, factual, counterfactual)
        details.intervals = _intervals(study.fit, details, observed, context.part(0.6, 1))
    return details


def _held_out_evidence(
    scoring: Study | None,
    options: CounterfactualOptions,
    random: np.random.Generator,
    context: Context,
) -> np.ndarray:
    """The log evidence of test rows is a score, so it needs a model that was not fitted to them."""
    return _of_rows(scoring, options, random, context)[0].log_evidence if scoring else np.zeros(0)


def _impossible(model: Model, observed: list[str], typed: list[str]) -> InputError:
    solved = Latents(model, observed).solved_through
    exact = [name for name in observed if type(model[name]) is Equation and name not in solved]
    remedy = "Check the values against the model's ranges and probabilities."
    if exact:
        remedy += (
            f" '{exact[0]}' is an equation, and must match to nine digits; to observe it with "
            "noise, give it a distribution."
        )
    return InputError(
        f"The evidence {listed(typed)} is impossible under the model, or too rare to be drawn. "
        + remedy,
        "evidence",
    )


def _of_rows(
    study: Study, options: CounterfactualOptions, random: np.random.Generator, context: Context
) -> tuple[Posterior, np.ndarray]:
    """The posterior of the test rows that could be used, and their positions."""
    total, room = len(study.test_rows), _MOST_VALUES // len(study.model)
    count = min(total, MOST_CASES, room // _LEAST_DRAWS)
    draws = max(min(options.draws, min(10 * options.draws, room) // count), _LEAST_DRAWS)
    if count < total:
        study.warnings.append(f"Only the first {count:,} of {total:,} test rows are cases.")
    is_seen = np.column_stack([np.isfinite(column[:count]) for column in study.test.values()])
    patterns, which, sizes = np.unique(is_seen, axis=0, return_inverse=True, return_counts=True)
    parts: list[Posterior] = []
    positions, done = [], 0
    for at in np.argsort(-sizes, kind="stable"):
        if sum(part.method == "guide" for part in parts) == _MOST_GUIDED:
            study.warnings.append(
                f"Left out: {counted(count - done, 'test row')} with rare patterns of gaps."
            )
            break
        rows = np.flatnonzero(which == at)
        columns = zip(study.test.items(), patterns[at], strict=True)
        evidence = {name: column[rows] for (name, column), is_there in columns if is_there}
        share = context.part(done / count, (done := done + len(rows)) / count)
        parts.append(abduce(study.model, evidence, (len(rows), draws), options, random, share))
        positions.append(rows[np.isfinite(parts[-1].log_evidence)])
    used = np.concatenate(positions)
    if not len(used):
        raise _impossible(study.model, list(study.test), ["in every test row"])
    if len(used) < done:
        study.warnings.append(
            f"Left out as impossible under the model: {counted(done - len(used), 'test row')}."
        )
    order = np.argsort(used)
    hardest = max(parts, key=lambda part: METHODS.index(part.method))
    joined = Posterior(
        {name: np.concatenate([p.worlds[name] for p in parts])[order] for name in study.model},
        np.concatenate([part.log_evidence for part in parts]),
        np.concatenate([part.effective_size for part in parts]),
        hardest.method,
        hardest.losses,
    )
    return joined, used[order]


def _intervals(
    fit: FittedModel, details: CounterfactualDetails, observed: list[str], context: Context
) -> dict[str, tuple[float, float]]:
    """Replay some of the same worlds under each refit, reweighted by how likely it makes them."""
    names = [name for name in details.affected if has_mean(fit.model[name])]
    if not names:
        return {}
    cases = len(details.labels)
    some = np.s_[:: -(-cases // _REFITTED_DRAWS), : max(_REFITTED_DRAWS // cases, 4)]
    worlds: Values = {name: own[some] for name, own in details.factual.items()}
    relevant = ancestors(fit.model, [*details.affected, *observed])
    weighed = [n for n in relevant if not {n, *fit.model[n].parents} <= set(observed)]
    changes = np.zeros((fit.refits, len(names)))
    for refit in range(fit.refits):
        context.report(refit / fit.refits, "Fitting again, for the intervals")
        following = fit.refitted(details.affected, refit)
        noises = noises_given(following, worlds, np.random.default_rng(0))
        changed = replayed(fit.model | following, worlds, noises, details.changes)
        logs = np.zeros(worlds[names[0]].shape)
        logs += sum(node.log_density(worlds) for node in fit.refitted(weighed, refit).values())
        if refit == 0:
            own_logs = logs
        weights = np.exp(logs - own_logs - (logs - own_logs).max(-1, keepdims=True))
        weights /= weights.sum(-1, keepdims=True) * len(weights)
        changes[refit] = [(weights * (changed[name] - worlds[name])).sum() for name in names]
    ends = np.quantile(changes[1:] - changes[0], INTERVAL, axis=0)
    ends += [details.change(name).estimate for name in names]
    return {name: (low, high) for name, (low, high) in zip(names, ends.T.tolist(), strict=True)}
