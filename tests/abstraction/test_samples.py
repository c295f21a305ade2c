import json
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import hawk
from hawk.cli import main
from hawk.examples.planted import SURVEY_MAPS, SURVEY_PROBLEM, field_trial, request
from tests.abstraction import battery

STATION, SURVEY = field_trial(3000)[0], field_trial(1500, seed=1)[1]


def survey_run(station=STATION, survey=SURVEY, problem=SURVEY_PROBLEM, **options):
    return hawk.abstraction(
        problem=problem, dataset_train=station, dataset_abstract=survey, **options
    )


@pytest.mark.parametrize(
    ("ordered", "error", "ties"), [([], 0.347422, 5875), ("CG", 0.427392, 125)]
)
def test_battery_optima_and_their_ties(shared_data, ordered, error, ties):
    path = shared_data / "battery/battery.json"
    result = hawk.abstraction(problem=path, ordered=ordered).to_dict()
    assert result["error"] == pytest.approx(error, abs=1e-6)
    assert result["optimal"]
    assert result["ties"] == {"count": ties, "complete": True, "spare_states": 15}


def test_battery_from_measurements_has_the_published_bins_and_keeps_the_gap_in_order(shared_data):
    folder = shared_data / "battery"
    expected = json.loads((folder / "battery.expected.json").read_text())
    options = {
        "problem": battery.problem(folder, tables=False),
        "dataset_train": folder / "wmg.csv",
        "dataset_abstract": folder / "lrcs.csv",
        "test_fraction": 0,
    }
    result = hawk.abstraction(**options).to_dict()
    assert result["states"]["high"]["ML"]["edges"] == pytest.approx(expected["bin_edges_mg_cm2"])
    assert result["error"] == pytest.approx(0.427392, abs=1e-6)
    assert result["options"]["ordered"] == ["CG"]
    assert any("would be 0.347" in warning for warning in result["warnings"])
    loose = hawk.abstraction(**options, ordered="none").to_dict()
    assert loose["error"] == pytest.approx(0.347422, abs=1e-6)


def test_battery_tasks(shared_data):
    folder = shared_data / "battery"
    published = battery.tasks(folder, pd.read_csv(folder / "wmg_transported_published.csv"))
    assert published == pytest.approx([1.86, 0.22, 1.22, 1.40, 1.19], abs=0.005)
    own = battery.tasks(folder, battery.own_rows(folder, ordered="CG"))
    assert 0.203 <= own[1] <= 0.2235
    assert 1.085 <= own[2] <= 1.3335

    lrcs = pd.read_csv(folder / "lrcs.csv")
    folds = [
        hawk.abstraction(
            problem=battery.problem(folder),
            dataset_train=folder / "wmg.csv",
            dataset_abstract=lrcs[lrcs[battery.GAP] != gap],
            dataset_test=lrcs[lrcs[battery.GAP] == gap],
            ordered="CG",
            lasso_penalty=1,
        ).to_dict()["scores"]
        for gap in (75, 100, 200)
    ]
    assert np.mean([fold["no_transport"] for fold in folds]) == pytest.approx(own[3])
    assert np.mean([fold["with_transport"] for fold in folds]) == pytest.approx(own[1])


def test_the_example_through_the_command(tmp_path):
    flags = [f"--{name.replace('_', '-')}={path}" for name, path in request(tmp_path).items()]
    ran = CliRunner().invoke(main, ["run", "abstraction", *flags, "-o", tmp_path / "out"])
    assert ran.exit_code == 0, ran.output
    result = json.loads((tmp_path / "out/result.json").read_text())
    assert result["maps"] == SURVEY_MAPS | {"harvest_grade": [0, 0, 1, 1, 2, 2]}
    assert result["scores"]["with_transport"] < result["scores"]["naive_pooling"] / 1.5
    assert pd.read_csv(tmp_path / "out/transported.csv").equals(field_trial(3000)[1])
    assert (tmp_path / "out/report.html").read_text().count("<img") == 3


def test_test_rows_change_only_the_scores():
    one, other = (survey_run(dataset_test=field_trial(200, s)[1]).to_dict() for s in (2, 3))
    assert (one["maps"], one["diagram_errors"]) == (other["maps"], other["diagram_errors"])
    assert one["scores"] != other["scores"]


def test_categories_and_gaps():
    survey = SURVEY.assign(
        wetness_class=np.take(["dry", "moist", "=wet"], SURVEY.wetness_class - 1)
    )
    station = STATION.astype(float)
    station.loc[:9, "moisture_percent"] = np.nan
    result = survey_run(station, survey)
    rows, truth = result.get("transported"), field_trial(3000)[1]
    assert rows.wetness_class[:10].isna().all()
    assert (
        rows.wetness_class[10:] == np.take(["dry", "moist", "=wet"], truth.wetness_class - 1)[10:]
    ).all()
    assert (rows.irrigation == truth.irrigation).all()
    assert result.to_dict()["scores"]["naive_pooling"] is None
    assert b",=wet" not in result.to_bytes("transported")


def test_an_unsampled_cause_is_left_out_of_the_error_and_follows_its_neighbour():
    problem = deepcopy(SURVEY_PROBLEM)
    problem["low"][0]["states"] = [0, 50, 100, 150, 200, 250, 300]
    plain, result = survey_run().to_dict(), survey_run(problem=problem).to_dict()
    assert result["diagram_errors"] == pytest.approx(plain["diagram_errors"])
    assert result["maps"]["irrigation"] == [*SURVEY_MAPS["irrigation"], 2]
    assert "moisture_percent (1 of 7)" in result["warnings"][0]


def test_columns_in_other_units_get_bins_of_their_own():
    random = np.random.default_rng(0)
    heat = random.uniform(0, 30, (2, 6000))
    melt = heat + random.normal(0, 5, heat.shape).clip(-8, 8)
    chain = [{"name": "heat"}, {"name": "melt", "parents": ["heat"]}]
    result = survey_run(
        pd.DataFrame({"heat": heat[0] + 273.15, "melt": melt[0] / 1000}),
        pd.DataFrame({"heat": heat[1], "melt": melt[1]}),
        {"low": chain, "high": chain, "variable_map": {"heat": "heat", "melt": "melt"}},
    ).to_dict()
    halves = np.repeat(range(5), 2).tolist()
    assert result["maps"] == {"heat": halves, "melt": halves}


def test_a_slip_in_spelling_makes_no_state_of_its_own():
    words = pd.Series(np.take(["5 mm", "20 mm", "100 mm"], SURVEY.irrigation))
    clean = survey_run(survey=SURVEY.assign(irrigation=words)).to_dict()
    assert clean["maps"]["irrigation"] == SURVEY_MAPS["irrigation"]
    words[:20] = words[:20].str.upper() + "."
    assert survey_run(survey=SURVEY.assign(irrigation=words)).to_dict()["error"] == clean["error"]
    words[20:700] = words[20:700].str.upper()
    with pytest.raises(hawk.InputError, match="both '5 MM' and '5 mm'"):
        survey_run(survey=SURVEY.assign(irrigation=words))
