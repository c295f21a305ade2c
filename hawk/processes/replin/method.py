"""The `replin` process."""

from dataclasses import astuple, dataclass, fields, replace

import numpy as np
import pandas as pd

from hawk.core.context import Context
from hawk.core.finding import Finding
from hawk.core.threads import serial_algebra
from hawk.core.wording import counted, listed
from hawk.processes.replin.data import ClassificationTask, load_task
from hawk.processes.replin.dependence import measure
from hawk.processes.replin.network import Network, Scaling
from hawk.processes.replin.options import ReplinOptions
from hawk.processes.replin.result import (
    EdgeDependence,
    KernelDependence,
    MeanDependence,
    RegimeAccuracy,
    ReplinAnswer,
    TrainingMethod,
)
from hawk.processes.replin.training import METHODS, Trainer

_MEASURES = [field.name for field in fields(KernelDependence)]
_LEAST_TO_MEASURE = 10
_LEAST_STEP_SECONDS = 5e-5  # for each label


@dataclass(frozen=True)
class TrainedNetworks:
    """The networks, and what each makes of the test rows, by method."""

    task: ClassificationTask
    scaling: Scaling
    networks: dict[TrainingMethod, Network]
    representations: dict[TrainingMethod, np.ndarray]  # [row, label, feature]
    predictions: dict[TrainingMethod, np.ndarray]  # [row, label]

    def hits(self, method: TrainingMethod) -> np.ndarray:
        return self.predictions[method] == self.task.test.classes

    def accuracy(self, method: TrainingMethod, label: int, rows: np.ndarray) -> float:
        """The share of these test rows predicted correctly; NaN if there are none."""
        return float(self.hits(method)[rows, label].mean()) if rows.any() else np.nan

    @property
    def most_affected(self) -> int:
        """The label that interventions harm most, over all three methods."""
        observational, interventional = self.task.test.regimes
        if not interventional.any():
            return int(self.task.parents.any(axis=0).argmax())
        hits = np.mean([self.hits(method) for method in METHODS], axis=0)
        return int(
            np.argmin(
                hits[interventional].mean(axis=0)
                - (hits[observational].mean(axis=0) if observational.any() else 1)
            )
        )


@serial_algebra()
def run(options: ReplinOptions, context: Context) -> Finding[ReplinAnswer, TrainedNetworks]:
    context.report(0, "Reading the data")
    task = load_task(options)
    context.afford(6 * options.steps * len(task.labels) * _LEAST_STEP_SECONDS, "Lower steps.")
    scaling = Scaling.fit(task.train.features, options.seed)
    rows = replace(task.train, features=scaling(task.train.features))
    networks, trials = {}, []
    for at, method in enumerate(METHODS):
        part = context.part(0.05 + 0.3 * at, 0.35 + 0.3 * at)
        networks[method], own = Trainer(method, task, options).best(rows, part)
        trials += own

    context.report(0.95, "Scoring the test rows")
    inputs = scaling(task.test.features)
    trained = TrainedNetworks(task, scaling, networks, {}, {})
    for method, network in networks.items():
        trained.representations[method], probabilities = network(inputs)
        trained.predictions[method] = probabilities.argmax(axis=2)
    accuracy: dict[str, dict[str, RegimeAccuracy]] = {
        method: _accuracy(trained, method) for method in METHODS
    }
    answer = ReplinAnswer(
        accuracy=accuracy,
        relative_drop={
            method: {label: _relative_drop(shares) for label, shares in own.items()}
            for method, own in accuracy.items()
        },
        dependence={method: _dependence(trained, method, options.seed) for method in METHODS},
        settings=[trial for trial in trials if trial.chosen],
    )
    return Finding(
        summary=_summary(answer, trained),
        answer=answer,
        data=task.record,
        tables={
            "accuracy": _accuracy_table(answer, task.labels),
            "dependence": _dependence_table(answer),
            "interventions": _by_intervention(trained),
            "settings": pd.DataFrame(trials),
            "predictions": _predictions(trained),
        },
        warnings=_warnings(task),
        resolved={"labels": task.labels},
        details=trained,
    )


def _accuracy(trained: TrainedNetworks, method: TrainingMethod) -> dict[str, RegimeAccuracy]:
    regimes = trained.task.test.regimes
    return {
        label: RegimeAccuracy(*(trained.accuracy(method, at, rows) for rows in regimes))
        for at, label in enumerate(trained.task.labels)
    }


@np.errstate(divide="ignore", invalid="ignore")
def _relative_drop(accuracy: RegimeAccuracy) -> float:
    return float(1 - np.divide(accuracy.interventional, accuracy.observational))


def _dependence(trained: TrainedNetworks, method: TrainingMethod, seed: int) -> MeanDependence:
    """Along each edge, in the test rows where an intervention cut it."""
    task, features = trained.task, trained.representations[method]
    edges, values = [], []
    for effect, cause in np.argwhere(task.parents):
        rows = task.test.intervened == effect
        if rows.sum() >= _LEAST_TO_MEASURE:
            values.append(astuple(measure(features[rows, cause], features[rows, effect], seed)))
            edges.append(EdgeDependence(task.labels[cause], task.labels[effect], *values[-1]))
    table = pd.DataFrame(values, columns=_MEASURES, dtype=float)
    return MeanDependence(**{name: float(table[name].mean()) for name in _MEASURES}, edges=edges)


def _accuracy_table(answer: ReplinAnswer, labels: list[str]) -> pd.DataFrame:
    lines = [
        (label, method, *astuple(own[label]), answer.relative_drop[method][label])
        for label in labels
        for method, own in answer.accuracy.items()
    ]
    columns = ["label", "method", "observational", "interventional", "relative_drop"]
    return pd.DataFrame(lines, columns=columns)


def _dependence_table(answer: ReplinAnswer) -> pd.DataFrame:
    lines = [
        (
            edge.cause,
            edge.effect,
            method,
            edge.hsic,
            edge.hsic_baseline,
            edge.kcc,
            edge.kcc_baseline,
        )
        for by_method in zip(*(own.edges for own in answer.dependence.values()), strict=True)
        for method, edge in zip(answer.dependence, by_method, strict=True)
    ]
    return pd.DataFrame(lines, columns=["cause", "effect", "method", *_MEASURES])


def _by_intervention(trained: TrainedNetworks) -> pd.DataFrame:
    labels, test, lines = trained.task.labels, trained.task.test, []
    for kind in np.unique(test.intervened[test.is_interventional]):
        rows = test.intervened == kind
        for at, label in enumerate(labels):
            shares = [trained.accuracy(method, at, rows) for method in METHODS]
            lines.append((labels[kind], label, int(rows.sum()), *shares))
    return pd.DataFrame(lines, columns=["intervened", "label", "rows", *METHODS])


def _predictions(trained: TrainedNetworks) -> pd.DataFrame:
    task, test = trained.task, trained.task.test
    columns = [
        pd.Series(test.number, name="row"),
        pd.Series(np.take([*task.labels, ""], test.intervened), name="intervened"),
    ]
    for at, (label, classes) in enumerate(zip(task.labels, task.classes, strict=True)):
        for source, codes in [("true", test.classes), *trained.predictions.items()]:
            columns.append(
                pd.Series(np.take([*classes, ""], codes[:, at]), name=f"{label}_{source}")
            )
    return pd.concat(columns, axis=1)


def _summary(answer: ReplinAnswer, trained: TrainedNetworks) -> str:
    task, at = trained.task, trained.most_affected
    rows = task.test.is_interventional
    if not rows.any():
        return (
            "RepLIn and both baselines were trained, but no interventional row was held out, so "
            "it is not known which of them keeps predicting under intervention."
        )
    label = task.labels[at]
    shares = {method: answer.accuracy[method][label].interventional for method in METHODS}
    others = [method for method in METHODS if method != "replin"]
    sentences = [
        f"Under intervention, RepLIn predicts {label} correctly in {shares['replin']:.1%} of "
        f"{counted(int(rows.sum()), 'test row')}, against "
        f"{listed(f'{shares[method]:.1%} for {METHODS[method]}' for method in others)}."
    ]
    for method in others:
        lead = trained.hits("replin")[rows, at].astype(float) - trained.hits(method)[rows, at]
        margin = 2 * np.sqrt((lead**2).sum())  # McNemar's test
        if lead.sum() < -margin:
            sentences.append(f"{METHODS[method]} does better than RepLIn here.")
        elif lead.sum() <= margin:
            sentences.append(f"{METHODS[method]} does as well: the gap is within sampling error.")
    sentences.append(f"Of the {len(task.labels)} labels, {label} loses most to the interventions.")
    return " ".join(sentences)


def _warnings(task: ClassificationTask) -> list[str]:
    warnings = []
    if not task.parents[task.train.intervened[task.train.is_interventional]].any():
        warnings.append(
            "No intervened label has a cause in edges, so RepLIn had no independence to enforce. "
            "Check that edges are written as cause:effect."
        )
    if 0 < (count := int(task.test.is_interventional.sum())) < 100:
        warnings.append(
            f"With {counted(count, 'interventional test row')}, an accuracy under intervention "
            f"may be off by {min(count**-0.5, 1):.0%}."
        )
    return warnings
