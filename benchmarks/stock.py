"""The stock libraries, called as their own users call them."""

import io
from contextlib import redirect_stdout
from itertools import product
from unittest.mock import patch

import numpy as np
from scipy.spatial import cKDTree
from scipy.special import digamma
from sklearn.linear_model import LinearRegression
from tefs import TEFS
from tigramite.data_processing import DataFrame
from tigramite.pcmci import PCMCI


def standardised(table):
    return (table - table.mean()) / table.std(ddof=0)


def pcmci_links(table, test, max_lag):
    """The set of (source, target, lag, type), with undirected links in the order of names."""
    gaps = table.isna().any().any()
    frame = DataFrame(table.fillna(1e300).to_numpy(copy=True), missing_flag=1e300 if gaps else None)
    graph = PCMCI(frame, test).run_pcmciplus(tau_min=0, tau_max=max_lag, pc_alpha=0.01)["graph"]
    types = {"-->": "directed", "o-o": "undirected", "x-x": "conflicting"}
    return link_set(
        {"source": table.columns[i], "target": table.columns[j], "lag": lag, "type": types[mark]}
        for (i, j, lag), mark in np.ndenumerate(graph)
        if mark in types
    )


def link_set(links):
    return {
        (*(ends if link["type"] == "directed" else sorted(ends)), link["lag"], link["type"])
        for link in links
        for ends in [(link["source"], link["target"])]
    }


def tefs_order(table, direction, feature_lags=(0, 1), target_lags=(1,)):
    """The features, most important first."""
    features = standardised(table).drop(columns="target")
    target = standardised(table)[["target"]].to_numpy()
    lags = list(feature_lags), list(target_lags)
    search = TEFS(features.to_numpy(), target, *lags, direction, k=10, verbose=0)
    with redirect_stdout(io.StringIO()):
        search.fit()
    order = [features.columns[next(iter(step["feature_scores"]))] for step in search.get_result()]
    return order if direction == "forward" else order[::-1]


def causal_grid(train, test, parcorr, lag, order=tefs_order):
    """What `causal` computes over its grid with all lags at `lag`, each ranking made once."""
    for max_lag in range(lag + 1):
        pcmci_links(train, parcorr, max_lag)
    for longest, depth in product(range(lag + 1), range(1, lag + 1)):
        wrapper_curves(train, test, order, range(longest + 1), range(1, depth + 1))


def wrapper_curves(train, test, order, feature_lags=(0, 1), target_lags=(1,)):
    for direction in ("forward", "backward"):
        inputs = [("target", one) for one in target_lags]
        _test_r2(train, test, inputs)
        for name in order(train, direction, feature_lags, target_lags):
            inputs += [(name, one) for one in feature_lags]
            _test_r2(train, test, inputs)


def _test_r2(train, test, inputs):
    def samples(table):
        cut = max(lag for _, lag in inputs)
        columns = [table[name].to_numpy()[cut - lag : len(table) - lag] for name, lag in inputs]
        return np.column_stack(columns), table["target"][cut:]

    return LinearRegression().fit(*samples(train)).score(*samples(test))


def tefs_order_on_trees(*arguments):
    """The tefs package with its loop over points replaced by whole-array calls to SciPy's trees."""

    def information(x, y, k, _method):
        joint = np.hstack([x, y])
        radius = cKDTree(joint).query(joint, [k + 1], p=np.inf)[0][:, 0] - 1e-15
        counts = [
            cKDTree(part).query_ball_point(part, radius, p=np.inf, return_length=True)
            for part in (x, y)
        ]
        return digamma(k) + np.log(len(x)) - digamma(counts).sum(axis=0).mean()

    with patch("tefs.estimation.estimate_mi", information):
        return tefs_order(*arguments)
