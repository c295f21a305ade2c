"""Abstraction learning on the published cases and on planted problems.

The published cases need the folder named by HAWK_TEST_DATA.
"""

import time

import numpy as np
import pandas as pd

import hawk
from benchmarks.measuring import print_table, shared_data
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


def solve(problem, **options):
    start = time.process_time()
    result = hawk.abstraction(problem=problem, **options).to_dict()
    return result, time.process_time() - start


def scenarios(data):
    cases = [(name, data / f"abstraction/{name}.json", []) for name in SCENARIOS]
    cases += [("battery", data / "battery/battery.json", [])]
    cases += [("battery, gap in order", data / "battery/battery.json", ["CG"])]
    for name, path, ordered in cases:
        result, seconds = solve(path, ordered=ordered)
        hits = ["–"] * len(LEARNERS)
        for at, method in enumerate(LEARNERS if name in SCENARIOS else ()):
            errors = [solve(path, method=method, seed=seed)[0]["error"] for seed in range(10)]
            hits[at] = f"{np.isclose(errors, result['error']).sum()}/10"
        proven = "yes" if result["optimal"] else "no"
        yield (
            name,
            f"{result['error']:.6f}",
            proven,
            result["ties"]["count"],
            f"{seconds:.3f}",
            *hits,
        )


def battery_tasks(folder):
    sources = {
        "published": pd.read_csv(folder / "wmg_transported_published.csv"),
        "Hawk, gap in order": battery.own_rows(folder, ordered="CG"),
        "Hawk, unconstrained": battery.own_rows(folder),
    }
    for name, rows in sources.items():
        yield (name, *(f"{error:.2f}" for error in battery.tasks(folder, rows)))


def planted():
    for family, concentration, (fine, coarse), count in PLANTED:
        problems = [planted_chain(fine, coarse, concentration, 1000 + n)[0] for n in range(count)]
        results, seconds = zip(*map(solve, problems), strict=True)
        solved = sum(result["error"] == 0 for result in results)
        errors = [solve(problem, method="joint")[0]["error"] for problem in problems[:5]]
        yield (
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
        solve(problem, effort=0.02)
    if data := shared_data():
        print_table(["Case", "Error", "Proven", "Tied optima", "CPU s", *LEARNERS], scenarios(data))
        tasks = ["a", "b", "c", "a, like b", "c, like b"]
        print_table(["Transported rows", *tasks], battery_tasks(data / "battery"))
    print_table(
        ["Family", "States", "Solved", "Median CPU s", "Longest", "Error of joint (5 problems)"],
        planted(),
    )


if __name__ == "__main__":
    main()
