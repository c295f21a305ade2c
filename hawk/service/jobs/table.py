"""The job table. Every change of state is one conditional statement, so none can race."""

import time
from dataclasses import dataclass, replace
from typing import Any, Literal

import sqlalchemy as sql

from hawk.core.errors import InputError
from hawk.core.wording import printable
from hawk.service.jobs.database import connect, exclusive
from hawk.service.jobs.spec import Failure, Spec

FORMAT_VERSION = 1
STARTING = "The server is starting."

_SCHEMA = sql.MetaData()
_SERVICE = sql.Table(
    "hawk_service",  # one row
    _SCHEMA,
    sql.Column("format_version", sql.Integer, nullable=False),
    sql.Column("obstacle", sql.Text),  # why no job can start just now
)
_JOBS = sql.Table(
    "hawk_jobs",
    _SCHEMA,
    sql.Column("number", sql.Integer, primary_key=True),  # the order of arrival
    sql.Column("id", sql.String(36), nullable=False, unique=True),
    sql.Column("state", sql.String(16), nullable=False, index=True),
    sql.Column("percent", sql.Integer, nullable=False, default=0),
    sql.Column("message", sql.Text, nullable=False, default=""),
    sql.Column("cause", sql.String(16)),
    sql.Column("option", sql.Text),
    sql.Column("interruptions", sql.Integer, nullable=False, default=0),
    sql.Column("created", sql.Double, nullable=False),
    sql.Column("started", sql.Double),
    sql.Column("finished", sql.Double, index=True),
    sql.Column("spec", sql.JSON, nullable=False),
    sql.Column("reply", sql.JSON, nullable=False),
)
_QUEUED, _RUNNING = _JOBS.c.state == "queued", _JOBS.c.state == "running"


@dataclass(frozen=True)
class Job:
    number: int
    id: str
    state: Literal["queued", "running", "succeeded", "failed"]
    percent: int
    message: str
    cause: str | None  # of a failure, as in `Failure`
    option: str | None
    interruptions: int
    created: float
    started: float | None
    finished: float | None
    spec: Spec
    reply: dict[str, Any]  # how the interface that took the job is to answer; opaque here


class JobTable:
    def __init__(self, address: str) -> None:
        self.database = connect(address)
        try:
            found = self._set_up()
        except sql.exc.DBAPIError as error:
            raise InputError(f"The database cannot be opened: {error.orig}") from None
        if found != FORMAT_VERSION:
            raise InputError(
                f"The job table has format {found}, and this Hawk reads format {FORMAT_VERSION}. "
                "Run the Hawk that wrote it, or name another database."
            )

    def _set_up(self) -> int:
        while True:  # several web processes may start at once
            with exclusive(self.database, "setup") as held:
                if held:
                    with self.database.begin() as connection:
                        _SCHEMA.create_all(connection)
                        found = connection.scalar(sql.select(_SERVICE.c.format_version))
                        if found is None:
                            row = {"format_version": FORMAT_VERSION, "obstacle": STARTING}
                            connection.execute(_SERVICE.insert(), row)
                    return FORMAT_VERSION if found is None else found
            time.sleep(0.05)

    def add(self, job_id: str, spec: Spec, reply: dict[str, Any], most_waiting: int) -> bool:
        """Queue a job, unless `most_waiting` are queued already."""
        with self.database.begin() as connection:
            # Writing the service's row makes arrivals take turns, in either database.
            connection.execute(_SERVICE.update().values(format_version=_SERVICE.c.format_version))
            waiting = connection.execute(sql.select(sql.func.count()).where(_QUEUED)).scalar_one()
            if waiting >= most_waiting:
                return False
            row = {"id": job_id, "state": "queued", "created": time.time()}
            connection.execute(_JOBS.insert(), row | {"spec": spec.model_dump(), "reply": reply})
        return True

    def get(self, job_id: str) -> Job | None:
        rows = self._rows(_JOBS.select().where(_JOBS.c.id == job_id))
        return replace(Job(**rows[0]._asdict()), spec=Spec(**rows[0].spec)) if rows else None

    def unfinished(self) -> dict[str, str]:
        """The state of each such job, in order of arrival."""
        query = sql.select(_JOBS.c.id, _JOBS.c.state).where(_QUEUED | _RUNNING)
        return {row.id: row.state for row in self._rows(query.order_by(_JOBS.c.number))}

    def ahead_of(self, job: Job) -> int:
        query = sql.select(sql.func.count()).where(_QUEUED, _JOBS.c.number < job.number)
        return self._rows(query)[0][0]

    def identifiers(self, finished_before: float | None = None) -> set[str]:
        query = sql.select(_JOBS.c.id)
        if finished_before is not None:
            query = query.where(_JOBS.c.finished < finished_before)
        return {row.id for row in self._rows(query)}

    def start(self, job_id: str) -> Job | None:
        values = {"state": "running", "started": time.time(), "message": "Starting"}
        return self.get(job_id) if self._change(job_id, _QUEUED, values) else None

    def report(self, job: Job, percent: int, message: str) -> None:
        self._change(job.id, _this_run(job), {"percent": percent, "message": printable(message)})

    def succeed(self, job: Job, summary: str) -> None:
        values = {"state": "succeeded", "percent": 100, "message": printable(summary)}
        self._change(job.id, _this_run(job), values | {"finished": time.time()})

    def fail(self, job: Job, failure: Failure) -> None:
        self._change(job.id, _this_run(job), _failed(failure))

    def cancel(self, job_id: str, failure: Failure, only_queued: bool) -> bool:
        return self._change(
            job_id, _QUEUED if only_queued else _QUEUED | _RUNNING, _failed(failure)
        )

    def requeue(self, job: Job, interruptions: int) -> None:
        """Put a running job back in its old place."""
        values = {"state": "queued", "percent": 0, "interruptions": interruptions}
        self._change(job.id, _this_run(job), values)

    def delete(self, job_id: str) -> None:
        self._write(_JOBS.delete().where(_JOBS.c.id == job_id))

    def obstacle(self) -> str | None:
        return self._rows(sql.select(_SERVICE.c.obstacle))[0][0]

    def set_obstacle(self, obstacle: str | None) -> None:
        self._write(_SERVICE.update().values(obstacle=obstacle))

    def _rows(self, query: sql.Select[Any]) -> list[sql.Row[Any]]:
        with self.database.connect() as connection:
            return list(connection.execute(query))

    def _write(self, statement: sql.Executable) -> bool:
        with self.database.begin() as connection:
            return connection.execute(statement).rowcount > 0

    def _change(self, job_id: str, when: sql.ColumnElement[bool], values: dict[str, Any]) -> bool:
        return self._write(_JOBS.update().where(_JOBS.c.id == job_id, when).values(values))


def _this_run(job: Job) -> sql.ColumnElement[bool]:
    """False once the job was cancelled, or started again by another dispatcher."""
    return _RUNNING & (_JOBS.c.started == job.started)


def _failed(failure: Failure) -> dict[str, Any]:
    return {"state": "failed", "finished": time.time(), **failure.model_dump(exclude={"details"})}
