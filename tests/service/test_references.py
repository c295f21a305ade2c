"""Inputs by reference. Only plain values and our own loopback mock are ever used as addresses."""

import shutil
import socket
import ssl
import subprocess
from urllib.parse import quote

import pytest
from owslib.wps import ComplexDataInput

from hawk.core.context import Context
from hawk.core.errors import InputError
from hawk.service.jobs.addresses import may_connect
from hawk.service.jobs.fetch import MOST_REDIRECTS, fetch_references
from hawk.service.jobs.spec import GivenFile, JobTask, Limits, Spec
from tests.live import Server, find
from tests.service.web_mock import TABLE, serving

ECHO = [("result", True), ("echo", True)]


@pytest.fixture(scope="module")
def trusting(tmp_path_factory):
    """A server that may read from the name `localhost`, and from its own directory."""
    folder = tmp_path_factory.mktemp("trusting") / "open"
    sizes = {"maxsingleinputsize": "1mb", "maxrequestsize": "2mb", "fetchtimeout": "2s"}
    with Server(folder, "alone", allowedhosts="localhost", allowedinputpaths=folder, **sizes) as it:
        yield it


@pytest.fixture
def allowed(web):
    return f"http://localhost:{web.server_port}"


def send(server, *values):
    return server.execute(wait=True, dataset_train=[*map(ComplexDataInput, values)], outputs=ECHO)


def reason(response):
    [text] = find(response, "//ows:ExceptionText/text()")
    assert find(response, "//@locator") == ["dataset_train"]
    return text


def fetch(url, folder, allowed_hosts):
    files = {"dataset_train": [GivenFile(stored="file", url=url)]}
    spec = Spec(process="pcmci", values={}, files=files, outputs=[])
    sizes = dict.fromkeys(["seconds", "memory_bytes", "file_bytes", "total_bytes"], 1000)
    limits = Limits(**sizes, fetch_seconds=60, allowed_hosts=allowed_hosts)
    task = JobTask(job_id="", spec=spec, limits=limits, inputs=folder, outputs=folder)
    fetch_references(task, Context())
    return (folder / "file").read_bytes()


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "127.8.9.1",
        "0.0.0.0",
        "10.1.2.3",
        "172.16.0.1",
        "192.168.1.1",
        "169.254.1.1",
        "100.64.0.1",
        "224.0.0.1",
        "255.255.255.255",
        "::",
        "::1",
        "fe80::1%eth0",
        "fc00::1",
        "fec0::1",
        "ff0e::1",
        "::ffff:127.0.0.1",
        "::10.0.0.1",
        "64:ff9b::10.0.0.1",
        "64:ff9b:1::1",
        "2002:7f00:1::",
    ],
)
def test_private_addresses_are_refused(address):
    assert not may_connect("data.example", address, [])


@pytest.mark.parametrize("address", ["93.184.215.14", "2a00:1450::1", "64:ff9b::93.184.215.14"])
def test_public_addresses_are_accepted(address):
    assert may_connect("data.example", address, [])


def test_the_allow_list_opens_just_what_it_names():
    allowed = ["thredds.example", "10.1.0.0/16", "192.168.0.7"]
    assert may_connect("thredds.example", "172.16.0.1", allowed)
    assert may_connect("other", "10.1.2.3", allowed)
    assert may_connect("other", "::ffff:192.168.0.7", allowed)
    assert not may_connect("thredds.example.net", "172.16.0.1", allowed)
    assert not may_connect("192.168.0.7", "10.2.0.1", allowed)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])
def test_by_default_loopback_is_never_contacted(server, web, host):
    web.requests.clear()
    assert "allowedhosts" in reason(send(server, f"http://{host}:{web.server_port}/rain.csv"))
    assert not web.requests


def test_references_are_fetched_and_named(trusting, allowed):
    values = [f"{allowed}/rain.csv.gz?version=2", "1\n", f"{allowed}/redirect?/rain"]
    job = trusting.run(dataset_train=[*map(ComplexDataInput, values)], outputs=ECHO)
    assert trusting.output(job, "echo").content == TABLE + b"1\n" + TABLE
    names = [entry[:2] for entry in trusting.output(job).json()["files"]]
    assert names[:2] == [["rain.csv.gz", "rain"], ["dataset_train (file 2)", "series_2"]]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("status?404", "HTTP status 404"),
        ("status?206", "HTTP status 206"),
        ("announced?100", "broke off"),
        ("announced?5000000", "larger than 1 MB"),
        ("unannounced?1100000", "larger than 1 MB"),
        ("trickle", "took more than 2 seconds"),
        ("redirect?file:///nothing.csv", "does not lead to a web address"),
    ],
)
def test_a_bad_download_is_never_taken_as_data(trusting, allowed, path, expected):
    assert expected in reason(send(trusting, f"{allowed}/{path}"))


def test_redirects_are_counted_and_each_is_checked(trusting, web, allowed):
    web.requests.clear()
    assert "redirects more than" in reason(send(trusting, f"{allowed}/loop"))
    assert len(web.requests) == MOST_REDIRECTS + 1
    # The mock is allowed by its name, and not by its address.
    assert "allowedhosts" in reason(send(trusting, f"{allowed}/redirect?{web.url}/rain"))
    assert web.requests[-1][0].startswith("/redirect")


def test_sizes_are_limited_for_each_file_and_for_all(trusting, allowed):
    one = send(trusting, "1\n" * 600_000)
    assert find(one, "//@exceptionCode") == ["FileSizeExceeded"]
    assert reason(one).startswith("dataset_train is larger than 1 MB")
    assert "more than 2 MB" in reason(send(trusting, *[f"{allowed}/unannounced?900000"] * 3))
    assert "request is larger than 2 MB" in send(trusting, *["1\n" * 450_000] * 3).text


def test_the_connection_goes_to_the_address_that_was_checked(web, tmp_path, monkeypatch):
    asked, real = [], socket.getaddrinfo

    def resolve(host, *arguments, **keywords):
        asked.append(host)
        return real("127.0.0.1", *arguments, **keywords)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    host = f"data.test:{web.server_port}"
    assert fetch(f"http://me:pw@{host}/rain", tmp_path, ["data.test"]) == TABLE
    assert asked.count("data.test") == 1
    headers = web.requests[-1][1]
    assert (headers["Host"], headers["Authorization"]) == (host, "Basic bWU6cHc=")


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
def test_https_verifies_the_certificate_against_the_name(tmp_path, monkeypatch):
    command = "openssl req -x509 -newkey ed25519 -nodes -keyout key -out cert -subj /CN=localhost"
    extension = ["-addext", "subjectAltName=DNS:localhost"]
    subprocess.run(command.split() + extension, cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    with serving(tls) as mock:

        def secure(host):
            return fetch(f"https://{host}:{mock.server_port}/rain", tmp_path, [host])

        with pytest.raises(InputError, match="certificate"):
            secure("localhost")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
        assert secure("localhost") == TABLE
        with pytest.raises(InputError, match="certificate"):
            secure("127.0.0.1")


def test_one_jobs_output_is_the_next_ones_input(server):
    first = server.run(dataset_train=ComplexDataInput("a\n1\n"), outputs=ECHO)
    second = server.run(dataset_train=ComplexDataInput(first["outputs"]["echo"]), outputs=ECHO)
    assert server.output(second, "echo").text == "a\n1\n"


def test_file_references_are_off_by_default(server, tmp_path):
    (path := tmp_path / "rain.csv").write_bytes(TABLE)
    text = reason(send(server, path.as_uri()))
    assert "127.0.0.1" in text
    assert "allowedinputpaths" in text


def test_allowed_paths_mean_real_containment(trusting):
    inside, beside = trusting.folder, trusting.folder.with_name("open-not")
    beside.mkdir()
    for folder in (inside, beside):
        (folder / "my rain.csv").write_bytes(TABLE)
    (inside / "link.csv").symlink_to(beside / "my rain.csv")

    job = trusting.run(
        dataset_train=ComplexDataInput(f"file://{inside}/my%20rain.csv"), outputs=ECHO
    )
    assert trusting.output(job, "echo").content == TABLE
    escapes = ["link.csv", "../open-not/my rain.csv", "../open-not/absent.csv"]
    own = ["hawk-state/jobs.sqlite", "hawk-state/jobs.sqlite-wal", "hawk-state/hawk.log"]
    for path in [beside / "my rain.csv", *(inside / name for name in escapes + own)]:
        assert "may not read" in reason(send(trusting, f"file://{quote(str(path))}")), path
    for path in (inside / "absent.csv", inside):
        assert "not a file" in reason(send(trusting, path.as_uri()))
