"""Which workers can take Hawk's work."""

import asyncio
import logging
import operator
from pkgutil import resolve_name
from typing import Any

from dask.task_spec import Task
from distributed import Client

from hawk.report.provenance import versions

log = logging.getLogger(__name__)

_SILENCE_SECONDS = 60  # of a scheduler, before it counts as gone
_ANSWER_SECONDS = 2  # a slower worker is heard at a later update


def on_worker(name: str) -> Task:
    """A function of the worker's own Hawk, which is looked up only there."""
    return Task(None, resolve_name, f"hawk.service.jobs.host:{name}")


class WorkerPool:
    """Its public values are replaced and never changed, so any thread may read them."""

    def __init__(self) -> None:
        self.ready: dict[str, int] = {}  # threads, by address
        self.obstacle: str | None = None  # why none is ready, as a sentence for clients
        self.all_incompatible = False  # there are workers, and each has the wrong software
        self._handshakes: dict[str, asyncio.Task[str | None]] = {}

    async def update(self, client: Client) -> None:
        threads = await asyncio.wait_for(client.nthreads(), _SILENCE_SECONDS)
        for gone in self._handshakes.keys() - threads.keys():
            self._handshakes.pop(gone).cancel()
        new = {
            address: asyncio.create_task(_handshake(client, address))
            for address in threads.keys() - self._handshakes.keys()
        }
        self._handshakes |= new
        if new:
            await asyncio.wait(new.values(), timeout=_ANSWER_SECONDS)
        faults = {key: task.result() for key, task in self._handshakes.items() if task.done()}
        ready = {address: threads[address] for address, fault in faults.items() if not fault}
        self.all_incompatible = bool(threads) and not ready and len(faults) == len(threads)
        if ready:
            self.obstacle = None
        elif self.all_incompatible:
            self.obstacle = min(filter(None, faults.values()))
        elif threads:
            self.obstacle = "The Dask cluster's workers are loading and compiling their methods."
        else:
            self.obstacle = "The Dask cluster has no workers just now."
        self.ready = ready


async def _handshake(client: Client, address: str) -> str | None:
    """Wait until this worker is ready, or tell what is wrong with it."""
    while True:
        try:
            greeting = Task(None, operator.call, on_worker("greet"))
            answer = (await client.run(greeting, workers=[address]))[address]
        except OSError:  # it is busy, or about to leave the pool
            pass
        except Exception as error:
            log.warning("The Dask worker %s is left out: %r", address, error)
            return (
                "The Dask cluster's workers cannot load Hawk. Install hawk-wps "
                f"{versions()['hawk']} on them, and start them again."
            )
        else:
            if fault := _difference(answer["versions"]):
                log.warning("The Dask worker %s is left out. %s", address, fault)
                return fault
            if answer["ready"]:
                return None
        await asyncio.sleep(0.2)


def _difference(theirs: dict[str, Any]) -> str | None:
    """A result names one version of each library, so all who compute it must have that one."""
    for name, ours in versions().items():
        other = theirs.get(name, "of no known version")
        parts = 2 if name == "python" else None
        if other.split(".")[:parts] != ours.split(".")[:parts]:
            return (
                f"The Dask cluster's workers have {name} {other}, but the work comes from {name} "
                f"{ours}. Install the same version on both sides, and start them again."
            )
    return None
