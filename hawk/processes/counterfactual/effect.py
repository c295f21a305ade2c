"""The average treatment effect: simulate both treatments with shared noises, and compare."""

from dataclasses import replace

import networkx as nx
import numpy as np

from hawk.core.context import Context
from hawk.core.errors import InputError
from hawk.core.wording import listed
from hawk.processes.counterfactual.cautions import beyond_range, unsupported
from hawk.processes.counterfactual.fitting import FittedModel, complete
from hawk.processes.counterfactual.model import (
    Discrete,
    Model,
    Values,
    ancestors,
    completed,
    noises_given,
    reached,
    replayed,
)
from hawk.processes.counterfactual.options import CounterfactualOptions
from hawk.processes.counterfactual.question import Change, state_names, value_of
from hawk.processes.counterfactual.result import AverageEffect
from hawk.processes.counterfactual.storyline import holding, run_again
from hawk.processes.counterfactual.study import Study, Timeline
from hawk.processes.counterfactual.worlds import INTERVAL, has_mean

_ROUNDS = 10  # of draws behind the estimate, where each refit gets one
_LONG_RUN = 1000  # time steps, of which the first half is spin-up

type Pair = tuple[Change, Change]


def average_effect(
    study: Study, treatment: str, options: CounterfactualOptions, context: Context
) -> tuple[AverageEffect, Pair, np.ndarray]:
    """The effect, the control and treated settings, and the effect under each refit."""
    outcome, random = study.question.outcome, np.random.default_rng([options.seed, 1])
    if not has_mean(study.model[outcome]):
        raise InputError(
            f"'{outcome}' has several states of text, and so no average. Choose another outcome, "
            "or give an intervention to see the chance of each state.",
            "outcome",
        )
    fit = study.fit
    rows = fit.train.columns if fit else completed(study.model, {}, random, (options.draws,))
    pair, is_per_unit = _compared(study, treatment, rows[treatment], options.treatment_values)
    refits = np.zeros(0)
    if fit is None:
        differences = [
            _of_given(study.model, pair, outcome, options, random) for _ in range(_ROUNDS)
        ]
        estimate, error = np.mean(differences), np.std(differences) / np.sqrt(np.size(differences))
        ends = estimate + 1.96 * error * np.array([-1, 1])
    else:
        if study.timeline:
            refits = _long_run(study, fit, study.timeline, pair, is_per_unit, random, context)
        else:
            refits = _of_fitted(study, fit, pair, options.draws, random, context)
        estimate, refits = refits[0], refits[1:]
        ends = np.quantile(refits, INTERVAL)
    values = [change(None) for change in pair]
    unit = values[1] - values[0] if is_per_unit else 1
    both, _ = complete(rows, [treatment, outcome])
    unadjusted = _unadjusted(both[treatment], both[outcome], values, study.model[treatment])
    low, high = (ends / unit).tolist()
    effect = AverageEffect(
        treatment=treatment,
        control=pair[0].text,
        treated=pair[1].text,
        per_unit=is_per_unit,
        estimate=float(estimate / unit),
        low=low,
        high=high,
        unadjusted=float(unadjusted / unit),
    )
    return effect, pair, refits / unit


def _compared(study: Study, name: str, seen: np.ndarray, typed: list[str]) -> tuple[Pair, bool]:
    """The control and the treated value, and whether the effect is to be per unit."""
    node, seen = study.model[name], seen[np.isfinite(seen)]
    if not typed and isinstance(node, Discrete) and (node.words or len(node.levels) == 2):
        typed = state_names(node)
        if typed[2:]:
            raise InputError(
                f"'{name}' has the states {listed(typed)}. Name the two to compare in "
                "treatment_values, the control first.",
                "treatment_values",
            )
    if typed:
        one, other = (Change(name, "", value_of(node, t, "treatment_values"), t) for t in typed)
        return (one, other), False
    ends = np.quantile(seen, [0.25, 0.75], method="inverted_cdf")
    ends = ends if np.ptp(ends) else np.array([seen.min(), seen.max()])
    if not np.ptp(ends):
        raise InputError(
            f"'{name}' never varies. Name the values to compare in treatment_values.",
            "treatment_values",
        )
    one, other = (Change(name, "", end, f"{end:.4g}") for end in ends.tolist())
    return (one, other), True


def _unadjusted(x: np.ndarray, y: np.ndarray, values: list[float], node: object) -> float:
    """The unadjusted association: a difference of means, or else by linear regression."""
    if isinstance(node, Discrete) and np.isin(values, x).all():
        return y[x == values[1]].mean() - y[x == values[0]].mean()
    return np.cov(x, y, bias=True)[0, 1] / np.var(x) * (values[1] - values[0])


def _arms(model: Model, rows: Values, noises: Values, pair: Pair) -> list[Values]:
    return [replayed(model, rows, noises, {change.name: change}) for change in pair]


def _of_given(
    model: Model,
    pair: Pair,
    outcome: str,
    options: CounterfactualOptions,
    random: np.random.Generator,
) -> np.ndarray:
    model = {name: model[name] for name in ancestors(model, [outcome])}
    rows = completed(model, {}, random, (options.draws,))
    control, treated = _arms(model, rows, noises_given(model, rows, random), pair)
    return treated[outcome] - control[outcome]


def _of_fitted(
    study: Study,
    fit: FittedModel,
    pair: Pair,
    draws: int,
    random: np.random.Generator,
    context: Context,
) -> np.ndarray:
    """The estimate, then each refit's.

    Only what lies between treatment and outcome is simulated. The rest comes from the training
    rows, so that a poor model of the confounders themselves does no harm.
    """
    treatment, outcome = pair[0].name, study.question.outcome
    causes = ancestors(fit.model, [outcome])
    between = [name for name in reached(fit.model, [treatment]) if name in causes]
    if not between:
        return np.zeros(fit.refits)
    inputs = {parent for name in between for parent in fit.model[name].parents} - set(between)
    columns, positions = complete(fit.train.columns, inputs)
    if not len(positions):
        raise InputError(
            f"No training row has all of {listed(sorted(inputs))}. Give rows that do.",
            "dataset_train",
        )
    order, model = random.permutation(len(positions)), {treatment: fit.model[treatment]}
    model |= {name: fit.model[name] for name in between}
    # Each row equally often, if they are fewer than the draws.
    size = len(order) * (draws // len(order)) or draws
    means = []
    for start in range(0, max(_ROUNDS * size, len(order)), size):
        picked = order[np.arange(start, start + size) % len(order)]
        rows = {name: column[picked] for name, column in columns.items()}
        noises = {name: model[name].draw_noise(random, (size,)) for name in between}
        arms = _arms(model, rows, noises, pair)
        means.append(np.mean(arms[1][outcome] - arms[0][outcome]))
    for arm in arms:
        study.warnings += unsupported(fit, between, rows, arm)
    effects = np.zeros(fit.refits)
    for refit in range(fit.refits):
        context.report(refit / fit.refits, "Fitting again, for the effect's interval")
        control, treated = _arms(model | fit.refitted(between, refit), rows, noises, pair)
        weights = fit.weights(refit)[positions[picked]]
        effects[refit] = np.average(treated[outcome] - control[outcome], weights=weights)
    return effects - effects[0] + np.mean(means)


def _long_run(
    study: Study,
    fit: FittedModel,
    timeline: Timeline,
    pair: Pair,
    is_per_unit: bool,
    random: np.random.Generator,
    context: Context,
) -> np.ndarray:
    """The lasting effect of holding the treatment, over the end of the training period."""
    treatment, outcome, period = pair[0].name, study.question.outcome, timeline.train
    names = [outcome, treatment, *nx.ancestors(study.graph, outcome)]
    names += nx.ancestors(study.graph, treatment)
    last = np.s_[-(_LONG_RUN + period.lead) :]
    # The quartiles are those of the anomalies already.
    own = period.baseline[treatment][last]
    baseline = {treatment: np.zeros_like(own) if is_per_unit else own}
    period = replace(period, values={n: period.values[n][last] for n in names}, baseline=baseline)
    plans = [{treatment: holding(change, period, fit, False)} for change in pair]
    paths, _ = run_again(fit, timeline, period.values, plans, False, random, context)
    settled = np.s_[(len(period) + period.lead) // 2 :]
    what = "the anomaly of " if study.record.removed else ""
    study.warnings += beyond_range(fit, treatment, paths[treatment][settled, 1:], what)
    return (paths[outcome][settled, 2] - paths[outcome][settled, 1]).mean(0)
