import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter

from hawk import InputError
from hawk.data.prepare.anomalies import fit_baseline
from hawk.data.prepare.frequency import Axis, Frequency

SHAPES = {
    "sine": lambda phase: np.sin(2 * np.pi * phase),
    "square": lambda phase: np.sign(np.sin(2 * np.pi * phase + 0.3)),
    "sawtooth": lambda phase: 2 * (phase % 1),
    "spike": lambda phase: 2 * np.exp(20 * (np.cos(2 * np.pi * phase) - 1)),
}
AXES = [("MS", 600, 12), ("D", 2000, 365.25), ("D", 700, 365.25), ("8D", 900, 365.25 / 8)]
AXES += [(None, 800, 12), (None, 1000, 45.6), (None, 600, 7.3)]


def weather(rows, seed, memory=0.5, columns=3):
    shocks = np.random.default_rng(seed).standard_normal((rows, columns))
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], shocks, axis=0)


def framed(values, step):
    dates = step and pd.date_range("1970", periods=len(values), freq=step)
    return pd.DataFrame(values, dates).rename(columns={0: "target"})


def dependence(values, memory=0.5):
    """Correlations between the columns' shocks, in standard errors."""
    shocks = values[1:] - memory * values[:-1]
    return np.corrcoef(shocks.T)[np.triu_indices(values.shape[1], 1)] * np.sqrt(len(shocks))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("step", "rows", "period"), AXES)
def test_series_that_share_only_cycle_and_trend_come_out_independent(
    shape, step, rows, period, prepare
):
    time = np.arange(rows)
    shared = (3 * SHAPES[shape](time / period) + 2 * time / rows)[:, None]
    scores = []
    for seed in range(100, 103):
        truth = weather(rows, seed)
        prepared = prepare(framed(truth + shared, step), anomalies="auto", test_fraction=0.25)
        scores += list(dependence(prepared.train.values))
        error = np.median(np.abs(prepared.test.values - truth[-rows // 4 :]))
        assert error < (0.5 if rows > 4 * period else 1)
    assert dependence(truth + shared).min() > 5
    assert abs(np.mean(scores)) < 1.3


def test_a_monsoon_that_follows_the_calendar(prepare):
    table = framed(weather(5000, 0), "D")
    wet = table.index.month.isin([6, 7, 8, 9])
    assert (
        abs(dependence(prepare(table.add(12 * wet, axis=0), anomalies="auto").train.values)).max()
        < 3
    )


def test_a_daily_cycle_that_changes_with_the_season(prepare):
    hours = np.arange(0, 3 * 8766, 3)
    year, day = np.sin(2 * np.pi * hours / 8766), SHAPES["spike"](hours / 24)
    truth = weather(len(hours), 0)
    table = framed(truth + (5 * year + (4 + 3 * year) * day)[:, None], "3h")
    prepared = prepare(table, anomalies="auto")
    assert prepared.record.removed == ["seasonal cycle", "daily cycle", "linear trend"]
    assert np.std(prepared.train.values - truth) < 0.2


def test_monthly_anomalies_are_the_least_squares_ones_of_the_training_rows(prepare):
    months = np.arange(240)[:, None]
    table = framed(weather(240, 0) + 2 * SHAPES["sine"](months / 12) + months / 40, "MS")
    table.iloc[[5, 77], 1] = np.nan
    prepared = prepare(table, anomalies="auto", test_fraction=0.25)
    design = np.column_stack([np.eye(12)[np.arange(240) % 12], np.arange(240)])
    for column, values in enumerate(table.to_numpy().T):
        rows = np.flatnonzero(~np.isnan(values[:180]))
        fitted = design @ np.linalg.lstsq(design[rows], values[rows])[0]
        assert_allclose(prepared.test.values[:, column], (values - fitted)[180:], atol=1e-9)
    assert_allclose(prepared.train.values + prepared.train.baseline, table[:180])
    assert "scores refer to these anomalies" in " ".join(prepared.record.notes)


def test_an_undated_test_table_continues_the_training_rows(prepare):
    table = framed(weather(500, 0) + 3 * np.sin(np.arange(500) / 3)[:, None], None)
    apart = prepare(table[:375].to_csv(index=False), test=[table[375:]], anomalies="auto")
    whole = prepare(table, anomalies="auto", test_fraction=0.25)
    assert_allclose(apart.test.values, whole.test.values, atol=1e-6)
    assert apart.record.removed[0].startswith("cycle of 18.8")


@pytest.mark.parametrize(("step", "rows", "period"), AXES)
@pytest.mark.parametrize("decimals", [3, 15])
def test_nothing_but_cycle_and_trend_is_set_aside(step, rows, period, decimals, prepare):
    time = np.arange(rows)
    cycle = 3 * np.sin(2 * np.pi * time / period)
    table = framed(weather(rows, 0) + cycle[:, None], step)
    table["sun"] = (cycle + time / rows).round(decimals)
    table["steep"] = weather(rows, 1)[:, 0] + 1e4 * time / rows
    assert prepare(table, anomalies="auto").names == ["target", "1", "2", "steep"]
    with pytest.raises(InputError, match="constant once"):
        prepare(table, anomalies="auto", target_column_name="sun")


@pytest.mark.parametrize("memory", [0, 0.7, 0.95])
def test_undated_noise_is_left_as_it_is(memory, prepare):
    tables = (framed(weather(600, seed, memory, 6), None) for seed in range(25))
    assert sum(bool(prepare(table, anomalies="auto").record.removed) for table in tables) <= 1


def test_a_line_in_one_series_is_left_and_a_shared_trend_is_not(prepare):
    table = framed(weather(600, 0), None)
    table["target"] += 3 * np.sin(np.arange(600) / 7)
    prepared = prepare(table, anomalies="auto")
    assert_array_equal(prepared.train.values, table)
    assert not prepared.train.baseline.any()
    rising = table.add(np.arange(600) / 200, axis=0)
    assert prepare(rising, anomalies="auto").record.removed == ["linear trend"]


@pytest.mark.parametrize("days", [60, 150, 300, 500])
def test_a_short_record_loses_its_outline_and_says_so(days, prepare):
    season = 5 * np.sin(2 * np.pi * np.arange(days) / 365.25)[:, None]
    prepared = prepare(framed(weather(days, 0) + season, "D"), anomalies="auto")
    assert abs(dependence(prepared.train.values)).max() < 3
    assert prepared.train.values.std() > 0.8
    assert "two years needed" in " ".join(prepared.record.notes)


@pytest.mark.parametrize("step", ["D", None])
def test_units_and_order_of_columns_change_nothing(step, prepare):
    table = framed(weather(1500, 0) + 3 * SHAPES["square"](np.arange(1500) / 365.25)[:, None], step)
    scales = np.array([1e-9, 1, 1e7])
    plain = prepare(table, anomalies="auto").train.values
    changed = prepare((table * scales).iloc[:, ::-1], anomalies="auto").train.values
    assert_allclose(changed[:, ::-1] / scales, plain, atol=1e-5)


def test_columns_may_come_in_chunks():
    values = weather(1200, 0, columns=6) + SHAPES["spike"](np.arange(1200) / 365.25)[
        :, None
    ] * range(6)
    values[:40, 2] = values[:, 4] = np.nan
    axis, later = Axis(Frequency("fixed", 86_400), np.arange(1200)), np.arange(1200, 1300)
    chunks = [fit_baseline(axis, chunk, later).values for chunk in np.hsplit(values, 3)]
    assert_allclose(np.hstack(chunks), fit_baseline(axis, values, later).values, atol=1e-8)


@pytest.mark.parametrize(("step", "rows"), [("D", 600), ("D", 3000), ("MS", 400), ("YS", 120)])
def test_no_cycle_or_trend_is_removed_that_is_not_there(step, rows, prepare):
    tables = [framed(weather(rows, seed, 0.7, 1), step) for seed in range(30)]
    prepared = [prepare(table, anomalies="auto") for table in tables]
    untouched = [np.array_equal(a.train.values, b) for a, b in zip(prepared, tables, strict=True)]
    assert untouched == [not one.record.removed for one in prepared]
    assert sum(untouched) >= 26


@pytest.mark.parametrize(("step", "rows"), [("YS", 200), ("MS", 1200)])
def test_a_curved_trend_is_removed_and_goes_on_into_the_test_rows(step, rows, prepare):
    truth, warming = weather(rows, 0), 8 * np.linspace(0, 1, rows)[:, None] ** 3
    prepared = prepare(framed(truth + warming, step), anomalies="auto", test_fraction=0.05)
    assert prepared.record.removed == ["curved trend"]
    assert np.std(np.vstack([prepared.train.values, prepared.test.values]) - truth) < 0.4


def test_a_jump_is_removed_only_where_most_series_share_it(prepare):
    table, later = framed(weather(480, 0, columns=4), "MS"), np.arange(480)[:, None] >= 300
    prepared = prepare(table + later * [3, -2, 4, 0], anomalies="auto")
    assert prepared.record.removed == ["jump in level at 1995-01"]
    assert np.std(prepared.train.values - table.to_numpy()) < 0.25
    alone = prepare(table + later * [3, 0, 0, 0], anomalies="auto")
    assert not any("jump" in removed for removed in alone.record.removed)
