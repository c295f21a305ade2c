"""The target's model, cleared of the target's own effects."""

from dataclasses import dataclass

from hawk.context import Context
from hawk.methods.series.lagged import nodes_of
from hawk.methods.verdict.direction import MOST_NEIGHBOURS, leads
from hawk.methods.verdict.stepwise import Model, Stepwise
from hawk.methods.verdict.terms import Terms

_CLEAR_LEAD = 4.0  # in deviance: one direction is then e² times as likely as the other


@dataclass(frozen=True)
class Causes:
    search: Stepwise
    model: Model
    oriented: set[int]  # same-step neighbours that are known to be causes
    effects: list[int]  # same-step neighbours that the target drives


def find_causes(terms: Terms, alpha: float, context: Context) -> Causes:
    target = terms.target
    features = [variable for variable in range(terms.variables) if variable != target]
    lead: dict[int, float] = {}
    effects: list[int] = []
    while True:  # once an effect is dropped, its own effects may step into its place
        context.report(1 - 0.5 ** len(effects), "Verdict: finding what the target depends on")
        search = _search(terms, target, [one for one in features if one not in effects], alpha)
        model = search.select()
        new = [
            variable for variable, lag in search.links(model) if not lag and variable not in lead
        ]
        for start in range(0, len(new), MOST_NEIGHBOURS):
            group = new[start : start + MOST_NEIGHBOURS]
            # Known effects take part, as they may be what ties a newcomer to the target.
            company = [*group, *effects[::-1], *lead]
            found = _orient(terms, [*dict.fromkeys(company)][:MOST_NEIGHBOURS], alpha)
            lead |= {variable: found[variable] for variable in group}
        dropped = [variable for variable in new if lead[variable] < -_CLEAR_LEAD]
        if not dropped:
            oriented = {variable for variable, margin in lead.items() if margin > _CLEAR_LEAD}
            return Causes(search, model, oriented, effects)
        effects += dropped


def _orient(terms: Terms, neighbours: list[int], alpha: float) -> dict[int, float]:
    group = [terms.target, *neighbours]
    models = {
        variable: _search(
            terms, variable, [one for one in group if one != variable], alpha
        ).select()
        for variable in group
    }
    return leads(terms, models)


def _search(terms: Terms, response: int, same_step: list[int], alpha: float) -> Stepwise:
    own = nodes_of([response], range(1, terms.max_lag + 2))
    if response == terms.target:
        own += [(terms.slow_past, 1), (terms.cycle, 0), (terms.cycle, 1)]
    others = [variable for variable in range(terms.variables) if variable != response]
    candidates = nodes_of(same_step, [0]) + nodes_of(others, range(1, terms.max_lag + 1))
    return Stepwise(terms, response, own, sorted(candidates), alpha)
