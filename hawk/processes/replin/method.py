"""The `replin` process."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from hawk.core.context import Context
from hawk.core.finding import Finding
from hawk.core.threads import serial_algebra
from hawk.core.wording import counted, listed
from hawk.processes.replin.data import OBSERVED, Task, load_task
from hawk.processes.replin.dependence import MEASURES, measure
from hawk.processes.replin.network import Network, Scaling
from hawk.processes.replin.options import ReplinOptions
from hawk.processes.replin.training import METHODS, Trainer

_LEAST_TO_MEASURE = 10
_LEAST_STEP_SECONDS = 5e-5  # for each label


@dataclass(frozen=True)
class Learned:
    """The networks, and what each makes of the test rows, by method."""

    task: Task
    scaling: Scaling
    networks: dict[str, Network]
    representations: dict[str, np.ndarray]  # [row, label, feature]
    predictions: dict[str, np.ndarray]  # [row, label]

    def hits(self, method: str) -> np.ndarray:
        return self.predictions[method] == self.task.test.classes

    @property
    def exposed(self) -> int:
        """The label that interventions harm most, over all three methods."""
        seen, done = self.task.test.regimes.values()
        if not done.any():
            return int(self.task.parents.any(axis=0).argmax())
        hits = np.mean([self.hits(method) for method in METHODS], axis=0)
        return int(
            np.argmin(hits[done].mean(axis=0) - (hits[seen].mean(axis=0) if seen.any() else 1))
        )


@serial_algebra()
def run(options: ReplinOptions, context: Context) -> Finding:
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
    learned = Learned(task, scaling, networks, {}, {})
    for method, network in networks.items():
        learned.representations[method], chances = network(inputs)
        learned.predictions[method] = chances.argmax(axis=2)
    accuracy, links = _accuracy(learned), _dependence(learned, options.seed)
    return Finding(
        summary=_summary(learned, accuracy),
        answer=_values(accuracy, links) | {"settings": [one for one in trials if one["chosen"]]},
        data=task.record,
        tables={
            "accuracy": accuracy,
            "dependence": links,
            "interventions": _by_intervention(learned),
            "settings": pd.DataFrame(trials),
            "predictions": _predictions(learned),
        },
        warnings=_warnings(task),
        resolved={"labels": task.labels},
        details=learned,
    )


def _accuracy(learned: Learned) -> pd.DataFrame:
    regimes = learned.task.test.regimes
    table = pd.DataFrame(
        {"label": label, "method": method}
        | {name: pd.Series(learned.hits(method)[own, at]).mean() for name, own in regimes.items()}
        for at, label in enumerate(learned.task.labels)
        for method in METHODS
    )
    return table.assign(relative_drop=1 - table["interventional"] / table["observational"])


def _by_intervention(learned: Learned) -> pd.DataFrame:
    labels, intervened = learned.task.labels, learned.task.test.intervened
    lines = [
        (
            labels[kind],
            label,
            int((intervened == kind).sum()),
            *(learned.hits(method)[intervened == kind, at].mean() for method in METHODS),
        )
        for kind in np.unique(intervened[intervened != OBSERVED])
        for at, label in enumerate(labels)
    ]
    return pd.DataFrame(lines, columns=["intervened", "label", "rows", *METHODS])


def _dependence(learned: Learned, seed: int) -> pd.DataFrame:
    """Along each edge, in the test rows where an intervention cut it."""
    task, lines = learned.task, []
    for effect, cause in np.argwhere(task.parents):
        rows = task.test.intervened == effect
        if rows.sum() >= _LEAST_TO_MEASURE:
            lines += [
                {"cause": task.labels[cause], "effect": task.labels[effect], "method": method}
                | measure(features[rows, cause], features[rows, effect], seed)
                for method, features in learned.representations.items()
            ]
    return pd.DataFrame(lines, columns=["cause", "effect", "method", *MEASURES])


def _predictions(learned: Learned) -> pd.DataFrame:
    task, test = learned.task, learned.task.test
    columns = [
        pd.Series(test.number, name="row"),
        pd.Series(np.take([*task.labels, ""], test.intervened), name="intervened"),
    ]
    for at, (label, classes) in enumerate(zip(task.labels, task.classes, strict=True)):
        for source, codes in {"true": test.classes, **learned.predictions}.items():
            columns.append(
                pd.Series(np.take([*classes, ""], codes[:, at]), name=f"{label}_{source}")
            )
    return pd.concat(columns, axis=1)


def _values(accuracy: pd.DataFrame, links: pd.DataFrame) -> dict[str, Any]:
    values: dict[str, Any] = {"accuracy": {}, "relative_drop": {}, "dependence": {}}
    for method in METHODS:
        own = accuracy[accuracy["method"] == method].set_index("label")
        values["accuracy"][method] = own[["observational", "interventional"]].to_dict("index")
        values["relative_drop"][method] = own["relative_drop"].to_dict()
        cut = links[links["method"] == method].drop(columns="method")
        means = {name: cut[name].mean() for name in MEASURES}
        values["dependence"][method] = means | {"edges": cut.to_dict("records")}
    return values


def _summary(learned: Learned, accuracy: pd.DataFrame) -> str:
    task, at = learned.task, learned.exposed
    rows = task.test.regimes["interventional"]
    if not rows.any():
        return (
            "RepLIn and both baselines were trained, but no interventional row was held out, so "
            "it is not known which of them keeps predicting under intervention."
        )
    label = task.labels[at]
    shares = accuracy[accuracy["label"] == label].set_index("method")["interventional"]
    others = [method for method in METHODS if method != "replin"]
    sentences = [
        f"Under intervention, RepLIn predicts {label} correctly in {shares['replin']:.1%} of "
        f"{counted(int(rows.sum()), 'test row')}, against "
        f"{listed(f'{shares[method]:.1%} for {METHODS[method]}' for method in others)}."
    ]
    for method in others:
        lead = learned.hits("replin")[rows, at].astype(float) - learned.hits(method)[rows, at]
        margin = 2 * np.sqrt((lead**2).sum())  # McNemar's test
        if lead.sum() < -margin:
            sentences.append(f"{METHODS[method]} does better than RepLIn here.")
        elif lead.sum() <= margin:
            sentences.append(f"{METHODS[method]} does as well: the gap is within sampling error.")
    sentences.append(f"Of the {len(task.labels)} labels, {label} loses most to the interventions.")
    return " ".join(sentences)


def _warnings(task: Task) -> list[str]:
    warnings = []
    if not task.parents[task.train.intervened[task.train.regimes["interventional"]]].any():
        warnings.append(
            "No intervened label has a cause in edges, so RepLIn had no independence to enforce. "
            "Check that edges are written as cause:effect."
        )
    if 0 < (count := int(task.test.regimes["interventional"].sum())) < 100:
        warnings.append(
            f"With {counted(count, 'interventional test row')}, an accuracy under intervention "
            f"may be off by {min(count**-0.5, 1):.0%}."
        )
    return warnings
