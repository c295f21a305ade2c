"""Workers and schedulers that are missing, wrong or killed."""

import signal

import psutil

from hawk import __version__
from tests.cluster.live_dask import await_workers
from tests.live import is_gone, until


def waits_because(server, job, reason):
    status = until(lambda: reason in (now := server.job(job))["message"] and now)
    assert status["state"] == "queued" and "127.0.0.1" not in status["message"]
    assert reason in server.health()["reason"]


def test_jobs_stay_queued_with_the_reason_until_the_cluster_can_run_them(dask, serve):
    server = serve(dask)
    job = server.submit("spreader", words=[*"abcde"])
    waits_because(server, job, "The Dask scheduler is unreachable.")
    assert dask.address in server.log()

    dask.start(
        {"PROBE_WITHOUT": "hawk.service.cluster hawk.service.jobs"}
    )  # a scheduler needs no Hawk
    waits_because(server, job, "has no workers")
    bare = dask.add_worker({"PROBE_WITHOUT": "hawk.service.jobs"})
    waits_because(server, job, f"cannot load Hawk. Install hawk-wps {__version__} on them")
    dask.kill(bare)
    dask.add_worker({"PROBE_VERSION": "0.0.1"})
    waits_because(server, job, f"have hawk 0.0.1, but the work comes from hawk {__version__}.")

    dask.add_worker()  # one thread is enough for a map, and the other worker is left out
    job = server.ended(job)
    assert job["message"] == "a b c d e"
    assert server.output(job).json()["machines"] == 1

    job = server.submit(action="hold", text="orphan")
    orphan = server.pid_of("orphan")
    dask.kill(dask.scheduler)
    waits_because(server, job, "The Dask scheduler is unreachable.")
    until(lambda: is_gone(orphan))
    server.release("orphan")
    dask.start().add_worker()
    assert server.ended(job)["state"] == "succeeded"


def test_a_killed_worker_costs_only_what_it_was_doing(dask, serve):
    dask.start()
    workers = {worker.pid: worker for worker in (dask.add_worker(), dask.add_worker())}
    server, words = serve(dask), [*"abcdefgh"]
    await_workers(dask.address, 2)

    def kill_worker_of(text):
        pid = server.pid_of(text)
        dask.kill(workers.pop(psutil.Process(pid).parent().ppid()))
        until(lambda: is_gone(pid))

    for word in words[:-1]:
        server.release(word)
    job = server.submit("spreader", action="hold", text="map", words=words)
    until(lambda: server.job(job)["message"] == "7 done")
    kill_worker_of("h")
    server.release("h")
    assert server.ended(job)["message"] == " ".join(words)
    assert sorted(entry["text"] for entry in server.diary("start")) == [*words, "h", "map"]

    # The last worker goes, and a job waits for the next.
    job = server.submit(action="hold", text="whole")
    kill_worker_of("whole")
    until(lambda: "has no workers" in server.job(job)["message"])
    dask.add_worker()
    again = server.pid_of("whole", run=2)

    server.stop(signal.SIGKILL)
    until(lambda: is_gone(again))
    assert not server.diary("end", "whole")
