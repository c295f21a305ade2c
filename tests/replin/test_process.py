import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.special import expit

import hawk
from hawk.examples.windmill import WEATHER, WINDMILL, weather, windmill

TRAIN, TEST = windmill(1000, 0.1), windmill(400, 0.5, seed=1)


def quick(train=TRAIN, **options):
    return hawk.replin(dataset_train=train, **WINDMILL | {"steps": 200} | options)


@pytest.fixture(scope="module")
def small():
    return quick(dataset_test=TEST)


def test_replin_beats_both_baselines_on_windmill():
    result = hawk.replin(dataset_train=windmill(), dataset_test=windmill(8000, 0.5, 1), **WINDMILL)
    values = result.to_dict()
    ours, *others = (own["A"]["interventional"] for own in values["accuracy"].values())
    assert ours > max(0.8, *others)
    assert values["accuracy"]["replin"]["B"]["interventional"] > 0.99
    ours, *others = (own["hsic"] for own in values["dependence"].values())
    assert ours < min(others)
    assert "as well" not in result.summary


def test_the_scores_are_those_of_the_predictions(small):
    table, values = small.get("predictions"), small.to_dict()
    assert table.A_true.tolist() == TEST.A.astype(str).tolist()
    for method, own in values["accuracy"].items():
        seen, done = (table[f"A_{method}"] == table.A_true).groupby(table.intervened == "B").mean()
        assert own["A"] == pytest.approx({"observational": seen, "interventional": done})
        assert values["relative_drop"][method]["A"] == pytest.approx(1 - done / seen)


def test_the_saved_weights_give_the_representations_and_predictions(small, tmp_path):
    paths = small.save(tmp_path, ["weights", "representations"])
    weights, saved = (xr.load_dataset(path).sel(label="A") for path in paths.values())
    for method in ("replin", "erm"):
        net = {name: own.to_numpy() for name, own in weights.sel(model=method).items()}
        inputs = (TEST[["x", "y"]].to_numpy() - net["centre"]) @ net["scaling"]
        angles = inputs @ net["waves"]
        first = np.c_[inputs, np.sin(angles), np.cos(angles)] @ net["first_weights"]
        first += net["first_bias"]
        second = (first * expit(first)) @ net["second_weights"] + net["second_bias"]
        features = second.clip(0) @ net["representation_weights"] + net["representation_bias"]
        if net["radius"]:
            features /= np.linalg.norm(features, axis=1, keepdims=True)
        np.testing.assert_allclose(features, saved.representation.sel(model=method), atol=1e-3)
        scores = (net["radius"] or 1) * features @ net["head_weights"] + net["head_bias"]
        assert (
            net["classes"][scores.argmax(axis=1)] == small.get("predictions")[f"A_{method}"]
        ).all()


def test_test_rows_change_nothing_that_is_learned_and_the_seed_does(small):
    other = quick(dataset_test=TEST.assign(x=TEST.x * 5 + 1, A=1 - TEST.A))
    xr.testing.assert_identical(other.get("weights"), small.get("weights"))
    assert not quick(dataset_test=TEST, seed=1).get("weights").equals(small.get("weights"))


@pytest.mark.skipif(sys.platform != "linux", reason="confines a process to one core")
def test_one_core_gives_the_same_result(small):
    script = """if True:
        import json, os
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        from tests.replin.test_process import TEST, quick
        print(json.dumps(quick(dataset_test=TEST).to_dict()["dependence"]))
    """
    root = str(Path(__file__).parents[2])
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, cwd=root)
    assert json.loads(printed.stdout) == small.to_dict()["dependence"]


def test_the_summary_says_when_a_baseline_does_as_well():
    assert "ERM does as well" in quick(TRAIN.assign(x=TRAIN.x + 9 * TRAIN.A)).summary


@pytest.mark.filterwarnings("error::UserWarning")
def test_three_labels_with_many_classes_and_two_kinds_of_intervention():
    table = weather(2000, 0.2, features=2).assign(note="text")
    result = hawk.replin(dataset_train=table, **WEATHER, steps=200)
    edges = result.to_dict()["dependence"]["replin"]["edges"]
    assert [(one["cause"], one["effect"]) for one in edges] == [
        ("regime", "cloud"),
        ("cloud", "rain"),
    ]
    assert set(result.get("predictions").rain_replin) == {"dry", "wet"}
    assert result.get("interventions").rows.tolist() == [50] * 6
    assert [one["name"] for one in result.to_dict()["data"]["set_aside"]] == ["note"]
    assert len(result.get("dependence_plot").axes) == 4


@pytest.mark.filterwarnings("error::UserWarning")
def test_without_test_rows_every_output_is_still_made(tmp_path):
    result = quick(test_fraction=0)
    assert result.to_dict()["accuracy"]["replin"]["A"]["interventional"] is None
    assert all(path.stat().st_size for path in result.save(tmp_path).values())


def embedded(table):
    labels = {
        name: ("sample", table[name].fillna("").to_numpy()) for name in ("A", "B", "intervened")
    }
    return xr.Dataset(
        {"place": (("sample", "axis"), table[["x", "y"]]), **labels}, {"axis": [1, 2]}
    )


def test_netcdf_embeddings_are_matched_by_their_coordinates(small, tmp_path):
    embedded(TRAIN).to_netcdf(tmp_path / "train.nc")
    result = quick(tmp_path / "train.nc", dataset_test=embedded(TEST).sel(axis=[2, 1]).transpose())
    pd.testing.assert_frame_equal(result.get("predictions"), small.get("predictions"))


@pytest.mark.parametrize(
    ("train", "options", "message"),
    [
        (TRAIN, {"edges": ["A:B", "B:A"]}, "cycle"),
        (TRAIN, {"edges": ["A:C"]}, "'C'"),
        (TRAIN, {"labels": ["A", "Bb"]}, "Label 'Bb' is not in dataset_train"),
        (TRAIN, {"labels": ["A", "B", "x"]}, "'x' holds measurements"),
        (TRAIN.assign(intervened=None), {}, "no interventional rows"),
        (TRAIN.assign(intervened="B"), {}, "Leave 'intervened' empty"),
        (TRAIN.assign(intervened="yes"), {}, "holds 'yes', which is not a label"),
        (TRAIN.drop(columns="intervened"), {}, "Intervention column 'intervened'"),
        (TRAIN.assign(A=1), {}, "'A' has fewer than two classes"),
        (TRAIN.assign(x=1.5, y=2.5), {}, "Every feature is constant"),
        (TRAIN, {"dataset_test": TEST.drop(columns="y")}, "'y' is not in dataset_test"),
        (
            embedded(TRAIN),
            {"dataset_test": embedded(TEST).assign(axis=[2, 3])},
            "not on the same grid",
        ),
    ],
)
def test_bad_input_is_named(train, options, message):
    with pytest.raises(hawk.InputError, match=message):
        quick(train, **options)
