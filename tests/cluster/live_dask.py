"""Real `dask scheduler` and `dask worker` processes on loopback, for tests and benchmarks."""

import os
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from tests.live import free_port, until

DASK = (sys.executable, "-m", "dask")


def probing(folder, *real):
    """The environment of a Hawk that has the test processes, and only these `real` ones."""
    site = str(Path(__file__).with_name("site"))
    return {"PYTHONPATH": site, "PROBE_FOLDER": str(folder), "PROBE_REAL": " ".join(real)}


def hiding(folders):
    """Goes before a command, to which these folders then look empty."""
    script = 'while [ "$1" != -- ]; do mount -t tmpfs tmpfs "$1" || exit; shift; done; shift; '
    unshare = ("unshare", "--map-root-user", "--mount")
    return (*unshare, "sh", "-c", script + 'exec "$@"', "sh", *map(str, folders), "--")


def can_hide(folder):
    return not subprocess.run(["env", *hiding([folder]), "true"], capture_output=True).returncode


class Dask:
    """Until `start`, the address is that of a port which is held here and refuses connections."""

    def __init__(self, folder, environment=None, protocol="tcp"):
        self.folder, self.port, self.protocol = Path(folder, "dask"), free_port(), protocol
        self.address = f"{protocol}://127.0.0.1:{self.port}"
        self.environment = os.environ | (environment or {})
        self.folder.mkdir(parents=True)
        self.scheduler, self._processes = None, []
        self._hold_port()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._processes:
            self.kill(process)
        self._held.close()

    def start(self, environment=None):
        self._held.close()
        place = ("--protocol", self.protocol, "--host", "127.0.0.1", "--port", str(self.port))
        self.scheduler = self._run("scheduler", *place, environment=environment)

        def listens():
            assert self.scheduler.poll() is None, self.log()
            with suppress(ConnectionError), socket.create_connection(("127.0.0.1", self.port)):
                return True

        until(listens)
        return self

    def add_worker(self, environment=None, wrapper=()):
        return self._run(
            *("worker", self.address, "--nthreads", "1", "--no-nanny", "--host", "127.0.0.1"),
            *("--local-directory", str(self.folder)),
            environment=environment,
            wrapper=wrapper,
        )

    def kill(self, process):
        process.kill()
        process.wait()
        if process is self.scheduler:
            self.scheduler = None
            self._hold_port()

    def log(self):
        return (self.folder / "console.log").read_text()

    def _hold_port(self):
        self._held = socket.socket()
        self._held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._held.bind(("127.0.0.1", self.port))

    def _run(self, *words, environment=None, wrapper=()):
        with (self.folder / "console.log").open("a") as console:
            process = subprocess.Popen(
                [*wrapper, *DASK, *words, "--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
                cwd=self.folder,
                env=self.environment | (environment or {}),
                stdout=console,
                stderr=console,
            )
        self._processes.append(process)
        return process


def await_workers(address, count):
    """Return once exactly this many workers have loaded Hawk."""
    from hawk.service.cluster.connection import Cluster

    with Cluster(address) as cluster:
        until(lambda: len(cluster.pool.ready) == count, seconds=900)
