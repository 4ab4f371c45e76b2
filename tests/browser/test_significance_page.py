"""What the Significance page draws, and clicks on its table."""

import io
import re

import pandas as pd
from playwright.sync_api import expect

from goforest.analysis import Analysis
from goforest.forest.settings import ForestSettings
from tests.support.outcomes import ODD_NAME, go_dataset, oddly_named_table


def test_a_features_odd_name_stays_text_in_the_figure_and_the_download(tab, server):
    tab.open("significance", analysis=server.add(Analysis.of(oddly_named_table())))
    tab.page.get_by_role("button", name="Run the test").click()
    expect(tab.rows("significance").filter(has_text=ODD_NAME).locator(".passes")).to_have_count(1)
    expect(tab.page.locator(".ytick").filter(has_text=ODD_NAME)).to_have_count(1)
    table = pd.read_csv(io.BytesIO(tab.download(tab.page.get_by_role("button", name="TSV"))), sep="\t")
    assert set(table["term"][:2]) == {ODD_NAME, "x1"}


def test_genes_with_a_numeric_outcome_can_have_the_decoy_test(tab, server, tmp_path):
    analysis = Analysis.of(go_dataset(tmp_path, "numbers"), ForestSettings(trees=100))
    tab.open("significance", analysis=server.add(analysis), test="decoy")
    tab.page.get_by_role("button", name="Run the test").click()
    expect(tab.main).to_contain_text("1 of 120 terms passes")
    tab.rows("significance").first.click()
    expect(tab.page.locator("tr.selected")).to_contain_text("T0")
    expect(tab.page).to_have_url(re.compile("term=T0&"))
