"""A job's process, from the fork to its exit: its share of the machine, and its messages."""

import logging
import os
import threading
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NoReturn

from threadpoolctl import ThreadpoolController

from hawk.core.threads import thread_count
from hawk.service.jobs.channel import receive, send
from hawk.service.jobs.engine import Interrupted, Postponed
from hawk.service.jobs.spec import parse_run
from hawk.service.jobs.work import work


def job_main(channel: Connection, pools: ThreadpoolController, jobs: int) -> NoReturn:
    try:
        _run_job(channel, pools, jobs)
        os._exit(0)
    except BaseException:
        traceback.print_exc()
    os._exit(1)


def _run_job(channel: Connection, pools: ThreadpoolController, jobs: int) -> None:

    send(channel, "pid", os.getpid())
    task = parse_run(receive(channel)[1])
    logging.basicConfig(format=f"job {task.job_id}: %(message)s", force=True)
    logging.captureWarnings(True)
    with suppress(OSError):  # short of memory, Linux is to end a job and not the server
        Path("/proc/self/oom_score_adj").write_text("1000")
    # Hawk's own threads share cores well. Those of BLAS spin, so they get only this job's part.
    share = max(1, thread_count() // jobs)
    os.environ["OMP_NUM_THREADS"] = str(share)
    pools.limit(limits=share)
    lock, last = threading.Lock(), None

    def report(*progress: Any) -> None:
        nonlocal last
        with lock:
            if progress != last:
                send(channel, "progress", last := progress)

    def tell(kind: str, content: Any = None) -> None:
        with lock:
            send(channel, kind, content)

    try:
        outcome = work(task, report, share, hand_over=lambda: tell("handed over"))
    except Interrupted as error:
        tell("interrupted", {"postponed": isinstance(error, Postponed)})
    else:
        tell(*(("summary", outcome) if isinstance(outcome, str) else ("failure", dict(outcome))))
