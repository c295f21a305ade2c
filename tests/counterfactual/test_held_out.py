"""Effects use every row of dataset_train, and scores come from a fit without the test rows."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import hawk
from benchmarks.counterfactual import confounded
from hawk.examples.basin import TARGET, basin
from hawk.examples.seasons import river

CASES = {
    "samples": (confounded(0), ["u:x", "u:y", "x:m", "m:y"], "x", "y"),
    "dated samples": (river(), ["rain:flow", "dam:flow"], "rain", "flow"),
    "series": (basin(), [f"rainfall:{TARGET}:1", f"{TARGET}:{TARGET}:1"], "rainfall", TARGET),
}


def ask(table, edges, **options):
    return hawk.counterfactual(dataset_train=table, edges=edges, refits=30, draws=2000, **options)


@pytest.mark.parametrize("kind", CASES)
def test_the_effect_is_that_of_every_row_and_the_scores_those_of_the_split(kind):
    table, edges, treatment, outcome = CASES[kind]
    options = {"treatment": treatment, "outcome": outcome}
    result = ask(table, edges, **options)
    cut, whole = result.to_dict(), ask(table, edges, test_fraction=0, **options).to_dict()
    assert cut["effect"] == whole["effect"]
    assert cut["mechanisms"] == whole["mechanisms"]

    held = np.arange(len(table) * 3 // 4, len(table))
    if kind == "samples":
        held = result.get("cases").row.to_numpy()
    kept = np.setdiff1d(np.arange(len(table)), held)
    split = ask(table.iloc[kept], edges, dataset_test=table.iloc[held], **options).to_dict()
    assert cut["scores"][outcome] == approx(split["scores"][outcome])
    assert cut["diagnostics"]["log_evidence"] == approx(split["diagnostics"]["log_evidence"])
    assert (cut["data"]["rows_train"], cut["data"]["rows_test"]) == (len(kept), len(held))
    assert any("use every row" in note for note in cut["data"]["notes"])


def test_one_case_is_answered_from_every_row():
    table, edges, *_ = CASES["samples"]
    cut, whole = (
        ask(table, edges, evidence="y=3", intervention="m=2", test_fraction=share).to_dict()
        for share in (0.25, 0)
    )
    for key in ("counterfactual", "interventional", "change", "diagnostics"):
        assert cut[key] == whole[key]


def late_dam(rows=800):
    """The dam is built in the last fifth of the record, and lowers the flow by 2."""
    dam = (np.arange(rows) >= 0.8 * rows) * (np.arange(rows) % 3 > 0) * 1.0
    flow = np.random.default_rng(0).standard_normal(rows) - 2 * dam
    return pd.DataFrame({"dam": dam, "flow": flow}, pd.date_range("1950", periods=rows, freq="MS"))


@pytest.mark.parametrize("rows", ["samples", "series"])
def test_a_treatment_that_varies_only_in_the_test_rows_has_an_effect_but_no_scores(rows):
    options = {"treatment": "dam", "outcome": "flow", "anomalies": "none"}
    found = ask(late_dam(), "dam:flow", rows=rows, **options).to_dict()
    assert found["effect"]["low"] < -2 < found["effect"]["high"] < found["effect"]["low"] + 0.6
    assert found["scores"] == {}
    assert found["diagnostics"]["log_evidence"] is None
    assert any("no scores" in warning and "constant" in warning for warning in found["warnings"])


@pytest.mark.parametrize("absent", [[], [538, 539, 600]])
def test_the_storyline_covers_the_test_period_with_the_fit_of_every_row(absent):
    table, edges, *_ = CASES["series"]
    table = table.drop(table.index[absent])
    cut, whole = (
        ask(table, edges[:1], intervention="rainfall+=10", test_fraction=share).get("cases")
        for share in (0.25, 0)
    )
    end = whole[-round(len(table) / 4) :]
    assert cut.time.tolist() == end.time.tolist()
    assert cut.factual.tolist() == approx(table[TARGET][-len(cut) :].tolist())
    # The rain changes only within the storyline, and acts a month later.
    assert cut.counterfactual[0] == approx(cut.factual[0])
    assert cut.counterfactual[3:].tolist() == approx(end.counterfactual[3:].tolist(), abs=0.5)


@pytest.mark.parametrize("option", [{"forbid": "x:y"}, {"exogenous": "x"}, {"min_lag": 1}])
def test_the_options_of_a_search_for_links_are_not_taken(option):
    table, edges, *_ = CASES["series"]
    with pytest.raises(hawk.InputError, match=next(iter(option))):
        ask(table, edges, intervention="rainfall+=10", **option)
