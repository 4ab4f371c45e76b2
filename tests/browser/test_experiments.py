"""Everyday experiments, each from its upload to a downloaded report."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from goforest.data import EXAMPLES, load_example
from tests.support.browsing.steps import click, paste, report, train, upload
from tests.support.gene_lists import GLYCOLYSIS, REPLICATION

SMALLEST_TEXT = """svg => Math.min(...[...svg.querySelectorAll("text")].map(
    text => parseFloat(getComputedStyle(text).fontSize) * svg.getScreenCTM().a))"""


def upload_table(new_tab, file, **options):
    return upload(new_tab(height=720, **options).open("data"), file)


def show_findings(tab):
    """The page's first figure. The full forest is stopped, since it would slow all that follows."""
    tab.page.get_by_role("button", name="Show the findings").click()
    figure = tab.page.locator(".diagram svg").first
    expect(figure).to_be_in_viewport()
    tab.page.get_by_role("button", name="Cancel").evaluate_all("all => all.forEach(one => one.click())")
    tab.wait_for_jobs()
    assert figure.evaluate(SMALLEST_TEXT) >= 12
    return figure


def open_report(tab, folder):
    """Grow a small forest, and open the downloaded report."""
    train(tab.visit("Train"), 20)
    expect(tab.page.locator(".current")).to_contain_text("20 trees")
    tab.wait_for_jobs().visit("Save and share")
    file = folder / "report.html"
    file.write_bytes(tab.download(tab.page.get_by_role("button", name="Report")))
    tab.page.goto(file.as_uri())
    expect(tab.page.locator(".diagram svg").first).to_be_in_viewport()
    tab.page.locator(".chart").last.scroll_into_view_if_needed()
    expect(tab.page.locator(".chart").last.locator(".main-svg").first).to_be_visible()
    assert not tab.errors
    return tab.page.locator("body")


def dot(figure, group, term):
    return figure.locator("[data-opens]").filter(has_text=f"{group}, up: {term}")


def test_a_mouse_deseq2_table(new_tab, tmp_path):
    tab = upload_table(new_tab, EXAMPLES["mammary"].file)
    figure = show_findings(tab)
    expect(figure).to_contain_text("sterol biosynthetic process")
    expect(figure).to_contain_text("mouse GO annotations, 2021")
    expect(open_report(tab, tmp_path).locator(".diagram").first).to_contain_text(
        "sterol biosynthetic process"
    )


def test_a_seurat_marker_table(new_tab, tmp_path):
    tab = upload_table(new_tab, EXAMPLES["pbmc3k"].file)
    grid = show_findings(tab)
    telling = {
        "0": "T cell differentiation",
        "3": "B cell activation",
        "6": "cytolytic granule",
        "7": "MHC class II",
        "8": "platelet alpha granule",
    }
    for group, term in telling.items():
        expect(dot(grid, group, term)).to_have_count(1)
    dot(grid, "3", telling["3"]).click()
    dot(grid, "8", telling["8"]).click()
    expect(tab.page.get_by_role("heading", name=telling["8"])).to_be_in_viewport()
    assert tab.settle().selection["group"] == "8"
    grid.locator("text").get_by_text("6", exact=True).click()
    expect(tab.page.get_by_role("heading", name="Group 6")).to_be_in_viewport()
    expect(tab.page.locator(".diagram").last).to_contain_text("GZMB")
    assert b"cytolytic granule" in tab.download(tab.page.get_by_role("button", name="SVG").first)
    page = open_report(tab, tmp_path)
    dot(page, "3", telling["3"]).click()
    expect(page.get_by_role("heading", name="Group 3 · Findings")).to_be_in_viewport()


def test_stacked_contrasts(new_tab, shared, tmp_path):
    tab = upload_table(new_tab, shared.parent / "cases" / "contrasts_stacked.csv")
    expect(show_findings(tab).locator("[data-pick]:not([data-opens])")).to_have_count(2)
    page = open_report(tab, tmp_path)
    expect(page.locator('section[data-group="B"]').first).to_contain_text("up (30), down (90)")


def test_a_workbook_with_a_sheet_for_each_tissue(new_tab, shared, tmp_path):
    tab = upload_table(new_tab, shared / "labels" / "palmer_TablesS3-S6_Overexpressed.xlsx", dark=True)
    grid = show_findings(tab)
    expect(grid.locator("[data-pick]:not([data-opens])")).to_have_count(4)
    n_dots = grid.locator("[data-opens]").count()
    assert open_report(tab, tmp_path).locator("[data-opens]").count() == n_dots > 0


def expect_planted_ends(page):
    expect(page).to_contain_text("every gene's rank and no threshold")
    for end, first_gene in {"high": "PGK1", "low": "MCM2"}.items():
        genes = page.locator(f'[data-pick^="{end} "]').first.locator("tspan")
        expect(genes.first).to_have_text(first_gene)
    expect(page).to_contain_text("PGK1 9.25")


def test_a_ranked_list(new_tab, tmp_path):
    symbols = load_example("androgen").genes["symbol"][::4]
    genes = sorted({*symbols, *GLYCOLYSIS.split(), *REPLICATION.split()} - {""})
    scores = pd.Series(np.random.default_rng(0).normal(size=len(genes)), genes)
    scores[GLYCOLYSIS.split()] += 3
    scores[REPLICATION.split()] -= 3
    scores["PGK1"], scores["MCM2"] = 9.25, -8.5
    scores.to_csv(tmp_path / "planted.rnk", sep="\t", header=False)
    tab = upload_table(new_tab, tmp_path / "planted.rnk")
    show_findings(tab)
    expect_planted_ends(tab.main)
    expect_planted_ends(open_report(tab, tmp_path))


def test_a_list_with_reactome_and_hallmark(new_tab, tmp_path):
    tab = new_tab(height=720).open("data")
    paste(tab, f"{GLYCOLYSIS} {REPLICATION}".split())
    for source in ("Reactome", "Hallmark"):
        click(tab, f"Add {source}")
        expect(report(tab)).to_contain_text(f"{source} gene sets")
    expect(show_findings(tab)).to_contain_text("Reactome")
    sources = open_report(tab, tmp_path).locator("details .tag").all_text_contents()
    assert {"GO", "Reactome", "Hallmark"} <= {source.split()[0] for source in sources}
