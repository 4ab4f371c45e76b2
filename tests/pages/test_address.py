"""The address holds the view, and the search finds what was meant."""

import pandas as pd
import pytest

from components.shell.address import REPLACED
from components.widgets.text import md
from goforest.figures.html.columns import sort_key
from goforest.figures.rankings import IPM, SCORE, rank_against_rank
from goforest.phrases import GO_NOUNS
from tests.support.outcomes import numeric_table
from tests.support.pages import Visitor
from tests.support.samples import PLANTED, grouped_dataset, trained

ALL = {"class": "up", "all-terms": "yes"}


@pytest.fixture
def study(visitor):
    return visitor.add(trained())


def test_choices_enter_the_address_and_defaults_leave_it(visitor, study):
    visitor.open("rankings", analysis=study).choose("Measure on the left", "precision")
    visitor.set("text_input", "Search", "process").set("number_input", "Term size from", 50)
    view = {"analysis": study, "left": "precision", "search": "process", "min-size": "50"}
    assert visitor.selection == view
    assert Visitor().open("rankings", **view).rows("ranking-left") == visitor.rows("ranking-left") != []
    visitor.choose("Measure on the left", "score").set("text_input", "Search", "")
    assert visitor.set("number_input", "Term size from", None).selection == {"analysis": study}


def test_a_widget_that_a_page_left_out_returns_with_its_value(visitor, study):
    visitor.open("significance", analysis=study, **{"class": "down"}).choose("Test", "xForest")
    [classes] = visitor.choose("Test", "Adjusted").app.get("button_group")
    assert (classes.value, classes.proto.set_value) == ("down", True)


def test_a_hasty_click_does_not_undo_the_one_before(visitor, study):
    visitor.open("rankings", analysis=study).set("text_input", "Search", "process")
    assert visitor.app.session_state[REPLACED][0]
    visitor.app.query_params.pop("search")  # the browser has not heard of the new address yet
    visitor.widget("toggle", "All terms").set_value(True).run()
    assert visitor.selection == {"analysis": study, "search": "process", "all-terms": "yes"}


def test_each_value_that_does_not_exist_is_named(visitor, study):
    bad = {"view": "**nope**", "left": "luck", "min-size": "-3", "fold": "perhaps"}
    bad |= {"ranking-left-page": "99", "ranking-right-sort": "colour", "term": "GO:9", "class": "sideways"}
    [message] = [
        alert for alert in visitor.open("rankings", analysis=study, **bad).app.warning if "link" in alert.icon
    ]
    assert [text for text in bad.values() if md(text) not in message.value] == []
    assert visitor.rows("ranking-left")


def test_a_table_has_its_order_and_page_from_the_address_until_its_rows_change(visitor, study):
    place = {"ranking-right-sort": "name", "ranking-right-page": "2"}
    rows = visitor.open("rankings", analysis=study, **ALL, **place).rows("ranking-right")
    assert [row[1].split(" GO")[0] for row in rows] == [f"process {n}" for n in range(21, 41)]
    assert not place.keys() & visitor.choose("Measure on the right", "precision").selection.keys()


def test_columns_sort_by_what_they_show():
    rows = pd.DataFrame(
        {
            "gene": ["ENSG1", "ENSG2", "abc"],
            "symbol": ["KLK10", "KLK3", ""],
            "ipm": [0.5, 0.01, 0],
            "ipm_annotated": [0.05, 0.009, 0],
        }
    )
    assert sort_key(rows, "gene").sort_values().index.tolist() == [2, 1, 0]
    assert sort_key(rows, "ipm_annotated").sort_values(ascending=False).index.tolist() == [1, 0, 2]


def test_rank_against_rank_takes_the_best_of_the_rows_that_it_is_given():
    rows = trained().class_rankings("up").query("rank > 10 and ipm_rank > 10")
    figure = rank_against_rank(rows, SCORE, IPM, "red", GO_NOUNS, top=2)
    best = {*rows.nsmallest(2, "rank")["term"], *rows.nsmallest(2, "ipm_rank")["term"]}
    assert {term for trace in figure.data for (term,) in trace.customdata} == best


def test_a_search_reaches_the_figures_and_the_term_picker(visitor, study):
    visitor.open("rankings", analysis=study, search="processes 20")
    for view in ("Rank against rank", "Across classes"):
        traces = visitor.show(view).figures[0]["data"]
        assert {term for trace in traces for (term,) in trace.get("customdata", [])} == {PLANTED}
    visitor.open("rules", analysis=study, term=PLANTED, search="gene7")
    assert len(visitor.widget("selectbox", "Term").options) == trained().dataset.X[[7], :40].sum() > 0


def test_compare_names_its_second_analysis_for_a_browser_that_does_not_list_it(visitor, study):
    other = visitor.add(trained(seed=1))
    visitor.open("compare", analysis=study).choose("Its class", "down")
    assert visitor.selection == {"analysis": study, "other": other, "other-class": "down"}
    assert (
        Visitor().open("compare", **visitor.selection).rows("comparison") == visitor.rows("comparison") != []
    )


def test_a_choice_that_a_later_one_rules_out_is_no_bad_link(visitor):
    visitor.open("compare", analysis=visitor.add(trained(grouped_dataset, 60)), **{"other-group": "lung"})
    assert "other-group" not in visitor.choose("Group", "lung").selection
    assert not visitor.app.warning


def test_a_table_of_numbers_says_why_it_has_no_score_and_offers_ipm(visitor):
    visitor.open("rankings", analysis=visitor.add(trained(numeric_table)), right="precision")
    assert "every feature of this table is a number" in visitor.text
    assert len(visitor.click("Rank by IPM").rows("ranking-left")) == 8


def test_a_web_address_in_a_message_can_be_copied():
    assert (
        md("Get https://example.org/a_b.zip, then retry.")
        == r"Get `https://example.org/a_b.zip`\, then retry\."
    )
