"""Simulated systems of other people's design."""

from itertools import count

import numpy as np
import pandas as pd
from scipy.integrate import solve_ivp
from tigramite.toymodels import structural_causal_processes as toys

from benchmarks.systems import System


def toy_model(seed):
    """One of tigramite's random processes on eight variables, two of which are hidden."""
    for attempt in count(seed * 100):
        parents, noises = toys.generate_structural_causal_process(
            N=8,
            L=9,
            dependency_funcs=["linear", "nonlinear"] if seed % 3 == 2 else ["linear"],
            dependency_coeffs=[-0.5, -0.4, -0.3, 0.3, 0.4, 0.5],
            auto_coeffs=[0, 0.3, 0.5, 0.7, 0.9],
            contemp_fraction=0.35,
            max_lag=3,
            noise_dists=["gaussian", "weibull"] if seed % 2 else ["gaussian"],
            seed=attempt,
            noise_seed=attempt,
        )
        with np.errstate(all="ignore"):
            values, diverges = toys.structural_causal_process(parents, 800, noises, seed=attempt)
        if not diverges and np.abs(values).max() < 100:
            break
    links = [(f"v{i}", f"v{j}") for j in parents for (i, _), *_ in parents[j] if i != j]
    table = pd.DataFrame(values).add_prefix("v")
    # Those with most effects, so that hiding them confounds the rest.
    hidden = sorted(table, key=lambda name: -sum(cause == name for cause, _ in links))[:2]
    return System(f"toy model {seed}", table.drop(columns=hidden), links)


def lorenz96(seed):
    """Two rings of Lorenz (1996) that are not coupled, since in one all is upstream of all."""
    random, size = np.random.default_rng(seed), 6
    times = 10 + (0.05, 0.1, 0.2)[seed % 3] * np.arange(600)

    def tendency(_, x):
        return (np.roll(x, -1) - np.roll(x, 2)) * np.roll(x, 1) - x + 10

    columns, links = {}, []
    for ring in "ab":
        start = random.normal(size=size)
        states = solve_ivp(tendency, (0, times[-1]), start, t_eval=times, rtol=1e-6).y
        for site, values in enumerate(states):
            columns[f"{ring}{site}"] = values + 0.1 * random.normal(size=len(times))
            links += [(f"{ring}{(site + away) % size}", f"{ring}{site}") for away in (-2, -1, 1)]
    return System(f"Lorenz-96 {seed}", pd.DataFrame(columns), links, ("a0", "a3", "b1", "b4"))


def outside(first_seed):
    return {
        "tigramite's toy models, with hidden causes": [*map(toy_model, first_seed + np.arange(20))],
        "Lorenz-96": [*map(lorenz96, first_seed + np.arange(6))],
    }
