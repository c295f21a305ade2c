"""Error rates and coverage. A miscalibrated method would almost never meet these bounds."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from hawk.core.context import Context
from hawk.core.threads import serial_algebra
from hawk.data.options import SeriesOptions
from hawk.data.series.loading import load_fits
from hawk.examples.families import case
from hawk.graph.knowledge import NO_KNOWLEDGE
from hawk.processes.causal.verdict.causes import VerdictSettings
from hawk.processes.causal.verdict.drivers import reach_verdict
from hawk.processes.causal.verdict.lags import Lookback
from tests.series.tables import lagged_cause


@serial_algebra()
def verdict(table, alpha=0.01, **options):
    fits = load_fits(SeriesOptions.parse({"dataset_train": table, "test_fraction": 0, **options}))
    settings = VerdictSettings(Lookback.for_record(fits.whole, 3), alpha, NO_KNOWLEDGE, 0)
    return reach_verdict(fits, settings, Context())


def dated(values, step):
    table = pd.DataFrame(values, pd.date_range("1950", periods=len(values), freq=step))
    return table.add_prefix("x").rename(columns={"x0": "target"})


def red(seed, rows, memory):
    shocks = np.random.default_rng(seed).normal(size=(rows + 50, 6))
    return lfilter([1], [1, -memory], shocks, axis=0)[50:]


NOISE = {
    "persistent": lambda seed: case("no driver, strong autocorrelation", seed, 300).table.iloc[
        :, -5:
    ],
    "seasonal": lambda seed: case("no driver, shared seasons", seed, 300).table.iloc[:, -5:],
    "40 years": lambda seed: dated(red(seed, 40, 0.3), "YS"),
    "rain": lambda seed: dated(np.maximum(red(seed, 400, 0.3) - 0.5, 0) ** 2, "D"),
}


@pytest.mark.parametrize("noise", NOISE)
def test_false_drivers_are_as_rare_as_alpha_says(noise):
    # At a true rate of 1% this fails once in 250 sets of seeds; at 5% it passes once in 30.
    assert sum(bool(verdict(NOISE[noise](seed)).drivers) for seed in range(300)) <= 8


def test_that_bound_catches_an_error_rate_of_one_in_ten():
    assert sum(bool(verdict(NOISE["40 years"](seed), 0.1).drivers) for seed in range(300)) > 8


@pytest.mark.parametrize("rows", [40, 120])
def test_the_intervals_cover_the_true_gain_and_slope(rows):
    true_gain, runs = 0.81 / (0.81 + 0.25), range(300)
    found = [
        verdict(lagged_cause(200, seed=n), dataset_test=lagged_cause(rows, seed=300 + n))
        for n in runs
    ]
    links = [next(link for link in one.drivers[0].links if link.lags == [1]) for one in found]
    assert np.mean([one.skill.low <= true_gain <= one.skill.high for one in found]) >= 0.93
    assert np.mean([link.low <= 0.9 <= link.high for link in links]) >= 0.93
    assert np.median([link.high - link.low for link in links]) < 0.2  # 0.14 if the noise were known


def test_a_link_of_the_detectable_strength_is_found_four_times_in_five():
    strength = verdict(lagged_cause(200, shape=np.zeros_like)).detectable_strength
    slope = strength / np.sqrt(1 - strength**2)
    tables = (lagged_cause(200, lambda x: slope * x, noise=1, seed=seed) for seed in range(200))
    assert 0.68 <= np.mean([bool(verdict(table).drivers) for table in tables]) <= 0.9


def test_stability_is_the_share_of_resamples_that_keep_the_driver():
    def kept(table, seed):
        pairs = table.iloc[np.random.default_rng(seed).integers(len(table), size=len(table))]
        return bool(verdict(pairs.reset_index(drop=True)).drivers)

    x, other, error = np.random.default_rng(3).normal(size=(3, 300))
    table = pd.DataFrame({"x": x, "other": other, "target": 0.25 * x + error})
    (driver,) = verdict(table).drivers
    assert 0.5 < driver.stability < 0.95
    assert driver.stability == pytest.approx(np.mean([kept(table, n) for n in range(150)]), abs=0.1)
