"""The helpers that draw figures beside a job's own process."""

import subprocess
import sys

from tests.live import is_gone, until

# A job with two figures. Its own process waits until a helper has taken the other.
JOB = """
import os, tempfile, time
import hawk.plotting.render
from pathlib import Path
from dataclasses import replace
from hawk import catalogue
from hawk.core.declaration import PNG, Output
from hawk.drawing import draw_ahead
from hawk.result import Result

job, tempfile.tempdir = os.getpid(), "."

def get(self, identifier):
    if os.getpid() != job:
        print(os.getpid(), flush=True)
        Path("taken").touch()
        {in_helper}
    while not Path("taken").exists():
        time.sleep(0.01)
    return b"job" if os.getpid() == job else b"helper"

Result.get, hawk.plotting.render.png_bytes = get, bytes
result = Result.__new__(Result)
result.process = replace(catalogue.find("pcmci"), outputs=[Output(n, n, PNG, n) for n in "ab"])
result._encoded = dict()
draw_ahead(result, ["a", "b"], cores=2)
print(*(result.to_bytes(name).decode() for name in "ab"))
"""


def job(folder, in_helper):
    command = [sys.executable, "-c", JOB.format(in_helper=in_helper)]
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True)


def test_a_helpers_figure_is_used(tmp_path):
    assert "helper" in job(tmp_path, "pass").communicate()[0]


def test_the_job_draws_what_a_helper_could_not(tmp_path):
    assert job(tmp_path, "raise MemoryError").communicate()[0].endswith("job job\n")


def test_a_helper_ends_with_its_job(tmp_path):
    with job(tmp_path, "time.sleep(120)") as process:
        helper = int(process.stdout.readline())
        process.kill()
        until(lambda: is_gone(helper))
