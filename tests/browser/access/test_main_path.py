"""From an example to a download by Tab and Enter alone: in Firefox, and in Chromium behind nginx."""

from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.support.browsing.access import PROJECTOR, enter, has_focus, shown, until
from tests.support.browsing.firefox import FIREFOX, firefox
from tests.support.browsing.nginx import NGINX, behind_nginx

BAR = ".st-key-term-bar"
GENES_TSV = ".st-key-annotated-genes-tsv button"


def address(page):
    return {
        name: value
        for name, [value] in parse_qs(urlsplit(page.evaluate("() => location.href")).query).items()
    }


def pick(page, selector, part):
    """Choose a row or a box, which keeps the focus through the redraw. Returns that part of the new address."""
    enter(page, selector)
    picked = page.evaluate("() => document.activeElement.dataset.pick")
    until(lambda: address(page).get(part) == picked, f"{part}={picked} in the address")
    shown(page, '[data-test-script-state="notRunning"]')
    assert page.evaluate("() => document.activeElement.dataset.pick")
    return picked


def walk_to_a_download(page, url):
    """`page` is Playwright's or Firefox's. The walk waits for the forest, each of whose stages redraws the page.

    Returns the number of genes that the download should have.
    """
    page.goto(url)
    enter(page, ".st-key-example-androgen button")
    shown(page, ".st-key-themes [data-pick]")
    shown(page, '[data-testid="stSidebar"]', "trees, seed")
    until(lambda: page.evaluate("""() => !document.querySelector('[class*="st-key-job-"]')"""), "the forest")
    enter(page, ".st-key-themes [data-pick]")
    shown(page, "h3[data-opened]:focus")
    enter(page, "main a", "Rankings")

    term = pick(page, ".st-key-table-ranking-left tr[data-pick]:not(.selected)", "term")
    shown(page, BAR, term)
    enter(page, f"{BAR} a", "Rules")

    pick(page, ".st-key-table-short-rules tr[data-pick]", "short")
    shown(page, ".st-key-flow svg", "chance")
    enter(page, f"{BAR} a", "GO context")

    shown(page, f'.diagram [data-pick="{term}"] .selected')
    other = pick(page, f'.diagram [data-pick]:not([data-pick="{term}"]):has([font-weight])', "term")
    shown(page, BAR, other)
    until(lambda: has_focus(page, f'.diagram [data-pick="{other}"]'), "the focus to be on the box")
    sentence = shown(page, "main p", "genes are in class")
    enter(page, GENES_TSV)
    return int(sentence.split()[3].replace(",", ""))


def walk_in_chromium(tab):
    with tab.page.expect_download() as download:
        n_genes = walk_to_a_download(tab.page, tab.server.url)
    assert len(pd.read_csv(download.value.path(), sep="\t")) == n_genes
    tab.settle()


@pytest.mark.skipif(not FIREFOX, reason="no Firefox on the PATH")
def test_in_firefox(server, tmp_path):
    with firefox(tmp_path, PROJECTOR) as page:
        n_genes = walk_to_a_download(page, server.url)
        [file] = until(lambda: [file for file in tmp_path.glob("*.tsv") if file.stat().st_size], "the file")
        assert len(pd.read_csv(file, sep="\t")) == n_genes


@pytest.mark.skipif(not NGINX, reason="nginx is not installed")
def test_behind_nginx_with_the_share_link_and_the_saved_list(server, new_tab, tmp_path):
    with behind_nginx(server, tmp_path) as proxy:
        tab = new_tab(proxy, **PROJECTOR)
        walk_in_chromium(tab)
        view = tab.selection
        link = tab.visit("Save and share").main.locator("code").inner_text()
        assert link.startswith(f"{proxy.url}/")
        tab.page.reload()
        expect(tab.rows("shelf")).to_have_attribute("data-pick", view["analysis"])

        other = new_tab(proxy)
        other.page.goto(link)
        expect(other.page.get_by_test_id("stSidebar")).to_contain_text("Shared with you")
        assert (other.selection["analysis"], other.selection["term"]) == (view["analysis"], view["term"])
        expect(other.visit("Save and share").rows("shelf")).to_have_count(0)

        file = server.shelves.find(view["analysis"])
        assert file.stat().st_size > 2**20  # more than nginx takes by default
        other.settle().page.locator("input[type=file]").set_input_files(file)
        expect(other.page).to_have_title("Findings · GO Forest")
        owners = other.wait_for_jobs().open("saved", key=server.shelves.owner_key()).rows("shelf")
        expect(owners.and_(other.page.locator(f'[data-pick="{view["analysis"]}"]'))).to_be_visible()
        assert all(url.startswith((proxy.url, "data:", "blob:")) for url in tab.requests + other.requests)
