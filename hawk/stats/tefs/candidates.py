"""The features that TEFS may rank, given what the user knows."""

from dataclasses import replace

import numpy as np

from hawk.data.prepare.prepared import Period, Prepared
from hawk.graph.knowledge import Knowledge


def allowed_features(data: Prepared, knowledge: Knowledge) -> Prepared:
    """The data without the features that may not drive the target. Columns are renumbered."""
    target = data.names[data.target]
    knowledge.require_a_driver(data.names, target)
    ruled_out = knowledge.ruled_out(data.names, target)
    if not ruled_out:
        return data
    names = [name for name in data.names if name not in ruled_out]
    kept = [data.names.index(name) for name in names]

    def narrowed(period: Period) -> Period:
        values = np.asfortranarray(period.values[:, kept])
        return Period(values, period.wanted, period.baseline[:, kept])

    record = replace(
        data.record,
        variables=[name for name in data.record.variables if name not in ruled_out],
        set_aside=[*data.record.set_aside],
    )
    record.put_aside(dict.fromkeys(ruled_out, f"forbid rules it out as a driver of {target}."))
    centre, scale = (
        np.broadcast_to(own, len(data.names))[kept] for own in (data.centre, data.scale)
    )
    return replace(
        data,
        names=names,
        target=names.index(target),
        train=narrowed(data.train),
        test=narrowed(data.test),
        record=record,
        centre=centre,
        scale=scale,
    )
