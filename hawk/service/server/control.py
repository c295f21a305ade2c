"""Find, detach and stop the server of the working directory."""

import json
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from hawk.core.errors import InputError
from hawk.service.jobs.locks import try_lock

# The server keeps it locked, so a file left by a crash is never mistaken for a running server.
_RECORD = Path("hawk-state/server.json")
_STOP_SECONDS = 30


def running_server() -> dict[str, Any] | None:
    """Its `pid`, and its `url` once it listens."""
    if not _RECORD.exists():
        return None
    with _RECORD.open() as file:
        for _ in range(100):
            if try_lock(file.fileno()):
                return None
            if text := _RECORD.read_text():  # empty only while it is being written
                return json.loads(text)
            time.sleep(0.01)
    raise InputError(f"A server holds {_RECORD}, and has not written its process number there.")


def claim_directory() -> Callable[[str], None]:
    """Be this directory's server until the process ends. Returns what records its address."""
    _RECORD.parent.mkdir(exist_ok=True)
    number = os.open(_RECORD, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)
    if not try_lock(number):
        time.sleep(0.1)  # `running_server` may have held the lock for an instant
    if not try_lock(number):
        raise InputError("Hawk is already running in this directory. See `hawk status`.")

    def record(url: str | None) -> None:
        os.ftruncate(number, 0)
        os.write(number, json.dumps({"pid": os.getpid(), "url": url}).encode())

    record(None)
    return record


def stop_server() -> bool:
    """Whether there was one."""
    if not (server := running_server()):
        return False
    for signal_number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError):
            os.kill(server["pid"], signal_number)
        deadline = time.monotonic() + _STOP_SECONDS
        while time.monotonic() < deadline:
            if (running_server() or {}).get("pid") != server["pid"]:
                return True
            time.sleep(0.02)
    raise InputError(f"The server, process {server['pid']}, does not stop.")


def detach(log_file: Path | None) -> Callable[[], None]:
    """Go on in the background. The command ends when the function returned here is called.

    Until then errors reach the terminal, and the command's exit status.
    """
    read_end, write_end = os.pipe()
    if child := os.fork():
        os.close(write_end)
        sys.exit(0 if os.read(read_end, 1) else os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    os.close(read_end)
    os.setsid()

    def release() -> None:
        sys.stdout.flush()
        with Path(os.devnull).open() as nothing, Path(log_file or os.devnull).open("a") as log:
            for source, number in ((nothing, 0), (log, 1), (log, 2)):
                os.dup2(source.fileno(), number)
        os.write(write_end, b".")
        os.close(write_end)

    return release
