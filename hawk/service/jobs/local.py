"""The local engine: each job is a process of its own, forked from a warm fork server."""

import logging
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from threading import Event, Thread

import psutil

from hawk.core.wording import printable
from hawk.service.jobs.channel import receive, send
from hawk.service.jobs.engine import Interrupted, Report
from hawk.service.jobs.spec import Failure, Run
from hawk.service.jobs.watch import death, kill, watch

log = logging.getLogger(__name__)


class LocalEngine:
    def __init__(
        self,
        on_ready: Callable[[], None] = lambda: None,
        modules: Sequence[str] = (),
        environment: Mapping[str, str] = os.environ,
    ) -> None:
        """The fork server also loads these `modules`, and runs in this `environment`."""
        self._on_ready, self._modules = on_ready, modules
        # OpenMP's threads hang a forked child.
        self._environment = {**environment, "OMP_NUM_THREADS": "1"}
        self._control: socket.socket | None = None  # set while the fork server is ready
        self._closing = Event()
        self._keeper = Thread(target=self._keep_fork_server, name="hawk-engine", daemon=True)
        self._keeper.start()

    def obstacle(self) -> str | None:
        return None if self._control else "The server is loading and compiling its methods."

    def run(self, task: Run, report: Report, stop: Event) -> str | Failure:
        ours, theirs = socket.socketpair()
        with Connection(ours.detach()) as channel:
            try:
                with theirs:
                    if not (control := self._control):
                        raise Interrupted
                    socket.send_fds(control, [b"j"], [theirs.fileno()])
                kind, content = receive(channel)
                if kind == "exit":
                    return death(content)
                process = psutil.Process(content)
            except OSError, EOFError, psutil.Error:
                raise Interrupted from None
            log.info("job %s: running as process %d", task.job_id, process.pid)
            try:
                send(channel, "task", task.model_dump(mode="json"))
                return watch(process, channel, task.limits, report, stop)
            except OSError, EOFError:  # the fork server is gone
                raise Interrupted from None
            finally:
                kill(process, channel)

    def close(self) -> None:
        self._closing.set()
        self._keeper.join()

    def _keep_fork_server(self) -> None:
        warm = True
        while not self._closing.is_set():
            try:
                # If it dies while preloading, jobs had better run slowly than never.
                warm = self._run_fork_server(warm)
            except OSError:
                log.exception("The fork server could not be started")
            if not self._closing.wait(0.5):
                log.error("The fork server ended, and is being started again")

    def _run_fork_server(self, warm: bool) -> bool:
        """Run it until it ends or the engine closes. Tell whether it ever got ready."""
        began, ready = time.monotonic(), False
        control, theirs = socket.socketpair()
        with theirs:
            server = subprocess.Popen(
                [sys.executable, "-P", "-m", "hawk.service.jobs.forkserver", str(theirs.fileno()),
                 "warm" if warm else "cold", *self._modules],
                stdin=subprocess.PIPE,  # never written; when it closes, the whole group ends
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
                env=self._environment,
            )  # fmt: skip
        relay = Thread(target=_relay, args=(server.stdout,), daemon=True)
        relay.start()
        with server, control:
            try:
                while not self._closing.is_set():
                    if not wait([control], 0.1):
                        continue
                    if not control.recv(16):
                        break
                    log.info("Ready for jobs after %.1f s", time.monotonic() - began)
                    self._control, ready = control, True
                    self._on_ready()
            finally:
                self._control = None
                with suppress(ProcessLookupError):
                    os.killpg(server.pid, signal.SIGKILL)
                relay.join()
        return ready


def _relay(printed: Iterable[bytes]) -> None:
    """Log what the fork server and its jobs print."""
    for line in printed:
        log.warning("%s", printable(line.decode(errors="replace").rstrip()))
