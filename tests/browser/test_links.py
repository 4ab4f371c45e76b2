"""A link is the view: after any change, Back, Forward, a second browser and a reload agree with it."""

import os
import re
from pathlib import Path
from random import Random

import pytest
from playwright.sync_api import expect

from components.shell.navigation import PAGES
from tests.support.browsing.browser import Tab
from tests.support.browsing.views import change_view, expect_view, view_of
from tests.support.samples import grouped_dataset, trained

CHANGES = int(os.environ.get("GOFOREST_CHANGES", "2"))  # on each page; more make a longer search
SEED = os.environ.get("GOFOREST_SEED", "0")
FORMS = {"data", "train"}  # these pages are forms, and have no view to send
WITH_RESULTS = {"performance", "significance", "calibration"}


@pytest.fixture(scope="module")
def analyses(server):
    every_result = Path(__file__).parents[1] / "pages" / "every-result.goforest"
    return server.add(trained(grouped_dataset, 60)), server.add(every_result)


def place(tab):
    """The address, and the keys of the history's entries up to its own."""
    entries = "navigation.entries().slice(0, navigation.currentEntry.index + 1).map((entry) => entry.key)"
    return tab.page.evaluate(f"[location.href, {entries}]")


@pytest.fixture(scope="module")
def tabs(browser, server):
    """Two users' browsers. They serve for all pages, so that each fetches the dashboard's scripts only once."""
    tabs = Tab(browser, server), Tab(browser, server)
    yield tabs
    for tab in tabs:
        tab.context.close()


@pytest.mark.parametrize("name", [name for name in PAGES if name not in FORMS])
def test_random_changes_of_view_are_all_in_the_address(tabs, analyses, name):
    (tab, other), random = tabs, Random(f"{name} {SEED}")
    tab.open("" if name == "start" else name, analysis=analyses[name in WITH_RESULTS])
    title, n_changes = tab.page.title(), 0
    for _ in range(4 * CHANGES):
        before, (address_before, history) = view_of(tab), place(tab)
        used = change_view(tab, random)
        after, (address, new_history) = view_of(tab), place(tab)
        told = f"{used} led from {address_before} to {address}"
        if address == address_before:
            assert after == before, f"The view changed, but not the address: {told}"
            continue
        assert new_history[-2] == history[-1], f"One action should be one entry of the history: {told}"
        other.page.goto(address)
        tab.page.go_back()
        expect_view(tab, before, f"Back: {told}")
        tab.page.go_forward()
        expect_view(tab, after, f"Forward: {told}")
        tab.page.reload()
        expect_view(other, after, f"A second browser: {told}")
        expect_view(tab, after, f"A reload: {told}")
        assert not tab.main.get_by_text("link_off").count(), f"The page disowns its own address: {told}"
        if tab.page.title() != title:
            tab.page.go_back()
            expect_view(tab, before, f"Back after a reload: {told}")
        print(told)  # a failure then shows the way to it
        if (n_changes := n_changes + 1) == CHANGES:
            break
    assert n_changes or name in ("start", "saved"), "No control was found on the page."


def test_a_search_typed_just_before_a_click_counts_follows_and_goes_back(tabs, analyses):
    tab, search = tabs[0], tabs[0].page.get_by_label("Search terms")
    tab.open("rankings", analysis=analyses[0])
    search.press_sequentially("process 20")
    tab.page.get_by_role("tab", name="Dot plots").click()
    expect(tab.page).to_have_url(re.compile(r"search=process\+20&view=dot-plots"))
    tab.settle().visit("GO context")
    expect(search).to_have_value("process 20")
    search.fill("")
    search.press("Enter")
    expect(tab.page).not_to_have_url(re.compile("search"))
    tab.settle().page.go_back()
    expect(search).to_have_value("process 20")
