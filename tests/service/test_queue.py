"""Order, limits and cancelling."""

import json
import os
import signal
import socket
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate

import pytest
from owslib.wps import ComplexDataInput

from tests.live import execute_xml, find, is_gone, job_id, until

CODE = "//ows:Exception/@exceptionCode"


def test_a_hundred_at_once_all_succeed_in_order_within_the_limit(start):
    server = start()
    table = "a,b\n1,2\n3,4\n"

    def submit(number):
        data = ComplexDataInput(table)
        return server.submit(
            action="hold", text=number, dataset_train=data, outputs=[("echo", True)]
        )

    with ThreadPoolExecutor(100) as pool:
        identifiers = list(pool.map(submit, range(100)))
    until(lambda: server.health()["running"] == 2)
    assert server.health()["queued"] == 98
    assert server.get(service="WPS", request="GetCapabilities").ok
    server.release()

    def poll(identifier):  # `find` raises on a torn document
        return find(server.get(f"/jobs/{identifier}.xml"), "//wps:Status/*[not(@percentCompleted)]")

    until(lambda: [poll(identifiers[-1])] and not server.health()["queued"], pause=0)
    jobs = [server.ended(identifier) for identifier in identifiers]
    assert [server.output(job, "echo").text for job in jobs] == [table] * 100
    assert sorted(jobs, key=lambda job: job["created"]) == sorted(jobs, key=lambda j: j["started"])
    steps = [{"start": 1, "end": -1}.get(entry["event"], 0) for entry in server.diary()]
    assert max(accumulate(steps)) == 2
    assert len(server.diary("start")) == 100
    until(lambda: server.folders() == sorted(identifiers))


def test_a_full_queue_and_a_long_wait_are_server_busy(start):
    server = start(parallelprocesses=1, maxprocesses=2, syncwait="0.3s")
    server.submit(action="hold", text="running")
    server.pid_of("running")

    late = server.execute(wait=True, text="late")
    assert find(late, CODE) == ["ServerBusy"]
    assert "asynchronously" in late.text

    first, second = server.submit(), server.submit()
    assert server.job(second)["message"] == "Waiting behind 1 job."
    refused = server.execute(dataset_train=ComplexDataInput("a\n1"))
    assert (refused.status_code, find(refused, CODE)) == (400, ["ServerBusy"])

    assert server.cancel(first).json()["state"] == "failed"
    server.release()
    assert server.ended(second)["state"] == "succeeded"
    assert [entry["text"] for entry in server.diary("start")] == ["running", ""]
    until(lambda: len(server.folders()) == 2)


def test_waiting_synchronous_clients_leave_room_for_polls(server):
    with ThreadPoolExecutor(30) as pool:
        runs = [pool.submit(server.run, action="hold", text="crowd") for _ in range(30)]
        until(lambda: server.health()["queued"] == 28)
        assert server.get(service="WPS", request="GetCapabilities").ok
        server.release("crowd")
    assert {run.result()["state"] for run in runs} == {"succeeded"}


def test_progress_reaches_the_status(server):
    identifier = server.submit(action="hold", text="progress")
    until(lambda: server.job(identifier)["message"] == "Holding")
    assert find(server.get(f"/jobs/{identifier}.xml"), "//@percentCompleted") == ["45"]
    server.release("progress")
    assert server.ended(identifier)["percent"] == 100


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGBUS])
def test_a_killed_job_fails_with_the_cause_and_frees_its_slot(server, number):
    identifier = server.submit(action="hold", text=number.name)
    os.kill(server.pid_of(number.name), number)
    job = server.ended(identifier)
    assert job["state"] == "failed"
    assert f"killed by signal {number.value}" in job["message"]
    assert server.health()["running"] == 0
    until(lambda: not any(identifier in name for name in server.folders()))


def test_a_job_that_exits_fails(server):
    assert "exit status 7" in server.run(action="exit")["message"]


def test_delete_stops_a_job_that_never_yields(server):
    identifier = server.submit(action="spin", text="spinner")
    pid = server.pid_of("spinner")
    assert server.cancel(identifier).json()["message"] == "The job was cancelled."
    until(lambda: is_gone(pid))
    assert not server.diary("end", "spinner")
    assert find(server.get(f"/jobs/{identifier}.xml"), "//wps:ProcessFailed")


def test_delete_leaves_a_finished_job_as_it_is(server):
    job = server.run()
    assert server.cancel(job["id"]).json() == job


def test_a_synchronous_job_ends_with_its_client(server):
    body = execute_xml("probe", wait=True, action="hold", text="left")
    with socket.create_connection(("127.0.0.1", server.port)) as client:
        head = b"POST /wps HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: %d\r\n\r\n" % len(body)
        client.sendall(head + body)
        pid = server.pid_of("left")
    until(lambda: is_gone(pid))
    assert not server.diary("end", "left")


def test_limits_on_memory_and_time(start):
    server = start(memorylimit="150mb", timelimit="3s")
    endless = server.submit(action="hold")
    assert "memory limit of 150 MB" in server.run(action="allocate", megabytes=200)["message"]
    assert server.run(action="afford")["message"].endswith("may take 3 seconds. Use fewer lags.")
    assert "time limit of 3 seconds" in server.ended(endless)["message"]
    assert server.run()["state"] == "succeeded"


def test_outputs_folders_and_rows_expire(start, tmp_path):
    outputs = tmp_path / "hawk-state" / "outputs"
    stray, foreign = outputs / f"{uuid.uuid4()}.partial", outputs / "not-ours"
    for folder in (stray, foreign):
        folder.mkdir(parents=True)
        os.utime(folder, (0, time.time() - 2 * 86_400))
    server = start(retention="1s")
    unfinished, finished = server.submit(action="hold"), server.submit(wait=True)
    until(lambda: server.get(f"/jobs/{finished}").status_code == 404)
    assert server.get(f"/outputs/{finished}/result.json").status_code == 404
    assert server.job(unfinished)["state"] == "running"
    assert set(server.folders()) == {"not-ours", f"{unfinished}.inputs", f"{unfinished}.partial"}


def test_ids_are_random_and_nothing_lists_them(server):
    identifier = server.run()["id"]
    assert uuid.UUID(identifier).version == 4
    paths = ["/jobs", "/jobs/", "/outputs", "/outputs/", f"/outputs/{identifier}/", "/jobs/%00"]
    for path in [
        *paths,
        f"/outputs/{identifier}/..%2f..%2fjobs.sqlite",
        "/outputs/%2e%2e/hawk.log",
    ]:
        assert server.get(path).status_code == 404, path
    assert identifier not in json.dumps(server.health())


def test_a_fault_shows_in_the_log_and_not_to_the_client(server):
    response = server.execute(wait=True, action="break")
    assert "unexpected KeyError" in response.text
    assert not any(word in response.text for word in ("Traceback", "secret", str(server.folder)))
    log = (server.state / "hawk.log").read_text()
    assert "secret" in log.partition(f"job {job_id(response)}: failed")[2]


def test_a_lone_job_gets_every_core(server):
    stated = os.environ.get("HAWK_THREADS")
    expected = int(stated) if stated else len(os.sched_getaffinity(0))
    assert server.output(server.run()).json()["threads"] == expected
