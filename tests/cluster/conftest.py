from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tests.cluster.live_dask import Dask, await_workers, can_hide, hiding, probing
from tests.live import Server
from tests.service.web_mock import serving


@pytest.fixture(scope="package")
def shared(tmp_path_factory):
    """A server and two workers, for tests that leave them as they found them.

    Where the machine allows it, the workers see neither the server's state nor `files`.
    """
    folder = tmp_path_factory.mktemp("cluster")
    private = [folder / "hawk-state", folder / "files"]
    for path in private:
        path.mkdir()
    environment, hidden = probing(folder, "pcmci", "causal_map"), can_hide(private[0])
    with Dask(folder, environment) as dask, serving() as web:
        dask.start()
        workers = [dask.add_worker(wrapper=hiding(private) if hidden else ()) for _ in range(2)]
        settings = {"scheduler": dask.address, "allowedhosts": "127.0.0.1"}
        with Server(folder, environment=environment, **settings) as server:
            await_workers(dask.address, 2)
            yield SimpleNamespace(
                dask=dask, workers=workers, server=server, web=web, files=private[1], hidden=hidden
            )


@pytest.fixture
def dask(tmp_path):
    """A cluster of this test's own, which has not been started."""
    with Dask(tmp_path, probing(tmp_path)) as cluster:
        yield cluster


@pytest.fixture
def serve(tmp_path):
    """Starts a server for a cluster, and returns as soon as it answers."""
    with ExitStack() as stack:

        def start(dask, **settings):
            environment = dask.environment | probing(tmp_path)
            server = Server(tmp_path, environment=environment, scheduler=dask.address, **settings)
            stack.callback(server.start(ready=False).stop)
            return server

        yield start
