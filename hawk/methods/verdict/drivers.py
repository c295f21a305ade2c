"""The drivers, each with its evidence."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtri_exp

from hawk.context import Context
from hawk.methods.series.lagged import FEWEST_SAMPLES, Node, require_samples
from hawk.methods.verdict.causes import Causes, find_causes
from hawk.methods.verdict.direction import Standing
from hawk.methods.verdict.fit import orthonormal, without
from hawk.methods.verdict.resampling import Blocks, skill_gain, stability
from hawk.methods.verdict.stepwise import Model
from hawk.methods.verdict.terms import LINEAR, Term, Terms, nodes_in
from hawk.prepare.prepared import Prepared

_MOSTLY_LINEAR = 0.9  # the share of an effect that a straight line carries
_ONE_SIGNED = 0.4


@dataclass(frozen=True)
class Verdict:
    drivers: list[dict[str, Any]]  # strongest first
    effects: list[str]  # same-step neighbours that the target drives
    companions: list[str]  # those that it drives, or that share a hidden cause with it
    skill: dict[str, float] | None


def reach_verdict(
    data: Prepared, max_lag: int, alpha: float, seed: int, context: Context
) -> Verdict:
    terms = Terms(data, max_lag)
    usable = terms.usable(terms.train_times, [(data.target, 0), (data.target, 1)])
    require_samples(data, len(usable), FEWEST_SAMPLES + 5, "the lags")
    causes = find_causes(terms, alpha, context.part(0, 0.8))
    context.report(0.8, "Verdict: resampling")
    search, model = causes.search, causes.model
    links = search.links(model)
    past, blocks = search.apart_from(model, links), Blocks(terms.train_times, seed)

    drivers = []
    for variable in sorted({variable for variable, _ in links}):
        nodes = sorted(node for node in links if node[0] == variable)
        its_terms = tuple(term for term in model if not set(term.nodes).isdisjoint(nodes))
        partners = {one for one, _ in nodes_in(its_terms) if one < terms.variables} - {variable}
        drivers.append(
            {
                "name": data.names[variable],
                "lags": [lag for _, lag in nodes],
                "direction": "causes" if _is_a_cause(causes, nodes) else "undetermined",
                **_effect(causes, nodes),
                "interacts_with": [data.names[partner] for partner in sorted(partners)],
                **_support(causes, nodes, blocks),
                "skill": skill_gain(terms, past + its_terms, past, seed),
            }
        )
    drivers.sort(key=lambda driver: -abs(driver["strength"]))
    effects, companions = (
        [data.names[variable] for variable, found in causes.standing.items() if found == standing]
        for standing in (Standing.EFFECT, Standing.NO_CAUSE)
    )
    return Verdict(
        drivers, effects, companions, skill_gain(terms, model if links else past, past, seed)
    )


def _is_a_cause(causes: Causes, nodes: list[Node]) -> bool:
    (variable, lag), *earlier = nodes
    if lag > 0 or causes.standing[variable] == Standing.CAUSE:
        return True
    # Were it an effect, its present would make its past look like a cause. So that must hold alone.
    search, model = causes.search, causes.model
    if not earlier:
        return False
    lagged = tuple(term for term in model if (variable, 0) not in term.nodes)
    return search.case_for(earlier, search.apart_from(model, nodes), lagged)[0] <= math.log(
        search.alpha
    )


def _support(causes: Causes, nodes: list[Node], blocks: Blocks) -> dict[str, float]:
    """The corrected p-value given the other drivers, and the stability of that finding."""
    search, model = causes.search, causes.model
    # Lags of one driver can hide each other or bring each other out, so both views count.
    views = [nodes] if len(nodes) == 1 else [nodes, *([node] for node in nodes)]
    rests = [search.apart_from(model, view) for view in views]
    cases = [
        (*search.case_for(view, rest, model), rest) for view, rest in zip(views, rests, strict=True)
    ]
    log_p, case, rest = min(cases, key=lambda found: found[0])
    drivers = {variable for variable, _ in search.links(model)}
    outsiders = [node for node in search.candidates if node[0] not in drivers]
    rivals = [search.fit(rest).evidence(term) for term in search.shortlist(rest, outsiders)]
    needed_z = -ndtri_exp(math.log(search.alpha / 2) - (log_p - case.log_p))
    return {
        "p_value": math.exp(min(log_p, 0)),
        "stability": stability(blocks, case, needed_z, rivals),
    }


def _effect(causes: Causes, nodes: list[Node]) -> dict[str, Any]:
    """Strength is the partial correlation of the target with the driver's fitted effect."""
    terms, times = causes.search.terms, causes.search.fit(causes.model).times
    others = tuple(term for term in causes.model if set(term.nodes).isdisjoint(nodes))
    lines = tuple(Term((node,), LINEAR) for node in nodes)
    truth = terms.values[terms.target, times]

    def unexplained(model: Model) -> float:
        return float(np.sum(without(truth, orthonormal(terms.columns(model, times))) ** 2))

    before = unexplained(others)
    explained = before - unexplained(causes.model + lines)
    linear_share = (before - unexplained(others + lines)) / max(explained, 1e-300)
    slopes = np.linalg.lstsq(terms.columns(others + lines, times).T, truth, 1e-7)[0][-len(lines) :]
    falls = linear_share >= _ONE_SIGNED and slopes[np.argmax(np.abs(slopes))] < 0
    sign = "negative" if falls else "positive"
    if linear_share < _ONE_SIGNED or min(slopes.max(), -slopes.min()) > 0.6 * np.abs(slopes).max():
        sign = "mixed"
    size = math.sqrt(max(explained, 0) / max(before, 1e-300))
    return {
        "strength": -size if falls else size,
        "sign": sign,
        "shape": "linear" if linear_share >= _MOSTLY_LINEAR else "nonlinear",
    }
