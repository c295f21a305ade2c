"""Follow a job's process to its end, and hold it to its limits."""

import math
import signal
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from threading import Event

import psutil

from hawk.core.wording import duration, megabytes
from hawk.service.jobs.channel import receive
from hawk.service.jobs.engine import Interrupted, Postponed, Report
from hawk.service.jobs.spec import Failure, Limits

_WATCH_SECONDS = 0.05  # between looks at a job's memory, its time and `stop`
_REPORT_SECONDS = 0.1
_LESS_WORK = "Use fewer variables, rows, lags or surrogates, or ask the operator to raise"


def watch(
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
                return death(content)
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


def kill(process: psutil.Process, channel: Connection) -> None:
    with suppress(psutil.NoSuchProcess):
        process.kill()
    with suppress(OSError, EOFError, ValueError):  # the channel closes once it has been reaped
        while True:
            receive(channel)


def death(code: int) -> Failure:
    how = f"was killed by signal {-code} ({signal.strsignal(-code)})" if code < 0 else ""
    hint = ", which can mean that the server ran out of memory" if code == -signal.SIGKILL else ""
    return Failure(
        message=f"The job's process {how or f'ended early with exit status {code}'}{hint}. Send "
        "the request again, and tell the server's operator if this repeats."
    )
