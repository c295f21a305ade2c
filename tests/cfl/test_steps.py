"""The fast steps, against plain readings of their definitions."""

from itertools import combinations

import numpy as np
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scipy.spatial.distance import cdist
from scipy.stats import entropy

from hawk.plotting.maps import colour_scale, draw_map
from hawk.processes.cfl.experiments import merge_alike, recommend
from hawk.processes.cfl.patterns import feature_importance


@settings(max_examples=20)
@given(st.integers(0, 1000), st.integers(2, 5))
def test_importance_is_the_mean_divergence_between_histograms(seed, count):
    random = np.random.default_rng(seed)
    states = np.arange(300) % count
    values = random.standard_normal((300, 3)) + states[:, None] * [0, 0.5, 2]
    for column, found in zip(values.T, feature_importance(values, states), strict=True):
        edges = np.histogram_bin_edges(column, 20)
        bins = [np.histogram(column[states == state], edges)[0] + 1 for state in range(count)]
        pairs = [entropy(p, q, 2) + entropy(q, p, 2) for p, q in combinations(bins, 2)]
        assert found == pytest.approx(np.mean(pairs) / 2)


@settings(max_examples=20)
@given(st.integers(0, 1000), st.booleans())
def test_recommended_rows_are_dense_and_far_from_other_states(seed, with_copies):
    random = np.random.default_rng(seed)
    states = np.arange(600) % 2
    points = random.standard_normal((600, 2)) + 1.5 * states[:, None]
    points = points.round() if with_copies else points
    sparseness = np.sort(cdist(points, points))[:, 1:6].mean(axis=1)
    apart = cdist(points, [points[states == state].mean(axis=0) for state in (0, 1)])
    expected = [
        row
        for row, state in enumerate(states)
        if sparseness[row] <= np.sort(sparseness[states == state])[99] + 1e-12
        and apart[row, state] <= 0.5 * apart[row, 1 - state]
    ]
    assert sorted(recommend(points, states)) == expected


@pytest.mark.parametrize(
    ("counts", "groups"),
    [
        ([[75, 25], [15, 85], [72, 28], [17, 83]], [[0, 2], [1, 3]]),
        ([[75, 25], [3, 1], [72, 28]], [[0, 2], [1]]),  # too few to say
        ([[200, 200], [230, 170], [262, 138]], [[0, 1], [2]]),  # likeness does not chain
        ([[100, 0], [100, 0]], [[0, 1]]),
        ([[50_000, 50_000], [51_000, 49_000]], [[0, 1]]),
    ],
)
def test_experiments_merge_only_what_they_show_alike(counts, groups):
    assert merge_alike(np.array(counts)) == groups


@pytest.mark.parametrize("longitudes", [[-175, -170, 170, 175, 180], [0, 5, 10, 350, 355]])
def test_a_region_across_the_seam_is_drawn_in_one_piece(longitudes):
    field = xr.DataArray(np.tile(np.arange(5.0), (2, 1)), {"lat": [5, 0], "lon": longitudes})
    axes = Figure().add_subplot()
    draw_map(axes, field.T, colour_scale(field, centred=False), field == 0)
    assert np.ptp(axes.get_xlim()) == 25
    assert np.roll(axes.collections[0].get_array()[0], 2 if longitudes[0] else 3).tolist() == [
        0,
        1,
        2,
        3,
        4,
    ]
    hatched = axes.patches[0].get_path().get_extents()
    assert (hatched.intervalx.mean() % 360, hatched.width) == (longitudes[0] % 360, 5)
