"""Storylines: run a period again, with the same noises, while a driver is held elsewhere."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import networkx as nx
import numpy as np

from hawk.core.context import Context
from hawk.core.errors import InputError
from hawk.core.limits import require_at_most
from hawk.core.wording import counted
from hawk.processes.counterfactual.cautions import beyond_range
from hawk.processes.counterfactual.fitting import FittedModel
from hawk.processes.counterfactual.model import Discrete, Values
from hawk.processes.counterfactual.question import Change
from hawk.processes.counterfactual.result import AbductionDiagnostics
from hawk.processes.counterfactual.study import Study, StudyPeriod, Timeline
from hawk.processes.counterfactual.worlds import INTERVAL, CounterfactualDetails

MOST_VALUES = 30_000_000  # time steps × variables × refits
_RUNAWAY = 1e6  # standard deviations

type Hold = Callable[[int, Any], Any]  # the time step and the factual value -> the value held


def holding(change: Change, period: StudyPeriod, fit: FittedModel, has_baseline: bool) -> Hold:
    """A change in the user's units, as the model sees it."""
    baseline = period.baseline[change.name]
    if change.value is None:
        usual = 0.0 if has_baseline else np.nanmean(fit.train.columns[change.name])
        return lambda step, was: usual
    return lambda step, was: change(was + baseline[step]) - baseline[step]


def run_again(
    fit: FittedModel,
    timeline: Timeline,
    observed: Values,
    plans: Sequence[Mapping[str, Hold]],
    is_last_fresh: bool,
    random: np.random.Generator,
    context: Context,
) -> tuple[Values, Values]:
    """Steps × worlds × refits, the factual world first and then one for each plan; and the noises.

    Each refit solves for its own noises. A missing value is drawn from its mechanism.
    """
    model = fit.refitted(name for name in fit.model if name in observed)
    steps, lead = len(next(iter(observed.values()))), timeline.train.lead
    remedy = "Shorten the period, use a smaller graph or lower refits."
    size = steps * len(model) * fit.refits
    require_at_most(size, MOST_VALUES, "time steps × variables × refits", remedy)
    paths = {name: np.empty((steps, 1 + len(plans), fit.refits)) for name in model}
    noises = {name: np.full((steps, fit.refits), np.nan) for name in model}
    for name, path in paths.items():
        seen = fit.mechanisms[name].rows[name]
        start = observed[name][:lead, None]
        path[:lead] = np.where(np.isnan(start), random.choice(seen, fit.refits), start)[:, None]
    for step in range(lead, steps):
        if step % 200 == 0:
            context.report(step / steps, "Running the period again")
        for name, node in model.items():
            sources = {label: timeline.lagged[label] for label in node.parents}
            parents = {label: paths[own][step - lag] for label, (own, lag) in sources.items()}
            noise = node.draw_noise(random, paths[name].shape[1:])
            was, shared = observed[name][step], len(noise) - is_last_fresh
            if np.isfinite(was):
                factual = {label: own[0] for label, own in parents.items()}
                noise[0] = noises[name][step] = node.noise_given(factual | {name: was}, random)
            noise[:shared] = noise[0]
            now = paths[name][step]
            now[:] = node.value(parents, noise)
            if np.isfinite(was):
                now[:shared] += was - now[0]  # undoes the rounding of solving for the noise
            for world, plan in enumerate(plans, 1):
                if name in plan:
                    now[world] = plan[name](step, now[0])
    for name, path in paths.items():
        seen = fit.mechanisms[name].rows[name]
        if not (abs(path - seen.mean()) < _RUNAWAY * seen.std()).all():
            raise InputError(
                f"'{name}' runs away in the fitted model. Hold the driver nearer to its observed "
                "values, set mechanisms to linear, or give series that have no trend.",
                "intervention",
            )
    return paths, noises


def answer_storyline(
    study: Study, changes: dict[str, Change], seed: int, context: Context
) -> CounterfactualDetails:
    fit, timeline = study.fit, study.timeline
    assert fit is not None and timeline is not None
    period, has_baseline = timeline.test, bool(study.record.removed)
    plan = {name: holding(change, period, fit, has_baseline) for name, change in changes.items()}
    random = np.random.default_rng(seed)
    paths, noises = run_again(fit, timeline, period.values, [plan, plan], True, random, context)
    following = {later for name in changes for later in nx.descendants(study.graph, name)}
    affected = [name for name in study.model if name in following and name not in changes]
    for name in [*changes, *affected]:
        if not isinstance(study.model[name], Discrete):
            what = "the anomaly of " if has_baseline else ""
            study.warnings += beyond_range(fit, name, paths[name][period.real, 1], what)
    gaps = sum(int(np.isnan(own[period.lead :]).sum()) for own in period.values.values())
    if gaps:
        study.record.notes.append(
            f"The storyline's period lacks {counted(gaps, 'value')}, drawn from the model given "
            "the steps before."
        )
    factual, counterfactual, interventional = (
        {
            n: own[period.real, at] + period.baseline[n][period.real, None]
            for n, own in paths.items()
        }
        for at in range(3)
    )
    details = CounterfactualDetails(
        study,
        changes,
        "storyline",
        [period.axis.frequency.text(step) for step in period.axis.steps.tolist()],
        factual,
        counterfactual,
        interventional,
        {name: own[period.real] for name, own in noises.items()},
        affected,
        AbductionDiagnostics("exact", len(period.real), fit.refits, fit.refits, None, []),
    )
    for name in affected:
        low, high = np.quantile((counterfactual[name] - factual[name]).mean(0), INTERVAL)
        details.intervals[name] = low, high
    return details
