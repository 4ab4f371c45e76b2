"""The dashboard in a real browser, on an example with the default settings.

    python -m benchmarks.dashboard [clicks] [first-run] [crowd] [--example androgen]

A click's time runs from the click until the server has finished and the browser has drawn the new content.
The browser runs on the same machine. `crowd` reads the server's memory from /proc, so it needs Linux.
"""

import os
import re
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
import pandas as pd
from playwright.sync_api import expect, sync_playwright

from goforest.analysis import Analysis, load_analysis, train
from goforest.data import EXAMPLES, load_example
from tests.support.browsing.browser import CHROMIUM, CHROMIUM_FLAGS, Server, Tab

TIME_CLICK = """async (target, shown) => {
  const frame = () => new Promise(requestAnimationFrame);
  const state = () => document.querySelector("[data-test-script-state]").dataset.testScriptState;
  const title = document.title;  // a very quick page is never seen running, but its title changes
  let ran = false;
  const watcher = new MutationObserver(() => (ran ||= state() === "running"));
  watcher.observe(document.body, { subtree: true, attributes: true });
  const start = performance.now();
  target.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
  while (!(ran || document.title !== title) || state() !== "notRunning" || !document.querySelector(shown)) {
    if (performance.now() - start > 20000) throw new Error(`${target.textContent} did not lead to ${shown}`);
    await frame();
  }
  await frame();
  watcher.disconnect();
  return (performance.now() - start) / 1000;
}"""
READING = 2000  # milliseconds in which a reader takes in the first page
PLOT = ".js-plotly-plot .scatterlayer path"
# What must be on screen for a page to count as drawn.
SHOWN = {
    "Findings": ".st-key-findings svg [data-pick]",
    "Rankings": ".st-key-table-ranking-right tbody tr",
    "Rules": ".st-key-flow svg, .st-key-table-path tbody tr",
    "GO context": ".diagram svg",
    "Genes": ".st-key-table-gene-terms tbody tr",
    "Train": PLOT,
    "Performance": PLOT,
    "Significance": "main h1",
    "Calibration": "main h1",
    "Data": "main h1",
    "Save and share": ".st-key-table-shelf tbody tr",
    "Start": ".st-key-table-shelf tbody tr",
}
TABS = {
    "Findings": {
        "Gene network": PLOT,
        "Heat map": ".js-plotly-plot .barlayer path",
        "Themes": SHOWN["Findings"],
    },
    "Rankings": {"Dot plots": PLOT, "Rank against rank": PLOT, "Tables": SHOWN["Rankings"]},
}
PICKED = {
    "Findings": ("theme", SHOWN["Findings"]),
    "Rankings": ("term", "tbody tr[data-pick]"),
    "Rules": ("rule", "tbody tr[data-pick]"),
    "GO context": ("term", ".diagram [data-pick]"),
    "Genes": ("gene", "tbody tr[data-pick]"),
}


@contextmanager
def serving(**environment: str) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        server = Server(folder, **environment)
        try:
            yield server
        finally:
            server.kill()
        assert "Traceback" not in server.log, server.log


def until_shown(tab: Tab, title: str) -> None:
    tab.page.wait_for_function("(shown) => document.querySelector(shown)", arg=SHOWN[title])


def run_example(tab: Tab, example: str, start: float) -> None:
    """Press an example's button, and go to Rankings as soon as there are findings."""
    tab.page.locator(f".st-key-example-{example} button").click()
    until_shown(tab, "Findings")
    print(f"  Findings: {time.perf_counter() - start:.2f} s")
    tab.page.locator(".st-key-navigation").get_by_role("link", name="Rankings").click()
    until_shown(tab, "Rankings")
    print(f"  First rankings: {time.perf_counter() - start:.1f} s")


def click_around(tab: Tab) -> dict[str, list[float]]:
    """The seconds that each kind of click takes, on three rounds through the pages."""
    times: dict[str, list[float]] = defaultdict(list)
    menu = tab.page.locator(".st-key-navigation")

    def timed(kind: str, target: Any, shown: str) -> None:
        times[kind].append(target.evaluate(TIME_CLICK, shown))
        tab.settle()

    tab.visit("Start")
    for turn in range(3):
        for title, shown in SHOWN.items():
            timed(f"page: {title}", menu.locator("a").filter(has_text=title), shown)
            other_classes = tab.main.get_by_role("radio", checked=False)
            if title == "Rankings" and other_classes.count():
                timed("class", other_classes.first, shown)
            if title in PICKED:
                kind, rows = PICKED[title]
                for row in (2 * turn + 1, 2 * turn + 2):
                    timed(kind, tab.main.locator(rows).nth(row % tab.main.locator(rows).count()), shown)
            for name, drawn in TABS.get(title, {}).items():
                timed(
                    "tab",
                    tab.page.get_by_role("tab", name=name).or_(tab.page.get_by_role("radio", name=name)),
                    drawn,
                )
    return times


def clicks(browser: Any, example: str) -> None:
    with serving() as server:
        tab = Tab(browser, server).open()
        tab.page.wait_for_timeout(READING)
        print("From the click on the example:")
        run_example(tab, example, start := time.perf_counter())
        tab.wait_for_jobs()
        print(f"  The finished forest: {time.perf_counter() - start:.1f} s")
        times = click_around(tab)
        times["all"] = [seconds for some in times.values() for seconds in some]
        rows = {kind: (len(some), statistics.median(some), max(some)) for kind, some in times.items()}
        print(pd.DataFrame(rows, ["clicks", "median", "worst"]).T.round(2).to_string())

        tab.page.goto("about:blank")
        server.kill()
        server.start()
        tab.open().page.wait_for_timeout(READING)
        start = time.perf_counter()
        tab.rows("shelf").click()
        until_shown(tab, "Findings")
        print(f"Reopening after a restart: {time.perf_counter() - start:.1f} s")


def first_run(browser: Any, example: str) -> None:
    """With nothing compiled, and a click as soon as there is a button."""
    with tempfile.TemporaryDirectory() as cache:
        start = time.perf_counter()
        with serving(NUMBA_CACHE_DIR=cache) as server:
            tab = Tab(browser, server).open()
            print(f"From the first ever start:\n  The first page: {time.perf_counter() - start:.1f} s")
            run_example(tab, example, start)


def crowd(browser: Any, example: str, users: int = 5, rounds: int = 10) -> None:
    """Users train and browse at once. Each saved forest is checked against one grown here with that user's seed."""
    untrained = Analysis.of(load_example(example))
    with serving() as server:
        tabs = [Tab(browser, server).open("train", analysis=server.add(untrained)) for _ in range(users)]
        made = {}
        for turn in range(rounds):
            for user, tab in enumerate(tabs):
                if not tab.page.get_by_role("spinbutton", name="Seed").is_visible():
                    tab.page.get_by_text("Details", exact=True).click()
                tab.settle().page.get_by_role("spinbutton", name="Seed").fill(str(100 * turn + user + 1))
                tab.page.keyboard.press("Enter")
                tab.settle()
            for tab in tabs:
                tab.page.locator(".st-key-train button").click()
            for tab in tabs:
                until_shown(tab.settle().visit("Rankings"), "Rankings")
                tab.open("rankings", analysis=tab.selection["analysis"], **{"all-terms": "yes"})
            for user, tab in enumerate(tabs):
                tab.wait_for_jobs()
                expect(tab.page.get_by_test_id("stSidebar")).to_contain_text(
                    re.compile(rf"trees.*seed {100 * turn + user + 1}$")
                )
                made[100 * turn + user + 1] = (
                    tab.selection["analysis"],
                    tab.rows("ranking-left").evaluate_all("rows => rows.map(row => row.dataset.pick)"),
                )
                tab.visit("Rules").visit("Train")
            resident = int(Path(f"/proc/{server.process.pid}/statm").read_text().split()[1]) * os.sysconf(
                "SC_PAGE_SIZE"
            )
            print(f"{len(made)} analyses: the server holds {resident / 2**30:.2f} GB", flush=True)
        for seed, (analysis_id, shown) in list(made.items())[-users:]:
            saved = load_analysis(next(server.folder.glob(f"*/{analysis_id}.goforest")))
            again = train(Analysis(untrained.prepared, saved.settings)).rankings
            assert saved.settings.seed == seed and again.equals(saved.rankings)
            assert any(rows["term"].head(20).tolist() == shown for _, rows in again.groupby("class"))
        print(f"The last {users} analyses, on screen and on disk, equal forests grown alone.")


PARTS = {"clicks": clicks, "first-run": first_run, "crowd": crowd}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--example", default="paper", type=click.Choice(list(EXAMPLES)))
def main(parts: tuple[str, ...], example: str) -> None:
    load_example(example)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=CHROMIUM_FLAGS)
        for part in parts or PARTS:
            PARTS[part](browser, example)


if __name__ == "__main__":
    main()
