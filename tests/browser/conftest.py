import pytest
from playwright.sync_api import sync_playwright

from tests.support.browsing.browser import CHROMIUM, CHROMIUM_FLAGS, Server, Tab


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        pytest.skip("no Chromium on the PATH; install it, or name it in GOFOREST_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=CHROMIUM_FLAGS)


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    running = Server(tmp_path_factory.mktemp("analyses"))
    yield running
    running.kill()
    assert "Traceback" not in running.log, running.log[-3000:]


@pytest.fixture
def new_tab(browser, server):
    """Opens another user's browser, on the common server or on the one given."""
    tabs = []

    def open_one(on=server, **options):
        tabs.append(Tab(browser, on, **options))
        return tabs[-1]

    yield open_one
    for one in tabs:
        one.context.close()


@pytest.fixture
def tab(new_tab):
    return new_tab()


@pytest.fixture
def new_server(browser, tmp_path):
    """Starts a server for this test alone, with these environment variables."""
    servers = []

    def start_one(folder="analyses", **environment):
        servers.append(Server(tmp_path / folder, **environment))
        return servers[-1]

    yield start_one
    for one in servers:
        one.kill()
    for one in servers:
        assert "Traceback" not in one.log, one.log[-3000:]
