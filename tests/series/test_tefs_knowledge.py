"""TEFS under what the user knows, and on a target that is read only now and then."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import hawk
from tests.series.tables import lagged_cause

PROCESSES = [hawk.tefs, hawk.tefs_wrapper]


def with_an_effect():
    """The target's same-step effect tells more about it than its cause does."""
    table = lagged_cause(400)
    return table.assign(effect=table.target + 0.2 * np.random.default_rng(1).normal(size=400))


def ranked(found):
    return [entry["name"] for entry in found["forward"]["ranking"]]


@pytest.mark.parametrize("process", PROCESSES)
def test_a_forbidden_feature_is_no_candidate(process):
    table = with_an_effect()
    assert ranked(process(dataset_train=table, surrogates=0).to_dict())[0] == "effect"
    found = process(dataset_train=table, forbid="effect:target").to_dict()
    assert found["forward"]["significant"] == ["x"]
    assert found["data"]["variables"] == ["x", "other", "target"]
    assert [(one["name"], "forbid" in one["reason"]) for one in found["data"]["set_aside"]] == [
        ("effect", True)
    ]
    without = process(dataset_train=table.drop(columns="effect")).to_dict()
    for key in ("forward", "backward", "baselines"):
        assert found[key] == without[key]


def test_knowledge_of_other_links_changes_no_ranking():
    plain, informed = (
        hawk.tefs(dataset_train=with_an_effect(), surrogates=0, **known).to_dict()["forward"]
        for known in ({}, {"exogenous": "x", "forbid": ["target:effect", "other:x"]})
    )
    assert plain == informed


@pytest.mark.parametrize("engine", ["fast", "reference"])
@pytest.mark.parametrize("process", PROCESSES)
def test_lags_below_min_lag_are_left_out(process, engine):
    options = {"min_lag": 1, "max_lag_features": 2, "surrogates": 0, "engine": engine}
    found = process(dataset_train=with_an_effect(), **options).to_dict()
    assert ranked(found)[0] == "x"
    assert found["baselines"]["All features and AR"]["inputs"] == {
        "target": [1],
        **{name: [1, 2] for name in ("effect", "other", "x")},
    }


@pytest.mark.parametrize("process", PROCESSES)
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"exogenous": "target"}, "'target' is exogenous, so no candidate"),
        ({"forbid": ["x:target", "other:target"]}, "forbid rules out every link into 'target'"),
        ({"forbid": "y:target"}, "'y' is not in the training data"),
        ({"min_lag": 2}, "min_lag is 2, but max_lag_features is 1"),
    ],
)
def test_knowledge_that_leaves_nothing_to_rank_is_refused(process, options, message):
    with pytest.raises(hawk.InputError, match=message):
        process(dataset_train=lagged_cause(100), **options)


def well(days=6000):
    """Rain fills a well that is read every 12 to 18 days."""
    random = np.random.default_rng(0)
    rain, other = random.exponential(size=(2, days))
    head = lfilter([1], [1, -0.97], rain) + 0.3 * random.normal(size=days)
    is_read = np.isin(np.arange(days), np.cumsum(random.integers(12, 19, days)))
    columns = {"head": np.where(is_read, head, np.nan), "rain": rain, "other": other}
    return pd.DataFrame(columns, pd.date_range("1990", periods=days))


@pytest.mark.parametrize("process", PROCESSES)
def test_rain_informs_a_well_that_is_read_now_and_then(process, tmp_path):
    result = process(dataset_train=well(), target_column_name="head")
    found = result.to_dict()
    assert found["forward"]["significant"] == found["backward"]["significant"] == ["rain"]
    assert found["forward"]["scores"]["score_r2_lag_ar"] > found["baselines"]["AR(1)"]["r2"] + 0.3
    assert any("a lag is one reading" in note for note in found["data"]["notes"])
    assert all(path.stat().st_size for path in result.save(tmp_path).values())


def test_rain_informs_a_real_well(shared_data):
    table = shared_data / "truth" / "well_nb1.csv"
    found = hawk.tefs_wrapper(dataset_train=table, target_column_name="head").to_dict()
    assert "rain" in found["forward"]["significant"]
    assert "rain" in found["recommended"]
