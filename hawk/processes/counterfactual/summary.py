"""The answer in plain words."""

import math

import networkx as nx
import numpy as np

from hawk.core.wording import counted, listed
from hawk.processes.counterfactual.model import Discrete, words_of
from hawk.processes.counterfactual.result import AverageEffect
from hawk.processes.counterfactual.worlds import CounterfactualDetails, shares


def rounded(value: float, scale: float) -> str:
    """With as many digits as it takes to show two of `scale`, and four to seven in all."""
    if not value:
        return "0"
    digits = 2 + math.floor(math.log10(abs(value))) - math.floor(math.log10(abs(scale or value)))
    return f"{float(f'{value:.{min(max(digits, 4), 7)}g}'):.7g}"


def summary(
    details: CounterfactualDetails, effect: AverageEffect | None, has_intervention: bool
) -> str:
    sentences = [_of_effect(details, effect)] if effect else []
    if has_intervention:
        sentences.append(_of_change(details))
    question = details.study.question
    if not any(nx.has_path(details.study.graph, n, question.outcome) for n in question.changed):
        sentences.append(
            f"That follows from the graph, which has no path from "
            f"{listed(question.changed, last='or')} to {question.outcome}."
        )
    return " ".join(sentences)


def _units(details: CounterfactualDetails) -> str:
    units = details.study.record.units.get(details.study.question.outcome)
    return f" {units}" if units else ""


def _subject(details: CounterfactualDetails) -> str:
    """What a mean of the outcome is a mean of."""
    name = details.study.question.outcome
    words = words_of(details.study.model[name])
    return f"the chance that {name} is {words[1]}" if words else name


def _spread(details: CounterfactualDetails, draws: np.ndarray) -> str:
    node, units = details.study.model[details.study.question.outcome], _units(details)
    if isinstance(node, Discrete) and (node.words or len(node.levels) == 2):
        chances = sorted(shares(node, draws).items(), key=lambda item: -item[1])
        return listed((f"{state} ({p:.1%})" for state, p in chances if p), most=4, last="or")
    mean, sd = float(draws.mean()), float(draws.std())
    if details.kind in ("rows", "storyline"):
        return f"{rounded(mean, sd)}{units} on average"
    if sd <= 1e-9 * abs(mean):
        return f"{mean:.6g}{units}"
    return f"{rounded(mean, sd)} ± {sd:.3g}{units}"


def _of_change(details: CounterfactualDetails) -> str:
    name, change = details.study.question.outcome, listed(details.changes.values())
    was, would, anyone = (
        _spread(details, world[name])
        for world in (details.factual, details.counterfactual, details.interventional)
    )
    if details.kind == "no evidence":
        return (
            f"With {change}, {name} is {anyone}, against {was} otherwise. No evidence was given, "
            "so the counterfactual is the plain intervention."
        )
    where = {
        "case": "in this case",
        "rows": f"in the {counted(len(details.labels), 'test row')}",
        "storyline": f"from {details.labels[0]} to {details.labels[-1]}",
    }[details.kind]
    text = f"With {change}, {name} would have been {would} {where}, where it was {was}."
    if name in details.intervals:
        low, high = details.intervals[name]
        text += (
            f" The change in {_subject(details)} is {details.change(name).estimate:+.4g} "
            f"(95% interval of the fit: {low:.4g} to {high:.4g})."
        )
    if details.kind == "case":
        text += f" The plain intervention, which ignores the evidence, gives {anyone}."
    return text


def _of_effect(details: CounterfactualDetails, effect: AverageEffect) -> str:
    name, study = effect.treatment, details.study
    if effect.per_unit:
        action = f"one unit more of {name}, between its quartiles,"
    else:
        action = f"setting {name} to {effect.treated} rather than {effect.control}"
    estimate, low, high = (
        rounded(
            value, effect.high - effect.low if effect.high - effect.low > 1e-9 * abs(value) else 0
        )
        for value in (effect.estimate, effect.low, effect.high)
    )
    interval = f" (95% {'interval' if study.fit else 'Monte Carlo interval'} {low} to {high})"
    return (
        f"{'If kept up' if study.timeline else 'On average'}, {action} changes {_subject(details)} "
        f"by {estimate}{_units(details)}{interval if low != high else ''}. Taken at face value, "
        f"{'the data' if study.fit else 'rows from the model'} would suggest "
        f"{effect.unadjusted:.4g}."
    )
