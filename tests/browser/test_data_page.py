"""What the Data page needs a browser for. Its questions are in tests/pages."""

from playwright.sync_api import expect

from goforest.data.builtin import builtin_annotations
from tests.support.browsing.steps import paste, report, upload
from tests.support.gene_lists import GLYCOLYSIS, REPLICATION


def test_dropped_files_and_their_corrections_outlast_a_reload_and_a_visit(tab, tmp_path):
    (hits := tmp_path / "hits.txt").write_text(GLYCOLYSIS)
    (tested := tmp_path / "tested.txt").write_text(f"{GLYCOLYSIS} {REPLICATION}")
    upload(tab.open("data"), hits, tested)
    tab.choose("given-1 .stSelectbox", "The background genes")
    classes = f"background ({len(REPLICATION.split())})"
    expect(report(tab)).to_contain_text(classes)
    tab.page.reload()
    expect(report(tab)).to_contain_text(classes)
    expect(report(tab.visit("Rules").visit("Data"))).to_contain_text(classes)
    tab.page.get_by_role("button", name="Remove").last.dblclick()
    expect(tab.settle().main).not_to_contain_text("tested.txt")
    expect(tab.main).to_contain_text("hits.txt")


def test_a_pasted_list_stays_text_and_stays_private(new_tab):
    tab, name = new_tab().open("data"), "<b>**x**</b> :smile:"
    human = builtin_annotations()
    paste(tab, [*human.genes["symbol"][human.links["gene"].unique()[100:140]], "<img>"])
    tab.main.get_by_role("textbox", name="Name of the list").fill(name)
    tab.page.keyboard.press("Enter")
    expect(tab.rows("class-counts").first).to_contain_text(name)
    expect(tab.rows("unmatched")).to_contain_text("<img>")
    assert report(tab).locator("img, td b").count() == 0

    other = new_tab().open("data")
    expect(other.main.locator("textarea")).to_have_value("")
    assert other.rows("class-counts").count() == 0

    paste(tab, ["TP53", "EGFR"])
    expect(report(tab)).to_contain_text("Too small to learn from")
    assert report(tab).get_by_role("button", name="Show the findings").count() == 0
