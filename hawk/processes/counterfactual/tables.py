"""The tables of an answer."""

from collections.abc import Mapping
from dataclasses import astuple, fields
from itertools import product

import numpy as np
import pandas as pd

from hawk.processes.counterfactual.fitting import complete
from hawk.processes.counterfactual.model import Continuous, Discrete, Equation, Node, words_of
from hawk.processes.counterfactual.result import (
    AverageEffect,
    CounterfactualAnswer,
    MechanismScore,
    MechanismSummary,
    NoiseKind,
)
from hawk.processes.counterfactual.study import Study
from hawk.processes.counterfactual.worlds import INTERVAL, CounterfactualDetails
from hawk.stats.regression import r2_score

_NINETY = np.array([-1.6449, 1.6449])  # a standard normal's central 90%


def distributions_table(
    details: CounterfactualDetails, answer: CounterfactualAnswer
) -> pd.DataFrame:
    """The outcome first, then the rest that is set or follows. A state of text is a chance."""
    study = details.study
    marginals = answer.factual, answer.counterfactual, answer.interventional
    rows: list[tuple[str | float | None, ...]] = []
    for name in dict.fromkeys([study.question.outcome, *details.affected, *details.changes]):
        found = [(world, own[name]) for world, own in zip(details.by_world, marginals, strict=True)]
        words = words_of(study.model[name])
        for state, (world, own) in product(words, found):
            assert own.probabilities
            rows.append((f"{name}: {state}", world, own.probabilities[state], *[np.nan] * 3))
        for world, own in found if not words else ():
            assert own.quantiles
            rows.append((name, world, own.mean, own.sd, *(own.quantiles[str(q)] for q in INTERVAL)))
    return pd.DataFrame(rows, columns=["variable", "world", "mean", "sd", "low", "high"])


def effect_table(effect: AverageEffect | None) -> pd.DataFrame:
    columns = [field.name for field in fields(AverageEffect)]
    return pd.DataFrame([astuple(effect)] if effect else [], columns=columns)


def by_variable[Row: MechanismSummary | MechanismScore](
    kind: type[Row], rows: Mapping[str, Row]
) -> pd.DataFrame:
    columns = ["variable", *(field.name for field in fields(kind))]
    return pd.DataFrame([(name, *astuple(row)) for name, row in rows.items()], columns=columns)


def cases_table(details: CounterfactualDetails) -> pd.DataFrame:
    """The outcome of each case. For text, it is the chance of each state."""
    name = details.study.question.outcome
    words = words_of(details.study.model[name])
    columns: dict[str, object] = {details.case_name: details.labels}
    for world, values in list(details.by_world.items())[:2]:
        draws = values[name]
        columns |= {f"{world}: {word}": (draws == at).mean(1) for at, word in enumerate(words)}
        if not words:
            columns[world] = draws[:, 0] + (draws - draws[:, :1]).mean(1)
    if not words:
        columns["low"], columns["high"] = np.quantile(
            details.counterfactual[name], INTERVAL, axis=1
        )
    return pd.DataFrame(columns)


def mechanisms(study: Study) -> dict[str, MechanismSummary]:
    return {
        name: MechanismSummary(
            parents=", ".join(node.parents),
            form=study.fit.mechanisms[name].form if study.fit else "given",
            noise=noise_in_words(node),
        )
        for name, node in study.model.items()
    }


def noise_in_words(node: Node) -> NoiseKind:
    if isinstance(node, Discrete):
        return "threshold" if node.is_ordered else "Gumbel-max"
    return node.noise.name if isinstance(node, Continuous) else "none"


def scores(study: Study) -> dict[str, MechanismScore]:
    """How well each mechanism predicts its variable from its parents, on the test rows."""
    found, test = {}, study.test
    if study.is_copy is not None:
        test = {name: column[~study.is_copy] for name, column in test.items()}
    for name, node in study.model.items():
        is_known = name in study.record.variables and {name, *node.parents} <= set(test)
        if isinstance(node, Equation) or not is_known:
            continue
        rows, kept = complete(test, [name, *node.parents])
        if len(kept) < 2:
            continue
        r2 = accuracy = coverage = np.nan
        if isinstance(node, Discrete):
            likeliest = np.array(node.levels)[node.chances(rows, np).argmax(-1)]
            accuracy = float(np.mean(likeliest == rows[name]))
        else:
            low, high = (node.value(rows, end) for end in node.noise.from_normal(_NINETY, np))
            r2 = float(r2_score(rows[name], node.value(rows, 0.0)))
            coverage = float(np.mean((low <= rows[name]) & (rows[name] <= high)))
        log_density = float(node.log_density(rows).mean())
        found[name] = MechanismScore(len(kept), r2, accuracy, coverage, log_density)
    return found
