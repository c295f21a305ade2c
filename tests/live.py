"""A real Hawk server on a free loopback port, for tests and benchmarks.

with Server(folder) as server:
    birdy.WPSClient(server.url).causal(...)
"""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import requests
from lxml import etree
from owslib.wps import ASYNC, SYNC, WPSExecution

from hawk.service.jobs.settings import SECTIONS

NAMESPACES = {"wps": "http://www.opengis.net/wps/1.0.0", "ows": "http://www.opengis.net/ows/1.1"}
HAWK = (sys.executable, "-m", "hawk")


def until(condition, seconds=90, pause=0.02):
    """Wait for `condition` to return something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(pause)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def execute_xml(process, outputs=(("result", True),), wait=False, lineage=False, **inputs):
    """An Execute request as OWSLib writes it. A file is given as a `ComplexDataInput`."""
    pairs = [
        (name, item if hasattr(item, "getXml") else str(item))
        for name, value in inputs.items()
        for item in (value if isinstance(value, list) else [value])
    ]
    mode = SYNC if wait else ASYNC
    return etree.tostring(WPSExecution().buildRequest(process, pairs, [*outputs], mode, lineage))


def find(response, path):
    """The texts at an XPath of a response."""
    document = etree.fromstring(response.content, etree.XMLParser(huge_tree=True))
    return [str(found) for found in document.xpath(path, namespaces=NAMESPACES)]


def job_id(response):
    locations = find(response, "/*/@statusLocation")
    assert locations, response.text
    return Path(locations[0]).stem


class Server:
    """`hawk start` in `folder`, with any settings of default.cfg as keywords.

    `probe` adds the test process of that name: "alone", or "beside" the real ones.
    `workers` runs gunicorn with that many processes instead. `wrapper` goes before the command.
    """

    def __init__(self, folder, probe=None, workers=0, environment=None, wrapper=(), **settings):
        self.folder, self.port, self.process = Path(folder), free_port(), None
        self.root = f"http://127.0.0.1:{self.port}"
        self.url = f"{self.root}/wps"
        self.state = self.folder / "hawk-state"
        self.folder.mkdir(parents=True, exist_ok=True)
        config = self.folder / "test.cfg"
        config.write_text(
            "".join(
                f"[{section}]\n"
                + "".join(
                    f"{key} = {settings[key]}\n" for key in settings if SECTIONS[key] == section
                )
                for section in set(SECTIONS.values())
            )
        )
        self.environment = os.environ | {"PYWPS_CFG": str(config)} | (environment or {})
        if probe:
            site = str(Path(__file__).parent / "service" / "site")
            self.environment |= {"PYTHONPATH": site, "PROBE": probe, "PROBE_FOLDER": str(folder)}
        gunicorn = (
            *(sys.executable, "-m", "gunicorn", "hawk.wsgi:application", "--no-control-socket"),
            *("--bind", f"127.0.0.1:{self.port}", "--workers", str(workers), "--threads", "8"),
        )
        self.command = [
            *wrapper,
            *(gunicorn if workers else (*HAWK, "start", "--port", str(self.port))),
        ]

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def start(self, ready=True):
        """Return once jobs can start, or with `ready=False` as soon as it answers."""
        with (self.folder / "console.log").open("a") as console:
            self.process = subprocess.Popen(
                self.command, cwd=self.folder, env=self.environment, stdout=console, stderr=console
            )

        def answers():
            assert self.process.poll() is None, self.log()
            with suppress(requests.ConnectionError):
                return self.health()["status"] == "ok" or not ready

        try:
            until(answers, seconds=900, pause=0.05)  # the first start compiles the kernels
        except BaseException:
            self.stop()
            raise
        return self

    def stop(self, signal_number=signal.SIGTERM):
        self.process.send_signal(signal_number)
        try:
            self.process.wait(60)
        finally:
            self.process.kill()

    def get(self, path="/wps", headers=None, **params):
        return requests.get(self.root + path, params=params, headers=headers, timeout=120)

    def post(self, body, **keywords):
        return requests.post(self.url, data=body, timeout=300, **keywords)

    def execute(self, process="probe", **keywords):
        """Send the request of `execute_xml`, and return the HTTP response."""
        return self.post(execute_xml(process, **keywords))

    def submit(self, process="probe", **keywords):
        return job_id(self.execute(process, **keywords))

    def job(self, identifier):
        return self.get(f"/jobs/{identifier}").json()

    def ended(self, identifier):
        return until(lambda: (job := self.job(identifier))["finished"] and job)

    def run(self, process="probe", **keywords):
        """A synchronous request's job, once it has ended."""
        return self.job(self.submit(process, wait=True, **keywords))

    def output(self, job, name="result"):
        assert job["state"] == "succeeded", job["message"]
        return self.get(f"/outputs/{job['id']}/{Path(job['outputs'][name]).name}")

    def cancel(self, identifier):
        return requests.delete(f"{self.root}/jobs/{identifier}", timeout=120)

    def health(self):
        return self.get("/health").json()

    def log(self):
        return (self.folder / "console.log").read_text()

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def folders(self):
        """The names of all jobs' folders."""
        return sorted(path.name for path in self.state.glob("*puts/*") if path.is_dir())

    def diary(self, event=None, text=None):
        """What the probe's runs noted, in order."""
        path = self.folder / "diary"
        entries = map(json.loads, path.read_text().splitlines() if path.exists() else [])
        return [e for e in entries if event in (None, e["event"]) and text in (None, e["text"])]

    def pid_of(self, text, run=1):
        """The process of the probe job with this `text`, once it runs."""
        return until(lambda: self.diary("start", text)[run - 1 :])[0]["pid"]

    def release(self, text="all"):
        """Let the probe jobs that hold with this `text` go on."""
        (self.folder / f"gate-{text}").touch()
