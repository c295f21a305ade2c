"""The expected effect for each row's cause, from the estimator that validates best."""

import warnings
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import RidgeCV
from sklearn.neural_network import MLPRegressor

from hawk.core.context import Context
from hawk.core.errors import InputError
from hawk.data.prepare.split import VALIDATION_FRACTION, hold_out
from hawk.processes.cfl.clustering import is_significant_gain
from hawk.processes.cfl.data import MicroData
from hawk.processes.cfl.result import Estimator

_MOST_INPUTS, _REDUCED_INPUTS = 2000, 200
_GRID_INPUTS = 32
_MOST_ROWS = 30_000  # for one fit; more add little but time
_FOLDS = 5
_CONTENDING = 2 / 3  # a network that is going to win has nearly all its skill after one round


@dataclass(frozen=True)
class ConditionalMean:
    """The regression E[Y | X] of the effect on the cause, by which causes are clustered."""

    estimator: Estimator
    validation_r2: dict[str, float]
    is_predictive: bool  # better than the mean, beyond chance
    expected: np.ndarray  # for every row
    unseen: np.ndarray  # the training pairs whose own effect played no part in that


def reduced(values: np.ndarray, rows: np.ndarray, most: int, seed: int) -> np.ndarray:
    """The leading principal components, fitted on `rows`, if there are more columns than that."""
    if values.shape[1] <= most:
        return values
    rows = rows[:: len(rows) // _MOST_ROWS + 1]
    analysis = PCA(min(most, len(rows) - 1), random_state=seed).fit(values[rows])
    # Each points the way of the overall level, so that states sort from low to high.
    return analysis.transform(values) * np.where(analysis.components_.sum(axis=1) < 0, -1, 1)


def estimate(
    data: MicroData,
    targets: np.ndarray,
    asked: Estimator | Literal["auto"],
    seed: int,
    context: Context,
) -> ConditionalMean:
    """`targets` holds the effect of each training pair."""
    rows, variables = data.train[0], data.cause.variables
    is_grid = any(variable.template.ndim >= 2 for variable in variables)
    names = _candidates(asked, is_grid)
    fit, validation = hold_out(len(rows), VALIDATION_FRACTION, seed + 1, data.in_time)
    context.report(0, "Comparing estimators")
    values = data.cause.scaled
    if values.shape[1] > _MOST_INPUTS:
        values = reduced(values, rows, _REDUCED_INPUTS, seed)
    features = dict.fromkeys(names, values)
    if is_grid and "perceptron" in names:  # neighbouring cells repeat each other
        features["perceptron"] = reduced(values, rows, _GRID_INPUTS, seed)

    baseline = ((targets[fit].mean(axis=0) - targets[validation]) ** 2).sum(axis=1)
    losses: dict[Estimator, np.ndarray] = {}
    network = None
    for name in names:
        if name == "convolutional":
            from hawk.processes.cfl.network import as_inputs, fit_network  # JAX is for grids only

            inputs = as_inputs(variables, data.cause.scaled)
            split, stage = (fit, validation), context.part(0.2, 0.7)
            network = fit_network(
                inputs, rows, targets, split, _stopping_loss(baseline, losses), seed, stage
            )
            predicted = network(rows[validation])
        else:
            model = _fitted(name, features[name], rows[fit], targets[fit], seed)
            predicted = _predict(model, features[name][rows[validation]])
        losses[name] = ((predicted - targets[validation]) ** 2).sum(axis=1)

    best = min(losses, key=lambda name: losses[name].sum())
    context.report(0.7, f"Predicting every row with the {best} estimator")
    if best == "convolutional" and network:
        expected, unseen = network(np.arange(len(values))), validation
    else:
        expected = _cross_fitted(best, features[best], rows, targets, data.in_time, seed)
        # Equal causes must share a state, whichever fold they fell in.
        row_ids, unseen = data.cause.row_ids, np.arange(len(rows))
        shared = (
            pd.DataFrame(expected[rows]).groupby(row_ids[rows]).mean().reindex(row_ids).to_numpy()
        )
        expected = np.where(np.isnan(shared), expected, shared)
    predicted, truth = expected[rows[unseen]], targets[unseen]
    gains = ((truth - targets.mean(axis=0)) ** 2 - (truth - predicted) ** 2).sum(axis=1)
    if is_predictive := is_significant_gain(gains):
        expected = _shrunk(expected, predicted, truth)
    r2: dict[str, float] = {
        name: float(1 - loss.sum() / max(baseline.sum(), 1e-30)) for name, loss in losses.items()
    }
    return ConditionalMean(best, r2, is_predictive, expected, unseen)


def _stopping_loss(baseline: np.ndarray, others: dict[Estimator, np.ndarray]) -> float:
    """The mean loss above which a network is far behind another estimator that beats chance."""
    gains = [
        (baseline - loss).mean() for loss in others.values() if is_significant_gain(baseline - loss)
    ]
    return baseline.mean() - _CONTENDING * max(gains) if gains else np.inf


def _shrunk(expected: np.ndarray, predicted: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Each column drawn to its mean as far as it proved to be noise, which would blur states."""
    centre = predicted.mean(axis=0)
    swings = predicted - centre
    slopes = (swings * truth).sum(axis=0) / np.maximum((swings**2).sum(axis=0), 1e-30)
    return centre + (expected - centre) * np.clip(slopes, 0.01, 1)


def _candidates(asked: Estimator | Literal["auto"], is_grid: bool) -> list[Estimator]:
    if asked == "convolutional" and not is_grid:
        raise InputError(
            "The convolutional estimator needs a cause with two dimensions beside its samples, "
            "such as latitude and longitude. Leave estimator at auto.",
            "estimator",
        )
    if asked != "auto":
        return [asked]
    return ["linear", "perceptron", "convolutional" if is_grid else "trees"]


def _fitted(
    name: Estimator, values: np.ndarray, rows: np.ndarray, targets: np.ndarray, seed: int
) -> Any:
    every = len(rows) // _MOST_ROWS + 1
    inputs, targets = values[rows[::every]], targets[::every]
    count, is_single = len(inputs), targets.shape[1] == 1
    if name == "linear":
        # Left to choose, scikit-learn takes more than twice as long on many rows.
        mode = "svd" if count > inputs.shape[1] else "eigen"
        model = RidgeCV(count * np.logspace(-5, 3, 17), alpha_per_target=True, gcv_mode=mode)
        inputs = inputs.astype(float)
    elif name == "perceptron":
        model = MLPRegressor(
            hidden_layer_sizes=(64,),
            alpha=0.05,
            batch_size=int(np.clip(count // 30, 8, 256)),
            learning_rate_init=0.003,
            max_iter=100,
            early_stopping=True,
            n_iter_no_change=6,
            random_state=seed,
        )
    elif is_single:
        model = HistGradientBoostingRegressor(
            max_iter=300,
            max_leaf_nodes=12,
            min_samples_leaf=int(np.clip(count // 20, 3, 30)),
            early_stopping=True,
            random_state=seed,
        )
    else:
        model = ExtraTreesRegressor(
            50,
            min_samples_leaf=int(np.clip(count // 200, 3, 50)),
            max_features=min(inputs.shape[1], 20),
            random_state=seed,
        )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return model.fit(inputs, targets[:, 0] if is_single else targets)


def _predict(model: Any, inputs: np.ndarray) -> np.ndarray:
    return model.predict(inputs).reshape(len(inputs), -1).astype(np.float32)


def _cross_fitted(
    name: Estimator,
    values: np.ndarray,
    rows: np.ndarray,
    targets: np.ndarray,
    in_time: bool,
    seed: int,
) -> np.ndarray:
    """Each training row is predicted by a model that has not seen it, and others by their mean.

    A model that has seen a row leans to its noise, which would make the table look sharper.
    """
    positions = np.arange(len(rows))
    order = positions if in_time else np.random.default_rng(seed).permutation(positions)
    expected = np.zeros((len(values), targets.shape[1]), np.float32)
    others = np.setdiff1d(np.arange(len(values)), rows)
    for fold in np.array_split(order, _FOLDS):
        rest = np.setdiff1d(positions, fold)
        model = _fitted(name, values, rows[rest], targets[rest], seed)
        expected[rows[fold]] = _predict(model, values[rows[fold]])
        if len(others):
            expected[others] += _predict(model, values[others]) / _FOLDS
    return expected
