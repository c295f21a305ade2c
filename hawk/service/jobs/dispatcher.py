"""Start queued jobs in order, see each to its end, and remove old ones.

Every web process has a dispatcher, and the one that holds the database's lock does the work.
"""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from threading import Event, Thread
from typing import Any

from sqlalchemy.exc import SQLAlchemyError

from hawk.service.jobs.database import exclusive
from hawk.service.jobs.engine import Engine, Interrupted, Postponed
from hawk.service.jobs.folders import Folders
from hawk.service.jobs.refusals import failure_from
from hawk.service.jobs.settings import ServerSettings
from hawk.service.jobs.spec import Failure, JobTask, Limits
from hawk.service.jobs.table import STARTING, Job, JobTable

log = logging.getLogger(__name__)

# It is given a function to call when its obstacle has gone.
type EngineMaker = Callable[[Callable[[], None]], Engine]

_TICK_SECONDS = 0.1  # what other web processes do is seen this late; our own wakes us
_STRAY_SECONDS = 86_400  # by then, a folder without a row is no upload under way
_INTERRUPTED_TWICE = Failure(
    message="The server or its cluster went down twice while running this job, so it was not "
    "started again. Send the request again, and tell the server's operator if this repeats."
)
_NOT_RUN = Failure(
    message="The server could not run this job. Please tell its operator, whose log has the cause."
)


class Dispatcher:
    def __init__(
        self,
        settings: ServerSettings,
        table: JobTable,
        folders: Folders,
        make_engine: EngineMaker,
        on_end: Callable[[str], None],
    ) -> None:
        self._settings, self._table, self._folders = settings, table, folders
        self._make_engine, self._on_end = make_engine, on_end
        self._runs: dict[str, tuple[Thread, Event]] = {}
        self._woken, self.closing = Event(), Event()
        self._next_sweep = 0.0
        self.leading = False
        self._thread = Thread(target=self._serve, name="hawk-dispatcher", daemon=True)
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def close(self) -> None:
        """Stop the running jobs, and queue them for the next dispatcher."""
        self.closing.set()
        self.wake()
        self._thread.join()

    def _serve(self) -> None:
        while not self.closing.is_set():
            try:
                with exclusive(self._table.database, "dispatcher") as confirm_lock:
                    if confirm_lock:
                        self._lead(confirm_lock)
            except Exception as error:
                log.error("The dispatcher has no hold on the database: %s", error)
                self.closing.wait(1)
            self.closing.wait(0.25)

    def _lead(self, confirm_lock: Callable[[], Any]) -> None:
        log.info("This process dispatches the jobs")
        engine, self.leading = self._make_engine(self.wake), True
        try:
            while not self.closing.is_set():
                self._woken.clear()
                confirm_lock()
                try:
                    self._tick(engine)
                except Exception:  # running jobs can go on, and the next tick may do better
                    log.exception("The dispatcher failed, and will try again")
                    self._folders.release_reserve()
                    self.closing.wait(1)
                self._woken.wait(_TICK_SECONDS)
        finally:
            self.leading = False
            runs = list(self._runs.values())
            for _, stop in runs:
                stop.set()
            for thread, _ in runs:
                thread.join()
            engine.close()
        self._table.set_obstacle(STARTING)

    def _tick(self, engine: Engine) -> None:
        runs = dict(self._runs)  # taken first: a run leaves only after its row has changed
        states = self._table.unfinished()
        for job_id, (_, stop) in runs.items():
            if states.get(job_id) != "running":
                stop.set()
        for job_id, state in states.items():
            if state == "running" and job_id not in runs and (job := self._table.get(job_id)):
                self._recover(job)
                self._clean_up(job)
        obstacle = engine.obstacle()
        waiting = [key for key, state in states.items() if state == "queued" and key not in runs]
        for job_id in [] if obstacle else waiting[: self._settings.most_running - len(runs)]:
            if job := self._table.start(job_id):
                stop = Event()
                thread = Thread(target=self._run_and_record, args=(engine, job, stop), daemon=True)
                self._runs[job_id] = thread, stop
                thread.start()
        if obstacle != self._table.obstacle():
            self._table.set_obstacle(obstacle)
        if time.monotonic() >= self._next_sweep:
            self._next_sweep = time.monotonic() + min(60, self._settings.retention / 2)
            self._sweep()

    def _run_and_record(self, engine: Engine, job: Job, stop: Event) -> None:
        try:
            record = self._run(engine, job, stop)
            while True:
                try:
                    record()
                    self._clean_up(job)
                    return
                except SQLAlchemyError as error:
                    log.error("job %s: its end is not recorded yet: %s", job.id, error)
                    self._folders.release_reserve()
                    if self.closing.wait(0.5):
                        return
        finally:
            del self._runs[job.id]
            self.wake()

    def _run(self, engine: Engine, job: Job, stop: Event) -> Callable[[], None]:
        """Run a job, and return the function that records how it went."""
        log.info("job %s: started", job.id)
        began = time.monotonic()
        try:
            task = self._task(job)
            outcome = engine.run(task, partial(self._report, job), stop)
            if isinstance(outcome, str):
                task.outputs.rename(self._folders.outputs(job.id))
                log.info("job %s: succeeded in %.2f s", job.id, time.monotonic() - began)
                return partial(self._table.succeed, job, outcome)
        except Interrupted as error:
            self._folders.remove_outputs(job.id)
            # The server may be about to stop too.
            if not stop.wait(0.3) and not isinstance(error, Postponed):
                return partial(self._recover, job)
            log.info("job %s: stopped", job.id)
            return partial(self._table.requeue, job, job.interruptions)
        except Exception as error:
            log.exception("job %s: could not be run", job.id)
            outcome = failure_from(error) or _NOT_RUN
        self._folders.remove_outputs(job.id)
        level = logging.INFO if outcome.cause in ("input", "size") else logging.ERROR
        log.log(
            level, "job %s: failed: %s", job.id, f"{outcome.message}\n{outcome.details}".strip()
        )
        return partial(self._table.fail, job, outcome)

    def _task(self, job: Job) -> JobTask:
        settings, folders = self._settings, self._folders
        folders.remove_outputs(job.id)
        folders.partial(job.id).mkdir()
        # Raises if the inputs went to another machine's workdir.
        folders.inputs(job.id).stat()
        limits = Limits(
            seconds=settings.time_limit,
            memory_bytes=settings.memory_limit,
            file_bytes=settings.file_bytes,
            total_bytes=settings.request_bytes,
            fetch_seconds=settings.fetch_timeout,
            allowed_hosts=settings.allowed_hosts,
        )
        inputs, outputs = folders.inputs(job.id), folders.partial(job.id)
        return JobTask(job_id=job.id, spec=job.spec, limits=limits, inputs=inputs, outputs=outputs)

    def _report(self, job: Job, percent: int, message: str) -> None:
        with suppress(SQLAlchemyError):  # progress is not worth a job
            self._table.report(job, percent, message)

    def _recover(self, job: Job) -> None:
        """Give an interrupted job one more run. It may be what brought the server down."""
        log.warning("job %s: was interrupted", job.id)
        if job.interruptions:
            self._table.fail(job, _INTERRUPTED_TWICE)
        else:
            self._table.requeue(job, interruptions=1)
        self.wake()

    def _clean_up(self, job: Job) -> None:
        now = self._table.get(job.id)
        self._on_end(job.id)
        if now is None or now.state == "failed":
            self._folders.remove(job.id)
        elif now.state == "succeeded":
            self._folders.remove_inputs(job.id)

    def _sweep(self) -> None:
        for job_id in self._table.identifiers(time.time() - self._settings.retention):
            self._folders.remove(job_id)
            self._table.delete(job_id)
            log.info("job %s: expired", job_id)
        if old := self._folders.older_than(_STRAY_SECONDS):
            for job_id in old - self._table.identifiers():
                self._folders.remove(job_id)
        self._folders.keep_reserve()
