"""The process that loads the libraries once, and forks a child for each job.

`LocalEngine` starts it as the leader of a process group, and sends it one socket for each job.
Unlike multiprocessing's own, it imports no main module and takes its jobs with it when it goes.
"""

import gc
import logging
import os
import signal
import socket
import sys
import threading
import traceback
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, NoReturn

from hawk.jobs.channel import receive, send
from hawk.jobs.lifeline import end_with


def main(control_number: int, warm: bool, modules: list[str]) -> None:
    end_with(sys.stdin.fileno(), -os.getpgrp())  # before anything slow
    from threadpoolctl import ThreadpoolController

    from hawk.jobs import preload, work  # noqa: F401 (loaded for the children)

    for name in modules:
        import_module(name)
    if warm:
        preload.preload()
    pools = ThreadpoolController()
    gc.collect()
    gc.freeze()  # or else the collector would copy every shared page into each child
    with socket.socket(fileno=control_number) as control, suppress(ConnectionError):
        control.sendall(b"ready")
        _serve(control, pools)
    os.killpg(0, signal.SIGKILL)


def _serve(control: socket.socket, pools: Any) -> None:
    channels: dict[int, Connection] = {}
    woken, waker = socket.socketpair()
    waker.setblocking(False)
    signal.set_wakeup_fd(waker.fileno())
    signal.signal(signal.SIGCHLD, lambda *_: None)
    while True:
        ready = wait([control, woken])
        if woken in ready:
            woken.recv(4096)
        while channels and (ended := os.waitpid(-1, os.WNOHANG))[0]:
            with channels.pop(ended[0]) as channel, suppress(OSError):
                send(channel, "exit", os.waitstatus_to_exitcode(ended[1]))
        if control in ready:
            _, numbers, _, _ = socket.recv_fds(control, 1, 1)
            if not numbers:
                return
            channel = Connection(numbers[0])
            if child := os.fork():
                channels[child] = channel
                continue
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            inherited: list[Any] = [control, woken, waker, *channels.values()]
            for connection in inherited:
                connection.close()
            _be_job(channel, pools, len(channels) + 1)


def _be_job(channel: Connection, pools: Any, jobs: int) -> NoReturn:
    try:
        _run_job(channel, pools, jobs)
        os._exit(0)
    except BaseException:
        traceback.print_exc()
    os._exit(1)


def _run_job(channel: Connection, pools: Any, jobs: int) -> None:
    from hawk.jobs.engine import Interrupted, Postponed
    from hawk.jobs.spec import parse_run
    from hawk.jobs.work import work
    from hawk.threads import thread_count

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


if __name__ == "__main__":
    main(int(sys.argv[1]), warm=sys.argv[2] == "warm", modules=sys.argv[3:])
