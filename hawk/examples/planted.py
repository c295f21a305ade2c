"""Pairs of causal models with a known abstraction between them."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd


def planted_chain(
    fine: int, coarse: int, concentration: float = 1.0, seed: int = 0
) -> tuple[dict[str, Any], dict[str, list[int]]]:
    """A problem over the chain X → Y → Z, and the maps that solve it with no error.

    Each coarse outcome's probability is split at random among its fine states: evenly for a high
    `concentration`, and among very few for a low one.
    """
    random = np.random.default_rng(seed)
    maps = {
        name: random.permutation([*range(coarse), *random.integers(coarse, size=fine - coarse)])
        for name in "XYZ"
    }
    low = [_variable("x", [], np.full(fine, 1 / fine))]
    high = [_variable("X", [], np.full(coarse, 1 / coarse))]
    for cause, effect in ("XY", "YZ"):
        rows = random.dirichlet(np.ones(coarse), size=coarse)
        table = rows[np.ix_(maps[cause], maps[effect])]
        for state in range(coarse):
            group = maps[effect] == state
            table[:, group] *= random.dirichlet(np.full(group.sum(), concentration), size=fine)
        low.append(_variable(effect.lower(), [cause.lower()], table))
        high.append(_variable(effect, [cause], rows))
    problem = {"low": low, "high": high, "variable_map": {name.lower(): name for name in maps}}
    return problem, {name: states.tolist() for name, states in maps.items()}


def _variable(name: str, parents: list[str], table: np.ndarray) -> dict[str, Any]:
    states = list(range(table.shape[-1]))
    return {"name": name, "states": states, "parents": parents, "cpt": table.tolist()}


# What each of the plots' six water doses and eight moisture readings is in the survey's terms.
SURVEY_MAPS = {"irrigation": [0, 0, 1, 1, 1, 2], "wetness_class": [0, 0, 0, 1, 1, 2, 2, 2]}
SURVEY_PROBLEM = {
    "low": [
        {"name": "water_mm"},
        {"name": "moisture_percent", "parents": ["water_mm"]},
        {"name": "grain_t_ha", "parents": ["moisture_percent"], "bins": [1, 2, 3, 4, 5, 6, 7]},
    ],
    "high": [
        {"name": "irrigation"},
        {"name": "wetness_class", "parents": ["irrigation"]},
        {"name": "harvest_grade", "parents": ["wetness_class"]},
    ],
    "variable_map": {
        "water_mm": "irrigation",
        "moisture_percent": "wetness_class",
        "grain_t_ha": "harvest_grade",
    },
}


def field_trial(count: int, seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The same plots twice: as a research station measures them, and as a farm survey would."""
    random = np.random.default_rng(seed)

    def follow(causes: np.ndarray, rows: list[list[float]]) -> np.ndarray:
        return random.multinomial(1, np.array(rows)[causes]).argmax(axis=1)

    dose = random.integers(6, size=count)
    irrigation = np.take(SURVEY_MAPS["irrigation"], dose)
    soil = follow(irrigation, [[0.8, 0.15, 0.05], [0.15, 0.7, 0.15], [0.05, 0.15, 0.8]])
    grade = follow(soil, [[0.8, 0.15, 0.05], [0.15, 0.65, 0.2], [0.05, 0.15, 0.8]])
    reading = random.integers(np.take([0, 3, 5], soil), np.take([3, 5, 8], soil))
    station = {
        "water_mm": 50 * dose,
        "moisture_percent": 5 + 5 * reading,
        "grain_t_ha": (1 + 2 * grade + random.uniform(0, 1.99, count)).round(2),
    }
    survey = {
        "irrigation": irrigation,
        "wetness_class": soil + 1,
        "harvest_grade": grade + 1,
    }
    return pd.DataFrame(station), pd.DataFrame(survey)


def request(folder: Path) -> dict[str, Any]:
    paths = {
        "problem": folder / "problem.json",
        "dataset_train": folder / "station.csv",
        "dataset_abstract": folder / "survey.csv",
        "dataset_test": folder / "survey_test.csv",
    }
    paths["problem"].write_text(json.dumps(SURVEY_PROBLEM, indent=1))
    field_trial(3000, seed=0)[0].to_csv(paths["dataset_train"], index=False)
    field_trial(150, seed=1)[1].to_csv(paths["dataset_abstract"], index=False)
    field_trial(500, seed=2)[1].to_csv(paths["dataset_test"], index=False)
    return dict(paths)
