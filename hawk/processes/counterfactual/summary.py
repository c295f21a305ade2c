"""The answer in plain words."""

import math

import networkx as nx
import numpy as np

from hawk.core.wording import counted, listed
from hawk.processes.counterfactual.answer import Answer, Effect, shares
from hawk.processes.counterfactual.model import Discrete, words_of


def rounded(value: float, scale: float) -> str:
    """With as many digits as it takes to show two of `scale`, and four to seven in all."""
    if not value:
        return "0"
    digits = 2 + math.floor(math.log10(abs(value))) - math.floor(math.log10(abs(scale or value)))
    return f"{float(f'{value:.{min(max(digits, 4), 7)}g}'):.7g}"


def summary(answer: Answer, has_intervention: bool) -> str:
    sentences = [_of_effect(answer, answer.effect)] if answer.effect else []
    if has_intervention:
        sentences.append(_of_change(answer))
    question = answer.study.question
    if not any(nx.has_path(answer.study.graph, n, question.outcome) for n in question.changed):
        sentences.append(
            f"That follows from the graph, which has no path from "
            f"{listed(question.changed, last='or')} to {question.outcome}."
        )
    return " ".join(sentences)


def _units(answer: Answer) -> str:
    units = answer.study.record.units.get(answer.study.question.outcome)
    return f" {units}" if units else ""


def _subject(answer: Answer) -> str:
    """What a mean of the outcome is a mean of."""
    name = answer.study.question.outcome
    words = words_of(answer.study.model[name])
    return f"the chance that {name} is {words[1]}" if words else name


def _spread(answer: Answer, draws: np.ndarray) -> str:
    node, units = answer.study.model[answer.study.question.outcome], _units(answer)
    if isinstance(node, Discrete) and (node.words or len(node.levels) == 2):
        chances = sorted(shares(node, draws).items(), key=lambda item: -item[1])
        return listed((f"{state} ({p:.1%})" for state, p in chances if p), most=4, last="or")
    mean, sd = float(draws.mean()), float(draws.std())
    if answer.kind in ("rows", "storyline"):
        return f"{rounded(mean, sd)}{units} on average"
    if sd <= 1e-9 * abs(mean):
        return f"{mean:.6g}{units}"
    return f"{rounded(mean, sd)} ± {sd:.3g}{units}"


def _of_change(answer: Answer) -> str:
    name, change = answer.study.question.outcome, listed(answer.changes.values())
    was, would, anyone = (
        _spread(answer, world[name])
        for world in (answer.factual, answer.counterfactual, answer.interventional)
    )
    if answer.kind == "no evidence":
        return (
            f"With {change}, {name} is {anyone}, against {was} otherwise. No evidence was given, "
            "so the counterfactual is the plain intervention."
        )
    where = {
        "case": "in this case",
        "rows": f"in the {counted(len(answer.labels), 'test row')}",
        "storyline": f"from {answer.labels[0]} to {answer.labels[-1]}",
    }[answer.kind]
    text = f"With {change}, {name} would have been {would} {where}, where it was {was}."
    if name in answer.intervals:
        low, high = answer.intervals[name]
        text += (
            f" The change in {_subject(answer)} is {answer.change(name)['estimate']:+.4g} "
            f"(95% interval of the fit: {low:.4g} to {high:.4g})."
        )
    if answer.kind == "case":
        text += f" The plain intervention, which ignores the evidence, gives {anyone}."
    return text


def _of_effect(answer: Answer, effect: Effect) -> str:
    name, study = effect.treated.name, answer.study
    if effect.is_per_unit:
        action = f"one unit more of {name}, between its quartiles,"
    else:
        action = f"setting {name} to {effect.treated.text} rather than {effect.control.text}"
    estimate, low, high = (
        rounded(
            value, effect.high - effect.low if effect.high - effect.low > 1e-9 * abs(value) else 0
        )
        for value in (effect.estimate, effect.low, effect.high)
    )
    interval = f" (95% {'interval' if study.fit else 'Monte Carlo interval'} {low} to {high})"
    return (
        f"{'If kept up' if study.timeline else 'On average'}, {action} changes {_subject(answer)} "
        f"by {estimate}{_units(answer)}{interval * (low != high)}. Taken at face value, "
        f"{'the data' if study.fit else 'rows from the model'} would suggest "
        f"{effect.unadjusted:.4g}."
    )
