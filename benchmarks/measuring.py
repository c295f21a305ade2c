"""Timing and tables, shared by the benchmarks."""

import os
import time
from contextlib import contextmanager
from pathlib import Path

from threadpoolctl import threadpool_limits


def timed(function, repeats=1):
    """The answer, and the shortest of `repeats` wall-clock times."""
    times = []
    for _ in range(repeats):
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
