"""The verdict, put together."""

from hawk.core.context import Context
from hawk.data.prepare.prepared import Prepared
from hawk.data.series.loading import Fits
from hawk.processes.causal.verdict.causes import Causes, VerdictSettings, find_causes
from hawk.processes.causal.verdict.ordering import Orientation
from hawk.processes.causal.verdict.result import Direction, Driver, Skill, Verdict
from hawk.processes.causal.verdict.skill import skill_of
from hawk.processes.causal.verdict.slopes import DriverEffect
from hawk.processes.causal.verdict.support import (
    BlockBootstrap,
    detectable_strength,
    near_misses,
    support,
)


def reach_verdict(fits: Fits, settings: VerdictSettings, context: Context) -> Verdict:
    data = fits.whole
    if fits.are_two:  # first, so that only one fit's terms are in memory at a time
        skills = _skills(find_causes(fits.scoring, settings, context.part(0, 0.35)), fits.scoring)
    causes = find_causes(data, settings, context.part(0.35, 0.85))
    context.report(0.85, "Verdict: slopes, skill and stability")
    if not fits.are_two:
        skills = _skills(causes, data)
    bootstrap = BlockBootstrap(causes.tested.search.terms.train_times, settings.seed)
    drivers = [
        _driver(causes, one, data, bootstrap, skills.get(data.names[one]))
        for one in causes.tested.drivers
    ]

    def judged(orientation: Orientation) -> list[str]:
        found = causes.judgements.items()
        return [data.names[one] for one, own in found if own.orientation == orientation]

    feedbacks = [
        data.names[one] for one in causes.tested.drivers if causes.judgements[one].is_driven_back
    ]
    return Verdict(
        drivers=sorted(drivers, key=lambda driver: -abs(driver.strength)),
        effects=judged(Orientation.EFFECT) + feedbacks,
        companions=judged(Orientation.CONFOUNDED),
        definitions=causes.definitions.names,
        formulas=causes.definitions.formulas,
        running_means=causes.definitions.running_means,
        near_misses=near_misses(causes.tested, data.names),
        detectable_strength=detectable_strength(causes.tested),
        longest_lag=settings.lookback.reach,
        logarithms=[data.names[one] for one in causes.logarithms],
        skill=skills[None],
    )


def _skills(causes: Causes, data: Prepared) -> dict[str | None, Skill | None]:
    """Of each driver by its name, and under None of all together."""
    skills = [(data.names[one], skill_of(causes.fitted, one)) for one in causes.fitted.drivers]
    return dict([(None, skill_of(causes.fitted)), *skills])


def _driver(
    causes: Causes, variable: int, data: Prepared, bootstrap: BlockBootstrap, skill: Skill | None
) -> Driver:
    judgement, effect = causes.judgements[variable], DriverEffect(causes.fitted, variable, data)
    direction: Direction = (
        "causes" if judgement.orientation == Orientation.CAUSE else "undetermined"
    )
    links = effect.links(direction, direction if judgement.leads else "undetermined")
    signs = {link.sign for link in links if link.is_clear} or {link.sign for link in links}
    p_value, stability = support(causes.tested, variable, bootstrap)
    return Driver(
        name=data.names[variable],
        lags=[lag for link in links for lag in link.lags],
        direction=direction,
        doubt=judgement.doubt,
        strength=effect.strength,
        sign=signs.pop() if len(signs) == 1 else "mixed",
        shape=effect.shape,
        interacts_with=[data.names[partner] for partner in effect.partners],
        p_value=p_value,
        stability=stability,
        links=links,
        skill=skill,
        methods=[],
    )
