"""A real server, and a real browser tab on it."""

import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit

from playwright.sync_api import expect

ROOT = Path(__file__).resolve().parents[3]
CHROMIUM = os.environ.get("GOFOREST_CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
]
PATIENCE = 120_000  # milliseconds; only a failing test waits this long, so it suits a busy machine
expect.set_options(timeout=PATIENCE)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for_port(port, process):
    """Whether the process comes to listen there, or ends first."""
    while process.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return True
        time.sleep(0.05)
    return False


class Server:
    """`streamlit run app.py` on a free port, keeping its analyses in a folder."""

    def __init__(self, folder, **environment):
        self.folder, self.environment = Path(folder), environment
        self.port = free_port()
        self.url = f"http://localhost:{self.port}"
        self.start()

    def start(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        command = [
            sys.executable,
            "-m",
            "streamlit",
            "run",
            "app.py",
            f"--server.port={self.port}",
            "--server.headless=true",
        ]
        environment = os.environ | {"GOFOREST_ANALYSES": str(self.folder)} | self.environment
        with (self.folder / "server.log").open("a") as log:
            self.process = subprocess.Popen(command, cwd=ROOT, env=environment, stdout=log, stderr=log)
        if not wait_for_port(self.port, self.process):
            raise RuntimeError(self.log)

    def kill(self):
        self.process.kill()
        self.process.wait()

    @property
    def log(self):
        return (self.folder / "server.log").read_text()

    @property
    def shelves(self):
        from goforest.server.shelves import Shelves

        return Shelves(self.folder)

    def add(self, analysis, key=None):
        """Put an Analysis, or a copy of a saved one, on this key's shelf, else on the owner's. Returns its ID."""
        from goforest.analysis import save_analysis

        path = self.shelves.new_path(key or self.shelves.owner_key())
        shutil.copy(analysis, path) if isinstance(analysis, str | Path) else save_analysis(analysis, path)
        return path.stem


class Tab:
    """One user's browser. `page` is Playwright's."""

    def __init__(self, browser, server, width=1280, height=900, dark=False):
        self.server = server
        self.context = browser.new_context(
            viewport={"width": width, "height": height}, color_scheme="dark" if dark else "light"
        )
        self.page = self.context.new_page()
        self.page.set_default_timeout(PATIENCE)
        self.errors, self.requests = [], []
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("request", lambda request: self.requests.append(request.url))

    def open(self, name="", **selection):
        self.page.goto(f"{self.server.url}/{name}?{urlencode(selection)}")
        expect(self.page.locator("h1")).to_be_visible()
        return self.settle()

    def add(self, analysis):
        """Put an analysis on the server as this browser's own. Returns its ID."""
        name = f"goforest_key_{self.server.shelves.id[:12]}"
        while not (keys := [cookie["value"] for cookie in self.context.cookies() if cookie["name"] == name]):
            self.open("saved")
        return self.server.add(analysis, keys[0])

    def visit(self, title):
        """Go to a page through the menu."""
        menu = self.page.locator(".st-key-navigation")
        link = menu.get_by_role("link", name=title)
        expect(menu.get_by_role("link", name="Save and share")).to_be_visible()
        if not link.is_visible():
            menu.locator("summary").click()
        link.click()
        expect(self.page).to_have_title(f"{title} · GO Forest")
        return self.settle()

    def settle(self):
        """Wait until the page is drawn, and check that nothing has failed."""
        self.page.wait_for_timeout(150)
        self.page.wait_for_function(
            """() => document.querySelector('[data-test-script-state="notRunning"]')
                && !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]')"""
        )
        assert self.page.get_by_test_id("stException").count() == 0, self.server.log[-3000:]
        assert not self.errors
        return self

    def wait_for_jobs(self):
        expect(self.page.locator('[class*="st-key-job-"]')).to_have_count(0, timeout=300_000)
        return self.settle()

    def choose(self, key, option):
        """Pick an option in the select box with this key."""
        self.page.locator(f".st-key-{key} input").click()
        self.page.get_by_role("option", name=option, exact=True).click()
        return self.settle()

    def rows(self, table):
        """The rows of the table with this key."""
        return self.page.locator(f".st-key-table-{table} tbody tr")

    def download(self, locator):
        with self.page.expect_download() as download:
            locator.click()
        return Path(download.value.path()).read_bytes()

    @property
    def main(self):
        return self.page.get_by_test_id("stMain").or_(
            self.page.get_by_test_id("stAppScrollToBottomContainer")
        )

    @property
    def selection(self):
        return {
            part: values[0]
            for part, values in parse_qs(urlsplit(self.page.evaluate("location.href")).query).items()
        }
