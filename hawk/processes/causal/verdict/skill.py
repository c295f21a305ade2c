"""What the drivers add to the target's own past, on rows that had no part in choosing them."""

import numpy as np

from hawk.processes.causal.verdict.causes import Selected
from hawk.processes.causal.verdict.fit import FEWEST_SPARE
from hawk.processes.causal.verdict.intervals import with_interval
from hawk.processes.causal.verdict.lags import Span
from hawk.processes.causal.verdict.result import Skill
from hawk.processes.causal.verdict.terms import Model, Terms, spans_in
from hawk.stats.regression import r2_score


def skill_of(selected: Selected, variable: int | None = None) -> Skill | None:
    """Of all drivers together, or of one of them."""
    search, model = selected.search, selected.model
    if not len(search.terms.test_times):
        return None
    past = search.apart_from(model, search.links(model))
    if variable is not None:
        own = search.links(model, variable)
        model = past + tuple(term for term in model if not set(term.spans).isdisjoint(own))
    return _gain(search.terms, model if selected.drivers else past, past)


def _gain(terms: Terms, model: Model, baseline: Model) -> Skill | None:
    times = terms.usable(terms.test_times, [Span(terms.target, 0), *spans_in(model + baseline)])
    truth = terms.values[terms.target, times]
    if len(times) < FEWEST_SPARE or not np.ptp(truth):
        return None
    predicted, from_past = (
        terms.least_squares(terms.target, one) @ terms.columns(one, times)
        for one in (model, baseline)
    )
    r2, baseline_r2 = r2_score(truth, np.array([predicted, from_past])).tolist()
    saved, spread = (truth - from_past) ** 2 - (truth - predicted) ** 2, (truth - truth.mean()) ** 2
    # The gain is a ratio of two sums; this is the jackknife's change in it from each row.
    gain = r2 - baseline_r2
    interval = with_interval(gain, (saved - gain * spread) / (spread.sum() - spread).clip(1e-300))
    return Skill(r2, baseline_r2, gain, interval.low, interval.high)
