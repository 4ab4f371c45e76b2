"""Switching between groups while their forests grow."""

from playwright.sync_api import expect

from goforest.analysis import Analysis
from goforest.forest.settings import ForestSettings
from tests.support.browsing.steps import saved
from tests.support.samples import grouped_dataset


def test_hasty_switches_while_forests_grow_end_on_the_last_group(tab, server):
    tab.open("train", analysis=tab.add(Analysis.of(grouped_dataset(), ForestSettings(4000))))
    tab.page.locator(".st-key-train button").click()
    box = tab.visit("Rankings").page.locator(".st-key-group input")
    for name in ("skin", "lung", "liver", "skin", "lung"):
        box.click()
        tab.page.get_by_role("option", name=name).click()
    expect(tab.rows("ranking-left").nth(1)).to_contain_text("GO:0000030")
    assert (tab.wait_for_jobs().selection["group"], box.input_value()) == ("lung", "lung")
    assert [group.n_trees for group in saved(server, tab).groups.values()] == [4000] * 3
