"""The `counterfactual` process."""

from dataclasses import replace

import numpy as np

from hawk.core.context import Context
from hawk.core.finding import Finding
from hawk.core.threads import serial_algebra
from hawk.core.wording import listed
from hawk.processes.counterfactual import tables
from hawk.processes.counterfactual.cases import answer_cases
from hawk.processes.counterfactual.cautions import missing_links
from hawk.processes.counterfactual.effect import Pair, average_effect
from hawk.processes.counterfactual.links import StatedLinks
from hawk.processes.counterfactual.model import Discrete, Values
from hawk.processes.counterfactual.options import CounterfactualOptions
from hawk.processes.counterfactual.question import Change, change_of
from hawk.processes.counterfactual.result import (
    AverageEffect,
    CounterfactualAnswer,
    Marginal,
    MechanismScore,
    MechanismSummary,
    Storyline,
)
from hawk.processes.counterfactual.samples import fitted_study, given_study
from hawk.processes.counterfactual.series import read_if_series, series_study
from hawk.processes.counterfactual.storyline import answer_storyline
from hawk.processes.counterfactual.study import Study
from hawk.processes.counterfactual.summary import summary
from hawk.processes.counterfactual.worlds import (
    CounterfactualDetails,
    CounterfactualFinding,
    has_mean,
    marginal,
)


def run(options: CounterfactualOptions, context: Context) -> CounterfactualFinding:
    # An impossible world has the weight log 0, and undefined values are caught where they matter.
    with serial_algebra(), np.errstate(all="ignore"):
        context.report(0, "Reading the model and the data")
        study = _study(options, context.part(0.05, 0.3))
        question, in_time = study.question, study.timeline is not None
        changes = {
            name: change_of(study.model[name], statement, in_time)
            for name, statement in question.intervention.items()
        }
        effect, refits = None, np.zeros(0)
        if treatment := question.treatment:
            effect, pair, refits = average_effect(study, treatment, options, context.part(0.3, 0.6))
            changes = changes or {treatment: _implied(study, pair, effect.per_unit)}
        rest = context.part(0.6 if effect else 0.3, 1)
        if in_time:
            details = answer_storyline(study, changes, options.seed, rest)
        else:
            details = answer_cases(study, changes, options, rest)
        details.effect_refits = refits
        study.warnings += missing_links(study.fit) if study.fit else []
        return _finding(details, effect, bool(options.intervention or options.evidence))


def _study(options: CounterfactualOptions, context: Context) -> Study:
    if options.model is not None:
        return given_study(options)
    links = StatedLinks(options)
    if pieces := read_if_series(options, links):
        return series_study(pieces, options, links, context)
    return fitted_study(options, links, context)


def _implied(study: Study, pair: Pair, is_per_unit: bool) -> Change:
    """The intervention to show when only the average effect was asked for."""
    control, treated = pair
    if study.timeline and is_per_unit and not isinstance(study.model[treated.name], Discrete):
        step = float(f"{(treated(None) - control(None)) / 2:.1g}")
        return replace(treated, sign="+", value=step, text=f"{step:g}")
    return treated


def _finding(
    details: CounterfactualDetails, effect: AverageEffect | None, has_intervention: bool
) -> CounterfactualFinding:
    study, cases = details.study, tables.cases_table(details)

    def marginals(world: Values) -> dict[str, Marginal]:
        return {name: marginal(node, world[name]) for name, node in study.model.items()}

    answer = CounterfactualAnswer(
        factual=marginals(details.factual),
        counterfactual=marginals(details.counterfactual),
        interventional=marginals(details.interventional),
        intervention=[*map(str, details.changes.values())],
        change={n: details.change(n) for n in details.affected if has_mean(study.model[n])},
        effect=effect,
        storyline=Storyline(**cases.to_dict("list")) if details.kind == "storyline" else None,
        diagnostics=details.diagnostics,
        mechanisms=tables.mechanisms(study),
        scores=tables.scores(study.scoring or study),
    )
    discrete = [node for n in details.affected if isinstance(node := study.model[n], Discrete)]
    if discrete:
        study.record.notes.append(
            "Data cannot tell how the state of one case would have changed. Hawk assumes "
            + listed(
                f"a {tables.noise_in_words(node)} mechanism for {node.name}" for node in discrete
            )
            + ". The average effect does not depend on that."
        )
    resolved = {"outcome": study.question.outcome}
    if study.fit:
        resolved["rows"] = "series" if study.timeline else "samples"
    return Finding(
        summary=summary(details, effect, has_intervention),
        answer=answer,
        data=study.record,
        tables={
            "distributions": tables.distributions_table(details, answer),
            "effect": tables.effect_table(effect),
            "cases": cases,
            "mechanisms": tables.by_variable(MechanismSummary, answer.mechanisms),
            "scores": tables.by_variable(MechanismScore, answer.scores),
        },
        warnings=list(dict.fromkeys(study.warnings)),
        resolved=resolved,
        empty=[] if answer.diagnostics.losses else ["loss"],
        details=details,
    )
