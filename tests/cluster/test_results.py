"""Real processes give the same answers with a cluster as without, through every interface."""

import json
import subprocess
import sys
from base64 import b64encode
from pathlib import Path

import pytest
import xarray as xr
from owslib.wps import ComplexDataInput

import hawk
from hawk import api
from hawk.cli.run import arguments
from hawk.core.context import Context
from hawk.examples import basin, teleconnection
from hawk.processes.causal_map import method as mapping
from hawk.service.jobs.settings import load_settings
from tests.cluster.live_dask import probing
from tests.live import HAWK


@pytest.fixture(scope="module")
def request_for_links(shared):
    return basin.request(shared.files)


def attached(value):
    if isinstance(value, Path):
        return ComplexDataInput(b64encode(value.read_bytes()).decode(), encoding="base64")
    return [*map(attached, value)] if isinstance(value, list) else value


@pytest.mark.parametrize(
    ("process", "example", "table"),
    [("pcmci", basin, "links"), ("causal_map", teleconnection, "drivers")],
)
def test_a_job_gives_the_same_files(shared, process, example, table):
    values, names = example.request(shared.files), ("result", "report", table, "preview")
    local = api.run(process, values)
    inputs = {name: attached(value) for name, value in values.items()}
    job = shared.server.run(process, outputs=[(name, True) for name in names], **inputs)
    remote = shared.server.output(job).json()
    assert remote | {"provenance": 0} == local.to_dict() | {"provenance": 0}  # it names the files
    for name in (table, "preview"):
        assert shared.server.output(job, name).content == local.to_bytes(name)


def test_the_library_and_the_command_take_the_address(shared, request_for_links, tmp_path):
    local, address = hawk.pcmci(**request_for_links).to_dict(), shared.dask.address
    assert hawk.pcmci(**request_for_links, scheduler=address).to_dict() == local

    words = [*arguments(request_for_links), "--scheduler", address, "--output", "result"]
    subprocess.run([*HAWK, "run", "pcmci", *words, "-o", tmp_path], check=True)
    assert json.loads((tmp_path / "result.json").read_text()) == local


def test_data_that_xarray_has_not_read_yet_travel_too(shared):
    basin.basin().to_xarray().to_netcdf(shared.files / "lazy.nc")
    values, heard = {"target_column_name": "river_flow"}, []
    context = Context(lambda done, message: heard.append(message))
    with xr.open_dataset(shared.files / "lazy.nc") as lazy:
        remote = api.run("pcmci", values | {"dataset_train": lazy}, context, shared.dask.address)
        assert remote.to_dict() == hawk.pcmci(dataset_train=lazy, **values).to_dict()
    assert heard


def test_bad_input_raises_the_same_error(shared, request_for_links):
    errors = []
    for scheduler in (None, shared.dask.address):
        with pytest.raises(hawk.InputError) as caught:
            hawk.pcmci(**request_for_links | {"target_column_name": "flow"}, scheduler=scheduler)
        errors.append((str(caught.value), caught.value.option))
    assert errors[0] == errors[1]


def test_a_map_is_identical(shared, monkeypatch):
    monkeypatch.setattr(mapping, "_CHUNK_VALUES", 30_000)  # so that a small map has several
    values, heard = teleconnection.request(shared.files), set()
    context = Context(lambda done, message: heard.add(message))
    remote = api.run("causal_map", values, context, shared.dask.address)
    local = hawk.causal_map(**values)
    assert len([message for message in heard if " of " in message]) > 5
    assert remote.to_dict() == local.to_dict()
    xr.testing.assert_identical(remote.get("maps"), local.get("maps"))


@pytest.mark.parametrize("address", ["scheduler", "http://127.0.0.1:8786", "tcp://127.0.0.1:0"])
def test_a_bad_address_is_refused(address):
    with pytest.raises(hawk.InputError, match="as tcp://HOST:PORT"):
        hawk.pcmci(dataset_train=basin.basin(), scheduler=address)
    with pytest.raises(hawk.InputError, match="as tcp://HOST:PORT"):
        load_settings(flags={"scheduler": address})


def test_without_the_extra_the_message_names_it(tmp_path):
    environment = probing(tmp_path) | {"PROBE_WITHOUT": "dask distributed"}
    for words in (["run", "probe"], ["start", "--port", "0"]):
        command = [*HAWK, *words, "--scheduler", "tcp://127.0.0.1:8786"]
        ran = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True)
        assert ran.returncode == 2 and "pip install 'hawk-wps[dask]'" in ran.stderr


def test_without_the_setting_dask_is_not_imported(tmp_path):
    script = """
import sys, hawk.cli, hawk.wsgi
queue = hawk.wsgi.application.queue
with queue.draft() as draft:
    job = queue.wait(queue.submit(draft, "probe", {}, ["result"]))
print(hawk.probe().to_dict()["modules"], next(iter(queue.outputs(job).values())).read_text())
"""
    printed = subprocess.check_output(
        [sys.executable, "-c", script], env=probing(tmp_path), cwd=tmp_path, text=True
    )
    assert "'sqlalchemy'" in printed and '"pydantic"' in printed
    assert "dask" not in printed and "distributed" not in printed
