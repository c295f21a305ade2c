"""The process that loads the libraries once, and forks a child for each job.

`LocalEngine` starts it as the leader of a process group, and sends it one socket for each job.
Unlike multiprocessing's own, it imports no main module and takes its jobs with it when it goes.
"""

import gc
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection, wait
from typing import Any, NoReturn

from hawk.core.parent_exit import kill_on_parent_exit
from hawk.service.jobs.channel import send


def main(control_number: int, warm: bool, modules: list[str]) -> None:
    kill_on_parent_exit(sys.stdin.fileno(), -os.getpgrp())  # before anything slow
    from threadpoolctl import ThreadpoolController

    from hawk.service.jobs import child, preload

    for name in modules:
        import_module(name)
    if warm:
        preload.preload()
    pools = ThreadpoolController()
    gc.collect()
    gc.freeze()  # or else the collector would copy every shared page into each child
    with socket.socket(fileno=control_number) as control, suppress(ConnectionError):
        control.sendall(b"ready")
        _serve(control, lambda channel, jobs: child.job_main(channel, pools, jobs))
    os.killpg(0, signal.SIGKILL)


def _serve(control: socket.socket, job_main: Callable[[Connection, int], NoReturn]) -> None:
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
            job_main(channel, len(channels) + 1)


if __name__ == "__main__":
    main(int(sys.argv[1]), warm=sys.argv[2] == "warm", modules=sys.argv[3:])
