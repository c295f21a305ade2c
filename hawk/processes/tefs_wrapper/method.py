"""The `tefs_wrapper` process."""

import math
from dataclasses import replace

import pandas as pd

from hawk.core.context import Context
from hawk.core.finding import Finding
from hawk.core.threads import serial_algebra
from hawk.core.wording import listed
from hawk.stats.tefs import analysis as tefs
from hawk.stats.tefs.curve import Curve, best_of
from hawk.stats.tefs.options import TefsOptions


@serial_algebra()
def run(options: TefsOptions, context: Context) -> Finding:
    ranked = tefs.run(options, context.part(0, 0.95))
    context.report(0.95, "Fitting the regressions")
    curves = [Curve.along(found.ranking) for found in ranked.details["selections"].values()]
    by_direction = {
        curve.ranking.direction: ranked.answer[curve.ranking.direction] | curve.values()
        for curve in curves
    }
    best = best_of(curves)
    steps = pd.DataFrame(
        {"direction": way, "features": size, **step}
        for way, found in by_direction.items()
        for size, step in enumerate(found["steps"])
    )
    return replace(
        ranked,
        summary=_summary(best),
        answer={**best.values(), "direction": best.ranking.direction}
        | ranked.answer
        | by_direction,
        tables=ranked.tables | {"steps": steps},
        details=ranked.details | {"curves": curves},
    )


def _summary(curve: Curve) -> str:
    data = curve.ranking.entropy.data
    target, names = data.names[data.target], curve.values()["recommended"]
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
