"""Timing and tables, shared by the benchmarks."""

import multiprocessing
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from threadpoolctl import threadpool_limits


def timed(function, repeats=1):
    """The answer, and the shortest of `repeats` wall-clock times. Long work is repeated less."""
    times = []
    while len(times) < repeats and sum(times) < 10:
        started = time.perf_counter()
        answer = function()
        times.append(time.perf_counter() - started)
    return answer, min(times)


@contextmanager
def cores(count):
    """Confine this process, its threads and its children to `count` cores."""
    before = os.sched_getaffinity(0)

    def confine(allowed):
        for thread in Path("/proc/self/task").iterdir():
            os.sched_setaffinity(int(thread.name), allowed)

    confine(sorted(before)[-count:])
    try:
        with threadpool_limits(count):
            yield
    finally:
        confine(before)


@contextmanager
def peak_memory(processes):
    """Yields a function for the most megabytes that any of `processes()` has held so far."""
    peak, over = 0, threading.Event()

    def watch():
        nonlocal peak
        while not over.wait(0.05):
            with suppress(psutil.Error, OSError):
                peak = max([peak, *(high_water(process.pid) for process in processes())])

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield lambda: peak
    finally:
        over.set()
        watcher.join()


def jobs_of(server):
    """The children of a live server's fork server."""
    return [one for one in server.descendants() if one.ppid() != server.process.pid]


def in_new_process(function, *arguments):
    """For a time that includes the imports, or a peak of memory that is the function's own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def high_water(pid="self"):
    """A process's peak of resident memory in megabytes. Unlike getrusage's, it is not inherited."""
    fields = dict(
        line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines()
    )
    return int(fields.get("VmHWM", "0").split()[0]) // 1024


def peer_command(script, module):
    """How to run a peer that is no dependency of Hawk, or None where it is not installed."""
    for python in os.environ.get("HAWK_PEER_PYTHON", sys.executable).split(os.pathsep):
        if not subprocess.run([python, "-c", f"import {module}"], capture_output=True).returncode:
            return [python, Path(__file__).resolve().parent / "peers" / script]
    print(f"{module} cannot be imported, so that peer is skipped. See HAWK_PEER_PYTHON.\n")
    return None


def shared_data():
    """The folder of real files, or None."""
    folder = os.environ.get("HAWK_TEST_DATA")
    return Path(folder).resolve() if folder else None


def print_table(headings, rows):
    """A Markdown table, printed row by row as it is measured."""
    print("| " + " | ".join(headings) + " |\n" + "|---" * len(headings) + "|", flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()


def seconds(value):
    return f"{value:.3g} s" if value < 1000 else f"{value:,.0f} s"
