"""The verdict in words."""

import numpy as np

from hawk.core.wording import counted, listed
from hawk.data.prepare.prepared import Prepared
from hawk.data.series.lagged import lags_in_words
from hawk.graph.causal_graph import CausalGraph
from hawk.processes.causal.verdict.result import Doubt, Driver, Formula, LagEffect, Verdict

_MOST_NAMES = 8
_VERBS = {"positive": "raises it", "negative": "lowers it", "mixed": "raises or lowers it"}
_DOUBTS: dict[Doubt, str] = {
    "same step": "{target} is predicted by {names}, but the data do not tell which is cause and "
    "which is effect.",
    "two-way": "{target} is predicted by {names}, but the reverse holds too: a feedback, a hidden "
    "common cause or a noisy instrument could do that.",
    "hidden cause": "{target} is predicted by {names}, but a hidden cause of both, or noise in "
    "the measurements, explains that better than a link does.",
    "collider": "{target} is predicted by {names}, but only beside other variables, which is no "
    "sign of a cause.",
    "differencing": "{target} is predicted by {names}, but follows only the changes and not the "
    "level, as a cause follows its effect when their clocks differ.",
}


def summary(data: Prepared, verdict: Verdict, graph: CausalGraph) -> str:
    target = data.names[data.target]
    return " ".join(
        [
            *_definitions(target, verdict),
            *(_drivers(target, verdict, data.step) or _no_driver(target, verdict, data)),
            *_neighbours(target, verdict, data.step),
            *_disagreements(verdict, graph),
            *_skill(verdict, "anomalies" if data.record.removed else "rows"),
        ]
    )


def _definitions(target: str, verdict: Verdict) -> list[str]:
    sentences = []
    if parts := [name for name in verdict.definitions if name not in verdict.running_means]:
        sums = [formula for formula in verdict.formulas if formula.weights]
        plainest = min(
            sums, key=lambda one: (one.has_constant, np.ptp(_rounded(one))), default=None
        )
        example = f" ({target} ≈ {_weighted_sum(plainest)})" if plainest else ""
        sentences.append(f"{target} can be computed from {listed(parts, _MOST_NAMES)}{example}.")
    if verdict.running_means:
        means = listed(verdict.running_means, 3)
        sentences.append(f"Running means of {target} are among the data: {means}.")
    if sentences:
        sentences.append("Definitions are not causes, so drivers were sought among the rest.")
    return sentences


def _rounded(formula: Formula) -> list[float]:
    return [float(f"{weight:.2g}") for weight in formula.weights or ()]


def _weighted_sum(formula: Formula) -> str:
    parts = [
        f"{'−' if weight < 0 else '+'} {'' if abs(weight) == 1 else f'{abs(weight):g} × '}{name}"
        for name, weight in zip(formula.names, _rounded(formula), strict=True)
    ]
    return " ".join(parts).removeprefix("+ ") + (" + a constant" if formula.has_constant else "")


def _drivers(target: str, verdict: Verdict, step: str) -> list[str]:
    causes = [one for one in verdict.drivers if one.direction == "causes"]
    described = [f"{driver.name} ({_effect(driver, step)})" for driver in causes]
    sentences = [f"{target} is driven by {listed(described, _MOST_NAMES)}."] if causes else []
    for doubt, sentence in _DOUBTS.items():
        doubted = [driver for driver in verdict.drivers if driver.doubt == doubt]
        if names := [f"{one.name} ({_effect(one, step)})" for one in doubted]:
            sentences.append(sentence.format(target=target, names=listed(names, _MOST_NAMES)))
    return sentences


def _effect(driver: Driver, step: str) -> str:
    """'1 month earlier; raises it', with a clause for each sign that it has."""
    links = [link for link in driver.links if link.is_clear] or driver.links
    lags: dict[str, list[int]] = {}
    for link in links:
        lags.setdefault(_verb(link), []).extend(link.lags)
    if len(lags) == 1:
        ((verb, own),) = lags.items()
        return f"{lags_in_words(own, step)}; {verb}"
    return "; ".join(f"{lags_in_words(own, step)} {verb}" for verb, own in lags.items())


def _verb(link: LagEffect) -> str:
    if link.seasons:
        clauses = [
            f"{verb} in {listed(seasons)}"
            for sign, verb in ((1, "raises it"), (-1, "lowers it"))
            if (seasons := [name for name, slope in link.seasons.items() if slope.sign == sign])
        ]
        if clauses:
            return ", ".join(clauses)
    if link.sign != "mixed" and link.slope * link.net < 0:
        return f"{_VERBS[link.sign]}, which only shortens the other effect"
    return _VERBS[link.sign]


def _no_driver(target: str, verdict: Verdict, data: Prepared) -> list[str]:
    count = len(data.features) - len(verdict.definitions)
    if not count:
        return ["No other candidate is left."]
    sentences = [
        f"No driver of {target} was found among {counted(count, 'candidate')}, looking up to "
        f"{counted(verdict.longest_lag, data.step)} back."
    ]
    if misses := [
        f"{miss.name} ({lags_in_words(miss.lags, data.step)}; r = {miss.strength:.2f})"
        for miss in verdict.near_misses
    ]:
        sentences.append(
            f"Closest came {listed(misses)}. This record would mostly show a link whose partial "
            f"correlation r is {verdict.detectable_strength:.2f} or more, and may hide weaker ones."
        )
    return sentences


def _neighbours(target: str, verdict: Verdict, step: str) -> list[str]:
    drivers, sentences = {driver.name for driver in verdict.drivers}, []
    if mutual := [name for name in verdict.effects if name in drivers]:
        sentences.append(f"In turn it drives {listed(mutual, _MOST_NAMES)}: a feedback.")
    if effects := [name for name in verdict.effects if name not in drivers]:
        sentences.append(
            f"The data point from {target} to {listed(effects, _MOST_NAMES)}, not the other way."
        )
    if verdict.companions:
        sentences.append(
            f"The same-{step} link with {listed(verdict.companions, _MOST_NAMES)} looks like an "
            f"effect of {target}, or like a hidden cause of both."
        )
    return sentences


def _disagreements(verdict: Verdict, graph: CausalGraph) -> list[str]:
    named = {driver.name for driver in verdict.drivers} | set(verdict.definitions)
    outward = {link.target for link in graph.links if link.source == graph.target and not link.lag}
    unseen = [
        driver.name
        for driver in verdict.drivers
        if driver.direction == "causes"
        and driver.lags[0] <= graph.max_lag
        and driver.name not in graph.selected
    ]
    directed = dict.fromkeys(link.source for link in graph.into_target if link.type == "directed")
    points = {
        "points the other way for": [name for name in unseen if name in outward],
        "finds no link from": [name for name in unseen if name not in outward],
        "takes as a driver": [name for name in directed if name not in named],
    }
    clauses = [f"{words} {listed(names, _MOST_NAMES)}" for words, names in points.items() if names]
    if not clauses:
        return []
    return [f"PCMCI+, up to lag {graph.max_lag}, disagrees: it {'; it '.join(clauses)}."]


def _skill(verdict: Verdict, measured: str) -> list[str]:
    skill, sentences = verdict.skill, []
    if skill and verdict.drivers and skill.low < skill.high:
        sentences.append(
            f"On the held-out {measured}, R² is {skill.r2:.2f}, against {skill.baseline_r2:.2f} "
            f"from its own past alone (a gain of {skill.low:.2f} to {skill.high:.2f}, with 95% "
            "confidence)."
        )
    elif skill and verdict.drivers:
        sentences.append("The training rows alone show no driver, so no gain could be scored.")
    if skill and round(skill.r2, 2) < 0:
        sentences.append(
            f"The model predicts the held-out {measured} worse than their mean does "
            f"(R² {skill.r2:.2f})."
        )
    return sentences
