"""What editors, type checkers and help() see of the processes."""

import ast
import doctest
import pickle
import pydoc
import subprocess
import sys
from dataclasses import FrozenInstanceError
from pathlib import Path

import numpy as np
import pytest

import hawk
from hawk import catalogue, signatures
from hawk.graph.causal_graph import read_links
from tests.series.tables import lagged_cause

ROOT = Path(__file__).parents[1]


def test_the_stub_is_that_of_the_declarations():
    written = (ROOT / "hawk" / "__init__.pyi").read_text()
    assert ast.dump(ast.parse(written)) == ast.dump(ast.parse(signatures.stub())), "Run: make stubs"


def test_a_type_checker_finds_each_slip(tmp_path):
    lines = [
        "import hawk",
        "result = hawk.causal(dataset_train=['a.csv'], months=[1, 2], tefs_direction='both')",
        "slope: float = result.answer.drivers[0].links[0].slope",
        "hawk.pcmcii(dataset_train='a.csv')",
        "hawk.pcmci(dataset_train='a.csv', max_lags=2)",
        "hawk.pcmci(dataset_train='a.csv', test='parcor')",
        "result.sumary",
        "result.answer.driver",
    ]
    (tmp_path / "script.py").write_text("\n".join(lines))
    command = [sys.executable, "-m", "mypy", tmp_path / "script.py"]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    faulty = [int(line.split(":")[1]) for line in printed.splitlines() if ": error:" in line]
    assert faulty == [4, 5, 6, 7, 8], printed


@pytest.mark.parametrize("name", catalogue.identifiers())
def test_a_function_can_be_pickled(name):
    assert pickle.loads(pickle.dumps(getattr(hawk, name))) is getattr(hawk, name)


def test_help_shows_lists_choices_the_result_and_an_example_that_runs(tmp_path, monkeypatch):
    shown = pydoc.plain(pydoc.render_doc(hawk.pcmci))
    for words in ("forbid : Sequence[str]", "'ParCorr', 'RobustParCorr'", "Result[PcmciAnswer]"):
        assert words in shown
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(
        "".join(one.source for one in doctest.DocTestParser().get_examples(hawk.pcmci.__doc__)),
        names,
    )
    assert "rainfall" in names["result"].answer.selected


def test_the_answer_is_frozen_and_is_what_the_json_holds():
    result = hawk.causal(dataset_train=lagged_cause(300))
    assert result.answer.drivers[0].strength == result.to_dict()["drivers"][0]["strength"]
    with pytest.raises(FrozenInstanceError):
        result.answer.drivers = []


def links_of(forward, backward):
    marks = np.array([["", forward], [backward, ""]])[:, :, None]
    found = {"graph": marks, "val_matrix": np.ones(marks.shape), "p_matrix": np.zeros(marks.shape)}
    return [(link.source, link.target, link.type) for link in read_links(found, ["a", "b"], 0)]


def test_every_edge_mark_gives_one_link_and_an_unknown_one_raises():
    assert links_of("-->", "<--") == [("a", "b", "directed")]
    assert links_of("o->", "<-o") == [("a", "b", "directed_or_confounded")]
    assert links_of("<->", "<->") == [("b", "a", "confounded")]
    assert links_of("x-x", "x-x") == [("b", "a", "conflicting")]
    with pytest.raises(ValueError, match="edge mark"):
        links_of("+->", "<-+")
