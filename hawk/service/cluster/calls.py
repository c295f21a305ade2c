"""Call functions on the workers: a whole method, or one function on many chunks."""

import os
import pickle
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import cloudpickle

from hawk.core.context import Context
from hawk.core.declaration import Process
from hawk.core.files import File
from hawk.core.finding import Finding
from hawk.core.options import Options
from hawk.service.cluster.connection import Cluster, Pending
from hawk.service.cluster.errors import Stopped
from hawk.service.cluster.payload import Files, TaskPayload, TaskReply

_CALL, _ANSWER = "call", "answer"
_CHUNKS_PER_THREAD = 2  # one to work on, while the next travels
_BYTES_UNDER_WAY = 2**28


def run_on_cluster(
    process: Process, options: Options, context: Context, address: str, terms: Mapping[str, Any]
) -> Finding:
    """`terms` are the `job_id` and `limits` that workers are to run under, if there are any."""
    with Cluster(address) as cluster:
        if not process.spreads:
            files: Files = {}
            call = partial(_run_method, process.method, _portable(options, files))
            return _value(cluster.deliver(_payload(call, terms, files), context.report))
        cluster.await_workers(context.report)
        return _run_method(process.method, options, spreading(cluster, context, terms))


def spreading(cluster: Cluster, context: Context, terms: Mapping[str, Any]) -> Context:
    """The same context, with a `spread` that uses the cluster."""
    mapper = _ChunkMapper(cluster, terms, context)
    return replace(context, listener=mapper.listen, spread=mapper.spread, workers=mapper.threads())


def answer_call(inputs: Path, outputs: Path, context: Context) -> None:
    """The other end, in a process of its own on a worker."""
    os.chdir(inputs)
    try:
        answer = pickle.loads(Path(_CALL).read_bytes())(context)
    except Exception as error:
        error.add_note(f"On the Dask worker:\n{traceback.format_exc()}")
        answer = error
    (outputs / _ANSWER).write_bytes(cloudpickle.dumps(answer))


class _ChunkMapper:
    def __init__(self, cluster: Cluster, terms: Mapping[str, Any], context: Context) -> None:
        self._cluster, self._terms, self._listener = cluster, terms, context.listener
        self._last = context.start, ""

    def listen(self, done: float, message: str) -> None:
        self._last = done, message
        self._listener(done, message)

    def threads(self) -> int:
        return max(1, sum(self._cluster.pool.ready.values()))

    def spread(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        sent: deque[Pending] = deque()
        for item in items:
            payload = _payload(partial(_run_chunk, function, item), self._terms, {})
            sent.append(self._cluster.send(payload, persistent=True))
            yield from self._collect(sent, max(2, _BYTES_UNDER_WAY // len(payload["files"][_CALL])))
        yield from self._collect(sent, most=1)

    def _collect(self, sent: deque[Pending], most: int) -> Iterator[Any]:
        """Hand on answers in order, until there is room for another chunk."""
        while True:
            # Answers that wait for a slow one take no room, so that it holds up no worker.
            unfinished = [pending for pending in sent if not pending.done()]
            while sent and sent[0].done():
                yield _value(self._cluster.reply(sent.popleft()))
            if len(unfinished) < min(most, _CHUNKS_PER_THREAD * self.threads()):
                return
            self._cluster.wait_briefly(unfinished)
            self._listener(self._last[0], self._cluster.pool.obstacle or self._last[1])


def _payload(call: Callable[[Context], Any], terms: Mapping[str, Any], files: Files) -> TaskPayload:
    return TaskPayload(task=dict(terms), files=files | {_CALL: cloudpickle.dumps(call)})


def _value(reply: TaskReply) -> Any:
    if reply["kind"] == "failure":
        raise Stopped(reply["content"]["message"])
    answer = pickle.loads(reply["files"][_ANSWER])
    if isinstance(answer, Exception):
        raise answer
    return answer


def _run_method(method: str, options: Options, context: Context) -> Finding:
    return resolve_name(method)(options, context)


def _run_chunk(function: Callable[[Any], Any], item: Any, context: Context) -> Any:
    return function(item)


def _portable(options: Options, files: Files) -> Options:
    """The same options, with nothing that points to this machine's disk. Adds to `files`."""

    def packed(source: Any) -> Any:
        if isinstance(source, File):
            name = f"file-{len(files)}"
            files[name] = source.path.read_bytes()
            return replace(source, path=Path(name))
        # xarray reads a file only when its values are needed.
        return source.compute() if hasattr(source, "to_netcdf") else source

    changed = {}
    for item in options.inputs():
        if item.is_file:
            value = getattr(options, item.name)
            changed[item.name] = [*map(packed, value)] if item.repeatable else packed(value)
    return options.model_copy(update=changed)
