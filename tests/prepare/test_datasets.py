import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hawk import InputError
from hawk.core import limits


def test_files_by_variable_line_up_by_month_on_their_common_span(prepare, noise):
    table = noise()
    late = table[["target"]][5:].shift(1, freq="ME")
    prepared = prepare(table[["rain"]][:-3].to_csv(), late.to_csv())
    assert_array_equal(prepared.train.values, table[5:-3])
    assert "1990-06 to 1994-09" in " ".join(prepared.record.notes)


@pytest.mark.parametrize("step", ["MS", None])
def test_files_by_period_and_variable(step, prepare, noise):
    table = noise(60, step)
    parts = [table[[name]][rows] for rows in (slice(25), slice(25, None)) for name in table]
    assert_array_equal(prepare(*parts).train.values, table)


def test_periods_may_come_in_any_order_and_spelling(prepare, noise):
    table = noise()
    later = table[25:].rename(columns=str.upper)[["TARGET", "RAIN"]]
    assert_array_equal(prepare(later, table[:25]).train.values[:, ::-1], table)


def test_finer_series_are_averaged_where_most_of_the_period_is_there(prepare, noise):
    days, months = noise(365 * 3 + 6, "D")["rain"], noise()["target"]
    prepared = prepare(days[:400], days[400:], months)
    assert_allclose(prepared.train.values[:, 0], days.resample("MS").mean()[:36])
    assert prepared.step == "month"
    assert "averaged" in " ".join(prepared.record.notes)


def test_series_of_one_name_are_told_apart_by_their_files(prepare, noise):
    prepared = prepare(noise().to_csv(), noise(seed=1).to_csv(), target_column_name="train1_target")
    assert prepared.names == ["train0_rain", "train0_target", "train1_rain", "train1_target"]


@pytest.mark.parametrize("step", ["MS", None])
def test_test_columns_are_matched_by_name(step, prepare, noise):
    table = noise(80, step).rename(columns={"rain": "Pluie été"})
    test = table[60:].iloc[:, ::-1].set_axis(["Target ", "pluie_ete"], axis=1).assign(more="x")
    prepared = prepare(table[:60], test=[test], target_column_name="TARGET")
    assert_array_equal(prepared.test.values, table[60:])
    assert (prepared.names, prepared.target) == (["Pluie été", "target"], 1)


def test_useless_columns_are_set_aside_and_named(prepare, noise):
    table = noise().assign(
        one=1.0, site="Po", row=range(60), void=np.nan, year=lambda t: t.index.year
    )
    record = prepare(table.to_csv()).record
    assert record.variables == ["rain", "target"]
    reasons = {item["name"]: item["reason"] for item in record.set_aside}
    words = {
        "one": "constant",
        "site": "text",
        "row": "row numbers",
        "void": "no values",
        "year": "calendar",
    }
    assert all(word in reasons[name] for name, word in words.items())


def test_features_keep_the_order_of_the_file_and_ignore_other_faults(prepare, noise):
    table = noise().assign(year=lambda t: t.index.year, slip=["x", *np.arange(59) / 7])
    assert prepare(table.to_csv(), features=["YEAR", "rain"]).names == ["rain", "target", "year"]


def test_select_picks_a_station_of_a_long_table(prepare, noise):
    both = pd.concat([noise().assign(station="Po"), noise(seed=1).assign(station="Adda")])
    assert_array_equal(prepare(both.to_csv(), select="station=adda").train.values, noise(seed=1))


def test_the_callers_frame_is_left_alone(prepare, noise):
    table = noise().assign(code=lambda t: t["rain"].mask(t["rain"] > 1, -999))
    before = table.copy()
    prepare(table, anomalies="auto").train.values[:] = 0
    pd.testing.assert_frame_equal(table, before)


def test_each_problem_has_its_own_message(prepare, noise):
    table, undated = noise(), noise(60, None)
    wide = pd.DataFrame(np.random.default_rng(0).random((30, limits.SERIES + 1)))
    for sources, options, message in [
        ([table[:40]], {"test": [table[38:]]}, "overlap in 2 time steps, 1993-03 to 1993-04"),
        ([undated[:40]], {"test": [undated[30:]]}, "overlap: 10 rows"),
        ([table[:40]], {"test": [table[40:][["target"]]]}, "'rain' .* missing from the test"),
        ([table[:40]], {"test": [undated]}, "no time column"),
        ([table[:24]], {"test_fraction": 0.25}, "too few rows .* 18 rows.*test_fraction"),
        ([table[:32], table[30:] + 1], {}, "duplicate times"),
        ([table[:30][["rain"]], table[30:][["target"]]], {}, "no time in common"),
        ([undated[["rain"]], undated[["target"]][1:]], {}, "different numbers of rows"),
        ([table], {"target_column_name": "rian"}, "Did you mean 'rain'"),
        ([table], {"features": ["snow"]}, "Feature 'snow' is not in"),
        ([table.assign(target=1)], {}, "constant"),
        ([table.assign(target="a")], {}, "holds text"),
        ([table], {"select": "lat=4"}, "no dimension or column 'lat'"),
        ([table], {"select": "Halifax"}, "dimension=label"),
        ([wide], {}, "Too many series"),
    ]:
        with pytest.raises(InputError, match=message):
            prepare(*sources, **options)
