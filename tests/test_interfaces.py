"""Every process gives the same result through Python, the command line and WPS."""

import json
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name

import jsonschema
import pytest
import requests
from birdy import WPSClient
from click.testing import CliRunner

import hawk
from hawk import catalogue
from hawk.cli import main
from hawk.cli.run import arguments
from hawk.core.declaration import PDF, PNG
from tests.live import Server

SIGNATURES = {"png": b"\x89PNG", "pdf": b"%PDF", "nc": b"\x89HDF", "html": b"<!doctype html>"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("interfaces")) as running:
        yield running


def strict(text):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    result = json.loads(text, parse_constant=refuse)
    for item in result["provenance"]["inputs"]:
        del item["name"]  # a file sent inline has none
    return result


@pytest.mark.parametrize("name", catalogue.identifiers())
def test_each_interface_gives_the_same_result_and_every_output(name, server, tmp_path):
    process = catalogue.find(name)
    request = resolve_name(process.example)(tmp_path)
    direct = strict(json.dumps(getattr(hawk, name)(**request).to_dict()))
    assert {"format_version", "summary", "options", "warnings", "data"} <= direct.keys()
    schema = json.loads(CliRunner().invoke(main, ["schema", name]).stdout)
    jsonschema.validate(direct, schema | {"additionalProperties": False})

    folder = tmp_path / "out"
    words = ["run", name, *arguments(request), "--output", "result", "--output-dir", str(folder)]
    printed = CliRunner().invoke(main, words, catch_exceptions=False)
    assert direct["summary"] in printed.stdout
    assert [path.name for path in folder.iterdir()] == ["result.json"]
    assert strict((folder / "result.json").read_text()) == direct

    execution = getattr(WPSClient(server.url, processes=name), name)(**request)
    assert not execution.errors, execution.errors[0].text
    served = {Path(url).name: requests.get(url).content for url in execution.get()}
    assert list(served) == [output.file_name for output in process.outputs]
    for file_name, content in served.items():
        assert content.strip().startswith(SIGNATURES.get(file_name.split(".")[1], b"")), file_name
        assert content.strip(), file_name
    assert strict(served["result.json"]) == direct


@pytest.mark.parametrize("process", catalogue.processes(), ids=catalogue.identifiers())
def test_a_portal_finds_its_preview_and_each_figure_has_both_formats(process):
    previews = [
        output.identifier
        for output in process.outputs
        if "preview" in (output.identifier + output.title).lower()
    ]
    assert previews == ["preview"] or (process.identifier == "causal" and len(previews) == 3)
    png, pdf = ({one.maker for one in process.outputs if one.format == kind} for kind in (PNG, PDF))
    assert png == pdf


def test_bad_input_is_one_message_and_status_2(tmp_path):
    (tmp_path / "train.csv").write_text("rain,flow\n" + "1,2\n3,5\n" * 40)
    words = ["run", "pcmci", "--dataset-train", str(tmp_path / "train.csv")]
    failed = CliRunner().invoke(main, [*words, "--target-column-name", "flw"])
    assert failed.exit_code == 2
    assert failed.stderr.startswith("Error: Target 'flw' is not in train.csv. Did you mean 'flow'?")
    assert (failed.stdout, failed.stderr.count("\n")) == ("", 1)


def test_the_finding_prints_on_an_ascii_terminal(tmp_path):
    request = resolve_name(catalogue.find("counterfactual").example)(tmp_path)
    ran = CliRunner(charset="ascii").invoke(main, ["run", "counterfactual", *arguments(request)])
    assert (ran.exit_code, "169.52 ? 0.208" in ran.stdout) == (0, True)


@pytest.mark.parametrize(
    "code",
    ["import hawk", "from hawk.cli import main; main(['run', '--help'], standalone_mode=False)"],
)
def test_help_and_import_load_no_scientific_library(code):
    script = f"{code}; import sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert b"hawk.core.errors" in loaded.split()
    assert not {b"numpy", b"pandas", b"matplotlib", b"jax", b"dask"} & set(loaded.split())


def test_the_demo_names_the_planted_drivers_and_leaves_its_outputs(tmp_path):
    demo = Path(__file__).parents[1] / "docs" / "demo.py"
    printed = subprocess.run([sys.executable, demo], cwd=tmp_path, capture_output=True, text=True)
    assert "river_flow is driven by rainfall (1 month earlier" in printed.stdout, printed.stderr
    kept = {path.name for path in (tmp_path / "demo").iterdir()}
    assert {"report.html", "graph.png", "rankings.csv", "plot_tefs.pdf"} <= kept


def test_provenance_is_valid_prov_json(tmp_path):
    from prov.model import ProvDocument, ProvGeneration, ProvUsage

    result = hawk.pcmci(**resolve_name(catalogue.find("pcmci").example)(tmp_path))
    document = ProvDocument.deserialize(content=result.to_bytes("provenance").decode())
    assert len([*document.get_records(ProvUsage)]) == 2
    assert len([*document.get_records(ProvGeneration)]) == len(result.process.outputs) - 1
