"""What a training keeps, what follows it, and when it is refused."""

import pandas as pd

from goforest.analysis import Analysis
from goforest.result import EVALUATION
from goforest.server.group import TRAINING
from tests.support.pages import Visitor
from tests.support.samples import PLANTED, go_dataset, trained


def train(visitor, trees):
    visitor.set("number_input", "Trees", trees).app.button("train").click()
    return visitor.draw().wait_for_jobs()


def test_rankings_have_an_fdr_after_training_and_more_trees_can_be_grown(visitor):
    visitor.open("train", analysis=Visitor().add(Analysis.of(go_dataset())), **{"class": "up"})
    assert "Grow 1,100 more trees" in train(visitor, 100).click("Grow 1,000 more trees").wait_for_jobs().text
    assert PLANTED in visitor.visit("rankings").rows("ranking-left")[1][1]
    assert "passes" in visitor.markup("ranking-left").partition("<tbody>")[2].split("</tr>")[1]
    pd.testing.assert_frame_equal(visitor.saved.trained.rankings, trained(trees=1100).trained.rankings)


def test_the_first_forest_joins_the_cross_validation_made_before_it(visitor):
    analysis = visitor.add(Analysis.of(go_dataset()))
    assert visitor.open("performance", analysis=analysis).click("Start").wait_for_jobs().rows("performance")
    assert not train(visitor.visit("train"), 100).widget("button", "Grow 1,000 more trees").disabled
    assert visitor.selection["analysis"] == analysis
    assert (visitor.saved.n_trees, EVALUATION in visitor.saved.results) == (100, True)


def test_cancelling_more_trees_leaves_the_finished_forest(visitor):
    visitor.open("train", analysis=visitor.add(trained(trees=40_000))).app.button("grow").click()
    visitor.draw().jobs[TRAINING].cancel()
    assert "Provisional" not in visitor.wait_for_jobs().text
    assert not visitor.widget("button", "Grow 40,000 more trees").disabled
    assert (visitor.saved.n_trees, visitor.saved.settings.trees) == (40_000, 40_000)


def test_the_papers_size_opens_the_rankings_by_precision(visitor):
    visitor.open("train", analysis=visitor.add(trained())).set("radio", "How thorough?", "The paper's size")
    visitor.click("Train a new forest").wait_for_jobs().visit("rankings")
    assert (visitor.saved.n_trees, visitor.app.selectbox("measure-left").value) == (300, "precision")


def test_a_full_server_says_so_and_still_shows_its_analyses(visitor, monkeypatch, tmp_path):
    monkeypatch.setenv("GOFOREST_DISK_GB", "0.00001")
    visitor.open("train", analysis=(shared := Visitor().add(trained())))
    assert "Saved analyses fill this server" in visitor.click("Grow 1,000 more trees").text
    assert visitor.selection["analysis"] == shared
    assert not visitor.widget("button", "Grow 1,000 more trees").disabled
    visitor.open().app.button("example-androgen").click()
    assert "Saved analyses fill this server" in visitor.draw().text
    assert len(list(tmp_path.rglob("*.goforest"))) == 1
