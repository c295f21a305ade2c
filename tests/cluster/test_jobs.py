"""A job on a worker behaves as it does on the server."""

import psutil
import pytest
import requests
from owslib.wps import ComplexDataInput

from tests.live import is_gone, until
from tests.service.web_mock import TABLE

BOTH = [("result", True), ("echo", True)]


def test_a_job_runs_on_a_worker_that_cannot_see_the_servers_disk(shared):
    server, content = shared.server, "a,b\n" + "1,2\n" * 3_000_000
    job = server.submit(
        action="hold", text="apart", dataset_train=ComplexDataInput(content), outputs=BOTH
    )
    process = psutil.Process(server.pid_of("apart"))
    assert process.parent().ppid() in [worker.pid for worker in shared.workers]
    inputs = server.state / "inputs" / f"{job}.inputs"
    as_it_sees = type(inputs)(f"/proc/{process.pid}/root{inputs}")
    assert inputs.exists() and as_it_sees.exists() != shared.hidden

    server.release("apart")
    assert server.output(server.ended(job), "echo").text == content
    assert not list(shared.dask.folder.glob("**/hawk-*"))
    assert "large graph" not in server.log()


def test_references_are_fetched_under_the_servers_rules(shared):
    server = shared.server
    job = server.run(dataset_train=ComplexDataInput(f"{shared.web.url}/rain.csv"), outputs=BOTH)
    assert server.output(job, "echo").content == TABLE


def test_progress_arrives_and_cancelling_ends_the_process_on_the_worker(shared):
    server = shared.server
    job = server.submit(action="hold", text="watched")
    until(lambda: server.job(job)["message"] == "Holding")
    assert server.job(job)["percent"] == 45

    assert server.cancel(job).json()["message"] == "The job was cancelled."
    until(lambda: is_gone(server.pid_of("watched")))
    assert not server.diary("end", "watched")


def test_chunks_go_to_every_worker_and_come_back_in_order(shared):
    server, words = shared.server, [f"order-{number}" for number in range(7)]
    job = server.submit("spreader", action="hold", words=words)
    until(lambda: len([e for e in server.diary("start") if e["text"] in words]) == 2)
    for word in words[1:]:
        server.release(word)
    until(lambda: server.diary("end", words[-1]))  # the slow first one holds up no other
    server.release(words[0])
    job = server.ended(job)
    assert job["message"] == " ".join(words)
    assert server.output(job).json()["machines"] == server.output(job).json()["workers"] == 2


def test_cancelling_a_map_ends_its_chunks(shared):
    server, words = shared.server, [f"spin-{number}" for number in range(9)]

    def started():
        return [entry["pid"] for entry in server.diary("start") if entry["text"] in words]

    job = server.submit("spreader", action="spin", words=words)
    until(lambda: len(started()) == 2)
    server.cancel(job)
    until(lambda: all(map(is_gone, started())))
    assert server.run()["state"] == "succeeded"
    assert not [entry for entry in server.diary("end") if entry["text"] in words]


@pytest.mark.parametrize("process", ["probe", "spreader"])
def test_errors_read_as_they_do_locally(shared, process):
    def failure(action):
        job = shared.server.run(process, action=action, text="Bad <α>.", words="Bad <α>.")
        assert job["state"] == "failed"
        return job

    refused = failure("refuse")
    assert (refused["message"], refused["option"]) == ("Bad <α>.", "text")
    broken = failure("break")
    assert broken["message"] == (
        "Hawk failed with an unexpected KeyError. Please tell the server's operator, whose log "
        f"has the details under job {broken['id']}."
    )
    assert 'raise KeyError(f"secret' in shared.server.log().partition(broken["id"])[2]
    assert "process ended early with exit status 7" in failure("exit")["message"]


def test_a_message_holds_no_path_of_the_worker(shared):
    job = shared.server.run(action="refuse", text="See", dataset_train=ComplexDataInput("1\n2\n"))
    assert job["message"] == "See file-1"


def test_the_memory_limit_holds_on_the_worker(shared, serve):
    heavy = serve(shared.dask, memorylimit="500mb").run(action="allocate", megabytes=500)
    assert "stopped at its memory limit of 500 MB" in heavy["message"]


def test_the_time_limit_holds_on_the_worker_and_waiting_for_one_is_free(shared, serve):
    server, spy = serve(shared.dask, timelimit="2s"), shared.server
    assert "a job may take 2 seconds" in server.run(action="afford")["message"]

    held = [spy.submit(action="hold", text=name) for name in ("left", "right")]
    spy.pid_of("left"), spy.pid_of("right")
    patient, slow = server.submit(text="patient"), server.submit("spreader", words="never")
    until(lambda: server.job(patient)["message"] == "Waiting for a free worker")
    # A map's time runs on the server, so by its end the other has waited past the limit too.
    assert "stopped at its time limit of 2 seconds" in server.ended(slow)["message"]
    for job in held:
        spy.cancel(job)
    assert server.ended(patient)["state"] == "succeeded"

    stopped = server.run(action="spin", text="overtime")
    assert "stopped at its time limit of 2 seconds" in stopped["message"]
    assert is_gone(spy.pid_of("overtime"))


def test_the_pages_internal_jobs_are_answered(shared):
    web = f"{shared.server.root}/web"
    files = {"dataset_train": ("river.csv", "date,flow\n2000-01-01,1.5\n2000-01-02,2.5\n")}
    columns = requests.post(f"{web}/columns/pcmci", files=files, timeout=120)
    assert columns.json() == {"measured": ["flow"], "others": ["date"]}
    example = requests.post(f"{web}/example/pcmci", timeout=120).json()
    assert set(example) == {"values", "files"}
    assert example["files"]["dataset_train"]
