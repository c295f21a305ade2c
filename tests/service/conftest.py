from contextlib import ExitStack
from pathlib import Path

import pytest
from lxml import etree

from tests.live import Server
from tests.service.web_mock import serving


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server with default settings, for tests that leave it as they found it."""
    # PyWPS alone cannot start with a variable in both spellings, as proxies' often are.
    environment = {"hawk_twice": "100%", "HAWK_TWICE": "100%"}
    with Server(tmp_path_factory.mktemp("server"), "alone", environment=environment) as running:
        yield running


@pytest.fixture
def start(tmp_path):
    """Starts a server with the given settings, which ends with the test."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(Server(tmp_path, "alone", **settings))


@pytest.fixture(scope="session")
def web():
    with serving() as mock:
        yield mock


@pytest.fixture(scope="session")
def valid(shared_data):
    """Asserts that a response is valid against the OGC schemas, and returns it."""
    folder = shared_data / "schemas"

    class Offline(etree.Resolver):
        def resolve(self, url, _, context):
            return self.resolve_filename(str(Path(folder, url.removeprefix("http://"))), context)

    parser = etree.XMLParser()
    parser.resolvers.add(Offline())
    root = folder / "schemas.opengis.net/wps/1.0.0/wpsAll.xsd"
    schema = etree.XMLSchema(etree.parse(root, parser))

    def check(response):
        assert response.headers["Content-Type"].startswith("text/xml")
        schema.assertValid(etree.fromstring(response.content))
        return response

    return check
