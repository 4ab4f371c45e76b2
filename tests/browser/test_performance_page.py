import io

import pandas as pd
import pytest
from playwright.sync_api import expect

from goforest.analysis import Analysis, train
from goforest.data import load_dataset
from goforest.evaluation.protocol import Protocol
from goforest.forest.settings import ForestSettings
from goforest.report.performance import run_evaluation
from tests.support.studied import write_studied_genes

ODD = "<b>up</b> *x* %{y}"


def trained(folder, cause, **options):
    return train(
        Analysis.of(load_dataset(matrix=write_studied_genes(folder, cause, **options)), ForestSettings(200))
    )


def fill(tab, label, value):
    tab.page.get_by_role("spinbutton", name=label).fill(str(value))
    tab.page.keyboard.press("Enter")
    tab.settle()


def start(tab):
    tab.page.locator(".st-key-evaluate button").click()


def test_a_trained_forest_is_judged_at_once_and_class_names_stay_text(tab, server, tmp_path):
    tab.open(
        "performance", analysis=server.add(trained(tmp_path, "count", names=(ODD, "same"), prefix="GO:99"))
    )
    expect(tab.rows("performance").first).to_contain_text(ODD)
    expect(tab.rows("performance").first).to_contain_text("Not clearly better than the annotation count")
    expect(tab.main).to_contain_text("may only reflect how well studied the genes are")
    expect(tab.page.locator(".st-key-roc .legendtext")).to_have_text(
        ["Forest", "Annotation count alone", "Chance"]
    )
    assert all(head.get_attribute("title") for head in tab.page.locator(".st-key-table-performance th").all())


def test_tuning_from_an_untrained_dataset_to_the_final_forest(tab, server, tmp_path):
    analysis = Analysis.of(load_dataset(matrix=write_studied_genes(tmp_path, "term")))
    first = server.add(analysis)
    tab.open("performance", analysis=first)
    fill(tab, "Folds", 3)
    tab.page.get_by_text("Tune the forest").click()
    tab.settle()
    start(tab)
    expect(tab.page.locator(".st-key-tuning-forest")).to_contain_text("chosen")
    expected = run_evaluation(analysis, ForestSettings(), Protocol(3, tune=True))
    written = tab.settle().download(tab.page.locator(".st-key-performance-tsv button"))
    table = pd.read_csv(io.BytesIO(written), sep="\t")
    assert table["auroc"].tolist() == pytest.approx(expected.tables["performance"]["auroc"].tolist())
    tab.page.locator(".st-key-final-forest button:visible").click()
    expect(tab.page).to_have_title("Rankings · GO Forest")
    expect(tab.page.locator(".current")).to_contain_text(
        "{trees} trees, mtry {mtry}".format(**expected.meta["best"])
    )
    assert tab.selection["analysis"] != first


def test_a_stopped_run_resumes_also_from_the_file_that_a_crash_leaves(tab, server, tmp_path):
    analysis = server.add(trained(tmp_path, "term"))
    tab.open("performance", analysis=analysis)
    fill(tab, "Repeats", 100)
    fill(tab, "Trees", 2000)
    start(tab)
    expect(tab.page.locator(".st-key-job-evaluation")).to_contain_text("left")
    mid_run = server.add(next(server.folder.glob(f"*/{tab.selection['analysis']}.goforest")))
    tab.page.get_by_role("button", name="Cancel").click()
    expect(tab.main).to_contain_text("(10 folds, 100 repeats) was stopped")
    tab.open("performance", analysis=mid_run)
    tab.page.get_by_role("button", name="Resume").click()
    expect(tab.page.locator(".st-key-job-evaluation")).to_contain_text("resumed with")
    tab.page.get_by_role("button", name="Cancel").click()
    tab.page.get_by_role("button", name="Discard").click()
    expect(tab.main).not_to_contain_text("Unfinished")
