"""Sex, femur length and height, after Ness's Causal AI: counterfactuals with exact answers."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

EDGES = ["sex:femur", "sex:height", "femur:height"]
MODEL: dict[str, Any] = {
    "variables": {
        "sex": {"distribution": "bernoulli", "p": 0.5, "states": ["female", "male"]},
        "femur": {
            "distribution": "normal",
            "mean": "43.7 if sex == 'male' else 40.238",
            "sd": "2.3 if sex == 'male' else 1.9",
            "units": "cm",
        },
        "height": {
            "distribution": "normal",
            "mean": "61.41 + 2.21 * femur if sex == 'male' else 54.1 + 2.47 * femur",
            "sd": "7.62 if sex == 'male' else 7",
            "units": "cm",
        },
    }
}
INTERVENTION = "femur=46"
# By the evidence: the chance of male, and the mean and sd of the counterfactual height.
EXACT = {
    ("femur=44", "height=165"): (0.798805, 169.524622, 0.208465),
    ("femur=44",): (0.853290, 163.752204, 7.709825),
    ("height=165",): (0.635661, 170.742970, 5.547287),
}


def people(count: int = 10_000, seed: int = 0) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    is_male, (u, v) = random.random(count) < 0.5, random.standard_normal((2, count))
    femur = np.where(is_male, 43.7 + 2.3 * u, 40.238 + 1.9 * u)
    height = np.where(is_male, 61.41 + 2.21 * femur + 7.62 * v, 54.1 + 2.47 * femur + 7 * v)
    sex = np.where(is_male, "male", "female")
    return pd.DataFrame({"sex": sex, "femur": femur, "height": height})


def request(folder: Path) -> dict[str, Any]:
    model = folder / "femur.json"
    model.write_text(json.dumps(MODEL, indent=1))
    return {"model": model, "evidence": ["femur=44", "height=165"], "intervention": [INTERVENTION]}
