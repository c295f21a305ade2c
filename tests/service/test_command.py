"""`hawk start`, `stop` and `status`, and the settings behind them."""

import re
import socket
import subprocess
import sys

import pytest
import requests

from hawk.core.errors import InputError
from hawk.service.jobs.database import connect
from hawk.service.jobs.settings import load_settings
from tests.live import HAWK, Server, is_gone

SCIENTIFIC = {"numpy", "pandas", "scipy", "xarray", "numba", "matplotlib", "jax", "sklearn"}


@pytest.fixture
def hawk(tmp_path):
    environment = Server(tmp_path, "alone").environment

    def run(*arguments):
        command = [*HAWK, *map(str, arguments)]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120
        )

    yield run
    run("stop")


def test_start_status_and_stop_in_the_background(hawk, tmp_path):
    started = hawk("start", "-d", "--port", 0, "--outputpath", "out", "--log-file", "my.log")
    [url] = re.findall(r"http://127.0.0.1:\d+/wps", started.stdout)
    params = {"service": "WPS", "request": "Execute", "identifier": "probe"}
    assert "ProcessSucceeded" in requests.get(url, params, timeout=120).text
    assert list(tmp_path.glob("out/*/result.json"))
    assert "succeeded" in (tmp_path / "my.log").read_text()

    [pid] = re.findall(rf"running at {url}, as process (\d+)", hawk("status").stdout)
    second = hawk("start", "-d", "--port", 0)
    assert (second.returncode, "already running" in second.stderr) == (2, True)

    assert hawk("stop").stdout == "Hawk has stopped.\n"
    assert hawk("status").returncode == 3
    assert is_gone(int(pid))


def test_a_port_in_use_is_one_message(hawk):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        failed = hawk("start", "-d", "--port", taken.getsockname()[1])
    assert failed.returncode == 2
    assert re.fullmatch(r"Error: Hawk cannot listen .* --port or --bind-host.\n", failed.stderr)


@pytest.mark.parametrize(
    "code",
    [
        "from hawk.cli import main; main(['--help'], standalone_mode=False)",
        "import hawk.service.server.serve, hawk.service.wps.descriptions as d, hawk.catalogue as c;"
        "d.descriptions(c.identifiers(), 1)",
    ],
    ids=["help", "web process"],
)
def test_no_scientific_library_is_loaded(code):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "hawk.catalogue" in loaded
    assert not SCIENTIFIC & set(loaded)


def test_defaults(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    settings = load_settings()
    assert (settings.file_bytes, settings.most_waiting) == (200 * 2**20, 100)
    assert (settings.retention, settings.allowed_paths) == (7 * 86_400, [])
    assert settings.output_path == tmp_path / "hawk-state" / "outputs"


def test_later_settings_win(monkeypatch, tmp_path):
    config, variable = tmp_path / "a.cfg", tmp_path / "b.cfg"
    config.write_text("[server]\nmaxprocesses = 1\nparallelprocesses = 1\nmaxsingleinputsize = 1G")
    variable.write_text("[server]\nmaxprocesses = 2\nparallelprocesses = ${SLOTS}", "utf-8-sig")
    monkeypatch.setenv("PYWPS_CFG", str(variable))
    monkeypatch.setenv("SLOTS", "5")
    settings = load_settings(config, {"maxprocesses": "3", "parallelprocesses": None})
    assert (settings.file_bytes, settings.most_running, settings.most_waiting) == (2**30, 5, 3)
    assert settings.request_bytes == 3 * 2**30


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[server]\nmaxsingleinputsize = big", "maxsingleinputsize cannot be 'big': write it like"),
        ("[server]\nparallelprocesses = 0", "parallelprocesses cannot be '0'"),
        ("[jobs]\nretention =", "retention cannot be ''"),
        ("[server]\ntimelimit = 1h", r"belongs in \[jobs\]"),
        ("timelimit = 1h", "cannot be read"),
    ],
)
def test_bad_settings_are_named(tmp_path, text, message):
    (config := tmp_path / "a.cfg").write_text(text)
    with pytest.raises(InputError, match=message):
        load_settings(config)


def test_a_mistyped_setting_is_pointed_out(tmp_path):
    (config := tmp_path / "a.cfg").write_text("[jobs]\ntimelimt = 1h")
    assert "Did you mean 'timelimit'?" in load_settings(config).ignored[0]


@pytest.mark.parametrize("address", ["sqlite:///:memory:", "jobs.db", "mysql://host/name"])
def test_a_database_that_would_lose_jobs_is_refused(address):
    with pytest.raises(InputError, match="sqlite:///FILE"):
        connect(address)
