"""From a pasted list to a figure and a table, as a new user would."""

from xml.etree import ElementTree

import pandas as pd
from playwright.sync_api import expect

from goforest.analysis import Analysis
from tests.support.gene_lists import GLYCOLYSIS, REPLICATION
from tests.support.samples import grouped_dataset

COUNT_CLICKS = "window.clicks = 0; addEventListener('pointerdown', () => window.clicks++, true)"


def test_six_clicks_lead_from_a_pasted_list_to_a_saved_figure_and_a_table_with_genes(new_tab):
    tab = new_tab(height=720)
    page = tab.page
    tab.context.grant_permissions(["clipboard-read", "clipboard-write"])
    tab.open().page.evaluate(COUNT_CLICKS)
    page.evaluate(
        "text => navigator.clipboard.writeText(text)", f"{GLYCOLYSIS} {REPLICATION}".replace(" ", "\n")
    )
    page.get_by_role("button", name="Load genes").click()
    tab.main.locator("textarea").click()
    page.keyboard.press("Control+V")
    page.get_by_role("button", name="Show the findings").click()
    theme = page.locator(".diagram [data-pick]").filter(has_text="ALDOA").first
    expect(theme).to_be_in_viewport()
    with page.expect_download() as figure:
        page.get_by_role("button", name="SVG").click()
    with page.expect_download() as table:
        page.locator(".st-key-findings-tsv button").click()
    assert 0 < page.evaluate("window.clicks") <= 6

    assert figure.value.suggested_filename.endswith("_themes.svg")
    assert "ALDOA" in "".join(ElementTree.parse(figure.value.path()).getroot().itertext())
    assert table.value.suggested_filename == "findings.tsv"
    members = pd.read_csv(table.value.path(), sep="\t")["members"].str.split(";")
    for planted in (GLYCOLYSIS, REPLICATION):
        assert max(len(set(genes) & set(planted.split())) for genes in members) >= 10

    theme.click()
    expect(tab.rows("theme-genes").first).to_be_in_viewport()
    assert tab.selection["term"] == theme.get_attribute("data-pick").split()[-1]
    assert tab.download(page.get_by_role("button", name="PNG")).startswith(b"\x89PNG")
    page.get_by_role("link", name="See it in Rules").click()
    expect(page).to_have_title("Rules · GO Forest")


def test_tab_and_enter_open_a_theme_from_the_grid_and_a_reload_keeps_it(new_tab):
    tab = new_tab(height=720)
    page = tab.open("findings", analysis=tab.add(Analysis.of(grouped_dataset()))).page
    dot = page.locator(".diagram [data-opens]").first
    expect(dot).to_be_visible()
    for _ in range(60):
        page.keyboard.press("Tab")
        if dot.evaluate("dot => dot === document.activeElement"):
            break
    expect(dot).to_be_focused()
    page.keyboard.press("Enter")
    expect(tab.rows("theme-genes").first).to_be_in_viewport()
    genes = tab.rows("theme-genes").all_inner_texts()
    page.reload()
    expect(tab.rows("theme-genes")).to_have_text(genes, use_inner_text=True)
