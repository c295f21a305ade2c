"""The `tefs_wrapper` process."""

import math

import pandas as pd

from hawk.core.context import Context
from hawk.core.threads import serial_algebra
from hawk.core.wording import listed
from hawk.processes.tefs_wrapper.result import (
    TefsWrapperAnswer,
    WrappedSelection,
    WrapperDetails,
    WrapperFinding,
)
from hawk.stats.tefs.analysis import analyse
from hawk.stats.tefs.curve import Curve, best_of
from hawk.stats.tefs.options import TefsOptions


@serial_algebra()
def run(options: TefsOptions, context: Context) -> WrapperFinding:
    found = analyse(options, context.part(0, 0.95))
    context.report(0.95, "Fitting the regressions")
    curves = [Curve.along(selection.ranking) for selection in found.selections]
    wrapped = {
        way: WrappedSelection(**vars(scored), **vars(curve.recommendation()))
        for (way, scored), curve in zip(found.scored.items(), curves, strict=True)
    }
    best = best_of(curves)
    answer = TefsWrapperAnswer(
        **vars(best.recommendation()),
        direction=best.ranking.direction,
        forward=wrapped.get("forward"),
        backward=wrapped.get("backward"),
        baselines=found.baselines,
    )
    steps = pd.DataFrame(
        {"direction": way, "features": size, **vars(step)}
        for way, own in wrapped.items()
        for size, step in enumerate(own.steps)
    )
    return found.finding(
        _summary(best), answer, WrapperDetails(found.selections, curves), steps=steps
    )


def _summary(curve: Curve) -> str:
    data = curve.ranking.entropy.data
    target, names = data.names[data.target], curve.recommendation().recommended
    alone, helped = curve.test_r2[[0, curve.recommended_size]]
    if not names:
        skill = "" if math.isnan(alone) else f", which gives a test R² of {alone:.2f}"
        return f"No feature improves the prediction of {target} over its own past{skill}."
    summary = f"To predict {target}, cross-validation recommends its past and {listed(names, 8)}."
    if math.isnan(helped):
        return summary
    return (
        f"{summary} That gives a test R² of {helped:.2f}, against {alone:.2f} from its past alone."
    )
