import pytest

from hawk.examples import basin
from tests.live import Server
from tests.web.browser import BROWSER, DRIVER, Page, chromium


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The real processes, and `probe`, which the page has never heard of."""
    limits = {"maxsingleinputsize": "30mb", "maxprocesses": 3, "parallelprocesses": 2}
    with Server(tmp_path_factory.mktemp("web"), "beside", **limits) as running:
        yield running


@pytest.fixture(scope="session")
def driver(tmp_path_factory):
    if not (BROWSER and DRIVER):
        pytest.skip("chromium and chromedriver are not both on the PATH")
    with chromium(tmp_path_factory.mktemp("profile")) as running:
        yield running


@pytest.fixture
def page(driver, server):
    page = Page(driver, server.root)
    yield page
    assert page.faults() == []


@pytest.fixture
def files(tmp_path):
    """The training and the test file of the river basin."""
    request = basin.request(tmp_path)
    return request["dataset_train"], request["dataset_test"]
