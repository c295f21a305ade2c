"""A live server under 1,000 mixed jobs: none may be lost, and nothing may pile up."""

import os
import random
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import psutil
from owslib.wps import ComplexDataInput

from benchmarks.measuring import print_table, timed
from hawk.examples import basin
from tests.live import Server, is_gone, job_id, until

JOBS, SETTLING_JOBS, CLIENTS = 1000, 300, 16
MIX = {"echo": 45, "synchronous": 20, "pcmci": 5, "bad": 10, "refused": 5, "fault": 5}
MIX |= {"killed": 5, "cancelled": 5}


class Soak:
    def __init__(self, server):
        self.server, self.basin = server, basin.basin().to_csv()
        self.cancellations, self.polls = [], []

    def one(self, number):
        """Run a job of a random kind, and tell whether it ended as that kind must."""
        server, text = self.server, f"job {number}"
        [kind] = random.Random(number).choices([*MIX], MIX.values())
        if kind == "refused":
            return server.execute(seed="x", dataset_train=ComplexDataInput("1")).status_code == 400
        if kind in ("echo", "synchronous"):
            content = f"{text}\n" * 5000
            files = {"dataset_train": ComplexDataInput(content), "outputs": [("echo", True)]}
            job = self.ended(server.submit(wait=kind == "synchronous", **files))
            return job["state"] == "succeeded" and server.output(job, "echo").text == content
        if kind in ("pcmci", "bad"):
            target = basin.TARGET if kind == "pcmci" else "absent"
            table = ComplexDataInput(self.basin)
            job = self.ended(server.submit("pcmci", dataset_train=table, target_column_name=target))
            return job["state"] == "succeeded" if kind == "pcmci" else "absent" in job["message"]
        if kind == "fault":
            return "unexpected" in self.ended(server.submit(action="break"))["message"]
        identifier, pid = server.submit(action="hold", text=text), server.pid_of(text)
        if kind == "killed":
            os.kill(pid, signal.SIGKILL)
        else:
            self.cancellations.append(timed(lambda: self.cancel(identifier, pid))[1])
        return kind in self.ended(identifier)["message"]

    def cancel(self, identifier, pid):
        self.server.cancel(identifier)
        until(lambda: is_gone(pid), pause=0.005)

    def ended(self, identifier):
        def finished():
            self.polls.append(timed(lambda: self.server.get(f"/jobs/{identifier}.xml"))[1])
            return (job := self.server.job(identifier))["finished"] and job

        return until(finished, pause=0.25)

    def run(self, numbers):
        with ThreadPoolExecutor(CLIENTS) as pool:
            return sum(pool.map(self.one, numbers))

    def footprint(self):
        """Megabytes, descriptors, processes and job folders, once every job has expired."""
        until(lambda: not self.server.folders())
        family = [psutil.Process(self.server.process.pid), *self.server.descendants()]
        return (
            round(sum(process.memory_info().rss for process in family) / 2**20),
            sum(process.num_fds() for process in family),
            len(family),
            len(self.server.folders()),
        )


def main():
    with TemporaryDirectory() as folder, Server(Path(folder), "beside", retention="5s") as server:
        overhead = median(timed(lambda: job_id(server.execute(wait=True)))[1] for _ in range(50))
        soak = Soak(server)
        soak.run(range(-SETTLING_JOBS, 0))  # fills the caches and pools
        before, began = soak.footprint(), time.perf_counter()
        right = soak.run(range(JOBS))
        seconds, after = time.perf_counter() - began, soak.footprint()
    names = ("Memory of the server and fork server, MB", "Descriptors", "Processes", "Job folders")
    rows = {
        "An empty synchronous job, median": f"{overhead:.3f} s",
        "Jobs that ended as they should": f"{right:,} of {JOBS:,}, in {seconds:.0f} s",
        "Status poll under that load, median and 99th percentile": (
            f"{1000 * median(soak.polls):.0f} ms, {1000 * quantiles(soak.polls, n=100)[-1]:.0f} ms"
        ),
        "From DELETE to the end of the process, slowest": f"{max(soak.cancellations):.2f} s",
        **{name: f"{a} before, {b} after" for name, a, b in zip(names, before, after, strict=True)},
    }
    print_table(["Measure", "Result"], rows.items())
    if right < JOBS:
        sys.exit("Some jobs were lost, or ended wrongly.")


if __name__ == "__main__":
    main()
