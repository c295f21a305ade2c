"""The tables of an answer."""

from typing import Any

import numpy as np
import pandas as pd

from hawk.processes.counterfactual.answer import INTERVAL, WORLDS, Answer, described
from hawk.processes.counterfactual.fitting import complete
from hawk.processes.counterfactual.model import Continuous, Discrete, Equation, Node, words_of
from hawk.processes.counterfactual.study import Study

_NINETY = np.array([-1.6449, 1.6449])  # a standard normal's central 90%


def distributions_table(answer: Answer) -> pd.DataFrame:
    """The outcome first, then the rest that is set or follows. A state of text is a chance."""
    rows: list[tuple[Any, ...]] = []
    for name in dict.fromkeys([answer.study.question.outcome, *answer.affected, *answer.changes]):
        node = answer.study.model[name]
        found = {world: described(node, getattr(answer, world)[name]) for world in WORLDS}
        for state in words_of(node):
            rows += [(f"{name}: {state}", w, found[w]["probabilities"][state]) for w in WORLDS]
        for world, own in found.items() if not words_of(node) else ():
            ends = (own["quantiles"][str(end)] for end in INTERVAL)
            rows.append((name, world, own["mean"], own["sd"], *ends))
    columns = ["variable", "world", "mean", "sd", "low", "high"]
    return pd.DataFrame([dict(zip(columns, row, strict=False)) for row in rows], columns=columns)


def effect_table(answer: Answer) -> pd.DataFrame:
    columns = [
        "treatment",
        "control",
        "treated",
        "per_unit",
        "estimate",
        "low",
        "high",
        "unadjusted",
    ]
    effect = answer.effect
    if effect is None:
        return pd.DataFrame(columns=columns)
    compared = effect.treated.name, effect.control.text, effect.treated.text, effect.is_per_unit
    row = (*compared, effect.estimate, effect.low, effect.high, effect.unadjusted)
    return pd.DataFrame([row], columns=columns)


def cases_table(answer: Answer) -> pd.DataFrame:
    """The outcome of each case. For text, it is the chance of each state."""
    name = answer.study.question.outcome
    words = words_of(answer.study.model[name])
    columns: dict[str, Any] = {answer.case_name: answer.labels}
    for world in WORLDS[:2]:
        draws = getattr(answer, world)[name]
        columns |= {f"{world}: {word}": (draws == at).mean(1) for at, word in enumerate(words)}
        if not words:
            columns[world] = draws[:, 0] + (draws - draws[:, :1]).mean(1)
    if not words:
        columns["low"], columns["high"] = np.quantile(answer.counterfactual[name], INTERVAL, axis=1)
    return pd.DataFrame(columns)


def mechanisms_table(study: Study) -> pd.DataFrame:
    rows = []
    for name, node in study.model.items():
        form = study.fit.mechanisms[name].form if study.fit else "given"
        row = {"variable": name, "parents": ", ".join(node.parents), "form": form}
        rows.append(row | {"noise": noise_in_words(node)})
    return pd.DataFrame(rows)


def noise_in_words(node: Node) -> str:
    if isinstance(node, Discrete):
        return "threshold" if node.is_ordered else "Gumbel-max"
    return node.noise.name if isinstance(node, Continuous) else "none"


def scores_table(study: Study) -> pd.DataFrame:
    """How well each mechanism foretells its variable from its parents, on the test rows."""
    scores, test = [], study.test
    if study.is_copy is not None:
        test = {name: column[~study.is_copy] for name, column in test.items()}
    for name, node in study.model.items():
        is_known = name in study.record.variables and {name, *node.parents} <= set(test)
        if isinstance(node, Equation) or not is_known:
            continue
        rows, kept = complete(test, [name, *node.parents])
        if len(kept) < 2:
            continue
        score = {"variable": name, "rows": len(kept), "log_density": node.log_density(rows).mean()}
        if isinstance(node, Discrete):
            likeliest = np.array(node.levels)[node.chances(rows, np).argmax(-1)]
            score["accuracy"] = np.mean(likeliest == rows[name])
        else:
            low, high = (node.value(rows, end) for end in node.noise.from_normal(_NINETY, np))
            score["r2"] = 1 - np.mean((rows[name] - node.value(rows, 0.0)) ** 2) / rows[name].var()
            score["coverage"] = np.mean((low <= rows[name]) & (rows[name] <= high))
        scores.append(score)
    return pd.DataFrame(
        scores, columns=["variable", "rows", "r2", "accuracy", "coverage", "log_density"]
    )
