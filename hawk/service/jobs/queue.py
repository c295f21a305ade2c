"""The queue as every interface sees it: submit a job, look at it, wait for it, cancel it."""

import errno
import logging
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any

from hawk import catalogue
from hawk.core import limits
from hawk.core.declaration import RESULT, Output
from hawk.core.errors import InputError
from hawk.core.options import Options
from hawk.core.wording import counted, duration
from hawk.service.jobs.dispatcher import Dispatcher, EngineMaker
from hawk.service.jobs.draft import Draft
from hawk.service.jobs.folders import ID_PATTERN, Folders
from hawk.service.jobs.local import LocalEngine
from hawk.service.jobs.refusals import Busy
from hawk.service.jobs.settings import ServerSettings
from hawk.service.jobs.spec import Failure, GivenFile, Spec
from hawk.service.jobs.table import Job, JobTable

log = logging.getLogger(__name__)


class Queue:
    def __init__(self, settings: ServerSettings, make_engine: EngineMaker | None = None) -> None:
        self.settings = settings
        self._table = JobTable(settings.database)
        self._folders = Folders(settings.input_path, settings.output_path)
        self._waiters: dict[str, Event] = {}
        make_engine = make_engine or _engine_maker(settings)
        self._dispatcher = Dispatcher(
            settings, self._table, self._folders, make_engine, self._tell_waiter
        )

    @contextmanager
    def draft(self) -> Iterator[Draft]:
        """A place for a request's files, which are removed again unless it is submitted."""
        settings, database = self.settings, self._table.database
        own = [f"{settings.input_path}/", f"{settings.output_path}/", settings.log_file]
        own.append(database.url.database if database.name == "sqlite" else None)
        draft = Draft(settings, self._folders, private=[str(path) for path in own if path])
        try:
            yield draft
        finally:
            if not draft.queued:
                self._folders.remove_inputs(draft.id)

    def submit(
        self,
        draft: Draft,
        identifier: str,
        inputs: Mapping[str, Sequence[str | GivenFile]],
        outputs: Sequence[str] = (),
        reply: dict[str, Any] | None = None,
    ) -> Job:
        """Check a request and queue it. No `outputs` means all. Raises `InputError` or `Busy`."""
        process = catalogue.find(identifier)
        made = dict.fromkeys(map(process.output, outputs)) or process.outputs
        spec = checked_spec(identifier, process.options, inputs, made, draft.folder)
        return self.enqueue(draft, spec, reply)

    def enqueue(self, draft: Draft, spec: Spec, reply: dict[str, Any] | None = None) -> Job:
        """Queue a job that needs no further check. Raises `Busy`."""
        if self._folders.are_full():
            raise OSError(errno.ENOSPC, "No room for another job")
        draft.folder.mkdir(exist_ok=True, mode=0o700)
        if not self._table.add(draft.id, spec, reply or {}, self.settings.most_waiting):
            raise Busy(
                f"The server is busy: its queue of {counted(self.settings.most_waiting, 'job')} "
                "is full. Send the request again in a few minutes."
            )
        draft.queued = True
        log.info("job %s: accepted for %s", draft.id, spec.process)
        job = self.get(draft.id)
        self._dispatcher.wake()
        assert job
        return job

    def get(self, job_id: str) -> Job | None:
        job = self._table.get(job_id) if re.fullmatch(ID_PATTERN, job_id) else None
        if job and job.state == "queued":
            ahead = self._table.ahead_of(job)
            place = f"Waiting behind {counted(ahead, 'job')}." if ahead else "Next in the queue."
            return replace(job, message=f"{place} {self._table.obstacle() or ''}".strip())
        return job

    def wait(self, job: Job, abandoned: Callable[[], bool] = lambda: False) -> Job:
        """The job once it has ended, or as it stands if the server stops first.

        Raises `Busy`, having withdrawn the job, if its turn does not come in time.
        """
        deadline = time.monotonic() + self.settings.sync_wait
        ended = self._waiters[job.id] = Event()
        try:
            while now := self._table.get(job.id):
                if now.finished or self._dispatcher.closing.is_set():
                    return now
                if abandoned():
                    self.cancel(job.id, "The job was cancelled because its client hung up.")
                elif now.started is None and time.monotonic() > deadline:
                    reason = (
                        "The server is busy: this job's turn did not come within "
                        f"{duration(self.settings.sync_wait)}. Send it asynchronously (in birdy, "
                        "progress=True), and it will wait for as long as it takes. "
                        f"{self._table.obstacle() or ''}"
                    ).strip()
                    if self.cancel(job.id, reason, only_queued=True):
                        raise Busy(reason)
                # Only the dispatching process hears of the end; the others have to look.
                ended.wait(0.25 if self._dispatcher.leading else 0.05)
                ended.clear()
            raise LookupError(f"job {job.id} was removed while its client waited")
        finally:
            del self._waiters[job.id]

    def cancel(
        self, job_id: str, reason: str = "The job was cancelled.", only_queued: bool = False
    ) -> bool:
        """End a job as failed. False if it had ended already."""
        if not self._table.cancel(job_id, Failure(message=reason), only_queued):
            return False
        log.info("job %s: %s", job_id, reason)
        self._dispatcher.wake()
        self._tell_waiter(job_id)
        self._folders.remove_inputs(job_id)
        return True

    def outputs(self, job: Job) -> dict[Output, Path]:
        """The files of a job that succeeded, in the order asked for."""
        if job.state != "succeeded":
            return {}
        known = [RESULT] if job.spec.is_internal else catalogue.find(job.spec.process).outputs
        declared = {item.identifier: item for item in known}
        made = [declared[identifier] for identifier in job.spec.outputs if identifier in declared]
        return {output: self._folders.outputs(job.id) / output.file_name for output in made}

    def health(self) -> dict[str, Any]:
        states, obstacle = Counter(self._table.unfinished().values()), self._table.obstacle()
        status = "disk full" if self._folders.are_full() else "waiting" if obstacle else "ok"
        counts = {state: states[state] for state in ("queued", "running")}
        return {"status": status, "reason": obstacle, **counts}

    def close(self) -> None:
        self._dispatcher.close()
        for job_id in list(self._waiters):
            self._tell_waiter(job_id)

    def _tell_waiter(self, job_id: str) -> None:
        if ended := self._waiters.get(job_id):
            ended.set()


def _engine_maker(settings: ServerSettings) -> EngineMaker:
    if not settings.scheduler:
        return LocalEngine
    from hawk.service.jobs.clustered import ClusterEngine  # only now is Dask imported

    return partial(ClusterEngine, settings.scheduler)


def checked_spec(
    identifier: str,
    options: type[Options],
    inputs: Mapping[str, Sequence[str | GivenFile]],
    outputs: Iterable[Output],
    folder: Path,
) -> Spec:
    spec = Spec(
        process=identifier, values={}, files={}, outputs=[one.identifier for one in outputs]
    )
    declared = {item.name: item for item in options.inputs()}
    for name, given in inputs.items():
        limits.require_at_most(len(given), limits.COLUMNS, f"values of {name}", "Give fewer.")
        item = declared.get(name)  # `parse` explains an unknown name
        texts = [value for value in given if isinstance(value, str)]
        files = [value for value in given if isinstance(value, GivenFile)]
        # Text must never reach a file's option, which would open it as a path.
        if item and (texts if item.is_file else files):
            wanted = "a file, not a plain value" if item.is_file else "a plain value, not a file"
            raise InputError(f"The option {name} takes {wanted}.", name)
        if item and len(given) > 1 and not item.repeatable:
            raise InputError(f"The option {name} is given {len(given)} times. Give it once.", name)
        if files:
            spec.files[name] = files
        elif texts:
            spec.values[name] = texts
    options.parse(spec.arguments(options, folder))
    return spec
