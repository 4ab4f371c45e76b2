"""The dashboard in a real browser, on the paper's data with 9,000 trees.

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
from goforest.data import load_example
from tests.support.browser import CHROMIUM, CHROMIUM_FLAGS, Server, Tab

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
SHOWN = {
    "Rankings": ".st-key-table-ranking-right tbody tr",
    "Rules": ".st-key-table-path tbody tr",
    "GO context": ".diagram svg",
    "Genes": ".st-key-table-gene-terms tbody tr",
    "Train": ".js-plotly-plot .scatterlayer path",
    "Performance": ".js-plotly-plot .scatterlayer path",
    "Significance": ".js-plotly-plot .scatterlayer path",
    "Calibration": "main h1",
    "Data": "main h1",
    "Save and share": ".st-key-table-shelf tbody tr",
    "Start": ".st-key-table-shelf tbody tr",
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


def first_rankings(tab: Tab, example: str) -> float:
    start = time.perf_counter()
    tab.page.locator(f".st-key-example-{example} button").click()
    tab.page.wait_for_function(f"document.querySelector('{SHOWN['Rankings']}')")
    return time.perf_counter() - start


def clicks(browser: Any, example: str) -> None:
    times: dict[str, list[float]] = defaultdict(list)
    with serving() as server:
        tab = Tab(browser, server).open()
        tab.page.wait_for_timeout(2000)  # the reader takes in the first page
        start = time.perf_counter()
        print(f"First rankings: {first_rankings(tab, example):.1f} s")
        expect(tab.main).not_to_contain_text("Provisional")
        print(f"All 9,000 trees: {time.perf_counter() - start:.1f} s")
        tab.wait_for_jobs()
        print(f"With the decoy test: {time.perf_counter() - start:.1f} s")

        def timed(kind: str, target: Any, shown: str) -> None:
            times[kind].append(target.evaluate(TIME_CLICK, shown))
            tab.settle()

        def visit(title: str) -> None:
            timed(
                f"page: {title}",
                tab.page.locator(".st-key-navigation").get_by_role("link", name=title),
                SHOWN[title],
            )

        tab.visit("Start")
        for turn in range(3):
            for title in ("Rankings", "Rules", "GO context", "Genes"):
                visit(title)
                if title == "Rankings":
                    timed("class", tab.main.get_by_role("radio").nth((turn + 1) % 3), SHOWN[title])
                    for side in ("left", "right"):  # the right side's terms are broad, with the most rules
                        timed("term", tab.rows(f"ranking-{side}").nth(turn + 1), SHOWN[title])
                    for view in ("Dot plots", "Rank against rank", "Across classes", "Tables"):
                        timed(
                            "view",
                            tab.page.get_by_role("tab", name=view),
                            SHOWN[title] if view == "Tables" else ".js-plotly-plot .point",
                        )
                elif title == "Rules":
                    for row in (1, 2, 3):
                        timed("rule", tab.rows("rule-groups").nth(row), SHOWN[title])
                elif title == "GO context":
                    for box in (2, 12):
                        timed("term", tab.page.locator(".diagram [data-pick]").nth(box), SHOWN[title])
                else:
                    timed("gene", tab.main.locator("tbody tr").nth(turn + 1), SHOWN[title])
            for title in list(SHOWN)[4:]:
                visit(title)
        table = pd.DataFrame(
            {
                kind: (len(s), statistics.median(s), max(s))
                for kind, s in (times | {"all": [s for some in times.values() for s in some]}).items()
            },
            ["clicks", "median", "worst"],
        )
        print(table.T.round(2).to_string())

        tab.page.goto("about:blank")
        server.kill()
        server.start()
        tab.open().page.wait_for_timeout(2000)
        start = time.perf_counter()
        tab.rows("shelf").click()
        tab.page.wait_for_function(f"document.querySelector('{SHOWN['Rankings']}')")
        print(f"Reopening after a restart: {time.perf_counter() - start:.1f} s")


def first_run(browser: Any, example: str) -> None:
    """With nothing compiled, and a click as soon as there is a button."""
    with tempfile.TemporaryDirectory() as cache:
        start = time.perf_counter()
        with serving(NUMBA_CACHE_DIR=cache) as server:
            tab = Tab(browser, server).open()
            page = time.perf_counter() - start
            print(
                f"First ever run: the first page after {page:.1f} s, rankings after "
                f"{page + first_rankings(tab, example):.1f} s"
            )


def crowd(browser: Any, example: str, users: int = 5, rounds: int = 10) -> None:
    """Users train and browse at once. Each saved forest is checked against one grown here with that user's seed."""
    untrained = Analysis.of(load_example(example))
    with serving() as server:
        tabs = [Tab(browser, server).open("train", analysis=server.add(untrained)) for _ in range(users)]
        made = {}
        for turn in range(rounds):
            for user, tab in enumerate(tabs):
                tab.page.get_by_text("Details", exact=True).click()
                if turn == 0:
                    tab.page.get_by_text("Then test the terms against chance").click()
                tab.settle().page.get_by_role("spinbutton", name="Seed").fill(str(100 * turn + user + 1))
                tab.page.keyboard.press("Enter")
                tab.settle()
            for tab in tabs:
                tab.page.locator(".st-key-train button").click()
            for tab in tabs:
                expect(tab.settle().visit("Rankings").rows("ranking-left")).to_have_count(20)
            for user, tab in enumerate(tabs):
                tab.wait_for_jobs()
                expect(tab.page.get_by_test_id("stSidebar")).to_contain_text(
                    re.compile(rf"9,000 trees.*seed {100 * turn + user + 1}$")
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
@click.option("--example", default="paper", type=click.Choice(["paper", "androgen"]))
def main(parts: tuple[str, ...], example: str) -> None:
    load_example(example)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=CHROMIUM_FLAGS)
        for part in parts or PARTS:
            PARTS[part](browser, example)


if __name__ == "__main__":
    main()
