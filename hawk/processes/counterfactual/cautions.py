"""Warnings of extrapolation, improbable evidence and correlated noises."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from hawk.core.wording import listed
from hawk.processes.counterfactual.fitting import FittedModel
from hawk.processes.counterfactual.model import Continuous, Model, Values
from hawk.processes.counterfactual.question import state_names
from hawk.processes.counterfactual.terms import distinct_rows

_MOST_CHECKED = 5000
_FAR = 5  # standard deviations


def beyond_range(fit: FittedModel, name: str, values: np.ndarray, what: str = "") -> list[str]:
    seen = fit.train.columns[name]
    low, high = np.nanmin(seen), np.nanmax(seen)
    share = np.mean((values < low) | (values > high))
    if share < 0.05:
        return []
    return [
        f"In {share:.0%} of the draws, {what}{name} lies outside its range in the training rows, "
        f"{low:.4g} to {high:.4g}. There the fitted mechanisms are extrapolated."
    ]


def unsupported(
    fit: FittedModel, names: Iterable[str], factual: Values, changed: Values
) -> list[str]:
    """Where these mechanisms were asked about parents unlike any in the training rows."""
    warnings = []
    for name in names:
        mechanism = fit.mechanisms[name]
        asked = changed | {proxy: factual[proxy] for proxy in mechanism.proxies}
        terms = mechanism.regression.terms
        for parent in terms.continuous:
            if parent not in fit.train.calendar:  # a trend always leaves its range
                warnings += beyond_range(fit, parent, asked[parent])
        if not terms.discrete:
            continue
        (seen, _), (cells, counts) = (
            distinct_rows(np.column_stack([rows[parent].ravel() for parent in terms.discrete]))
            for rows in (mechanism.rows, asked)
        )
        known = set(map(tuple, seen))
        counts = counts / counts.sum() * [tuple(cell) not in known for cell in cells]
        if counts.sum() >= 0.01:
            states = [
                f"{parent} = {state_names(fit.model[parent])[levels.index(level)]}"  # type: ignore[arg-type]
                for (parent, levels), level in zip(
                    terms.discrete.items(), cells[counts.argmax()], strict=True
                )
            ]
            warnings.append(
                f"No training row has {listed(states)}. There, {name} is extrapolated by adding up "
                "what each of them does elsewhere."
            )
    return warnings


def surprises(model: Model, noises: Values, observed: Iterable[str]) -> list[str]:
    warnings = []
    for name in observed:
        node = model[name]
        if isinstance(node, Continuous):
            low, high = node.noise.from_normal(np.array([-_FAR, _FAR], float), np)
            if not low - 1e-3 <= np.median(noises[name]) <= high + 1e-3:
                warnings.append(
                    f"The evidence on {name} is rarer than one in a million under the model. "
                    "Check its value and its units."
                )
    return warnings


def missing_links(fit: FittedModel) -> list[str]:
    """The model takes the noises for independent. Those that move together belie the graph."""
    nodes = [node for node in fit.model.values() if isinstance(node, Continuous)]
    rows = {name: column[-_MOST_CHECKED:] for name, column in fit.train.columns.items()}
    size = len(next(iter(rows.values())))
    noises = pd.DataFrame({node.name: node.solved(rows) for node in nodes})
    if len(nodes) < 2:
        return []
    correlations = np.triu(noises.corr(min_periods=min(size // 2, 100)).fillna(0), 1)
    one, other = np.unravel_index(abs(correlations).argmax(), correlations.shape)
    if abs(correlations[one, other]) < max(0.25, _FAR / np.sqrt(size)):
        return []
    return [
        f"The noises of {nodes[one].name} and {nodes[other].name} have a correlation of "
        f"{correlations[one, other]:.2f} in the training rows, where the model assumes none. The "
        "graph probably lacks a link between them, or a common cause."
    ]
