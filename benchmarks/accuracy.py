"""False and missed drivers on systems with known truth, beside the stock methods.

The stock methods run on Hawk's fast engine, which the tests hold to the stock libraries' answers.
They are told the true longest lag, 2; the verdict is not. Only seeds under 1,000 were
used in development.
"""

import sys
from collections import Counter

import hawk
from benchmarks.measuring import print_table
from hawk.examples.families import FAMILIES, case

FIRST_SEED = 1000
RAW = {"anomalies": "none"}
# The grid beside the verdict does not affect it.
SMALL_GRID = {"pcmci_max_lag": 0, "tefs_max_lag_features": "no_lag", "tefs_direction": "forward"}


def verdict(**data):
    return [driver["name"] for driver in hawk.causal(**data, **SMALL_GRID).to_dict()["drivers"]]


def pcmci(**options):
    return lambda **data: hawk.pcmci(**data, max_lag=2, **options).to_dict()["selected"]


def tefs(direction, key, **options):
    def select(**data):
        found = hawk.tefs(**data, max_lag_features=2, direction=direction, **options)
        return found.to_dict()[direction][key]

    return select


METHODS = {
    "Verdict": verdict,
    "ParCorr, raw": pcmci(**RAW),
    "ParCorr, anomalies": pcmci(),
    "CMIknn, anomalies": pcmci(test="CMIknn", surrogates=99),
    "tefs forward, raw": tefs("forward", "selected", surrogates=0, **RAW),
    "tefs backward, raw": tefs("backward", "selected", surrogates=0, **RAW),
}
SIGNIFICANT = {f"TEFS {way}": tefs(way, "significant") for way in ("forward", "backward")}


def mistakes(select, family, seeds):
    counts = Counter()
    for seed in range(FIRST_SEED, FIRST_SEED + seeds):
        system = case(family, seed)
        found, true = set(select(dataset_train=system.table, test_fraction=0)), set(system.drivers)
        counts.update(false=len(found - true), missed=len(true - found), empty=not found)
    return counts


def main(seeds="50", only=""):
    seeds, totals = int(seeds), {name: Counter() for name in METHODS if only in name}

    def rows():
        for family in FAMILIES:
            found = {name: mistakes(METHODS[name], family, seeds) for name in totals}
            for name, counts in found.items():
                totals[name] += counts
            yield family, *(f"{one['false']} / {one['missed']}" for one in found.values())
        yield "**all**", *(f"**{one['false']} / {one['missed']}**" for one in totals.values())

    if totals:
        print(f"False / missed drivers in {seeds} systems of each family\n")
        print_table(["Family", *totals], rows())
    tests = {
        name: one for name, one in ({"Verdict": verdict} | SIGNIFICANT).items() if only in name
    }
    if tests:
        print(f"Runs that find nothing, out of {2 * seeds}\n")
        print_table(
            ["Family", *tests],
            (
                (family, *(mistakes(one, family, 2 * seeds)["empty"] for one in tests.values()))
                for family in FAMILIES
                if family.startswith("no driver")
            ),
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
