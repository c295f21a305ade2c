"""A connection to a Dask scheduler, through which payloads go to the workers."""

import asyncio
import logging
import operator
import secrets
import warnings
from collections.abc import Callable, Collection
from concurrent import futures
from contextlib import suppress
from threading import Event, Thread
from typing import Any, Self

import numpy as np
from distributed import Client, Future, KilledWorker

from hawk.service.cluster.address import checked_address
from hawk.service.cluster.errors import Lost, Unavailable
from hawk.service.cluster.payload import TaskPayload, TaskReply
from hawk.service.cluster.worker_pool import WorkerPool, on_worker

log = logging.getLogger(__name__)

Pending = futures.Future[TaskReply]

_CONNECT_SECONDS = 5
_UPDATE_SECONDS = 0.5
_LOOK_SECONDS = 0.05
_ATTEMPTS = 3  # each with a fresh list of workers, among which Dask retries by itself
# A scheduler never forgets a topic, and sends each event to all its subscribers. With a few
# dozen topics for progress, neither its memory nor its traffic grows far.
_TOPICS = 64

# The advice is to load data on the workers, which have no disk in common with us.
warnings.filterwarnings("ignore", "Sending large graph", UserWarning)


class Cluster:
    """Leaving its `with` block, or dying inside it, stops whatever it has sent."""

    def __init__(self, address: str) -> None:
        self.pool = WorkerPool()
        self._address = checked_address(address)
        self._topic = f"hawk-progress-{secrets.randbelow(_TOPICS)}"
        self._progress: dict[str, tuple[int, str] | None] = {}  # by the key of each task under way
        self._opened, self._closing = Event(), asyncio.Event()
        self._error: Exception | None = None
        self._thread = Thread(target=self._run, name="hawk-cluster", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        try:
            self._opened.wait()
            if self._error:
                raise self._unreachable() from self._error
        except BaseException:
            self._closing.set()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(RuntimeError):  # the loop has ended
            self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join(_CONNECT_SECONDS)

    @property
    def connected(self) -> bool:
        return not self._closing.is_set() and self._client.status == "running"

    def send(self, payload: TaskPayload, persistent: bool = False) -> Pending:
        """Start a payload on its way. If `persistent`, one that fails is tried again too."""
        self._require_connection()
        # The scheduler passes arrays on without the copies that it makes of bytes.
        files = {
            name: np.frombuffer(content, np.uint8) for name, content in payload["files"].items()
        }
        payload = TaskPayload(task=payload["task"], files=files)
        return asyncio.run_coroutine_threadsafe(self._deliver(payload, persistent), self._loop)

    def reply(self, pending: Pending) -> TaskReply:
        self._require_connection()  # without it, all that was pending has been cancelled
        return pending.result()

    def deliver(self, payload: TaskPayload, report: Callable[[float, str], None]) -> TaskReply:
        """Send one payload, and pass on its progress until the reply comes."""
        self.await_workers(report)
        pending = self.send(payload)
        while not pending.done():
            waiting = 0, self.pool.obstacle or "Waiting for a free worker"
            percent, message = next(filter(None, list(self._progress.values())), waiting)
            report(percent / 100, message)
            self.wait_briefly([pending])
        return self.reply(pending)

    def await_workers(self, report: Callable[[float, str], None]) -> None:
        if self.pool.obstacle and not self.pool.all_incompatible:
            log.warning("%s Hawk waits for them.", self.pool.obstacle)
        while obstacle := self.pool.obstacle:
            report(0, obstacle)
            self.wait_briefly([])

    def wait_briefly(self, pending: Collection[Pending]) -> None:
        """Return when one of them is done, or in time to show progress."""
        futures.wait(pending or [Pending()], _LOOK_SECONDS, futures.FIRST_COMPLETED)
        self._require_connection()
        if self.pool.all_incompatible:
            raise Unavailable(str(self.pool.obstacle))

    def _require_connection(self) -> None:
        if not self.connected:
            raise Lost(
                "The connection to the Dask scheduler was lost. Check that it is running, and "
                "try again."
            ) from self._error

    def _unreachable(self) -> Unavailable:
        cause = self._error
        while cause and cause.__cause__:
            cause = cause.__cause__  # type: ignore[assignment]
        return Unavailable(
            f"The Dask scheduler at {self._address} cannot be reached ({cause!r}). Check that it "
            "is running, and check its address and Dask's TLS settings."
        )

    def _run(self) -> None:
        try:
            asyncio.run(self._stay_connected())
        except Exception as error:
            self._error = error
        finally:
            self._opened.set()

    async def _stay_connected(self) -> None:
        self._loop = asyncio.get_running_loop()
        async with Client(
            self._address, timeout=_CONNECT_SECONDS, asynchronous=True, set_as_default=False
        ) as self._client:
            self._client.subscribe_topic(self._topic, self._note_progress)
            try:
                while self.connected:
                    await self.pool.update(self._client)
                    self._opened.set()
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._closing.wait(), _UPDATE_SECONDS)
            finally:
                self._closing.set()

    def _note_progress(self, event: tuple[float, Any]) -> None:
        key, percent, message = event[1]
        if key in self._progress:
            self._progress[key] = percent, message

    async def _deliver(self, payload: TaskPayload, persistent: bool) -> TaskReply:
        for left in reversed(range(_ATTEMPTS)):
            while not (self.connected and self.pool.ready):  # the loop's end cancels this
                await asyncio.sleep(_LOOK_SECONDS)
            reply = await self._attempt(payload, set(self.pool.ready))
            if reply and not (reply["kind"] == "failure" and persistent and left):
                return reply
            await asyncio.sleep(_UPDATE_SECONDS)  # for the pool to learn who has left
        raise Lost(
            f"The Dask cluster lost the workers that ran this work {_ATTEMPTS} times. Check their "
            "logs, and try again."
        )

    async def _attempt(self, payload: TaskPayload, workers: set[str]) -> TaskReply | None:
        """The reply, or None if the workers went away first."""
        key = f"hawk_{'job' if 'spec' in payload['task'] else 'call'}-{secrets.token_hex(16)}"
        self._progress[key] = None
        future = self._client.submit(
            operator.call, on_worker("perform"), payload, self._topic, key=key, workers=workers
        )
        gathering = asyncio.create_task(_gather(future))
        try:
            # Dask would wait for ever for one of the named workers to come back.
            while not gathering.done() and not workers.isdisjoint(self.pool.ready):
                await asyncio.wait([gathering], timeout=_UPDATE_SECONDS)
            return gathering.result() if gathering.done() else None
        finally:
            gathering.cancel()
            future.release()  # which stops it on its worker
            del self._progress[key]


async def _gather(future: Future) -> TaskReply | None:
    try:
        reply = await future
    except KilledWorker, futures.CancelledError:
        return None
    return None if reply["kind"] == "interrupted" else reply
