"""What a Dask worker does for Hawk: it runs each payload through a local engine of its own."""

import os
import time
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

from distributed import Status, Worker, get_worker

from hawk.report.provenance import versions
from hawk.service.cluster.payload import TaskPayload, TaskReply, files_in, unpack
from hawk.service.jobs.engine import Interrupted
from hawk.service.jobs.local import LocalEngine
from hawk.service.jobs.spec import parse_run


def greet() -> dict[str, Any]:
    """Other versions of Hawk call this too, so its name and its answer must stay as they are."""
    return {"versions": versions(), "ready": not _engine().obstacle()}


def perform(payload: TaskPayload, topic: str) -> TaskReply:
    worker = get_worker()
    key = worker.get_current_task()
    stop = _Cancellation(worker, key)

    def report(percent: int, message: str) -> None:
        worker.log_event(topic, (key, percent, message))

    with TemporaryDirectory(prefix="hawk-", dir=worker.local_directory) as folder:
        inputs, outputs = Path(folder, "inputs"), Path(folder, "outputs")
        inputs.mkdir()
        outputs.mkdir()
        unpack(payload["files"], inputs)
        run = parse_run(payload["task"] | {"inputs": inputs, "outputs": outputs})
        while _engine().obstacle() and not stop.wait(0.1):  # its fork server is starting again
            pass
        report(0, "Starting")
        try:
            outcome = _engine().run(run, report, stop)
        except Interrupted:
            return TaskReply(kind="interrupted", content=None, files={})
        if isinstance(outcome, str):
            return TaskReply(kind="summary", content=outcome, files=files_in(outputs))
        return TaskReply(kind="failure", content=outcome.model_dump(), files={})


@cache
def _engine() -> LocalEngine:
    # Dask gives each task one of the worker's threads, and so one core.
    environment = os.environ | {"HAWK_THREADS": os.environ.get("HAWK_THREADS") or "1"}
    # Dask's nanny sets this for processes that live long. It made a map take half as long again.
    environment.pop("MALLOC_TRIM_THRESHOLD_", None)
    return LocalEngine(modules=["hawk.service.cluster.calls"], environment=environment)


class _Cancellation(Event):
    """Set once the sender has cancelled the task or gone, which Dask notes and does not act on."""

    def __init__(self, worker: Worker, key: Any) -> None:
        super().__init__()
        self._worker, self._key = worker, key

    def is_set(self) -> bool:
        task = self._worker.state.tasks.get(self._key)
        closing = self._worker.status in (Status.closing, Status.closed, Status.failed)
        return closing or task is None or task.state == "cancelled"

    def wait(self, timeout: float | None = None) -> bool:
        time.sleep(timeout or 0)
        return self.is_set()
