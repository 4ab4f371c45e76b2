"""The Significance and Calibration pages, in a real browser."""

import io
import re

import pandas as pd
from playwright.sync_api import expect

from goforest.analysis import Analysis
from goforest.data import load_dataset
from goforest.forest.settings import ForestSettings
from tests.support.outcomes import go_dataset, planted

ODD_NAME = "<b>*x0*</b> %{y} :smile:"


def table_analysis(folder):
    X, y = planted("numbers", n_rows=80)
    X.rename(columns={"x0": ODD_NAME}).assign(y=y).to_csv(folder / "table.csv", index=False)
    return Analysis.of(load_dataset(matrix=folder / "table.csv", outcome="y"))


def choose(tab, label):
    tab.page.get_by_role("combobox", name="Test").click()
    tab.page.get_by_role("option", name=re.compile(f"· {re.escape(label)}$")).click()
    tab.settle()


def test_a_table_is_tested_by_xforest_and_each_test_keeps_its_result(tab, server, tmp_path):
    tab.open("significance", analysis=server.add(table_analysis(tmp_path)))
    expect(tab.main).to_contain_text("one forest of 5,000 trees")
    expect(tab.main).to_contain_text("smallest p-value that it can reach is 0.002 (0.0099 for some features)")
    expect(tab.main).to_contain_text("When to take it: For most ordinary tables.")
    tab.page.get_by_role("button", name="Run the test").click()
    expect(tab.main).to_contain_text("of 6 features pass an FDR of 5%")
    expect(tab.rows("significance").filter(has_text=ODD_NAME).locator(".passes")).to_have_count(1)
    expect(tab.page.locator(".ytick").filter(has_text=ODD_NAME)).to_have_count(1)
    table = pd.read_csv(io.BytesIO(tab.download(tab.page.get_by_role("button", name="TSV"))), sep="\t")
    assert set(table["term"][:2]) == {ODD_NAME, "x1"}

    choose(tab, "PIMP")
    expect(tab.main).to_contain_text("Here to show what goes wrong")
    expect(tab.rows("significance")).to_have_count(0)
    choose(tab, "xForest (recommended)")
    expect(tab.rows("significance")).to_have_count(6)


def test_genes_with_a_numeric_outcome_get_the_decoy_test(tab, server, tmp_path):
    analysis = Analysis.of(go_dataset(tmp_path, "numbers"), ForestSettings(trees=100))
    tab.open("significance", analysis=server.add(analysis))
    tab.page.get_by_role("button", name="Run the test").click()
    expect(tab.main).to_contain_text("1 of 120 terms passes")
    tab.rows("significance").first.click()
    expect(tab.page.locator("tr.selected")).to_contain_text("T0")
    expect(tab.page).to_have_url(re.compile("term=T0$"))


def test_a_test_that_cannot_finish_is_refused_before_it_starts(tab, server, tmp_path):
    tab.open("significance", analysis=server.add(Analysis.of(go_dataset(tmp_path, "classes"))))
    choose(tab, "Hapfelmeier-Ulm")
    tab.page.get_by_role("button", name="Settings").click()
    tab.page.get_by_role("spinbutton", name="Trees").fill("100000")
    tab.page.keyboard.press("Enter")
    expect(tab.main).to_contain_text("Decoy test suits these data")
    before = tab.selection
    tab.page.get_by_role("button", name="Run the test").click()
    assert tab.settle().selection == before
    expect(tab.page.locator('[class*="st-key-job-"]')).to_have_count(0)


def test_calibration_shows_error_power_and_histograms(tab, server, tmp_path):
    tab.open("calibration", analysis=server.add(table_analysis(tmp_path)))
    tab.page.get_by_role("button", name="Settings").click()
    tab.page.get_by_role("spinbutton", name="Replicates").fill("3")
    tab.page.keyboard.press("Enter")
    expect(tab.main).to_contain_text("3 replicates of each scenario")
    tab.page.keyboard.press("Escape")
    tab.page.get_by_role("button", name="Run the simulation").click()
    expect(tab.page.locator(".js-plotly-plot")).to_have_count(3)
    expect(tab.rows("calibration").first).to_contain_text("No signalxForest018")
    tab.settle()
