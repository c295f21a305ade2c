"""The real catalogue on a live server."""

import csv
from base64 import b64encode
from pathlib import Path
from pkgutil import resolve_name

import pytest
import requests
from birdy import WPSClient
from lxml import html
from owslib.wps import ComplexDataInput

import hawk
from hawk import catalogue
from hawk.core.declaration import PNG
from hawk.examples import basin
from tests.live import Server, find

AWKWARD = "=rain <b> & ]]> $a/b$"


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    environment = {"NUMBA_DEBUG_CACHE": "1", "PYTHONUNBUFFERED": "1"}
    with Server(tmp_path_factory.mktemp("real"), "beside", environment=environment) as server:
        yield server


def test_the_whole_catalogue_is_described_validly(real, valid):
    offered = valid(real.get(service="WPS", request="GetCapabilities"))
    described = valid(real.get(service="WPS", request="DescribeProcess", identifier="all"))
    names = find(offered, "//wps:Process/ows:Identifier/text()")
    assert set(names) == {*catalogue.identifiers(), "probe"}
    assert find(described, "//ProcessDescription/ows:Identifier/text()") == names


def test_a_missing_input_is_named(real):
    response = real.execute("pcmci")
    assert find(response, "//ows:Exception/@*") == ["MissingParameterValue", "dataset_train"]


def test_birdy_gets_what_python_gets(real, tmp_path):
    request = basin.request(tmp_path)
    execution = WPSClient(real.url, processes="pcmci").pcmci(**request)
    served = {name: requests.get(url) for name, url in execution.get()._asdict().items()}
    direct = hawk.pcmci(**request)
    assert served["result"].json()["links"] == direct.to_dict()["links"] != []
    # The server draws its figures side by side.
    for output in direct.process.outputs:
        if output.format == PNG:
            assert served[output.identifier].content == direct.to_bytes(output.identifier)
    assert b64encode(served["preview"].content) in served["report"].content


def test_jobs_find_the_kernels_loaded_and_jax_not(real, tmp_path):
    assert "could not be preloaded" not in real.log()
    modules = real.output(real.run()).json()["modules"]
    assert {"numba", "matplotlib"} <= set(modules)
    assert "jax" not in modules

    def inline(value):
        return ComplexDataInput(value.read_text()) if isinstance(value, Path) else value

    assert "[cache]" in real.log()
    earlier = len(real.log())
    nonlinear = {"test": "CMIknn", "features": "rainfall", "max_lag": 1, "alpha": 0.1}
    for name, extra in [("pcmci", nonlinear), ("causal", {"features": "rainfall"})]:
        request = resolve_name(catalogue.find(name).example)(tmp_path) | extra
        job = real.run(name, **{key: inline(value) for key, value in request.items()})
        assert job["state"] == "succeeded"
    assert "[cache]" not in real.log()[earlier:]


def test_awkward_column_names_stay_text(real, valid):
    table = ComplexDataInput(basin.basin().rename(columns={"rainfall": AWKWARD}).to_csv())
    outputs = [(output.identifier, False) for output in catalogue.find("pcmci").outputs]
    request = {"wait": True, "dataset_train": table, "outputs": outputs}
    done = valid(real.execute("pcmci", target_column_name=basin.TARGET, **request))

    def content(name):
        return find(done, f"//wps:Output[ows:Identifier='{name}']//wps:ComplexData/text()")[0]

    assert AWKWARD in find(done, "//wps:ProcessSucceeded/text()")[0]
    assert AWKWARD in html.fromstring(content("report")).text_content()
    assert any(f"'{AWKWARD}" in row for row in csv.reader(content("links").splitlines()))
    failed = valid(real.execute("pcmci", target_column_name="absent", **request))
    assert AWKWARD in find(failed, "//ows:ExceptionText/text()")[0]


def test_a_mistyped_path_is_explained(real):
    [error] = WPSClient(real.url, processes="pcmci").pcmci(dataset_train="no/such.csv").errors
    assert "path" in error.text
    assert str(real.folder) not in error.text
