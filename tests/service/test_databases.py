"""Two web processes under gunicorn, on SQLite and on PostgreSQL."""

import os
import re
import signal
import uuid
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate

import pytest
import sqlalchemy as sql

from hawk.service.jobs.database import connect
from tests.live import find, is_gone, job_id, until
from tests.service.postgres import Cluster, binaries


@pytest.fixture(scope="module")
def cluster():
    if not binaries():
        pytest.skip("PostgreSQL's server programs are not installed")
    with Cluster() as running:
        yield running


@pytest.fixture
def postgres(request):
    """The URL of an empty schema, in the database that HAWK_TEST_POSTGRES names or in our own."""
    url = os.environ.get("HAWK_TEST_POSTGRES") or request.getfixturevalue("cluster").url
    database, schema = connect(url), f"hawk_test_{uuid.uuid4().hex}"
    with database.begin() as connection:
        connection.execute(sql.schema.CreateSchema(schema))
    scoped = sql.make_url(url).update_query_dict({"options": f"-csearch_path={schema}"})
    yield scoped.render_as_string(hide_password=False)
    with database.begin() as connection:
        connection.execute(sql.schema.DropSchema(schema, cascade=True))
    database.dispose()


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    return "sqlite:///jobs.db" if request.param == "sqlite" else request.getfixturevalue("postgres")


def pids(server, event):
    return [*map(int, re.findall(rf"\[(\d+)\] .*{event}", server.log()))]


def test_two_web_processes_keep_the_limits_and_run_no_job_twice(database, start):
    server = start(workers=2, database=database, maxprocesses=20)

    def both_answer():
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda _: server.get(), range(8)))
        return len(set(pids(server, "Refused"))) == 2

    until(both_answer)
    held = [server.submit(action="hold", text=text) for text in ("first", "second")]
    server.pid_of("first"), server.pid_of("second")
    with ThreadPoolExecutor(30) as pool:
        responses = list(pool.map(lambda n: server.execute(text=n, seconds=0.02), range(30)))
    accepted = [job_id(response) for response in responses if response.ok]
    assert len(accepted) == 20
    assert all(find(r, "//@exceptionCode") == ["ServerBusy"] for r in responses if not r.ok)

    server.release("first"), server.release("second")
    assert {server.ended(identifier)["state"] for identifier in held + accepted} == {"succeeded"}
    with ThreadPoolExecutor(8) as pool:
        jobs = list(pool.map(lambda n: server.run(text=f"sync {n}"), range(8)))
    assert {job["state"] for job in jobs} == {"succeeded"}
    texts = [entry["text"] for entry in server.diary("start")]
    assert len(texts) == len(set(texts)) == 30
    assert max(accumulate(1 if e["event"] == "start" else -1 for e in server.diary())) == 2

    # When the process that dispatches dies, another takes over its job.
    survivor = server.submit(action="hold", text="survivor")
    first_run = server.pid_of("survivor")
    [dispatcher] = pids(server, "dispatches the jobs")
    os.kill(dispatcher, signal.SIGKILL)
    server.pid_of("survivor", run=2)
    assert is_gone(first_run)
    server.release()
    assert server.ended(survivor)["state"] == "succeeded"


def test_workers_may_not_share_a_preloaded_application(start):
    with pytest.raises(AssertionError, match="Do not preload it"):
        start(workers=1, environment={"GUNICORN_CMD_ARGS": "--preload"})


def test_jobs_outlast_a_restart_of_postgres(cluster, start):
    server = start(database=cluster.url, parallelprocesses=1)
    running, queued = server.submit(action="hold", text="é ]]> ' %s"), server.submit()
    server.pid_of("é ]]> ' %s")
    cluster.control("stop")
    try:
        assert server.get("/health").status_code == 503
        refused = server.execute()
        assert refused.status_code == 500
        assert "psycopg" not in refused.text
    finally:
        cluster.control("start")
    server.release()
    assert server.ended(running)["message"] == "é ]]> ' %s"
    assert server.ended(queued)["state"] == "succeeded"
    assert server.get(service="WPS", request="Execute", identifier="probe", DataInputs="text=\0").ok
