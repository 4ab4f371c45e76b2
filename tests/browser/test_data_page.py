"""The Data page, from a biologist's files to rankings."""

import gzip
import io

import pandas as pd
from playwright.sync_api import expect

from goforest.data.builtin import builtin_annotations
from goforest.data.examples import ANDROGEN_FILE
from tests.support.steps import click, paste, report, upload
from tests.support.study import Study, local_site


def choose(tab, label, option):
    tab.page.get_by_role("combobox", name=label).click()
    tab.page.get_by_role("option", name=option).first.click()
    tab.settle()


def test_genage_worm_genes_from_upload_to_rankings(tab, shared):
    click(tab.open("data"), "Table or DE result")
    upload(tab, "labels", shared / "labels/genage_models.csv")
    expect(tab.main).to_contain_text("Which organism's genes do you want?")
    choose(tab, "Organism", "Caenorhabditis elegans")
    expect(tab.main).to_contain_text("but the annotations are for Homo sapiens")
    click(tab, "My own file")
    upload(tab, "annotations", shared / "annotations/worm_wb_2019.gaf.gz")
    choose(tab, "Class column", "longevity influence")
    expect(report(tab)).to_contain_text("Pro-Longevity (258), Anti-Longevity (500)")
    expect(report(tab)).to_contain_text("too small to learn from (under 25 genes): Unannotated (15 genes)")
    unmatched = tab.download(tab.page.locator(".st-key-unmatched-tsv button"))
    assert len(pd.read_csv(io.BytesIO(unmatched), sep="\t")) == 101

    click(tab, "Show the findings")
    expect(tab.page).to_have_title("Findings · GO Forest")
    expect(tab.page.get_by_test_id("stSidebar")).to_contain_text("9,000 trees")
    tab.visit("Rankings")
    expect(tab.main.locator("tbody tr").first).to_contain_text("GO:")
    expect(tab.main).to_contain_text("release 2019-05-09")

    tab.visit("Data")  # the files and choices are still there
    expect(report(tab)).to_contain_text("Pro-Longevity (258), Anti-Longevity (500)")
    expect(report(tab).get_by_role("button", name="Show the findings")).to_be_visible()


def test_a_pasted_list_stays_text_and_stays_private(new_tab):
    tab, name = new_tab().open("data"), "<b>**x**</b> :smile:"
    tab.main.get_by_role("textbox", name="Class name").fill(name)
    human = builtin_annotations()
    paste(tab, [*human.genes["symbol"][human.links["gene"].unique()[100:140]], "<img>"])
    expect(tab.rows("class-counts").first).to_contain_text(name)
    expect(tab.rows("unmatched")).to_contain_text("<img>")
    assert report(tab).locator("img, td b").count() == 0

    other = new_tab().open("data")
    expect(other.main.locator("textarea")).to_have_value("")
    assert other.rows("class-counts").count() == 0

    paste(tab, ["TP53", "EGFR"])
    expect(report(tab)).to_contain_text("Too small to learn from")
    assert report(tab).get_by_role("button", name="Show the findings").count() == 0


def test_a_de_result_with_thresholds_and_a_matrix(tab, tmp_path):
    click(tab.open("data"), "Table or DE result")
    upload(tab, "labels", ANDROGEN_FILE)
    expect(tab.main).to_contain_text("Recognised as a result of edgeR")
    expect(tab.rows("class-counts").last).to_contain_text("821")
    fold = tab.main.get_by_role("spinbutton", name="Log2 fold change")
    fold.fill("2")
    fold.press("Enter")
    up = len(pd.read_csv(ANDROGEN_FILE).query("FDR < 0.05 and logFC >= 2"))
    expect(tab.rows("class-counts").last.locator("td").nth(2)).to_have_text(str(up))

    (tmp_path / "m.csv").write_text("x,t,e\n" + "".join(f"{i % 7},{i / 3},{i % 2}\n" for i in range(30)))
    click(tab, "Ready matrix")
    upload(tab, "matrix", tmp_path / "m.csv")
    expect(tab.main).to_contain_text("is the outcome? Choose one from: x, t, e")
    choose(tab, "Outcome", "t")
    choose(tab, "Event, for survival", "e")
    expect(report(tab)).to_contain_text("the time is t and the event is e")


def test_nothing_is_downloaded_until_it_is_asked_for(new_tab, new_server, tmp_path):
    study = Study(tmp_path)
    with local_site() as site:
        site.files = {
            "/gaf/CAEEL-mod.gaf.gz": gzip.compress(study.gaf_text().encode()),
            "/go-basic.obo": study.obo.encode(),
        }
        tab = new_tab(new_server(GOFOREST_DATA=str(tmp_path / "data"), **site.environment)).open("data")
        for place in ("Example", "Gene lists", "A model organism, current release"):
            click(tab, place)
        choose(tab, "Species", "Worm")
        paste(tab, [f"G{i}" for i in range(12)])
        tab.settle()
        assert site.requests == []

        site.mode = "403"
        click(tab, "Download")
        expect(tab.main).to_contain_text("403 Forbidden")
        site.mode = "ok"
        click(tab, "Download")
        expect(report(tab)).to_contain_text("my genes (12), background (28)")
        assert len(site.requests) == 4


def test_no_uploader_promises_more_than_the_host_allows(new_tab, new_server):
    tab = new_tab(new_server(STREAMLIT_SERVER_MAX_UPLOAD_SIZE="50")).open("data")
    promises = tab.page.get_by_test_id("stFileUploaderDropzoneInstructions")
    expect(promises.first).to_be_visible()
    assert set(promises.all_text_contents()) == {"50MB per file"}
