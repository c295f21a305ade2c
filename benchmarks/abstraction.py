"""Abstraction learning on the published cases and on planted problems.

The published cases need the folder named by HAWK_TEST_DATA.
"""

import os
import time
from pathlib import Path

import numpy as np
import pandas as pd

import hawk
from hawk.examples.planted import planted_chain
from tests.abstraction import battery

SCENARIOS = ("basic", "collapsing", "extended", "v_structure")
LEARNERS = ("joint", "independent", "sequential")
# Family, concentration, states, problems. The search was tuned on seeds below 1000.
PLANTED = (
    ("dense", 1.0, (100, 6), 40),
    ("sparse", 0.1, (100, 6), 40),
    ("sparse", 0.1, (30, 4), 20),
    ("dense", 1.0, (500, 6), 5),
)


def timed(problem, **options):
    start = time.process_time()
    result = hawk.abstraction(problem=problem, **options).to_dict()
    return result, time.process_time() - start


def show(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells):
    print()
    show(*cells)
    show(*["---"] * len(cells))


def scenarios(data):
    heading("Case", "Error", "Proven", "Tied optima", "CPU s", *(f"{m}: optimal" for m in LEARNERS))
    cases = [(name, data / f"abstraction/{name}.json", []) for name in SCENARIOS]
    cases += [("battery", data / "battery/battery.json", [])]
    cases += [("battery, gap in order", data / "battery/battery.json", ["CG"])]
    for name, path, ordered in cases:
        result, seconds = timed(path, ordered=ordered)
        hits = ["–"] * len(LEARNERS)
        for at, method in enumerate(LEARNERS if name in SCENARIOS else ()):
            errors = [timed(path, method=method, seed=seed)[0]["error"] for seed in range(10)]
            hits[at] = f"{np.isclose(errors, result['error']).sum()}/10"
        proven = "yes" if result["optimal"] else "no"
        show(
            name, f"{result['error']:.6f}", proven, result["ties"]["count"], f"{seconds:.3f}", *hits
        )


def battery_tasks(folder):
    heading("Transported rows", "a", "b", "c", "a, scored like b", "c, scored like b")
    sources = {
        "published": pd.read_csv(folder / "wmg_transported_published.csv"),
        "Hawk, gap in order": battery.own_rows(folder, ordered="CG"),
        "Hawk, unconstrained": battery.own_rows(folder),
    }
    for name, rows in sources.items():
        show(name, *(f"{error:.2f}" for error in battery.tasks(folder, rows)))


def planted():
    heading("Family", "States", "No error", "Median CPU s", "Longest", "joint: error (5 problems)")
    for family, concentration, (fine, coarse), count in PLANTED:
        problems = [planted_chain(fine, coarse, concentration, 1000 + n)[0] for n in range(count)]
        results, seconds = zip(*map(timed, problems), strict=True)
        solved = sum(result["error"] == 0 for result in results)
        errors = [timed(problem, method="joint")[0]["error"] for problem in problems[:5]]
        show(
            family,
            f"{fine} → {coarse}",
            f"{solved}/{count}",
            f"{np.median(seconds):.2f}",
            f"{max(seconds):.2f}",
            f"{min(errors):.2f} to {max(errors):.2f}",
        )


def main():
    # Load every kernel first: the figures are for a warm process.
    noisy = planted_chain(30, 3)[0] | {"high": planted_chain(30, 3, seed=1)[0]["high"]}
    for problem in (planted_chain(4, 2)[0], planted_chain(30, 3)[0], noisy):
        timed(problem, effort=0.02)
    if data := os.environ.get("HAWK_TEST_DATA"):
        scenarios(Path(data))
        battery_tasks(Path(data, "battery"))
    planted()


if __name__ == "__main__":
    main()
