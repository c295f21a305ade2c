"""The femur counterfactual as Ness's Causal AI does it in Pyro. It needs no part of Hawk.

Each equation is blurred by a narrow normal, and each noise gets an independent guide.
Usage: python pyro_femur.py SEED NAME=VALUE…
"""

import json
import sys
import time

import pyro
import torch
from pyro import distributions, infer
from torch.distributions import constraints

BLUR, STEPS, RATE, DRAWS, NEW_FEMUR = 0.01, 5000, 0.003, 20_000, 46.0


def height_of(male, femur, v):
    return torch.where(male == 1, 61.41 + 2.21 * femur + 7.62 * v, 54.1 + 2.47 * femur + 7 * v)


def model(seen):
    male = pyro.sample("male", distributions.Bernoulli(0.5))
    u, v = (pyro.sample(name, distributions.Normal(0.0, 1.0)) for name in "uv")
    femur = torch.where(male == 1, 43.7 + 2.3 * u, 40.238 + 1.9 * u)
    if "femur" in seen:
        femur = pyro.sample("femur", distributions.Normal(femur, BLUR), obs=seen["femur"])
    pyro.sample("height", distributions.Normal(height_of(male, femur, v), BLUR), obs=seen["height"])


def guide(seen):
    chance = pyro.param("chance", torch.tensor(0.5), constraint=constraints.unit_interval)
    drawn = [pyro.sample("male", distributions.Bernoulli(chance))]
    for name in "uv":
        centre = pyro.param(f"{name}_centre", torch.tensor(0.0))
        spread = pyro.param(f"{name}_spread", torch.tensor(1.0), constraint=constraints.positive)
        drawn.append(pyro.sample(name, distributions.Normal(centre, spread)))
    return drawn


def main():
    started = time.process_time()
    pyro.set_rng_seed(int(sys.argv[1]))
    seen = {name: torch.tensor(float(text)) for name, text in (a.split("=") for a in sys.argv[2:])}
    svi = infer.SVI(model, guide, pyro.optim.Adam({"lr": RATE}), infer.Trace_ELBO())
    for _ in range(STEPS):
        svi.step(seen)
    with torch.no_grad(), pyro.plate("draws", DRAWS):
        male, _, v = guide(seen)
    height, now = height_of(male, NEW_FEMUR, v), time.process_time()
    print(
        json.dumps(
            [male.mean().item(), height.mean().item(), height.std().item(), now - started, now]
        )
    )


if __name__ == "__main__":
    main()
