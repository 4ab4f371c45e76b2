"""An analysis of several comparisons, and a ranked list, on the pages."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from components.shell.navigation import PAGES
from goforest.analysis import Analysis, load_analysis, train
from goforest.analysis.model import EncodedDataset
from goforest.forest.settings import ForestSettings
from goforest.result import CALIBRATION, EVALUATION, MEASURE, TEST
from tests.support.pages import Visitor
from tests.support.samples import PLANTED, go_dataset, grouped_dataset, trained

OF_LUNG = "GO:0000030"


@pytest.fixture(scope="module")
def tissues():
    return train(Analysis.of(grouped_dataset(), ForestSettings(60)))


def sizes(analysis):
    return [group.n_trees for group in analysis.groups.values()]


def selectors(visitor):
    return [box.value for box in visitor.app.selectbox if box.label == "Group"]


def test_every_page_of_results_has_one_selector_and_a_single_comparison_none(visitor, tissues):
    visitor.open(analysis=visitor.add(tissues), group="skin")
    for name in PAGES.keys() - {"start", "data", "findings"}:
        assert selectors(visitor.visit(name)) == ["skin"], name
    assert selectors(visitor.open("rankings", analysis=visitor.add(trained()))) == []


def test_a_switch_shows_the_other_group_and_keeps_the_term_but_not_the_rule(visitor, tissues):
    visitor.open("rankings", analysis=visitor.add(tissues), term=PLANTED, rule="3", **{"class": "up"})
    assert PLANTED in visitor.rows("ranking-left")[1][1]
    assert OF_LUNG in visitor.choose("Group", "lung").rows("ranking-left")[1][1]
    assert [visitor.selection.get(part) for part in ("group", "term", "rule")] == ["lung", PLANTED, None]


def test_a_visitor_works_on_one_group_of_a_copy_of_all(visitor, tissues):
    visitor.open("train", analysis=(shared := Visitor().add(tissues)), group="lung")
    visitor.click("Grow 1,000 more trees").wait_for_jobs()
    visitor.visit("rankings").show("All measures").app.button("add-gini").click()
    visitor.draw().wait_for_jobs().visit("performance").set("number_input", "Folds", 2).click("Start")
    visitor.wait_for_jobs().visit("significance").choose("Test", "Decoy").click("Run the test")
    visitor.wait_for_jobs().visit("calibration").set("multiselect", "Tests", ["adjusted"])
    visitor.set("number_input", "Replicates", 10).click("Run the simulation").wait_for_jobs()
    assert visitor.selection["analysis"] != shared
    assert sizes(saved := visitor.saved) == [60, 1060, 60]
    ran = {MEASURE.name("gini"), EVALUATION, TEST.name("decoy"), CALIBRATION}
    assert [set(group.results) for group in saved.groups.values()] == [set(), ran, set()]


def test_other_settings_train_every_group_in_a_new_analysis_and_queue_no_test(visitor, tissues):
    visitor.open("train", analysis=(first := visitor.add(tissues)), group="skin")
    visitor.set("number_input", "Trees", 20).click("Train a new forest").wait_for_jobs()
    assert visitor.selection["analysis"] != first
    assert (visitor.selection["group"], sizes(visitor.saved)) == ("skin", [20, 20, 20])
    assert set(visitor.jobs) <= {"training", "saving"}


def test_a_group_whose_turn_never_came_is_trained_where_it_is(visitor, tissues):
    stopped = visitor.add(tissues.of_group("skin").with_model(None))
    visitor.open("train", analysis=stopped, group="skin").click("Train the forest").wait_for_jobs()
    assert (visitor.selection["analysis"], sizes(visitor.saved)) == (stopped, [60, 60, 60])


def test_a_click_that_arrives_with_a_switch_starts_nothing_on_the_next_group(visitor, tissues):
    visitor.open("performance", analysis=visitor.add(tissues)).app.button("evaluate").click()
    assert "evaluation@1" not in visitor.choose("Group", "lung").jobs


def test_two_groups_are_compared(visitor, tissues):
    visitor.open("compare", analysis=visitor.add(tissues), group="lung", **{"class": "up"})
    both = visitor.choose("Its group", "skin").download_table("comparison").set_index("term")
    assert (both.loc[OF_LUNG, "rank_a"], both.loc[PLANTED, "rank_b"]) == (1, 1)


def test_the_address_follows_a_new_name_and_downloads_hold_all_groups(visitor, tissues):
    visitor.open("saved", analysis=(shared := visitor.add(tissues)), group="lung")
    assert "Another group is called skin" in visitor.set("text_input", "This group's name", "skin").text
    assert visitor.set("text_input", "This group's name", "Lung").wait_for_jobs().selection["group"] == "Lung"
    names = ["liver", "Lung", "skin"]
    assert list(visitor.saved.groups) == names
    assert list(load_analysis(io.BytesIO(visitor.download("download-analysis.goforest"))).groups) == names
    sheet = pd.read_excel(io.BytesIO(visitor.download("download-tables.xlsx")), "rankings", engine="openpyxl")
    assert list(sheet["group"].unique()) == names
    other = Visitor().open("saved", analysis=shared, group="lung")
    assert "has no group lung" in other.text
    assert not other.app.text_input


def test_a_ranked_list_saved_with_its_numbers_opens_on_the_findings_of_its_ends(visitor):
    dataset = go_dataset()
    scores = np.random.default_rng(0).normal(size=900) + 3 * (dataset.y == "up")
    visitor.open("findings", analysis=visitor.add(Analysis(EncodedDataset(replace(dataset, y=scores)))))
    assert "high" in visitor.text
    visitor.visit("train").set("number_input", "Trees", 60).click("Train the forest").wait_for_jobs()
    visitor.open("rankings", **visitor.selection | {"class": "high"})
    assert PLANTED in visitor.rows("ranking-left")[1][1]
    assert "high" in visitor.visit("rules").text
