"""Held-out skill of linear regressions on lagged variables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pandas as pd
from scipy.linalg import solve_triangular

from hawk.data.prepare.prepared import Prepared
from hawk.data.series.lagged import Node, lagged, nodes_of

_RIDGE = 1e-12  # too small to change a fit, but lets collinear inputs through the factorisation


@dataclass(frozen=True)
class SelectionScores:
    """How well selected features predict: at lag 0, at their lags, and with the target's past."""

    score_r2: float
    score_r2_lag: float
    score_r2_lag_ar: float


@dataclass(frozen=True)
class BaselineScore:
    inputs: dict[str, list[int]]  # the lags of each variable
    r2: float


type Baselines = dict[str, BaselineScore]


def r2_score(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """R² along the last axis; NaN where the truth does not vary."""
    spread = ((truth - truth.mean(axis=-1, keepdims=True)) ** 2).sum(axis=-1)
    return 1 - ((truth - predicted) ** 2).sum(axis=-1) / np.where(spread > 0, spread, np.nan)


def nested_r2(train: np.ndarray, test: np.ndarray, sizes: Sequence[int]) -> np.ndarray:
    """Test R² for predicting row 0 from the next `size` rows, for each size.

    Each fit uses the times at which its own inputs are complete.
    """
    scores = np.full(len(sizes), np.nan)
    done = 0
    for group, fitted, scored in _with_the_same_times(train, test, sizes):
        if fitted.shape[1] > 2 and scored.shape[1] > 2:
            predicted = _nested_predictions(fitted, scored)[group]
            enough = np.array(group) < fitted.shape[1] - 1
            scores[done : done + len(group)] = np.where(
                enough, r2_score(scored[0], predicted), np.nan
            )
        done += len(group)
    return scores


def held_out_r2(data: Prepared, inputs: Sequence[Node]) -> float:
    nodes = [(data.target, 0), *inputs]
    return float(nested_r2(lagged(data.train, nodes), lagged(data.test, nodes), [len(inputs)])[0])


def selection_scores(
    data: Prepared, inputs: Sequence[Node], target_lags: Sequence[int]
) -> SelectionScores:
    features = dict.fromkeys(variable for variable, _ in inputs)
    past = nodes_of([data.target], sorted({1, *target_lags}))
    models = nodes_of(features, [0]), inputs, [*past, *inputs]
    return SelectionScores(*(held_out_r2(data, model) for model in models))


def baselines(data: Prepared, feature_lags: Sequence[int], target_lags: Sequence[int]) -> Baselines:
    """The target's own past at each depth, every feature, and both."""
    past, features = nodes_of([data.target], target_lags), nodes_of(data.features, feature_lags)
    models = {f"AR({lag})": past[:depth] for depth, lag in enumerate(target_lags, 1)}
    models |= {"All features": features, "All features and AR": past + features}
    return {
        label: BaselineScore(_lags_by_name(data, inputs), held_out_r2(data, inputs))
        for label, inputs in models.items()
    }


def skill_table(references: Baselines, scores: dict[str, SelectionScores]) -> pd.DataFrame:
    """Baselines, then the three scores of each selection."""
    rows = [("Baseline", label, baseline.r2) for label, baseline in references.items()]
    for selection, values in scores.items():
        rows += [
            (selection, "Selected features, same step", values.score_r2),
            (selection, "Selected features at their lags", values.score_r2_lag),
            (selection, "Selected features and the target's past", values.score_r2_lag_ar),
        ]
    return pd.DataFrame(rows, columns=["selection", "inputs", "r2"])


def _lags_by_name(data: Prepared, nodes: Sequence[Node]) -> dict[str, list[int]]:
    lags: dict[str, list[int]] = {}
    for variable, lag in nodes:
        lags.setdefault(data.names[variable], []).append(lag)
    return lags


def _with_the_same_times(
    train: np.ndarray, test: np.ndarray, sizes: Sequence[int]
) -> Iterator[tuple[list[int], np.ndarray, np.ndarray]]:
    """Runs of sizes that share their complete times, with the samples of the largest."""
    usable = [np.logical_and.accumulate(~np.isnan(part)) for part in (train, test)]
    for _, run in groupby(sizes, key=lambda size: [times[size].sum() for times in usable]):
        group = list(run)
        last = group[-1]
        yield group, train[: last + 1, usable[0][last]], test[: last + 1, usable[1][last]]


def _nested_predictions(train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Row k predicts from the first k inputs. One Cholesky factor serves every k."""
    means = train.mean(axis=1, keepdims=True)
    centred = train - means
    gram = centred @ centred.T
    factor = np.linalg.cholesky(gram[1:, 1:] + _RIDGE * train.shape[1] * np.eye(len(gram) - 1))
    both = np.hstack([gram[1:, :1], test[1:] - means[1:]])
    whitened = solve_triangular(factor, both, lower=True, check_finite=False) if len(both) else both
    gains = whitened[:, :1] * whitened[:, 1:]
    return means[0] + np.vstack([np.zeros(test.shape[1]), gains]).cumsum(axis=0)
