"""Labelled rows in which a shortcut predicts well until an intervention breaks it."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

WINDMILL = {"labels": ["A", "B"], "edges": ["A:B"]}
WEATHER = {"labels": ["regime", "cloud", "rain"], "edges": ["regime:cloud", "cloud:rain"]}


def windmill(rows: int = 40_000, share: float = 0.01, seed: int = 0) -> pd.DataFrame:
    """Windmill (Sreekumar and Boddeti 2025): A sets the blade, and B the radius.

    B copies A, so the radius gives A away, except in the `share` of rows where B was set.
    """
    random = np.random.default_rng(seed)
    is_set = random.permutation(rows) < round(rows * share)
    a = (random.random(rows) < 0.6).astype(int)
    b = np.where(is_set, random.integers(2, size=rows), a)
    depth = random.beta(1, 2.5, rows)
    radius = np.where(b == 1, depth, 2 - depth)
    blade = random.integers(4, size=rows) * np.pi / 2 + a * np.pi / 4
    angle = blade + random.uniform(-0.9, 0.9, rows) * np.pi / 8
    angle += 0.5236 * np.sin(3 * np.pi * radius)
    features = {"x": radius * np.cos(angle), "y": radius * np.sin(angle)}
    marks = pd.Series("B", range(rows)).where(is_set)
    return pd.DataFrame(features | {"A": a, "B": b, "intervened": marks})


def weather(
    rows: int = 20_000, share: float = 0.02, features: int = 128, seed: int = 0
) -> pd.DataFrame:
    """Embeddings of regime → cloud → rain, in which each effect shows more than its cause.

    Half of the `share` of interventional rows set the cloud, and the others the rain.
    """
    random = np.random.default_rng(seed)
    place = random.permutation(rows)
    intervened = pd.Series(np.where(place % 2, "cloud", "rain")).where(place < round(rows * share))

    def effect(name: str, usual: np.ndarray, classes: int) -> np.ndarray:
        is_free = (intervened == name) | (random.random(rows) < 0.02)
        return np.where(is_free, random.integers(classes, size=rows), usual)

    regime = random.integers(4, size=rows)
    cloud = effect("cloud", np.minimum(regime, 2), 3)
    rain = effect("rain", cloud // 2, 2)
    signals = np.hstack([2.5 * np.eye(4)[regime], 4 * np.eye(3)[cloud], 6 * np.eye(2)[rain]])
    signals += random.standard_normal(signals.shape)
    # The same mixing for every seed, so that training and test rows share it.
    mixing = np.random.default_rng(0).standard_normal((signals.shape[1], features)) / 6
    values = np.tanh(signals @ mixing) + 0.2 * random.standard_normal((rows, features))
    table = pd.DataFrame(values, columns=[f"embedding_{at}" for at in range(features)])
    return table.assign(
        regime=np.take(["westerly", "ridge", "blocked", "trough"], regime),
        cloud=np.take(["clear", "broken", "overcast"], cloud),
        rain=np.take(["dry", "wet"], rain),
        intervened=intervened,
    )


def request(folder: Path) -> dict[str, Any]:
    train, test = folder / "windmill_train.csv", folder / "windmill_test.csv"
    windmill(20_000, 0.01).round(5).to_csv(train, index=False)
    windmill(2000, 0.5, seed=1).round(5).to_csv(test, index=False)
    return {"dataset_train": train, "dataset_test": test, **WINDMILL, "steps": 800}
