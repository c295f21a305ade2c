"""What the page asks of the server, without a browser."""

import ast
import gzip
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st
from lxml import html
from werkzeug.test import Client

from hawk import api, catalogue
from hawk.core.errors import InputError
from hawk.examples import basin
from hawk.examples.pacific import pacific
from hawk.service.jobs.settings import load_settings
from hawk.service.jobs.spec import COLUMNS_JOB, EXAMPLE_JOB, GivenFile, Spec
from hawk.service.server.application import Application
from hawk.service.web.calls import calls, local_paths
from tests.live import find, until

NAMES = list(basin.basin())


def post(server, action, *paths, **fields):
    files = [("dataset_train", (path.name, path.read_bytes())) for path in paths]
    return requests.post(f"{server.root}/web/{action}", fields, files=files, timeout=120)


def as_a_german_export(table, path):
    text = table.to_csv(sep=";", decimal=",")
    path.write_text(f"Pegel Köln\n\n{text}", "cp1252")


WRITERS = {
    "export.csv": as_a_german_export,
    "book.xlsx": lambda table, path: table.to_excel(path),
    "series.nc": lambda table, path: table.to_xarray().to_netcdf(path),
    "packed.csv.gz": lambda table, path: path.write_bytes(gzip.compress(table.to_csv().encode())),
}


@pytest.mark.parametrize("name", WRITERS)
def test_columns_come_from_the_real_readers(server, name, tmp_path):
    WRITERS[name](basin.basin(60), tmp_path / name)
    columns = post(server, "columns/causal", tmp_path / name).json()
    assert columns == {"measured": NAMES, "others": ["date"]}


def test_fields_and_tables_that_are_no_series_have_columns_too(server, tmp_path):
    pacific(days=20, step=10)[["wind", "sst"]].rename(time="member").drop_vars("member").to_netcdf(
        tmp_path / "fields.nc"
    )
    assert post(server, "columns/cfl", tmp_path / "fields.nc").json()["measured"] == ["wind", "sst"]
    (tmp_path / "long.csv").write_text("date,station,flow\n2000-01-01,A,1.5\n2000-01-01,B,2.5\n")
    columns = post(server, "columns/causal", tmp_path / "long.csv").json()
    assert columns == {"measured": ["flow"], "others": ["date", "station"]}


def test_series_with_one_name_are_offered_as_the_job_will_call_them(server, tmp_path):
    paths = [tmp_path / "rain.csv", tmp_path / "flow.csv"]
    for path, name in zip(paths, ("rainfall", "river_flow"), strict=True):
        basin.basin()[name].rename("value").to_csv(path)
    offered = post(server, "columns/pcmci", *paths).json()["measured"]
    job = server.ended(
        post(server, "run/pcmci", *paths, target_column_name=offered[1]).json()["id"]
    )
    assert server.output(job).json()["data"]["variables"] == offered == ["rain_value", "flow_value"]


def test_the_limits_hold_without_the_browsers_help(server, tmp_path):
    until(lambda: not [name for name in server.folders() if name.endswith(".inputs")])
    (tmp_path / "huge.csv").write_bytes(bytes(30 * 2**20 + 1))
    for action in ("run", "columns"):
        refusal = post(server, f"{action}/pcmci", tmp_path / "huge.csv").json()
        assert refusal["option"] == "dataset_train"
        assert refusal["message"].startswith("huge.csv is larger than 30 MB")
    as_text = post(server, "run/pcmci", dataset_train=str(tmp_path / "huge.csv"))
    assert "takes a file, not a plain value" in as_text.json()["message"]
    assert not [name for name in server.folders() if name.endswith(".inputs")]


def test_columns_need_files_and_never_open_a_path(server, tmp_path):
    assert "dataset_train is required" in post(server, "columns/pcmci").json()["message"]
    as_text = post(server, "columns/pcmci", dataset_train=str(tmp_path / "own.csv"))
    assert "takes a file, not a plain value" in as_text.json()["message"]


def test_internal_jobs_are_not_offered_and_dead_links_explain_themselves(server):
    offered = find(server.get(service="WPS", request="GetCapabilities"), "//ows:Identifier/text()")
    assert "causal" in offered
    for name in (COLUMNS_JOB, EXAMPLE_JOB):
        assert name not in offered
        assert post(server, f"run/{name}").status_code == 404
        assert server.get("/", process=name).status_code == 404
        described = server.get(
            service="WPS", version="1.0.0", request="DescribeProcess", identifier=name
        )
        for refusal in (described, server.execute(name)):
            assert f"There is no process '{name}'" in find(refusal, "//ows:ExceptionText/text()")[0]
        with pytest.raises(InputError, match="There is no process"):
            api.run(name, {})
    gone = server.get("/", job="0" * 36)
    assert gone.status_code == 404
    assert "Runs are removed 7 days after they end." in gone.text
    assert server.get(f"/web/outputs/{'0' * 36}.zip").status_code == 404


def test_a_mounted_page_gets_the_slash_that_its_links_need(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYWPS_CFG", raising=False)
    queue = SimpleNamespace(settings=load_settings())
    mounted = {"SCRIPT_NAME": "/hawk", "PATH_INFO": ""}
    response = Client(Application(queue)).get("/?process=tefs", environ_overrides=mounted)
    assert response.location == "http://localhost/hawk/?process=tefs"


@pytest.fixture(scope="module")
def awkward_run(server, tmp_path_factory):
    """A folder, the finding and the calls of a run whose names need every kind of quoting."""
    folder = tmp_path_factory.mktemp("awkward")
    target, rain = "-débit 'm³' \"$HOME\" `x` \\n {0} <&>", "rain; $(echo 1)"
    table = basin.basin().rename(columns={"river_flow": target, "rainfall": rain})
    paths = [folder / 'it\'s "a" $file.xlsx', folder / "-später.csv"]
    table[:300].to_excel(paths[0])
    table[300:].to_csv(paths[1], encoding="cp1252")
    fields = {"features": f"{rain}\r\nsnow_depth", "alpha": "5e-2", "max_lag": "02"}
    submitted = post(server, "run/pcmci", *paths, target_column_name=target, **fields).json()
    job = server.ended(submitted["id"])
    assert rain in job["message"]
    shown = html.fromstring(server.get("/", job=job["id"]).text).xpath("//pre")
    return folder, job["message"], {call.get("data-client"): call.text for call in shown}


@pytest.mark.parametrize("client", ["birdy", "OWSLib", "Command line", "Python"])
def test_each_copied_call_repeats_the_run(awkward_run, client):
    folder, finding, shown = awkward_run
    program = "bash" if client == "Command line" else sys.executable
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    ran = subprocess.run(
        [program, "-c", shown[client]],
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stderr
    assert finding in ran.stdout


def spec_with(texts=(), names=("a.csv",)):
    files = [GivenFile(stored="file", name=name) for name in names]
    values = {"features": [*texts]} if texts else {}
    return Spec(process="pcmci", values=values, files={"dataset_train": files}, outputs=[])


@given(st.lists(st.text(st.characters(codec="utf-8", min_codepoint=1), min_size=1), min_size=2))
def test_any_text_reaches_the_command_and_the_library_unchanged(texts):
    shown = calls(catalogue.find("pcmci"), spec_with(texts), "http://127.0.0.1/wps")
    assert all(line.isprintable() for call in shown.values() for line in call.split("\n"))
    echo = "hawk() { printf '%s\\0' \"$@\"; }; " + shown["Command line"]
    words = subprocess.check_output(["bash", "-c", echo]).decode().split("\0")
    assert words[5:-3:2] == texts
    call = ast.parse(shown["Python"]).body[1].value
    assert ast.literal_eval(call.keywords[1].value) == texts


def test_calls_keep_to_their_folder_and_tell_like_names_apart():
    names = ["../up/data.csv", "C:\\runs\\data.csv", None]
    paths = local_paths(spec_with(names=names))["dataset_train"]
    assert paths == ["data.csv", "2/data.csv", "dataset_train (file 3)"]
