"""Which time each value stands for. Two files hold the same values, so rows must pair up equal."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose

import hawk
from hawk import InputError

VALUES = np.random.default_rng(0).standard_normal(2000)
MONTHS = (pd.date_range("2000", periods=601, freq="MS") - pd.Timestamp("2000")).days.to_numpy()
X = VALUES[:600]


def assert_paired(frame, expected):
    assert_allclose(frame[["x", "target"]], np.column_stack([expected, expected]), atol=1e-12)


def test_a_record_with_bounds_of_no_length_is_left_out(joined, netcdf):
    days = np.arange(61)
    model = netcdf(days, [np.r_[0, days[:-1]], days], calendar="noleap", x=np.r_[9, X[:60]])
    frame, notes = joined(model, netcdf(days[:-1] + 0.5, calendar="noleap", target=X[:60]))
    assert_paired(frame, X[:60])
    assert "bounds of no length: 1 record" in notes


@pytest.mark.parametrize("stamp", [0, 1, 2, 3])
@pytest.mark.parametrize("last", [2, 3], ids=["to the last date", "to the end"])
def test_seasons_are_those_of_their_bounds(stamp, last, joined, netcdf):
    firsts = np.arange(11, 590, 3)
    means = X[firsts[:, None] + range(3)].mean(1)
    bounds = [MONTHS[firsts], MONTHS[firsts + last]]
    seasons = netcdf(MONTHS[firsts + min(stamp, last)], bounds, target=means)
    frame, notes = joined(netcdf(MONTHS[:-1], x=X), seasons)
    assert_paired(frame, means)
    assert "season, such as Dec to Feb" in notes


def test_a_first_season_that_is_cut_short_moves_no_other(joined, netcdf):
    edges = np.r_[0, 2:300:3]
    means = np.add.reduceat(X[: edges[-1]], edges[:-1]) / np.diff(edges)
    seasons = netcdf(MONTHS[edges[:-1]], [MONTHS[edges[:-1]], MONTHS[edges[1:]]], target=means)
    assert_paired(joined(netcdf(MONTHS[:-1], x=X), seasons)[0], means)


@pytest.mark.parametrize(
    ("unit", "size", "first", "length"),
    [("days", 7, 0, 7), ("days", 30, 2, 30), ("hours", 24, 6, 24), ("hours", 24, 22, 8)],
    ids=["weeks", "30 days", "days from 06:00", "nights"],
)
@pytest.mark.parametrize("stamp", [0, 0.5, 1])
def test_fixed_steps_are_those_of_their_bounds(unit, size, first, length, stamp, joined, netcdf):
    starts, units = first + size * np.arange(60), f"{unit} since 2000-01-01"
    means = VALUES[starts[:, None] + range(length)].mean(1)
    coarse = netcdf(starts + stamp * length, [starts, starts + length], units, target=means)
    assert_paired(joined(netcdf(range(2000), None, units, x=VALUES), coarse)[0], means)


def winters(netcdf):
    firsts = np.arange(10, 590, 12)
    means = X[firsts[:, None] + range(5)].mean(1)
    bounds = [MONTHS[firsts], MONTHS[firsts + 5]]
    return netcdf(MONTHS[firsts + 2] + 14, bounds, target=means), means


def test_a_finer_series_is_averaged_over_the_winters_alone(joined, netcdf):
    path, means = winters(netcdf)
    frame, notes = joined(netcdf(MONTHS[:-1], x=X), path)
    assert_paired(frame, means)
    assert "year, Nov to Mar" in notes


def test_winters_meet_the_calendar_year_of_their_middle(joined, netcdf):
    path, means = winters(netcdf)
    frame, notes = joined(netcdf(MONTHS[12:-1:12], x=means), path)
    assert_paired(frame, means)
    assert "paired by their middles" in notes


def test_a_map_of_winters_has_its_driver_in_the_same_winter(netcdf):
    field = xr.load_dataset(winters(netcdf)[0])
    noise = np.random.default_rng(1).normal(0, 0.1, (field.sizes["time"], 4))
    field["target"] = field.target + xr.DataArray(noise, dims=["time", "station"])
    result = hawk.causal_map(dataset_train=[field, netcdf(MONTHS[:-1], x=X)], max_lag=1)
    significant = result.get("maps").significant.sel(driver="x")
    assert significant.sel(lag=0).all()
    assert not significant.sel(lag=1).any()


@pytest.mark.parametrize("stamps", [MONTHS[1:], MONTHS[:-1] + 14], ids=["end", "middle"])
def test_months_pair_up_wherever_they_are_stamped(stamps, joined, netcdf):
    other = netcdf(stamps, [MONTHS[:-1], MONTHS[1:]], target=X)
    assert_paired(joined(netcdf(MONTHS[:-1], x=X), other)[0], X)


@pytest.mark.parametrize(
    "times",
    [MONTHS[:-1], np.arange(600)],
    ids=["months", "days"],
)
@pytest.mark.parametrize("kind", ["halfway", "running", "none", "from the start", "elsewhere"])
def test_bounds_that_are_not_the_steps_move_no_date(times, kind, joined, netcdf):
    step = np.median(np.diff(times))
    bounds = {
        "halfway": [times - step / 2, times + step / 2],
        "running": [times - step, times + 2 * step],
        "none": [times, times],
        "from the start": [0 * times, times],
        "elsewhere": [times + 3 * step, times + 4 * step],
    }[kind]
    assert_paired(joined(netcdf(times, x=X), netcdf(times, bounds, target=X))[0], X)


@pytest.mark.parametrize("zone", ["+01:00", "+10", "-6:00", "+0530"])
@pytest.mark.parametrize("calendar", ["standard", "julian"])
def test_months_keep_their_local_date(zone, calendar, joined, netcdf):
    local = netcdf(MONTHS[:-1], None, f"days since 2000-01-01 00:00:00 {zone}", calendar, target=X)
    assert_paired(joined(netcdf(MONTHS[:-1], None, calendar=calendar, x=X), local)[0], X)


def test_a_zone_also_counts_once_xarray_has_decoded_it(joined, netcdf):
    local = netcdf(MONTHS[:-1], None, "days since 2000-01-01 00:00:00 +01:00", target=X)
    assert_paired(joined(netcdf(MONTHS[:-1], x=X), xr.load_dataset(local))[0], X)


def test_hours_go_to_utc(joined, netcdf):
    local = netcdf(range(600), None, "hours since 2000-01-01 02:00 +02:00", target=X)
    assert_paired(joined(netcdf(range(600), None, "hours since 2000-01-01", x=X), local)[0], X)


@pytest.mark.parametrize("layout", ["valid time", "one lead", "lead time alone"])
def test_forecasts_are_dated_by_their_valid_time(layout, joined, netcdf, tmp_path):
    valid, start = pd.date_range("2000", periods=600), {"standard_name": "forecast_reference_time"}
    forecast = xr.Dataset({"target": ("start", X)})
    forecast.coords["start"] = "start", valid - pd.Timedelta(days=2), start
    if layout == "lead time alone":
        forecast.coords["lead"] = (), 48, {"standard_name": "forecast_period", "units": "hours"}
    elif layout == "one lead":
        forecast = forecast.expand_dims("lead", axis=1)
        forecast.coords["valid_time"] = ("start", "lead"), valid.to_numpy()[:, None]
    else:
        forecast.coords["verified"] = "start", valid, {"standard_name": "time"}
    forecast.to_netcdf(path := tmp_path / "forecast.nc")
    frame, notes = joined(netcdf(range(600), x=X), path)
    assert_paired(frame, X)
    assert "dated by their valid time" in notes


def test_bounds_that_were_left_behind_are_asked_for(joined, netcdf, tmp_path):
    plain = netcdf(MONTHS[:-1], x=X)
    late = xr.load_dataset(netcdf(MONTHS[1:], [MONTHS[:-1], MONTHS[1:]], target=X))
    assert_paired(joined(plain, late)[0], X)
    with pytest.raises(InputError, match="time bounds 'edges' are missing"):
        joined(plain, late["target"])
    late["target"].to_netcdf(saved := tmp_path / "saved.nc")
    assert "time bounds 'edges' are missing" in joined(plain, saved)[1]
    middle = xr.load_dataset(netcdf(MONTHS[:-1] + 14, [MONTHS[:-1], MONTHS[1:]], target=X))
    assert_paired(joined(plain, middle["target"])[0], X)


def test_a_period_with_bounds_continues_one_without(joined, netcdf):
    late = netcdf(MONTHS[301:], [MONTHS[300:-1], MONTHS[301:]], target=X[300:])
    frame = joined(netcdf(MONTHS[:-1], x=X), netcdf(MONTHS[:300], target=X[:300]), late)[0]
    assert_paired(frame, X)


def test_recent_days_continue_early_months_as_months(joined, noise):
    months, days = noise(24, "MS", "1990"), noise(731, "D", "1992", seed=1)
    frame, notes = joined(months, days)
    assert_allclose(frame, pd.concat([months, days.resample("MS").mean()]))
    assert "averaged" in notes


def test_a_stretch_that_two_files_hold_counts_once(joined, noise):
    table = noise()
    assert_allclose(joined(table[:35], table[30:])[0], table)


def test_cfl_pairs_by_period(netcdf):
    effect = np.sign(X) * 2 + 0.3 * VALUES[600:1200]
    late = netcdf(MONTHS[1:], [MONTHS[:-1], MONTHS[1:]], z=effect)
    cause, options = netcdf(MONTHS[:-1], x=X), {"cause": "x", "effect": "z", "estimator": "linear"}
    found, expected = (
        hawk.cfl(dataset_train=[cause, own], **options).to_dict()
        for own in (late, netcdf(MONTHS[:-1], z=effect))
    )
    assert len(found["table"]) > 1
    assert (found["table"], found["scores"]) == (expected["table"], expected["scores"])


@pytest.mark.parametrize("evidence", [[], ["x=0.1"]])
def test_counterfactual_averages_days_to_months_with_or_without_evidence(evidence, noise):
    days = noise(7305, "D")["rain"].rename("x")
    months = (2 * days.resample("MS").mean() + 0.05 * X[:240]).rename("y")
    result = hawk.counterfactual(
        dataset_train=[days, months],
        edges="x:y",
        treatment="x",
        outcome="y",
        evidence=evidence,
        refits=20,
    )
    assert result.to_dict()["effect"]["estimate"] == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize("layout", ["dimension", "bounds", "scalar", "table"])
def test_an_archive_with_one_step_to_a_file(layout, joined, netcdf, tmp_path):
    def month(at):
        if layout == "bounds":
            return netcdf([MONTHS[at + 1]], MONTHS[at : at + 2, None], target=X[[at]])
        path = netcdf([MONTHS[at]], target=X[[at]])
        if layout == "scalar":
            xr.load_dataset(path).isel(time=0).to_netcdf(path)
        elif layout == "table":
            xr.load_dataset(path).to_dataframe().to_csv(path)
        return path

    archive = [month(at) for at in np.random.default_rng(0).permutation(24)]
    frame, notes = joined(netcdf(MONTHS[:-1], x=X), *archive)
    assert_paired(frame, X[:24])
    assert len(notes) < 600
    longer = netcdf(MONTHS[:24], target=X[:24])
    assert_paired(joined(netcdf(MONTHS[:-1], x=X), longer, month(24))[0], X[:25])


def test_an_archive_of_maps_gives_the_map_of_its_joined_file(netcdf):
    noise = np.random.default_rng(1).normal(0, 0.3, (60, 2, 2))
    coordinates = {"time": pd.date_range("2000", periods=60), "lat": [0, 10], "lon": [0, 10]}
    field = xr.Dataset({"target": ([*coordinates], X[:60, None, None] + noise)}, coordinates)
    driver = netcdf(range(60), x=X[:60])
    found, expected = (
        hawk.causal_map(dataset_train=[driver, *own]).get("maps").strength
        for own in ([field.isel(time=at) for at in range(60)], [field])
    )
    assert_allclose(found, expected)


def test_one_step_alone_is_too_few(prepare, netcdf):
    with pytest.raises(InputError, match="single time step"):
        prepare(netcdf([0], target=[1.0]))
