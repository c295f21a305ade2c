"""Right and wrong claims on real records, on others' simulations, and on the flawed families.

`python -m benchmarks.claims [held-out|development] [METHOD…]`. To measure another revision of
Hawk, copy `benchmarks/` into a checkout of it.
"""

import sys
from collections import Counter
from functools import partial

import numpy as np
from scipy import stats

import hawk
from benchmarks.accuracy import FIRST_SEED, SMALL_GRID
from benchmarks.measuring import print_table, shared_data
from benchmarks.systems import Claims
from benchmarks.systems.flaws import FLAWS, flawed
from benchmarks.systems.outside import outside
from benchmarks.systems.records import records
from hawk.data.options import SeriesOptions
from hawk.data.prepare.series import prepare_series

ALPHA, MAX_LAG = 0.01, 3


def verdict_claims(table, target, **options):
    try:
        result = hawk.causal(
            dataset_train=table, target_column_name=target, **SMALL_GRID, **options
        )
    except hawk.InputError:
        return Claims(set())
    found = result.to_dict()
    causes = {one["name"] for one in found["drivers"] if one["direction"] == "causes"}
    return Claims(causes, {one["name"] for one in found["drivers"]} - causes, set(found["effects"]))


def verdict(table):
    return partial(verdict_claims, table)


def _anomalies(table):
    options = {"dataset_train": table, "target_column_name": table.columns[0], "test_fraction": 0}
    data = prepare_series(SeriesOptions.parse(options))
    return data.names, data.train.values


def _from_marks(names, marks, target):
    """Like the verdict's, `effects` are only those within the step."""

    def having(own, wanted):
        return {names[one] for one in np.flatnonzero(np.isin(own, wanted).any(axis=1))} - {target}

    into = marks[:, names.index(target)]
    causes = having(into, ["-->"])
    unsure = having(into, ["o-o", "x-x", "o->", "x->"]) - causes
    return Claims(causes, unsure, having(into[:, :1], ["<--"]))


def _tigramite(table, lpcmci):
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.parcorr import ParCorr
    from tigramite.lpcmci import LPCMCI
    from tigramite.pcmci import PCMCI

    names, values = _anomalies(table)
    frame = DataFrame(np.nan_to_num(values, nan=1e300), missing_flag=1e300)
    run = LPCMCI(frame, ParCorr()).run_lpcmci if lpcmci else PCMCI(frame, ParCorr()).run_pcmciplus
    # Unbounded, the number of LPCMCI's tests grows exponentially with a variable's neighbours.
    bounds = {"max_p_global": 3, "max_q_global": 10, "max_pds_set": 6} if lpcmci else {}
    try:
        marks = run(tau_max=MAX_LAG, pc_alpha=ALPHA, **bounds)["graph"]
    except ValueError:  # no complete samples
        return lambda target: Claims(set())
    return partial(_from_marks, names, marks)


def granger(table):
    """F-tests of each variable's lags in a vector autoregression (Granger 1969)."""
    names, values = _anomalies(table)
    windows = np.lib.stride_tricks.sliding_window_view(values, MAX_LAG + 1, axis=0)
    windows = windows[~np.isnan(windows).any(axis=(1, 2))]
    spare = len(windows) - len(names) * MAX_LAG - 1
    if spare < 1:
        return lambda target: Claims(set())

    def squares(past):
        design = np.c_[np.ones(len(past)), past.reshape(len(past), -1)]
        errors = windows[:, :, -1] - design @ np.linalg.lstsq(design, windows[:, :, -1])[0]
        return (errors**2).sum(axis=0)

    past = windows[:, :, :-1]
    without = np.array([squares(np.delete(past, one, axis=1)) for one in range(len(names))])
    p_values = stats.f.sf((without / squares(past) - 1) * spare / MAX_LAG, MAX_LAG, spare)
    marks = np.where(p_values <= ALPHA, "-->", "")[:, :, None]
    return partial(_from_marks, names, marks)


METHODS = {
    "Verdict": verdict,
    "PCMCI+": partial(_tigramite, lpcmci=False),
    "LPCMCI": partial(_tigramite, lpcmci=True),
    "VAR-Granger": granger,
}


def tally(method, systems):
    counts = Counter()
    for system in systems:
        claims = method(system.table)
        for target in system.each_target():
            counts.update(system.score(target, claims(target)))
    return counts


def _table(sets, methods, keys):
    totals = {name: Counter() for name in methods}

    def cell(counts):
        return " / ".join(str(counts[key]) for key in keys)

    def rows():
        for label, systems in sets.items():
            found = {name: tally(METHODS[name], systems) for name in methods}
            for name, counts in found.items():
                totals[name].update(counts)
            yield label, sum(len(one.each_target()) for one in systems), *map(cell, found.values())
        yield "**all**", "", *(f"**{cell(counts)}**" for counts in totals.values())

    print(" / ".join(keys).replace("_", " "), end="\n\n")
    print_table(["Systems", "Targets", *methods], rows())


def main(part="held-out", *methods):
    is_held_out, methods = part == "held-out", methods or tuple(METHODS)
    first_seed = FIRST_SEED if is_held_out else 0
    real = records(folder, is_held_out) if (folder := shared_data()) else {}
    _table(real | outside(first_seed), methods, ("wrong", "right"))
    seeds = range(first_seed, first_seed + 20)
    families = {family: [flawed(family, seed) for seed in seeds] for family in FLAWS}
    _table(families, methods, ("false_causes", "missed"))


if __name__ == "__main__":
    main(*sys.argv[1:])
