"""What each state looks like, and which features set the states apart."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
import xarray as xr

from hawk.processes.cfl.clustering import state_means
from hawk.processes.cfl.microvariables import InputVariable, Microvariable
from hawk.processes.cfl.result import Role

_BINS = 20
_CHUNK = 256


@dataclass(frozen=True)
class StatePattern:
    """The composite of one variable in each macro-state, and the importance of its cells."""

    variable: InputVariable
    mean: xr.DataArray  # the first dimension is the state
    anomaly: xr.DataArray
    importance: xr.DataArray
    spread: float  # the variable's standard deviation


def find_patterns(
    role: Role, micro: Microvariable, rows: np.ndarray, states: np.ndarray
) -> list[StatePattern]:
    count, scaled = states.max() + 1, micro.scaled[rows]
    importance = np.where(np.isnan(micro.units), np.nan, feature_importance(scaled, states))
    raw = micro.raw[rows]
    scaled[np.isnan(raw)] = np.nan
    means = state_means(states, raw, count)
    anomalies = state_means(states, scaled, count) * micro.units

    def shaped(
        variable: InputVariable, values: np.ndarray, what: str, units: str | None
    ) -> xr.DataArray:
        own, template = values[..., variable.columns], variable.template
        by_state = {f"{role}_state": np.arange(count)} if own.ndim == 2 else {}
        return xr.DataArray(
            own.reshape((*own.shape[:-1], *template.shape)),
            coords={**by_state, **template.coords},
            dims=(*by_state, *template.dims),
            attrs={"long_name": f"{variable.name}: {what}"} | ({"units": units} if units else {}),
        )

    patterns = []
    for variable in micro.variables:
        units, scales = variable.template.attrs.get("units"), micro.units[variable.columns]
        if not np.isnan(scales).all():
            patterns.append(
                StatePattern(
                    variable,
                    shaped(variable, means, f"mean in each {role} state", units),
                    shaped(variable, anomalies, f"mean anomaly in each {role} state", units),
                    shaped(variable, importance, f"divergence between {role} states", "bit"),
                    float(np.nanmedian(scales)),
                )
            )
    return patterns


def feature_importance(values: np.ndarray, states: np.ndarray) -> np.ndarray:
    """For each column, the symmetric Kullback-Leibler divergence of its histograms, in bits.

    It is the mean over all pairs of states.
    """
    count, importance = states.max() + 1, np.zeros(values.shape[1])
    for start in range(0, values.shape[1] if count > 1 else 0, _CHUNK):
        own = values[:, start : start + _CHUNK]
        width, span = own.shape[1], np.ptp(own, axis=0)
        bins = (_BINS * (own - own.min(axis=0)) / np.where(span > 0, span, 1)).astype(np.int64)
        cells = (states[:, None] * width + np.arange(width)) * _BINS + np.minimum(bins, _BINS - 1)
        counts = 1 + np.bincount(cells.ravel(), minlength=count * width * _BINS)
        shares = counts.reshape(count, width, _BINS) / (_BINS + np.bincount(states))[:, None, None]
        logs = np.log2(shares)
        # The sum of p·(log p − log q) over all ordered pairs of states.
        total = (shares * (count * logs - logs.sum(axis=0))).sum(axis=(0, 2))
        importance[start : start + _CHUNK] = np.where(span > 0, total / (count * (count - 1)), 0)
    return importance


def feature_names(variable: InputVariable) -> list[str]:
    """'rain', or for each cell 'sst (lat=2.5, lon=180)'."""
    template = variable.template
    if variable.is_category:
        return [f"{variable.name} = {label}" for label in template[template.dims[0]].to_numpy()]
    axes = [
        [f"{d}={v:g}" if isinstance(v, float) else f"{d}={v}" for v in template[d].values.tolist()]
        for d in template.dims
    ]
    return [
        f"{variable.name} ({', '.join(cell)})" if cell else variable.name for cell in product(*axes)
    ]


def importance_table(patterns: dict[Role, list[StatePattern]]) -> pd.DataFrame:
    """Causes, then effects, each with its most important feature first."""
    tables = [
        pd.DataFrame(
            {
                "side": role,
                "feature": [name for pattern in own for name in feature_names(pattern.variable)],
                "importance": np.concatenate([p.importance.to_numpy().ravel() for p in own]),
            }
        )
        .dropna()
        .sort_values("importance", ascending=False, kind="stable")
        for role, own in patterns.items()
    ]
    return pd.concat(tables, ignore_index=True)
