"""The target's model, cleared of the target's own effects."""

from collections.abc import Iterable
from dataclasses import dataclass

from hawk.context import Context
from hawk.methods.series.lagged import nodes_of
from hawk.methods.verdict.direction import MOST_NEIGHBOURS, leads
from hawk.methods.verdict.stepwise import Model, Stepwise
from hawk.methods.verdict.terms import Terms, nodes_in

_CLEAR_LEAD = 4.0  # in deviance: one direction is then e² times as likely as the other


@dataclass(frozen=True)
class Causes:
    search: Stepwise
    model: Model
    oriented: set[int]  # same-step neighbours that are known to be causes
    effects: list[int]  # same-step neighbours that the target drives


def find_causes(terms: Terms, alpha: float, context: Context) -> Causes:
    features = [variable for variable in range(terms.variables) if variable != terms.target]
    lead: dict[int, float] = {}
    effects: list[int] = []
    while True:  # once an effect is dropped, its own effects may step into its place
        context.report(1 - 0.5 ** len(effects), "Verdict: finding what the target depends on")
        search = _search(
            terms, terms.target, [one for one in features if one not in effects], alpha
        )
        model = search.select()
        neighbours = _same_step(terms, model)
        new = [variable for variable in neighbours if variable not in lead]
        for start in range(0, len(new), MOST_NEIGHBOURS):
            group = new[start : start + MOST_NEIGHBOURS]
            found = _orient(terms, group, [*effects[::-1], *neighbours], alpha)
            lead |= {variable: found[variable] for variable in group}
        dropped = [variable for variable in new if lead[variable] < -_CLEAR_LEAD]
        if not dropped:
            oriented = {variable for variable, margin in lead.items() if margin > _CLEAR_LEAD}
            return Causes(search, model, oriented, effects)
        effects += dropped


def _orient(terms: Terms, group: list[int], company: list[int], alpha: float) -> dict[int, float]:
    """Leads of the group, judged beside whatever else its members are tied to within the step."""
    everyone = range(terms.variables)
    models = {variable: _search(terms, variable, everyone, alpha).select() for variable in group}
    company = company + [one for model in models.values() for one in _same_step(terms, model)]
    members = [*dict.fromkeys([terms.target, *group, *company])][: MOST_NEIGHBOURS + 1]
    for variable in members:
        if variable not in models or not set(_same_step(terms, models[variable])) <= set(members):
            models[variable] = _search(terms, variable, members, alpha).select()
    return leads(terms, models)


def _same_step(terms: Terms, model: Model) -> list[int]:
    return [variable for variable, lag in nodes_in(model) if not lag and variable != terms.cycle]


def _search(terms: Terms, response: int, same_step: Iterable[int], alpha: float) -> Stepwise:
    own = nodes_of([response], range(1, terms.max_lag + 2))
    if response == terms.target:
        own += [(terms.slow_past, 1), (terms.cycle, 0), (terms.cycle, 1)]
    others = [variable for variable in range(terms.variables) if variable != response]
    candidates = nodes_of(set(same_step) - {response}, [0]) + nodes_of(
        others, range(1, terms.max_lag + 1)
    )
    return Stepwise(terms, response, own, sorted(candidates), alpha)
