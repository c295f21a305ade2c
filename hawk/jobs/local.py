"""The local engine: each job is a process of its own, forked from a warm fork server."""

import logging
import math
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

from hawk.jobs.channel import receive, send
from hawk.jobs.engine import Interrupted, Postponed, Report
from hawk.jobs.refusals import megabytes, plain
from hawk.jobs.spec import Failure, Limits, Run
from hawk.wording import duration

log = logging.getLogger(__name__)

_WATCH_SECONDS = 0.05  # between looks at a job's memory, its time and `stop`
_REPORT_SECONDS = 0.1
_LESS_WORK = "Use fewer variables, rows, lags or surrogates, or ask the operator to raise"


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
                    return _death(content)
                process = psutil.Process(content)
            except (OSError, EOFError, psutil.Error):
                raise Interrupted from None
            log.info("job %s: running as process %d", task.job_id, process.pid)
            try:
                send(channel, "task", task.model_dump(mode="json"))
                return _watch(process, channel, task.limits, report, stop)
            except (OSError, EOFError):  # the fork server is gone
                raise Interrupted from None
            finally:
                _kill(process, channel)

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
                [sys.executable, "-P", "-m", "hawk.jobs.forkserver", str(theirs.fileno()),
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
        log.warning("%s", plain(line.decode(errors="replace").rstrip()))


def _watch(
    process: psutil.Process, channel: Connection, limits: Limits, report: Report, stop: Event
) -> str | Failure:
    deadline, next_report, progress = time.monotonic() + limits.seconds, 0.0, None
    while not stop.is_set():
        if channel.poll(_WATCH_SECONDS):
            kind, content = receive(channel)
            if kind == "summary":
                return content
            if kind == "failure":
                return Failure(**content)
            if kind == "exit":
                # A service manager may send SIGTERM to the jobs just ahead of the server.
                if content == -signal.SIGTERM and stop.wait(0.3):
                    break
                return _death(content)
            if kind == "interrupted":
                raise Postponed if content["postponed"] else Interrupted
            if kind == "handed over":  # the worker's engine keeps the limits from here on
                limits, deadline = Limits(), math.inf
            else:
                progress = content
        if progress and time.monotonic() >= next_report:
            report(*progress)
            next_report, progress = time.monotonic() + _REPORT_SECONDS, None
        if time.monotonic() > deadline:
            return Failure(
                message=f"The job was stopped at its time limit of {duration(limits.seconds)}. "
                f"{_LESS_WORK} timelimit."
            )
        with suppress(psutil.NoSuchProcess):
            if process.memory_info().rss > limits.memory_bytes:
                return Failure(
                    message="The job was stopped at its memory limit of "
                    f"{megabytes(limits.memory_bytes)}. {_LESS_WORK} memorylimit."
                )
    raise Interrupted


def _kill(process: psutil.Process, channel: Connection) -> None:
    with suppress(psutil.NoSuchProcess):
        process.kill()
    with suppress(OSError, EOFError, ValueError):  # the channel closes once it has been reaped
        while True:
            receive(channel)


def _death(code: int) -> Failure:
    how = f"was killed by signal {-code} ({signal.strsignal(-code)})" if code < 0 else ""
    hint = ", which can mean that the server ran out of memory" if code == -signal.SIGKILL else ""
    return Failure(
        message=f"The job's process {how or f'ended early with exit status {code}'}{hint}. Send "
        "the request again, and tell the server's operator if this repeats."
    )
