"""The target's model, cleared of the target's own effects."""

from collections.abc import Iterable
from dataclasses import dataclass

from hawk.context import Context
from hawk.methods.series.lagged import nodes_of
from hawk.methods.verdict.direction import MOST_NEIGHBOURS, Standing, standings
from hawk.methods.verdict.stepwise import Model, Stepwise
from hawk.methods.verdict.terms import Terms, nodes_in


@dataclass(frozen=True)
class Causes:
    search: Stepwise
    model: Model
    standing: dict[int, Standing]  # of every same-step neighbour that was met


def find_causes(terms: Terms, alpha: float, context: Context) -> Causes:
    standing: dict[int, Standing] = {}
    dropped: list[int] = []
    while True:  # once an effect is dropped, its own effects may step into its place
        context.report(1 - 0.5 ** len(dropped), "Verdict: finding what the target depends on")
        search = _search(terms, terms.target, set(range(terms.variables)) - set(dropped), alpha)
        model = search.select()
        neighbours = _same_step(terms, model)
        new = [variable for variable in neighbours if variable not in standing]
        for start in range(0, len(new), MOST_NEIGHBOURS):
            group = new[start : start + MOST_NEIGHBOURS]
            found = _orient(terms, group, [*dropped[::-1], *neighbours], alpha)
            standing |= {variable: found[variable] for variable in group}
        no_causes = [one for one in new if standing[one] in (Standing.EFFECT, Standing.NO_CAUSE)]
        if not no_causes:
            return Causes(search, model, standing)
        dropped += no_causes


def _orient(
    terms: Terms, group: list[int], company: list[int], alpha: float
) -> dict[int, Standing]:
    """The group's standings, judged beside all that its members are tied to in the step."""
    everyone = range(terms.variables)
    models = {variable: _search(terms, variable, everyone, alpha).select() for variable in group}
    company = company + [one for model in models.values() for one in _same_step(terms, model)]
    members = [*dict.fromkeys([terms.target, *group, *company])][: MOST_NEIGHBOURS + 1]
    for variable in members:
        if variable not in models or not set(_same_step(terms, models[variable])) <= set(members):
            models[variable] = _search(terms, variable, members, alpha).select()
    return standings(terms, models)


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
