"""Tuning, stopping and resuming on the Performance page."""

import pytest

from goforest.analysis import Analysis, train
from goforest.analysis.evaluation import run_evaluation
from goforest.data import load_dataset
from goforest.evaluation.protocol import Protocol
from goforest.forest.settings import ForestSettings
from goforest.result import EVALUATION
from tests.support.studied import write_studied_genes


@pytest.fixture
def dataset(tmp_path):
    return load_dataset(matrix=write_studied_genes(tmp_path, "term"))


def test_tuning_from_an_untrained_dataset_to_the_final_forest(visitor, dataset):
    visitor.open("performance", analysis=visitor.add(Analysis.of(dataset)))
    visitor.set("number_input", "Folds", 3).set("checkbox", "Tune the forest", True)
    assert "chosen" in visitor.click("Start").wait_for_jobs().text
    expected = run_evaluation(Analysis.of(dataset), ForestSettings(), Protocol(3, tune=True))
    table = visitor.download_table("performance")
    assert table["auroc"].tolist() == pytest.approx(expected.tables["performance"]["auroc"].tolist())
    visitor.app.button("final-forest").click()
    assert visitor.draw().app.title[0].value == "Rankings"
    assert "{trees} trees, mtry {mtry}".format(**expected.meta["best"]) in visitor.wait_for_jobs().text
    assert EVALUATION in visitor.saved.results


def test_a_stopped_run_resumes_also_from_the_file_that_a_crash_leaves(visitor, dataset):
    visitor.open("performance", analysis=visitor.add(train(Analysis.of(dataset, ForestSettings(200)))))
    visitor.set("number_input", "Repeats", 100).set("number_input", "Trees", 2000).click("Start")
    mid_run = visitor.add(visitor.wait_for(" left").saved)
    assert "(10 folds, 100 repeats) was stopped" in visitor.click("Cancel").wait_for_jobs().text
    visitor.open("performance", analysis=mid_run).click("Resume").wait_for("resumed with")
    assert "Unfinished" in visitor.click("Cancel").wait_for_jobs().text
    assert "Unfinished" not in visitor.click("Discard").text
