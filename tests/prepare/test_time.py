import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hawk import InputError
from hawk.core import limits

SPELLINGS = {
    "D": ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y",
          "%Y%m%d", "%Y%j", "%d-%b-%y", "%Y-%m-%dT00:00:00+01:00", "%d%b%Y"],
    "MS": ["%Y-%m", "%Y%m", "%b %Y", "%b-%y", "%m/%Y", "%d/%m/%Y", "%m/%d/%Y", "%Y-%m-15", "%YM%m"],
    "h": ["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%SZ", "%Y%m%d%H", "%m/%d/%Y %I:%M %p", "%Y%m%d%H%M"],
    "YS": ["%Y", "%Y-12-31", "01/01/%Y"],
}  # fmt: skip


def same(one, other):
    assert (one.names, one.step) == (other.names, other.step)
    assert_allclose(one.train.values, other.train.values)
    spans = [[note for note in p.record.notes if "covers" in note] for p in (one, other)]
    assert spans[0] == spans[1]


@pytest.mark.parametrize(("step", "form"), [(s, f) for s in SPELLINGS for f in SPELLINGS[s]])
def test_dates_in_their_spellings(step, form, prepare, noise):
    table = noise(400 if step == "h" else 60, step, "1968-01-01")
    same(prepare(table.sample(frac=1, random_state=0).to_csv(date_format=form)), prepare(table))


COLUMNS = {
    "parts": ("D", lambda t: {"Year": t.year, "MO": t.month, "DY": t.day}),
    "day of year": ("D", lambda t: {"YEAR": t.year, "DOY": t.day_of_year}),
    "month names": ("MS", lambda t: {"year": t.year, "month": t.month_name()}),
    "decimal years": ("MS", lambda t: {"time": np.round(t.year + (t.month - 1) / 12, 2)}),
    "decimal middles": ("MS", lambda t: {"year": np.round(t.year + (t.month - 0.5) / 12, 3)}),
    "decimal days": ("D", lambda t: {"t": np.round(t.year + (t.day_of_year - 1) / 365, 4)}),
    "bare years": ("YS", lambda t: {"year": t.year}),
    "unnamed years": ("YS", lambda t: {"": t.year}),
    "quarters": ("QS", lambda t: {"period": t.to_period("Q").astype(str)}),
    "serial numbers": ("D", lambda t: {"date": (t - pd.Timestamp("1899-12-30")).days}),
    "unix": ("h", lambda t: {"timestamp": t.as_unit("s").astype(int)}),
    "date and clock": ("h", lambda t: {"date": t.date, "time": t.time}),
    "hours": ("h", lambda t: {"year": t.year, "month": t.month, "day": t.day, "hour": t.hour}),
    "extras": (
        "D",
        lambda t: {"n": range(len(t)), "day": t.date, "month": t.month, "dow": t.day_of_week},
    ),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_time_in_other_columns(name, prepare, noise):
    step, columns = COLUMNS[name]
    table = noise(60, step)
    written = pd.concat([pd.DataFrame(columns(table.index)), table.reset_index(drop=True)], axis=1)
    same(prepare(written.to_csv(index=False)), prepare(table))


def test_measurements_with_short_names_are_not_time(prepare, noise):
    table = noise(60, None).assign(T=np.linspace(0, 9, 60) ** 2 % 7, mm=np.arange(60) * 7 % 11 + 1)
    assert prepare(table).names == ["rain", "target", "T", "mm"]


def test_summer_time_leaves_no_gap_and_moves_no_month(prepare, noise):
    hours = noise(100, "h", "2001-03-24").tz_localize("UTC").tz_convert("Europe/Rome")
    months = noise().tz_localize("Europe/Rome")
    for table, plain in ((hours, hours.tz_convert(None)), (months, months.tz_localize(None))):
        same(prepare(table), prepare(plain))
        same(prepare(table.to_csv()), prepare(plain))


def yearly(days, years=range(1999, 2005)):
    return pd.DatetimeIndex(
        [pd.Timestamp(y, 1, 1) + pd.Timedelta(days=d) for y in years for d in days]
    )


def monthly(days):
    return pd.DatetimeIndex(
        [m.replace(day=d) for m in pd.date_range("2000", "2002", freq="MS") for d in days]
    )


@pytest.mark.parametrize(
    ("dates", "step"),
    [
        (yearly(range(0, 365, 8)), "8-day step"),
        (yearly(range(8, 365, 16)), "16-day step"),
        (yearly(range(2, 365, 5)), "5-day step"),
        (yearly(range(0, 360, 7)), "week"),
        (monthly([1, 11, 21]), "10-day step"),
        (monthly([1, 16]), "15-day step"),
        (pd.date_range("2000", periods=99, freq="ME"), "month"),
        (pd.date_range("2000", periods=99, freq="QS-DEC"), "season"),
        (pd.date_range("2000", periods=99, freq="W"), "week"),
        (pd.date_range("2000", periods=99, freq="30D"), "30-day step"),
        (
            pd.date_range("2000", periods=99, freq="10min")
            + pd.to_timedelta(np.arange(99) % 3, "s"),
            "10-minute step",
        ),
    ],
)
def test_regular_series_have_no_gaps(dates, step, prepare, noise):
    table = noise(len(dates)).set_axis(dates)
    prepared = prepare(table)
    assert prepared.step == step
    assert_array_equal(prepared.train.values, table)
    holed = prepare(table.drop(dates[30:32])).train.values
    assert_array_equal(holed, table.mask(table.index.isin(dates[30:32])[:, None] & [True, True]))


def test_a_table_in_the_360_day_calendar(prepare, noise):
    dates = [f"2001-{month:02}-{day:02}" for month in range(1, 5) for day in range(1, 31)]
    table = noise(120, None)
    assert_array_equal(prepare(table.assign(date=dates).to_csv(index=False)).train.values, table)


def test_step_numbers_sort_rows_and_show_gaps(prepare, noise):
    table = noise(40, None).rename_axis("time")
    values = prepare(table.drop(7)[::-1].to_csv()).train.values
    assert np.isnan(values[7]).all()
    assert_array_equal(values[8:], table[8:])


def test_a_row_of_missing_marks_is_a_step(prepare, noise):
    table = noise(40, None)
    table.iloc[7] = np.nan
    assert_array_equal(prepare(table.to_csv(index=False, na_rep="NA")).train.values, table)


def test_a_huge_gap_is_shortened(prepare, noise):
    prepared = prepare(pd.concat([noise(30, "s", "1900"), noise(30, "s", "2100")]))
    assert len(prepared.train.values) == 60 + 2 * limits.LAG + 1
    assert prepared.record.rows_train == 60


def test_months_restrict_the_target_and_keep_the_rows(prepare, noise):
    table = noise(240)
    prepared = prepare(table, months=[12, 1], test_fraction=0.25)
    assert_array_equal(
        np.r_[prepared.train.wanted, prepared.test.wanted], table.index.month.isin([1, 12])
    )
    assert_array_equal(prepared.train.values, table[:180])


def test_bad_times_name_the_cause(prepare, noise):
    text = noise(60, "D").to_csv()
    for source, options, message in [
        (noise(30, "YS-JUL").to_csv(date_format="%d/%m/%Y"), {}, "day-first or month-first"),
        (text.replace("01-09", "01-08"), {}, "duplicate times: 1990-01-08"),
        (text.replace("01-09", "01-39"), {}, "'1990-01-39' .* does not exist"),
        (text.replace("1990-01-09", "soon"), {}, "'soon' .* is no date"),
        (text.replace("1990-01-09", ""), {}, "row 9 .* no time"),
        (noise(60, "h").to_csv().replace("05:00", "04:30"), {}, "not regular"),
        (noise(60, None), {"time_column": "rain"}, "irregular"),
        (text, {"time_column": "dat"}, "Did you mean 'date'"),
        (text, {"months": [7]}, "too few rows"),
        (noise(60, None), {"months": [7]}, "no dates"),
    ]:
        with pytest.raises(InputError, match=message):
            prepare(source, **options)
