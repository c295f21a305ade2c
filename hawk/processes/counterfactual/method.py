"""The `counterfactual` process."""

from dataclasses import replace
from typing import Any

import numpy as np

from hawk.core.context import Context
from hawk.core.finding import Finding
from hawk.core.threads import serial_algebra
from hawk.core.wording import listed
from hawk.processes.counterfactual import tables
from hawk.processes.counterfactual.answer import WORLDS, Answer, Effect, described, has_mean
from hawk.processes.counterfactual.cases import answer_cases
from hawk.processes.counterfactual.cautions import missing_links
from hawk.processes.counterfactual.effect import average_effect
from hawk.processes.counterfactual.links import StatedLinks
from hawk.processes.counterfactual.model import Discrete
from hawk.processes.counterfactual.options import CounterfactualOptions
from hawk.processes.counterfactual.question import Change, change_of
from hawk.processes.counterfactual.samples import fitted_study, given_study
from hawk.processes.counterfactual.series import read_if_series, series_study
from hawk.processes.counterfactual.storyline import answer_storyline
from hawk.processes.counterfactual.study import Study
from hawk.processes.counterfactual.summary import summary


def run(options: CounterfactualOptions, context: Context) -> Finding:
    # An impossible world has the weight log 0, and undefined values are caught where they matter.
    with serial_algebra(), np.errstate(all="ignore"):
        context.report(0, "Reading the model and the data")
        study = _study(options, context.part(0.05, 0.3))
        question, in_time = study.question, study.timeline is not None
        changes = {
            name: change_of(study.model[name], statement, in_time)
            for name, statement in question.intervention.items()
        }
        effect = None
        if question.treatment:
            effect = average_effect(study, question.treatment, options, context.part(0.3, 0.6))
            changes = changes or {question.treatment: _implied(study, effect)}
        rest = context.part(0.6 if effect else 0.3, 1)
        if in_time:
            answer = answer_storyline(study, changes, options.seed, rest)
        else:
            answer = answer_cases(study, changes, options, rest)
        answer.effect = effect
        study.warnings += missing_links(study.fit) if study.fit else []
        return _finding(answer, bool(options.intervention or options.evidence))


def _study(options: CounterfactualOptions, context: Context) -> Study:
    if options.model is not None:
        return given_study(options)
    links = StatedLinks(options)
    if pieces := read_if_series(options, links):
        return series_study(pieces, options, links, context)
    return fitted_study(options, links, context)


def _implied(study: Study, effect: Effect) -> Change:
    """The intervention to show when only the average effect was asked for."""
    treated = effect.treated
    if (
        study.timeline
        and effect.is_per_unit
        and not isinstance(study.model[treated.name], Discrete)
    ):
        step = float(f"{(treated(None) - effect.control(None)) / 2:.1g}")
        return replace(treated, sign="+", value=step, text=f"{step:g}")
    return treated


def _finding(answer: Answer, has_intervention: bool) -> Finding:
    study = answer.study
    made = {
        "distributions": tables.distributions_table(answer),
        "effect": tables.effect_table(answer),
        "cases": tables.cases_table(answer),
        "mechanisms": tables.mechanisms_table(study),
        "scores": tables.scores_table(study.scoring or study),
    }
    values: dict[str, Any] = {
        world: {n: described(node, getattr(answer, world)[n]) for n, node in study.model.items()}
        for world in WORLDS
    }
    values |= {
        "intervention": [*map(str, answer.changes.values())],
        "change": {n: answer.change(n) for n in answer.affected if has_mean(study.model[n])},
        "effect": next(iter(made["effect"].to_dict("records")), None),
        "storyline": made["cases"].to_dict("list") if answer.kind == "storyline" else None,
        "diagnostics": answer.diagnostics | {"losses": answer.losses},
        "mechanisms": made["mechanisms"].set_index("variable").to_dict("index"),
        "scores": made["scores"].set_index("variable").to_dict("index"),
    }
    discrete = [node for n in answer.affected if isinstance(node := study.model[n], Discrete)]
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
        summary=summary(answer, has_intervention),
        answer=values,
        data=study.record,
        tables=made,
        warnings=list(dict.fromkeys(study.warnings)),
        resolved=resolved,
        empty=[] if len(answer.losses) else ["loss"],
        details=answer,
    )
