"""The partial-correlation tests in one cell of a map.

A node is a variable at a lag, numbered `variable * width + lag`.
"""

from typing import NamedTuple

import numpy as np
from llvmlite.binding import add_symbol
from numba import types
from numba.extending import get_cython_function_address

from hawk.stats.kernels import partial_correlation as correlation
from hawk.stats.kernels.jit import inline, kernel

# Linked by name, since a kernel that holds an address cannot be cached.
add_symbol("hawk_ndtri", get_cython_function_address("scipy.special.cython_special", "ndtri"))
_ndtri = types.ExternalFunction("hawk_ndtri", types.float64(types.float64, types.intc))

_KEPT_SCORES = 64  # sets of normal scores, for as many sample sizes


class Cell(NamedTuple):
    """One cell's series, and the room that its tests work in. The next cell takes it over."""

    series: np.ndarray  # variables × times
    order: np.ndarray  # sorts each series; has no rows unless values are to be ranked
    wanted: np.ndarray
    width: int  # lags 0 to twice the longest
    critical: np.ndarray  # the least significant correlation, by degrees of freedom
    times: np.ndarray
    samples: np.ndarray  # nodes × times, centred
    covariance: np.ndarray  # NaN where a node has gaps
    scores: np.ndarray
    scored: np.ndarray  # the sample size that each row of `scores` is for
    nodes: np.ndarray  # of the next test: the two, then the conditions


@kernel
def new_cell(
    variables: int, wanted: np.ndarray, max_lag: int, critical: np.ndarray, ranked: bool
) -> Cell:
    width, times = 2 * max_lag + 1, np.flatnonzero(wanted)
    return Cell(
        np.empty((variables, len(wanted))),
        np.empty((variables * ranked, len(wanted)), np.int64),
        wanted,
        width,
        critical,
        times,
        np.zeros((variables * width, len(times))),
        np.empty((variables * width, variables * width)),
        np.empty((_KEPT_SCORES * ranked, len(times))),
        np.zeros(_KEPT_SCORES, np.int64),
        np.empty(variables * width + 2, np.int64),
    )


@kernel
def load(cell: Cell, series: np.ndarray, order: np.ndarray, changed: np.ndarray) -> None:
    """Take the `changed` variables from `series`. What is known of the others stays."""
    width, samples = cell.width, cell.samples
    for variable in changed:
        for time in range(series.shape[1]):
            cell.series[variable, time] = series[variable, time]
            if len(cell.order):
                cell.order[variable, time] = order[variable, time]
        block = _gather(cell, cell.times, np.arange(variable * width, (variable + 1) * width))
        # Ranks hide gaps, so those have to be looked for.
        hidden = len(cell.order) > 0 and np.isnan(series[variable].sum())
        for lag in range(width):
            row, first, total = block[lag], block[lag, 0], 0.0
            for value in row:
                total += value - first  # so that a constant gives exactly zero
            mean = np.nan if hidden else total / len(row)
            for time in range(len(row)):
                samples[variable * width + lag, time] = row[time] - first - mean
    for variable in changed:
        products = samples[variable * width : (variable + 1) * width] @ samples.T
        for (lag, other), product in np.ndenumerate(products):
            cell.covariance[variable * width + lag, other] = product
            cell.covariance[other, variable * width + lag] = product


@inline
def tested(cell: Cell, count: int) -> tuple[float, int, bool]:
    """For the first `count` of `cell.nodes`: the value, its degrees of freedom, the verdict."""
    value = correlation.from_covariance(cell.covariance, cell.nodes[:count])
    freedom = len(cell.times) - count
    if np.isnan(value):
        value, freedom = _from_own_samples(cell, count)
    return value, freedom, freedom > 0 and abs(value) >= cell.critical[freedom]


@kernel
def _from_own_samples(cell: Cell, count: int) -> tuple[float, int]:
    nodes = cell.nodes[:count]
    times = correlation.complete_rows(cell.series, cell.wanted, _pairs(nodes, cell.width))
    if len(times) < 3:
        return 0.0, 0
    value, varying = correlation.from_samples(_gather(cell, times, nodes))
    return value, len(times) - varying


@kernel
def _gather(cell: Cell, times: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    pairs, count = _pairs(nodes, cell.width), len(times)
    if not len(cell.order):
        return correlation.gather(cell.series, times, pairs)
    scores = cell.scores[count % _KEPT_SCORES]
    if cell.scored[count % _KEPT_SCORES] != count:
        cell.scored[count % _KEPT_SCORES] = count
        for rank in range(1, count + 1):
            scores[rank - 1] = _ndtri(rank / count if rank < count else 1 - 1e-5, 0)  # type: ignore[call-overload]
    return correlation.gather_by_rank(cell.series, cell.order, times, pairs, scores)


@kernel
def _pairs(nodes: np.ndarray, width: int) -> np.ndarray:
    pairs = np.empty((len(nodes), 2), np.int64)
    for row, node in enumerate(nodes):
        pairs[row, 0], pairs[row, 1] = node // width, node % width
    return pairs


@kernel
def momentary(
    cell: Cell, parents: np.ndarray, source: int, effect: int, others: int
) -> tuple[float, int, bool]:
    """Test a node against a variable, given the past causes of both and the `others` now.

    `parents` has a row of nodes for each variable, ended by −1. `others` has a bit for each.
    """
    nodes, width = cell.nodes, cell.width
    nodes[0], nodes[1], count = source, effect * width, 2
    for variable in range(len(parents)):
        if others >> variable & 1:
            nodes[count] = variable * width
            count += 1
    for variable, shift in ((effect, 0), (source // width, source % width)):
        for parent in parents[variable]:
            if parent < 0:
                break
            is_new = True
            for earlier in range(count):
                is_new &= nodes[earlier] != parent + shift
            if is_new:
                nodes[count] = parent + shift
                count += 1
    return tested(cell, count)
