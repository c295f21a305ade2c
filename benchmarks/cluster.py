"""A map on one Dask worker and on two, each pinned to a core, and what a chunk costs to send.

The scheduler and the sender have no core of their own, so with two workers they take from them.
"""

import os
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

import hawk
from benchmarks.measuring import cores, print_table, seconds, timed
from hawk.core.context import Context
from hawk.examples.teleconnection import request, teleconnection
from hawk.service.cluster.calls import spreading
from hawk.service.cluster.connection import Cluster
from tests.cluster.live_dask import Dask, await_workers

LAGS = (3, 6)  # of a global 1° field of 600 months, with 3 indices
CHUNKS = ((1_000, 100), (8_000_000, 30))  # bytes, and how many
PARTIES = ("CPU of sender", "CPU of scheduler", "CPU of workers")


def cpu_seconds(scheduler, workers):
    """So far, for each of the parties. A worker's include its fork server's ended children."""
    trees = [psutil.Process(worker.pid) for worker in workers if worker.poll() is None]
    trees += [child for worker in trees for child in worker.children()]
    own = [sum(psutil.Process(pid).cpu_times()[:2]) for pid in (os.getpid(), scheduler.pid)]
    return np.array([*own, sum(sum(process.cpu_times()[:4]) for process in trees)])


def measured(function, cpu):
    before = cpu()
    return *timed(function), cpu() - before


def map_rows(alone, one, two):
    for lag, *runs in zip(LAGS, alone, one, two, strict=True):
        maps, times, used = zip(*runs, strict=True)
        same = all(result.get("maps").identical(maps[0].get("maps")) for result in maps)
        ratio = f"{times[1] / times[2]:.2f}×"
        yield lag, *map(seconds, times), ratio, *map(seconds, used[2]), "yes" if same else "NO"


def overhead_rows(address, cpu):
    """Chunks that need no work, through one worker."""
    with Cluster(address) as cluster:
        spread = spreading(cluster, Context(), {}).spread
        for size, count in CHUNKS:
            total, took, used = measured(partial(sum, spread(len, [os.urandom(size)] * count)), cpu)
            assert total == size * count
            yield f"{size:,}", *(f"{1000 * value / count:.1f} ms" for value in (took, *used))


def main():
    pins = [("taskset", "--cpu-list", str(core)) for core in sorted(os.sched_getaffinity(0))[:2]]
    with TemporaryDirectory() as folder, Dask(folder) as dask:
        dask.start()
        workers = [dask.add_worker(wrapper=pin) for pin in pins]
        cpu = partial(cpu_seconds, dask.scheduler, workers)
        await_workers(dask.address, 2)
        hawk.causal_map(**request(Path(folder)))  # loads the kernels here
        field, indices, _ = teleconnection(step=1)
        field.to_netcdf(path := Path(folder, "global.nc"))
        analyse = partial(hawk.causal_map, dataset_train=[path, indices], target_column_name="rain")

        def maps(scheduler):
            calls = [partial(analyse, max_lag=lag, scheduler=scheduler) for lag in LAGS]
            return [measured(call, cpu) for call in calls]

        with cores(1):
            alone = maps(None)
        two = maps(dask.address)
        dask.kill(workers[1])
        await_workers(dask.address, 1)
        one = maps(dask.address)

        times = ("No cluster, one core", "One worker", "Two workers", "Two against one")
        print_table(["max_lag", *times, *PARTIES, "Identical"], map_rows(alone, one, two))
        print_table(["Bytes in a chunk", "Time", *PARTIES], overhead_rows(dask.address, cpu))


if __name__ == "__main__":
    main()
