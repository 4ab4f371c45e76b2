"""Inputs with several comparisons, on the Data page."""

from playwright.sync_api import expect

from goforest.data import EXAMPLES
from tests.support.steps import click, report, upload


def test_each_cluster_of_a_marker_table_has_its_report(tab):
    click(tab.open("data"), "Table or DE result")
    upload(tab, "labels", EXAMPLES["pbmc3k"].file)
    expect(tab.rows("input-groups")).to_have_count(9)
    expect(tab.main.get_by_role("spinbutton", name="Log2 fold change of at least")).to_have_value("0.25")
    tab.rows("input-groups").nth(3).click()
    tab.rows("input-groups").nth(8).click()
    expect(report(tab).get_by_role("heading", name="Group 8")).to_be_visible()
    expect(tab.rows("class-counts").filter(has_text="up")).to_contain_text("353")
