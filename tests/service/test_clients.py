"""Real birdy and OWSLib."""

import base64
import gzip
import signal

import pytest
from birdy import WPSClient
from owslib.util import ServiceException
from owslib.wps import ComplexDataInput, WebProcessingService, monitorExecution

TEXT, BINARY = "débit,T°\n1,2\n", b"\x89HDF\r\n\x00\xff"


@pytest.fixture(scope="module")
def birdy(server):
    return WPSClient(server.url)


def echoed(server, execution):
    return server.get(execution.get().echo.removeprefix(server.root)).content


@pytest.mark.parametrize("name", ["a.csv", "a.txt", "a.tsv", "a.dat", "a.data", "a.json", "a"])
def test_birdy_sends_text_by_its_path(server, birdy, tmp_path, name):
    (path := tmp_path / name).write_text(TEXT)
    assert echoed(server, birdy.probe(dataset_train=str(path))) == TEXT.encode()


@pytest.mark.parametrize("name", ["a.nc", "a.nc.gz", "a.bin"])
def test_birdy_sends_netcdf_by_its_path(server, birdy, tmp_path, name):
    (path := tmp_path / name).write_bytes(BINARY)
    assert echoed(server, birdy.probe(dataset_train=path)) == BINARY


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv.gz", gzip.compress(b"1")), ("a.xlsx", BINARY), ("a.csv", TEXT.encode("cp1252"))],
    ids=["gzip", "xlsx", "windows"],
)
def test_birdy_sends_any_other_file_as_base64(server, birdy, tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content)
    with pytest.raises(UnicodeDecodeError):  # birdy opens these as UTF-8, whatever is advertised
        birdy.probe(dataset_train=path)
    attached = ComplexDataInput(base64.b64encode(content).decode(), encoding="base64")
    assert echoed(server, birdy.probe(dataset_train=attached)) == content


@pytest.mark.parametrize("name", ["rain.xlsx", "rain.csv.gz", "rain.nc"])
def test_birdy_sends_references_of_every_type(birdy, web, name):
    [error] = birdy.probe(dataset_train=f"{web.url}/{name}").errors
    assert error.text.startswith(f"{name} could not be fetched")  # so it reached the job


def test_birdy_keeps_types_and_chooses_outputs(birdy, tmp_path):
    (path := tmp_path / "model.json").write_text("{}")
    only = {"result": {"as_ref": True, "mimetype": None}}
    execution = birdy.probe(document=path, words=["a", "b"], seconds=0.01, output_formats=only)
    [result] = execution.get(asobj=True)
    assert result["files"] == [["document", "series_1", 2]]
    assert result["options"].items() >= {"words": ["a", "b"], "flag": True, "seconds": 0.01}.items()


def test_birdy_shows_why_a_request_failed(server, birdy):
    with pytest.raises(
        ServiceException, match="The option seed should be a valid integer, but is 'x'"
    ):
        birdy.probe(seed="x")
    handler = signal.getsignal(signal.SIGINT)  # birdy's progress display takes it over
    execution = WPSClient(server.url, progress=True).probe(
        action="refuse", text="No 'flow' <here>."
    )
    signal.signal(signal.SIGINT, handler)
    assert execution.errors[0].text == "No 'flow' <here>."


def test_birdy_on_localhost_is_told_both_ways_out(server, tmp_path):
    (path := tmp_path / "a.csv").write_text(TEXT)
    with pytest.raises(ServiceException, match=r"127\.0\.0\.1.*allowedinputpaths"):
        WPSClient(server.url.replace("127.0.0.1", "localhost")).probe(dataset_train=path)


def test_owslib_follows_a_job_and_downloads_its_output(server, tmp_path):
    service = WebProcessingService(server.url)
    assert [process.identifier for process in service.processes] == ["probe"]
    inputs = [("dataset_train", ComplexDataInput(TEXT))]
    execution = service.execute("probe", inputs, [("echo", True)], lineage=True)
    monitorExecution(execution, sleepSecs=0.02)
    execution.getOutput(tmp_path / "echo")
    assert (tmp_path / "echo").read_text() == TEXT
    assert execution.dataInputs[0].data == [TEXT.strip()]
