"""The CLINT prototype's contract, and the promises that all time-series processes make."""

import pickle
import pickletools
import re

import numpy as np
import pandas as pd
import pytest

import hawk
from hawk import api, catalogue
from hawk.core.context import Context
from hawk.examples.families import case
from hawk.examples.network import network
from tests.series.tables import lagged_cause

PROCESSES = ("pcmci", "tefs", "tefs_wrapper", "causal")
REQUESTS = [*((name, {}) for name in PROCESSES), ("pcmci", {"test": "CMIknn", "max_lag": 1})]


def flat(value, path=""):
    """Every leaf of a result, by its path."""
    if not isinstance(value, dict | list):
        return {path: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for key, item in items for k, v in flat(item, f"{path}/{key}").items()}


def answer(process, table, **options):
    result = api.run(process, {"dataset_train": table, **options}).to_dict()
    return flat({key: result[key] for key in result.keys() - {"provenance", "data"}})


def test_the_prototypes_inputs_and_outputs_come_first():
    process = catalogue.find("causal")
    assert [item.name for item in process.options.inputs()][:9] == [
        *("dataset_train", "dataset_test", "target_column_name", "pcmci_test_choice"),
        *("pcmci_max_lag", "tefs_direction", "tefs_use_contemporary_features"),
        *("tefs_max_lag_features", "tefs_max_lag_target"),
    ]
    assert [output.file_name for output in process.outputs][:10] == [
        *("pkl_baseline.pkl", "plot_pcmci.pdf", "plot_pcmci_preview.png", "pkl_pcmci.pkl"),
        *("plot_tefs.pdf", "plot_tefs_preview.png", "pkl_tefs.pkl", "plot_tefs_wrapper.pdf"),
        *("plot_tefs_wrapper_preview.png", "pkl_tefs_wrapper.pkl"),
    ]


def test_the_pickles_have_the_prototypes_layout():
    result = hawk.causal(
        dataset_train=lagged_cause(300),
        pcmci_max_lag="2",
        tefs_max_lag_features=1,
        tefs_max_lag_target="2",
    )
    files = [
        result.to_bytes(f"pkl_{name}") for name in ("baseline", "pcmci", "tefs", "tefs_wrapper")
    ]
    baseline, pcmci, tefs, wrapper = map(pickle.loads, files)
    assert list(baseline) == ["AR(1)", "AR(2)", "All features", "All features and AR"]
    assert baseline["AR(2)"]["inputs"] == {"target": [1, 2]}
    assert [(run["lag"], run["selected_features"]) for run in pcmci] == [
        (0, ""),
        (1, "x"),
        (2, "x"),
    ]
    shared = [
        "selected_features",
        "score_r2",
        "score_r2_lag",
        "score_r2_lag_ar",
        "dataset_name",
        "execution_time",
    ]
    assert list(pcmci[0]) == [*shared, "algorithm", "independencetest", "lag"]
    assert (pcmci[0]["algorithm"], pcmci[0]["independencetest"]) == ("pcmci_plus", "parcorr")
    assert list(tefs[0]) == [*shared, "lagfeatures", "lagtarget", "direction"]
    assert [(run["lagfeatures"], run["lagtarget"], run["direction"]) for run in tefs] == [
        (features, target, direction)
        for features in ([0], [0, 1])
        for target in ([1], [1, 2])
        for direction in ("forward", "backward")
    ]
    assert [run["test_r2_train_test"].shape for run in wrapper] == [(3,)] * 8
    texts = {value for file in files for _, value, _ in pickletools.genops(file)}
    assert not [text for text in texts if str(text).startswith(("hawk", "pandas", "numpy."))]
    assert {file[:2] for file in files} == {pickle.PROTO + bytes([4])}


def test_ticino_has_its_reference_scores(shared_data):
    files = {
        f"dataset_{part}": shared_data / "po" / f"Ticino_{part}.csv" for part in ("train", "test")
    }
    found = hawk.causal(**files).to_dict()
    assert {label: one["r2"] for label, one in found["baselines"].items()} == pytest.approx(
        {"AR(1)": 0.1998067684, "All features": 0.1673256180, "All features and AR": 0.3302196418},
        abs=1e-9,
    )
    assert [driver["name"] for driver in found["drivers"]] == ["cyclostationary_mean_tg_0"]


@pytest.mark.parametrize(("process", "options"), REQUESTS)
@pytest.mark.parametrize("anomalies", ["auto", "none"])
def test_units_and_column_order_change_nothing(process, options, anomalies):
    table = case("rounded, zero-inflated rain", 1, rows=300).table[
        ["x1", "x2", "x4", "x5", "target"]
    ]
    units = pd.Series([1e-5, 100, 0.3, 1, 7e4], table.columns)
    changed = (table * units + [0, 273.15, 10, 0, -5]).iloc[:, ::-1]
    first, second = (
        answer(process, one, anomalies=anomalies, **options) for one in (table, changed)
    )
    for path in first:
        if re.fullmatch(r"/drivers/\d/links/\d/(slope|low|high|net)", path):
            driver = first[f"{path[:10]}/name"]
            second[path] *= units[driver] / units["target"]
    assert second == pytest.approx(first, abs=1e-6)


@pytest.mark.parametrize(("process", "options"), REQUESTS)
def test_the_number_of_threads_changes_nothing(process, options, monkeypatch):
    answers = []
    for threads in ("1", "3"):
        monkeypatch.setenv("HAWK_THREADS", threads)
        answers.append(answer(process, network(4, 300, 1), seed=7, **options))
    assert answers[0] == answers[1]


@pytest.mark.parametrize("process", PROCESSES)
def test_the_test_rows_affect_scores_only(process):
    train = network(4, 300, 1)
    first, second = (
        answer(process, train, dataset_test=scale * network(4, 100, 1, seed))
        for seed, scale in ((1, 1), (2, 50))
    )
    differing = {path for path in first if first[path] != second[path]} - {"/summary"}
    assert differing
    assert all("/skill/" in path or "r2" in path for path in differing)
    assert not any("validation" in path for path in differing)


@pytest.mark.parametrize("process", PROCESSES)
@pytest.mark.parametrize("test_fraction", [0, 0.25])
def test_every_output_is_made_when_nothing_is_found(process, test_fraction, tmp_path):
    table = lagged_cause(120, shape=np.zeros_like)[["x", "target"]]
    result = api.run(process, {"dataset_train": table, "test_fraction": test_fraction})
    assert "no " in result.summary.lower()
    assert all(path.stat().st_size for path in result.save(tmp_path).values())


@pytest.mark.parametrize("process", ["pcmci", "causal"])
def test_names_stay_plain_text(process, tmp_path):
    names = {"x": "=1+1 <b>$\\frac$ & ]]>", "other": "a/b $x^$"}
    result = api.run(process, {"dataset_train": lagged_cause(200).rename(columns=names)})
    result.save(tmp_path)
    assert "<b>$" not in (tmp_path / "report.html").read_text()
    assert "&lt;b&gt;$" in (tmp_path / "report.html").read_text()
    assert "'" + names["x"] in set(pd.read_csv(tmp_path / "links.csv")["source"])


def test_a_name_that_holds_another_is_not_marked_with_it():
    table = lagged_cause(300).rename(columns={"x": "sst 10", "other": "sst 1"})
    dots = hawk.causal(dataset_train=table).get("plot_pcmci").axes[0]
    rows = [label.get_text() for label in dots.get_yticklabels()]
    assert [rows[row] for row in dots.lines[1].get_ydata()] == ["sst 10"]


@pytest.mark.parametrize("process", PROCESSES)
def test_progress_only_moves_forward(process):
    seen = []
    api.run(process, {"dataset_train": network(5, 200)}, Context(lambda done, _: seen.append(done)))
    assert len(set(seen)) > 4
    assert np.all(np.diff([0, *seen, 1]) > -1e-12)


@pytest.mark.parametrize(
    ("process", "options", "words"),
    [
        ("pcmci", {"max_lag": 60}, "Too few rows"),
        ("tefs", {"neighbors": 500}, "Lower the lags or neighbors"),
        ("pcmci", {"forbid": "x:taget"}, "Did you mean 'target'"),
        ("pcmci", {"forbid": "x"}, "cause:effect"),
        ("pcmci", {"max_lags": 2}, "Did you mean 'max_lag'"),
        ("pcmci", {"max_lag": 1000}, "max_lag should be less than or equal to 120, but is 1000"),
        ("tefs", {"contemporaneous": False, "max_lag_features": 0}, "no lag left"),
        ("causal", {"tefs_max_lag_features": "many"}, "give no_lag or a whole number"),
        ("causal", {"dataset_test": "nowhere.csv"}, "no file 'nowhere.csv'"),
    ],
)
def test_bad_requests_are_explained(process, options, words):
    with pytest.raises(hawk.InputError, match=words):
        api.run(process, {"dataset_train": lagged_cause(150), **options})


@pytest.mark.parametrize(("process", "options"), [("tefs", {}), ("pcmci", {"test": "CMIknn"})])
def test_what_cannot_finish_in_time_is_refused(process, options):
    values = {"dataset_train": network(20, 100_000), "anomalies": "none", **options}
    with pytest.raises(hawk.InputError, match=r"needs at least .* fewer features"):
        api.run(process, values, Context(time_limit=10))
