"""The engine of a server that has a Dask cluster.

Each job still has a process here. It fetches the references, under this server's rules, and sends
the job or its chunks to the workers. When it is killed, the scheduler cancels what it sent.
"""

import logging
from collections.abc import Callable
from threading import Event, Thread

from hawk.service.cluster.connection import Cluster
from hawk.service.cluster.errors import Unavailable
from hawk.service.jobs.engine import Report
from hawk.service.jobs.local import LocalEngine
from hawk.service.jobs.spec import Failure, JobTask

log = logging.getLogger(__name__)

_CONNECTING = "The server is connecting to its Dask scheduler."
_UNREACHABLE = "The Dask scheduler is unreachable. Jobs start when it is back."


class ClusterEngine:
    def __init__(self, address: str, on_ready: Callable[[], None]) -> None:
        self._address = address
        self._local = LocalEngine(on_ready, modules=["hawk.service.cluster.calls"])
        self._cluster: Cluster | None = None
        self._absence, self._closing = _CONNECTING, Event()
        Thread(target=self._keep_connection, name="hawk-scheduler", daemon=True).start()

    def obstacle(self) -> str | None:
        cluster = self._cluster
        if not cluster or not cluster.connected:
            return self._absence
        return cluster.pool.obstacle or self._local.obstacle()

    def run(self, task: JobTask, report: Report, stop: Event) -> str | Failure:
        return self._local.run(task.model_copy(update={"scheduler": self._address}), report, stop)

    def close(self) -> None:
        self._closing.set()
        self._local.close()

    def _keep_connection(self) -> None:
        told = None
        while not self._closing.is_set():
            try:
                with Cluster(self._address) as cluster:
                    log.info("Connected to the Dask scheduler at %s", self._address)
                    self._cluster, self._absence, told = cluster, _UNREACHABLE, None
                    while cluster.connected and not self._closing.wait(0.1):
                        pass
            except Unavailable as error:
                self._absence = _UNREACHABLE
                if told != str(error):
                    log.error("%s", told := str(error))
            self._closing.wait(0.5)
