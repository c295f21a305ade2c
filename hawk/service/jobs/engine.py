"""What the dispatcher asks of whatever runs its jobs."""

from collections.abc import Callable
from threading import Event
from typing import Protocol

from hawk.service.jobs.spec import Failure, JobTask

type Report = Callable[[int, str], None]  # percent, message


class Interrupted(Exception):
    """The run ended through no fault of the job's, which may be run again."""


class Postponed(Interrupted):
    """The run could not begin, so it does not count as one of the job's tries."""


class Engine(Protocol):
    def obstacle(self) -> str | None:
        """Why no job can start just now, as a sentence for clients. Asked often; never blocks."""

    def run(self, task: JobTask, report: Report, stop: Event) -> str | Failure:
        """Fill `task.outputs` within `task.limits`, and return the finding's summary.

        Each run has a thread to itself. Once `stop` is set it raises `Interrupted` at once.
        However it ends, nothing of the job is computing any more.
        """

    def close(self) -> None: ...
