"""What the four processes that take samples do alike: units, codes, time and copied test rows."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import hawk
from hawk import InputError
from hawk.examples.windmill import windmill


def table(rows=400, seed=0):
    random = np.random.default_rng(seed)
    rain, noise = random.normal(size=(2, rows))
    labels = windmill(rows, 0.2, seed)[["A", "B", "intervened"]]
    return labels.assign(rain=rain, flow=rain + 0.3 * noise)


def abstraction(dataset_train, **options):
    def model(cause, effect, bins):
        return [
            {"name": cause, "column": "rain", "bins": bins},
            {"name": effect, "column": "flow", "bins": bins, "parents": [cause]},
        ]

    problem = {"low": model("r", "f", 3), "high": model("R", "F", 2)}
    problem["variable_map"] = {"r": "R", "f": "F"}
    return hawk.abstraction(
        problem=problem, dataset_train=table(seed=9), dataset_abstract=dataset_train, **options
    )


def cfl(**options):
    return hawk.cfl(cause="rain", effect="flow", estimator="linear", **options)


def replin(**options):
    return hawk.replin(labels=["A", "B"], edges="A:B", steps=200, **options)


def counterfactual(**options):
    return hawk.counterfactual(edges="rain:flow", intervention="rain+=1", refits=20, **options)


each = pytest.mark.parametrize("process", [abstraction, cfl, replin, counterfactual])


def in_units(frame, unit):
    dataset = frame.rename_axis("row").to_xarray().drop_vars("row")
    return dataset.assign(rain=dataset.rain.assign_attrs(units=unit))


@each
def test_files_in_units_of_another_quantity_are_refused(process):
    first, second = in_units(table(), "mm"), in_units(table(seed=1), "kg")
    with pytest.raises(InputError, match="'rain' is in kg in dataset_test, but in mm"):
        process(dataset_train=first, dataset_test=second)
    with pytest.raises(InputError, match="'rain' is in kg in Dataset 2, but in mm"):
        process(dataset_train=[first, second])


@each
@pytest.mark.parametrize("is_test", [False, True])
def test_files_in_other_units_are_converted(process, is_test):
    def run(second):
        first = in_units(table(), "mm")
        files = {"dataset_train": first, "dataset_test": second}
        return process(**files if is_test else {"dataset_train": [first, second]}).to_dict()

    metres = table(seed=1).assign(rain=lambda own: own.rain / 1000)
    found = run(in_units(metres, "m"))
    expected = run(in_units(metres.assign(rain=metres.rain * 1000), "mm"))
    for key in expected.keys() - {"data", "provenance"}:
        assert found[key] == expected[key]
    assert "was converted from m to mm" in " ".join(found["data"]["notes"])


@each
@pytest.mark.parametrize(("code", "options"), [(-999, {}), (7.5, {"missing_value": 7.5})])
def test_a_missing_code_in_netcdf_is_a_gap(process, code, options):
    gappy, coded = (table() for _ in range(2))
    gappy.loc[::17, "rain"], coded.loc[::17, "rain"] = np.nan, code
    found, expected = (
        process(dataset_train=in_units(own, "mm"), **options).to_dict() for own in (coded, gappy)
    )
    for key in expected.keys() - {"data", "provenance"}:
        assert found[key] == expected[key]
    assert options or "codes such as -999" in found["data"]["notes"][0]


@each
def test_periods_that_spell_a_name_differently_follow_each_other(process):
    data = process(
        dataset_train=[table(), table(seed=1).rename(columns=str.upper)], test_fraction=0
    )
    rows = data.to_dict()["data"]
    assert rows["rows_train"] == 800 or "in 800 rows" in " ".join(rows["notes"])


@pytest.mark.parametrize("process", [cfl, replin, counterfactual])
def test_a_slip_among_whole_numbers_is_named(process):
    slipped = table().assign(rain=lambda own: (10 * own.rain).round().astype(int).astype(str))
    slipped.loc[5, "rain"] = "1O"
    with pytest.raises(InputError, match="holds numbers, but also the text '1O'"):
        process(dataset_train=slipped)


@pytest.mark.parametrize("process", [abstraction, replin])
def test_shuffled_copies_of_training_rows_are_refused(process):
    with pytest.raises(InputError, match="overlap: 100 rows"):
        process(dataset_train=table(), dataset_test=table().sample(100, random_state=0))


@pytest.mark.parametrize("process", [cfl, counterfactual])
def test_copies_of_training_rows_get_an_answer_but_no_score(process):
    fresh = table(100, seed=1)
    mixed = pd.concat([fresh, table().sample(100, random_state=0)], ignore_index=True)
    found, expected = (
        process(dataset_train=table(), dataset_test=test).to_dict() for test in (mixed, fresh)
    )
    assert found["data"]["rows_test"] == 200
    assert "100 test rows repeat training rows" in found["warnings"][0]
    scores, unmixed = (
        pd.json_normalize(own["scores"]).iloc[0].dropna() for own in (found, expected)
    )
    assert scores.to_dict() == pytest.approx(unmixed.to_dict(), rel=1e-4)


DAYS = pd.date_range("2001-01-01", periods=400)
TIMES = {
    "days": {"date": DAYS},
    "backwards": {"date": DAYS[::-1]},
    "four stations": {"date": DAYS[::4].repeat(4)},
    "uneven": {"date": DAYS[0] + pd.to_timedelta(np.resize([7, 7, 7, 7, 3], 400).cumsum(), "D")},
    "360-day calendar": {
        "date": xr.date_range("2001", periods=400, calendar="360_day").astype(str)
    },
    "step numbers": {"time": np.arange(400)},
}


@pytest.mark.parametrize("kind", TIMES)
def test_the_last_rows_in_time_are_held_out(kind):
    data = table().assign(intervened=["B", None, None, None] * 100, **TIMES[kind])
    last = list(range(100) if kind == "backwards" else range(300, 400))
    assert cfl(dataset_train=data).to_dict()["test_rows"] == last
    assert sorted(replin(dataset_train=data).get("predictions")["row"]) == last
    assert sorted(counterfactual(dataset_train=data, rows="samples").get("cases")["row"]) == last
    given = {"dataset_train": data.drop(index=last), "dataset_test": data.loc[last]}
    assert abstraction(data).to_dict()["scores"]["no_transport"] == pytest.approx(
        abstraction(**given).to_dict()["scores"]["no_transport"]
    )


@pytest.mark.parametrize("process", [cfl, replin])
def test_test_fields_may_count_their_cells_in_another_way(process):
    def field(rows, seed):
        data = in_units(table(rows, seed), "mm")
        weights = xr.DataArray(
            [[1.0, 0, -2], [0.5, 3, 0]], {"lat": [10.1, 20.1], "lon": [0, 90, 270]}
        )
        return data.assign(rain=data.rain * weights)

    test = field(100, 1)
    other = test.assign_coords(lon=[0, 90, -90], lat=test.lat.astype("f4")).sortby("lon")
    other = other.isel(lat=[1, 0]).rename(lat="latitude").transpose("lon", ...)
    found, expected = (
        process(dataset_train=field(400, 0), dataset_test=own).to_dict() for own in (other, test)
    )
    key = "scores" if process is cfl else "dependence"
    assert found[key] == expected[key]


@pytest.mark.parametrize(
    ("limit", "most", "columns"), [("ROWS", 500, ["rain", "flow"]), ("COLUMNS", 3, ["snow", "ice"])]
)
def test_tables_within_a_limit_are_refused_once_joined_past_it(limit, most, columns, monkeypatch):
    monkeypatch.setattr(f"hawk.core.limits.{limit}", most)
    first, second = (table(seed=seed)[["rain", "flow"]] for seed in (0, 1))
    with pytest.raises(InputError, match=f"Too many {limit.lower()}"):
        hawk.counterfactual(
            dataset_train=[first, second.set_axis(columns, axis=1)],
            edges="rain:flow",
            treatment="rain",
            outcome="flow",
            rows="samples",
        )
