"""Crashes, stops and a full disk."""

import os
import signal
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest
from owslib.wps import ComplexDataInput

from hawk.core.errors import InputError
from hawk.service.jobs.table import JobTable
from tests.live import Server, find, is_gone, until


def test_after_sigkill_nothing_computes_and_jobs_run_again_once(start):
    server = start(parallelprocesses=3)
    once, twice = (server.submit(action="hold", text=text) for text in ("once", "twice"))
    spinner = server.submit(action="spin", text="spinner")
    queued = server.submit(dataset_train=ComplexDataInput("a\n1\n"), outputs=[("echo", True)])
    for text in ("once", "twice", "spinner"):
        server.pid_of(text)
    family = server.descendants()
    server.stop(signal.SIGKILL)
    until(lambda: all(is_gone(process.pid) for process in family))
    assert not server.diary("end")

    server.release("once")
    server.start().cancel(spinner)
    assert server.ended(once)["state"] == "succeeded"
    assert server.output(server.ended(queued), "echo").text == "a\n1\n"

    server.pid_of("twice", run=2)
    server.stop(signal.SIGKILL)
    assert "went down twice" in server.start().ended(twice)["message"]
    assert len(server.diary("start", "twice")) == 2
    until(lambda: server.folders() == sorted([once, queued]))


def test_stopping_loses_nothing_however_often(start):
    server = start(parallelprocesses=1)
    running = server.submit(action="hold", text="running")
    pid = server.pid_of("running")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(server.execute, wait=True)
        until(lambda: server.health()["queued"])
        server.stop()
    assert server.process.returncode == 0
    assert is_gone(pid)
    [told] = find(waiting.result(), "//ows:ExceptionText/text()")
    assert told.startswith("The server is stopping")

    server.start().pid_of("running", run=2)
    for process in reversed(server.descendants()):  # as systemd does by default
        with suppress(psutil.NoSuchProcess):
            process.terminate()
    server.stop()

    server.release()
    assert server.start().ended(running)["state"] == "succeeded"
    assert server.ended(Path(told.split()[-1]).stem)["state"] == "succeeded"


def test_the_fork_server_is_replaced_and_its_job_runs_again(server):
    identifier = server.submit(action="hold", text="orphan")
    pid = server.pid_of("orphan")
    os.kill(psutil.Process(pid).ppid(), signal.SIGKILL)
    until(lambda: is_gone(pid))
    server.release("orphan")
    assert server.ended(identifier)["state"] == "succeeded"
    assert len(server.diary("end", "orphan")) == 1


def test_jobs_wait_for_the_warm_up_and_outlast_a_crash_in_it(tmp_path):
    server = Server(tmp_path, "alone", environment={"PROBE_PRELOAD": "hold"}).start(ready=False)
    try:
        rehearsal = server.pid_of("rehearsal")
        assert server.get(service="WPS", request="GetCapabilities").ok
        identifier = server.submit()
        until(lambda: "compiling" in server.job(identifier)["message"])
        assert server.health()["status"] == "waiting"
        os.kill(rehearsal, signal.SIGKILL)
        assert server.ended(identifier)["state"] == "succeeded"
        assert len(server.diary("start", "rehearsal")) == 1
    finally:
        server.stop()


def test_a_full_disk_fails_jobs_clearly_and_leaves_no_half_output(start, tmp_path):
    (tmp_path / "hawk-state").mkdir()
    # A disk of 8 MB that only this server sees.
    mount = 'mount -t tmpfs -o size=8m tmpfs hawk-state && exec "$@"'
    wrapper = ("unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh")
    if subprocess.run(["env", *wrapper, "true"], cwd=tmp_path, capture_output=True).returncode:
        pytest.skip("this machine gives no private mounts")
    server = start(wrapper=wrapper)
    server.state = Path(f"/proc/{server.process.pid}/cwd/hawk-state")
    outputs = [("result", True), ("echo", True)]

    server.release("big")
    big = server.execute(wait=True, action="fill", text="big", megabytes=20, outputs=outputs)
    assert find(big, "//wps:ProcessFailed//@exceptionCode") == ["NotEnoughStorage"]
    upload = server.execute(dataset_train=ComplexDataInput("1\n" * 4_500_000))
    assert find(upload, "//@exceptionCode") == ["NotEnoughStorage"]
    until(lambda: server.folders() == [])

    # Filled by someone else, so that even the database has no room.
    caught = server.submit(action="hold", text="caught")
    until(lambda: server.job(caught)["message"] == "Holding")
    with pytest.raises(OSError, match="No space"):
        (server.state / "filler").write_bytes(bytes(9 * 2**20))
    server.release("caught")
    assert "disk is full" in server.ended(caught)["message"]
    assert server.get("/health").status_code == 503
    assert find(server.execute(), "//@exceptionCode") == ["NotEnoughStorage"]

    (server.state / "filler").unlink()
    assert server.run()["state"] == "succeeded"


def test_a_table_of_another_format_is_refused(tmp_path):
    path = tmp_path / "jobs.sqlite"
    JobTable(f"sqlite:///{path}").database.dispose()
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE hawk_service SET format_version = 2")
    with pytest.raises(InputError, match="has format 2, and this Hawk reads format 1"):
        JobTable(f"sqlite:///{path}")
