"""Counterfactuals against exact answers, quadrature and the Pyro program of Ness's Causal AI.

Pyro is no dependency of Hawk. Install torch and pyro-ppl in another environment, and name its
interpreter in HAWK_PEER_PYTHON; without them, the peer is skipped.
"""

import json
import os
import subprocess
import sys
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import hawk
from benchmarks.measuring import peer_command, print_table, shared_data
from hawk.examples import femur, runoff
from hawk.examples.basin import basin
from hawk.examples.seasons import SLOPE, river

# In a new process. The first time leaves out Hawk's own imports, but not those of JAX and NumPyro.
TIMED = """
import json, sys, time, hawk, hawk.api, hawk.processes.counterfactual.method
started = time.process_time()
result = hawk.counterfactual(**json.loads(sys.argv[1])).to_dict()
height, now = result["counterfactual"]["height"], time.process_time()
male = result["factual"]["sex"]["mean"]
print(json.dumps([male, height["mean"], height["sd"], now - started, now]))
"""


def printed_by(*command, **environment):
    ran = subprocess.run(command, env=os.environ | environment, capture_output=True, check=True)
    return json.loads(ran.stdout)


def answer(male, mean, sd):
    return f"{male:.4f}", f"{mean:.4f}", f"{sd:.4f}"


def femur_answers():
    sources = {"JSON": {"model": femur.MODEL}}
    for count in (10_000, 200_000):
        rows = {"dataset_train": femur.people(count, 1000), "test_fraction": 0, "refits": 100}
        sources[f"Fitted to {count:,} rows"] = rows | {"edges": femur.EDGES}
    for evidence, exact in femur.EXACT.items():
        yield ", ".join(evidence), "Exact", *answer(*exact)
        for label, source in sources.items():
            found = hawk.counterfactual(
                evidence=evidence, intervention=femur.INTERVENTION, **source
            ).to_dict()
            height = found["counterfactual"]["height"]
            yield "", label, *answer(found["factual"]["sex"]["mean"], height["mean"], height["sd"])


def speed(pyro):
    both, _, height_only = femur.EXACT
    guided = [("Hawk, guide, first run", "guide"), ("Hawk, guide, compiled code on disk", "guide")]
    for evidence, more in ((both, []), (height_only, guided)):
        label, peer = ", ".join(evidence), None
        if pyro:
            *found, work, peer = printed_by(*pyro, "123", *evidence)
            yield label, "Pyro", *answer(*found), f"{work:.2f}", f"{peer:.2f}", ""
        with TemporaryDirectory() as cache:
            for name, inference in [("Hawk", "auto"), *more]:
                request = {"model": femur.MODEL, "evidence": evidence, "inference": inference}
                request = json.dumps(request | {"intervention": femur.INTERVENTION})
                *found, work, whole = printed_by(
                    sys.executable, "-c", TIMED, request, XDG_CACHE_HOME=cache
                )
                gain = f"{peer / whole:.1f}×" if peer else "–"
                yield label, name, *answer(*found), f"{work:.2f}", f"{whole:.2f}", gain


def nonlinear():
    for seen in (3, 15, 60):
        found = hawk.counterfactual(
            model=runoff.MODEL, evidence=f"runoff={seen}", intervention="rain=40"
        ).to_dict()
        own, checks = found["counterfactual"]["runoff"], found["diagnostics"]
        pairs = zip(
            (own["mean"], own["sd"], checks["log_evidence"]),
            runoff.by_quadrature(seen, 40),
            strict=True,
        )
        yield (
            seen,
            *(f"{a:.3f} ({b:.3f})" for a, b in pairs),
            f"{checks['effective_sample_size']:,.0f}",
        )


def game(folder, refits=200):
    treatment, outcome = "Side-quest Engagement", "In-game Purchases"
    common = ["Guild Membership", "Time Spent Playing", "Player Skill Level"]
    edges = [f"{cause}:{effect}" for cause in common for effect in (treatment, outcome)]
    edges.append(":".join(common[1:]))
    mediated = [*edges, f"{treatment}:Won Items", f"Won Items:{outcome}"]
    for label, options in {
        "Three measured confounders": {"edges": [*edges, f"{treatment}:{outcome}"]},
        "The same, through Won Items": {"edges": mediated},
        "Front door, with skill and time hidden": {"edges": mediated, "hidden": common[1:]},
    }.items():
        effect = hawk.counterfactual(
            dataset_train=folder / "game" / "online_game_ate.csv",
            treatment=treatment,
            outcome=outcome,
            test_fraction=0,
            refits=refits,
            **options,
        ).to_dict()["effect"]
        yield label, *(f"{effect[key]:.1f}" for key in ("estimate", "low", "high", "unadjusted"))


def confounded(seed, rows=1000):
    """x acts on y through m alone, with an effect of 3; u drives both x and y."""
    random = np.random.default_rng(seed)
    u, first, second = random.standard_normal((3, rows))
    x = (u + random.logistic(size=rows) > 0).astype(int)
    m = 1.5 * x + first
    return pd.DataFrame({"u": u, "x": x, "m": m, "y": 2 * m + 3 * u + second})


def coverage(runs=200):
    table = {"edges": ["u:x", "u:y", "x:m", "m:y"], "treatment": "x", "outcome": "y", "draws": 750}
    lags = ["rainfall:river_flow:1", "snow_depth:river_flow:2", "air_temperature:river_flow:1"]
    series = {"edges": [*lags, "river_flow:river_flow:1"], "treatment": "rainfall"}
    dated = {
        "edges": ["rain:flow", "dam:flow"],
        "treatment": "rain",
        "outcome": "flow",
        "draws": 900,
    }
    for label, truth, data, options in (
        ("Measured confounder, 1,000 rows", 3, confounded, table),
        ("Front door, 1,000 rows", 3, confounded, table | {"hidden": "u"}),
        ("Shared season and trend, 1,200 months", SLOPE, river, dated),
        ("Lasting effect of rain, 720 months", 1 / 0.6, basin, series | {"outcome": "river_flow"}),
    ):
        effects = pd.DataFrame(
            hawk.counterfactual(dataset_train=data(seed=seed), **options).to_dict()["effect"]
            for seed in range(1000, 1000 + runs)
        )
        covered = ((effects.low <= truth) & (truth <= effects.high)).sum()
        means = (
            f"{value:.3f}" for value in (truth, effects.estimate.mean(), effects.unadjusted.mean())
        )
        yield label, *means, f"{covered} of {runs}"


def main():
    found = ["Chance of male", "Mean", "sd"]
    print_table(["Evidence", "Model", *found], femur_answers())
    times = ["CPU s", "With all imports", "Faster, with imports"]
    print_table(
        ["Evidence", "Program", *found, *times], speed(peer_command("pyro_femur.py", "pyro"))
    )
    compared = [f"{what} (quadrature)" for what in ("Mean", "sd", "Log evidence")]
    print_table(["Runoff seen", *compared, "Effective size"], nonlinear())
    if folder := shared_data():
        print_table(["Online game", "Effect", "Low", "High", "Unadjusted"], game(folder))
    print_table(["Data", "True effect", "Mean estimate", "Unadjusted", "Covered"], coverage())


if __name__ == "__main__":
    main()
