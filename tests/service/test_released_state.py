"""A state folder that Hawk 0.1.0 wrote opens unchanged. Never write it again with a later Hawk.

`jobs.sql` is a dump of its job table, and `statuses.json` what that server answered at /jobs/ID.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from lxml import html

from tests.live import Server, find

STATE = Path(__file__).with_name("state_0.1.0")
STATUSES = json.loads((STATE / "statuses.json").read_text())
SUCCEEDED, FAILED, COLUMNS = STATUSES
QUEUED = "bd0dbbb6-0ea4-49ec-bda5-8335f50c605f"


def restored(folder, probe=None):
    server = Server(folder, probe, retention="365000d")  # the stored jobs must never expire
    for part in ("inputs", "outputs"):
        shutil.copytree(STATE / part, server.state / part)
    run_sql(server, (STATE / "jobs.sql").read_text())
    return server


def run_sql(server, script):
    with closing(sqlite3.connect(server.state / "jobs.sqlite")) as database:
        database.executescript(script)


def stored_result(identifier):
    return (STATE / "outputs" / identifier / "result.json").read_bytes()


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    with restored(tmp_path_factory.mktemp("upgraded")) as server:
        yield server


@pytest.mark.parametrize("identifier", STATUSES)
def test_statuses_are_unchanged(upgraded, identifier):
    served = upgraded.get(f"/jobs/{identifier}").text.replace(upgraded.root, "")
    assert json.loads(served) == STATUSES[identifier]


@pytest.mark.parametrize("identifier", [SUCCEEDED, COLUMNS])
def test_results_are_unchanged(upgraded, identifier):
    assert upgraded.output(upgraded.job(identifier)).content == stored_result(identifier)


def test_wps_tells_how_the_processes_ended(upgraded):
    succeeded, failed = (upgraded.get(f"/jobs/{job}.xml") for job in (SUCCEEDED, FAILED))
    assert find(succeeded, "//wps:ProcessSucceeded/text()") == [STATUSES[SUCCEEDED]["message"]]
    link = upgraded.root + STATUSES[SUCCEEDED]["outputs"]["result"]
    assert find(succeeded, "//wps:Reference/@href") == [link]
    assert find(failed, "//ows:ExceptionText/text()") == [STATUSES[FAILED]["message"]]
    assert find(failed, "//ows:Exception/@*") == ["InvalidParameterValue", "target_column_name"]


def test_the_page_shows_the_stored_runs(upgraded):
    succeeded, failed = (
        html.fromstring(upgraded.get("/", job=job).text) for job in (SUCCEEDED, FAILED)
    )
    assert STATUSES[SUCCEEDED]["message"] in succeeded.text_content()
    # The page's script asks for a failure's message itself.
    assert failed.xpath("//*[@id='answer']/@data-job") == [FAILED]
    assert failed.xpath("//*[@name='target_column_name']/@value") == ["Flow2"]


def test_an_internal_job_has_no_wps_status_and_no_page(upgraded):
    assert upgraded.get(f"/jobs/{COLUMNS}.xml").status_code == 404
    assert upgraded.get("/", job=COLUMNS).status_code == 404


def test_the_queued_job_runs(upgraded):
    result = upgraded.output(upgraded.ended(QUEUED)).json()
    links = [(link["source"], link["target"], link["lag"]) for link in result["links"]]
    assert links == [("rain", "flow", 1)]
    assert result["options"]["max_lag"] == 2
    # It was sent the same file as the job that finished.
    earlier = json.loads(stored_result(SUCCEEDED))
    assert result["provenance"]["inputs"] == earlier["provenance"]["inputs"]


def test_a_queued_internal_job_runs(tmp_path):
    server = restored(tmp_path, "alone")
    spec = f"SELECT spec FROM hawk_jobs WHERE id = '{COLUMNS}'"
    run_sql(server, f"UPDATE hawk_jobs SET spec = ({spec}), reply = '{{}}' WHERE id = '{QUEUED}'")
    with server:
        answer = server.output(server.ended(QUEUED)).json()
    assert answer == {"measured": ["rain", "flow"], "others": ["date"]}
