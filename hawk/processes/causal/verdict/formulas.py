"""Small sets of variables that nearly determine the target within the step."""

from itertools import combinations_with_replacement

import numpy as np

from hawk.data.prepare.prepared import Prepared
from hawk.processes.causal.verdict.fit import orthonormal, without
from hawk.processes.causal.verdict.result import Formula

# What a formula may leave, as a share of the variance that the target's past leaves. Set on ERA5
# temperatures (0.003 from humidity, 0.05 from the extremes) and on neighbouring gauges (0.05).
_NEARLY_EXACT, _BETWEEN_BOUNDS = 0.006, 0.1
_HOPEFUL = 0.15  # the share of variance left, from which a long sum is not worth judging
_MOST_PARTS, _MOST_CURVED_PARTS = 12, 3
_STARTS = 4
_MOST_SEARCHES = 25
_MOST_ROWS = 5000


def find_formulas(data: Prepared, left_out: set[int]) -> list[Formula]:
    search = _FormulaSearch(data)
    found: dict[frozenset[int], Formula] = {}
    queue, tried = [frozenset(left_out)], set[frozenset[int]]()
    # Barring one member of a formula shows what can stand in for it.
    while queue and len(tried) < _MOST_SEARCHES:
        tried.add(barred := queue.pop(0))
        for parts, formula in search.formulas(barred).items():
            found[parts] = formula
            queue += [
                new for one in sorted(parts) if (new := barred | {one}) not in [*tried, *queue]
            ]
    minimal = [one for parts, one in found.items() if not any(other < parts for other in found)]
    return sorted(minimal, key=lambda formula: (len(formula.names), -round(formula.r2, 6)))


class _FormulaSearch:
    def __init__(self, data: Prepared) -> None:
        anomalies = data.train.values[:, data.target]
        rows = np.flatnonzero(~np.isnan(anomalies))
        self.data, self.raw = data, data.raw[rows[:: 1 + len(rows) // _MOST_ROWS]].T
        self.innovation = innovation_variance(anomalies[rows]) * data.scale[data.target] ** 2
        low, high = np.fmin.reduce(self.raw, axis=1), np.fmax.reduce(self.raw, axis=1)
        logs = [one for one in data.features if 0 < 3 * low[one] < high[one]]
        self.owners = np.array([*range(len(self.raw)), *logs])
        self.columns = np.vstack([self.raw, np.log(self.raw[logs])])
        # Only a guide to which sets to try, so a gap may count as the mean.
        centred = np.ma.masked_invalid(self.columns)
        centred = (centred - centred.mean(axis=1, keepdims=True)).filled(0)
        centred /= np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-300)
        self.correlations = centred @ centred.T
        self.judged: dict[frozenset[int], Formula | None] = {}

    def formulas(self, barred: frozenset[int]) -> dict[frozenset[int], Formula]:
        is_open = ~np.isin(self.owners, [*barred, self.data.target])
        ranked = np.argsort(-np.abs(self.correlations[self.data.target]).round(9), kind="stable")
        found = (self._from(start, is_open) for start in ranked[is_open[ranked]][:_STARTS])
        return {parts: one for parts in found if parts and (one := self._formula(parts))}

    def _from(self, column: int, is_open: np.ndarray) -> frozenset[int]:
        """Forward selection until the target is determined, then backward elimination."""
        target, parts, swept = self.data.target, frozenset[int](), np.zeros((0, len(is_open)))
        for _ in range(min(_MOST_PARTS, self.raw.shape[1] // 8)):
            row = self.correlations[column] - swept[:, column] @ swept
            swept = np.vstack([swept, row / np.sqrt(max(row[column], 1e-12))])
            parts |= {int(self.owners[column])}
            left = 1 - (swept**2).sum(axis=0)
            is_hopeful = len(parts) <= _MOST_CURVED_PARTS or left[target] < _HOPEFUL
            if is_hopeful and self._formula(parts):
                for one in sorted(parts):
                    if len(parts) > 1 and self._formula(parts - {one}):
                        parts -= {one}
                return parts
            ties = self.correlations[target] - swept[:, target] @ swept
            gains = ties**2 / left.clip(1e-9) * (is_open & (left > 1e-9))
            column = int(gains.round(12).argmax())
            if gains[column] < 0.08 * left[target]:
                break
        return frozenset()

    def _formula(self, parts: frozenset[int]) -> Formula | None:
        if parts not in self.judged:
            self.judged[parts] = self._judge(sorted(parts))
        return self.judged[parts]

    def _judge(self, parts: list[int]) -> Formula | None:
        data = self.data
        rows = ~np.isnan(self.raw[parts]).any(axis=0)
        truth, inputs = self.raw[data.target, rows], self.raw[parts][:, rows]
        if len(truth) < 5 * len(parts) + 10 or not np.ptp(truth):
            return None
        centred = inputs - inputs.mean(axis=1, keepdims=True)
        left, weights = residual_variance(truth, centred), None
        if left <= _NEARLY_EXACT * self.innovation or (
            left <= _BETWEEN_BOUNDS * self.innovation and self._is_midrange(truth, inputs)
        ):
            scale = data.scale[parts]
            weights = (np.linalg.lstsq(centred.T / scale, truth - truth.mean())[0] / scale).tolist()
        elif len(parts) <= _MOST_CURVED_PARTS and len(truth) >= 60:
            own = self.columns[np.isin(self.owners, parts)][:, rows]
            own -= own.mean(axis=1, keepdims=True)
            left = residual_variance(
                truth, [*own, *(a * b for a, b in combinations_with_replacement(own, 2))]
            )
        if weights is None and left > _NEARLY_EXACT * self.innovation:
            return None
        r2 = float(1 - left / data.scale[data.target] ** 2)
        offset = 0 if weights is None else truth.mean() - weights @ inputs.mean(axis=1)
        has_constant = bool(abs(offset) > 0.1 * data.scale[data.target] + 0.01 * abs(truth.mean()))
        return Formula([data.names[one] for one in parts], weights, has_constant, r2)

    def _is_midrange(self, truth: np.ndarray, inputs: np.ndarray) -> bool:
        """Whether two inputs bound it, and it strays from their middle without memory.

        A gauge also lies between its neighbours, but strays for days on end.
        """
        if len(inputs) != 2:
            return False
        low, high = sorted(inputs, key=np.mean)
        errors = truth - (low + high) / 2
        is_near = errors.var() <= _BETWEEN_BOUNDS * self.innovation
        is_white = innovation_variance(errors) >= 0.85 * errors.var()
        return bool(is_near and is_white and np.mean((low <= truth) & (truth <= high)) >= 0.99)


def residual_variance(truth: np.ndarray, inputs: np.ndarray | list[np.ndarray]) -> float:
    """The variance that a linear regression leaves."""
    basis = orthonormal(np.array([np.ones(len(truth)), *inputs]))
    errors = without(truth - truth.mean(), basis)
    return float(errors @ errors / (len(truth) - len(basis)))


def innovation_variance(values: np.ndarray) -> float:
    return residual_variance(values[2:], [values[1:-1], values[:-2]])
