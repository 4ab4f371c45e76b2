"""GO context: how many boxes there are and why, its options in the address, and what it leaves out."""

import re

import pytest

from components.explore.relatives import children_outside
from goforest.data.builtin import builtin_ontology
from tests.support.outcomes import numeric_table
from tests.support.samples import PLANTED, trained

ALL_TERMS = {"all-terms": "yes"}


@pytest.fixture
def study(visitor):
    return {"analysis": visitor.add(trained()), "class": "up"}


def boxes(visitor):
    return set(re.findall(r'data-pick="(.*?)"', visitor.markup("go-graph")))


def coloured(visitor):
    return set(re.findall(r">(GO:\d+) · ", visitor.markup("go-graph")))


def test_as_many_top_terms_as_asked_for_are_drawn_beside_the_selected_one(visitor, study):
    ranked = trained().class_rankings("up").dropna(subset="rank").query("term.str.startswith('GO:')")["term"]
    visitor.open("context", **study, **ALL_TERMS, term=ranked.iloc[-1], top="25", ancestors="0")
    assert boxes(visitor) == {*ranked.head(25), ranked.iloc[-1]}
    assert f"the top 25 of {len(ranked)} ranked terms" in visitor.text


def test_fewer_themes_than_asked_for_are_explained(visitor, study):
    visitor.open("context", **study).set("slider", "Themes or top terms", 40)
    assert visitor.selection["top"] == "40"
    assert re.search(r"In colour: (the 1 theme|all \d themes)\. Switch to all terms", visitor.text)


def test_the_search_and_the_filters_reach_the_graph(visitor, study):
    visitor.open("rankings", **study, search="GO:0000007").visit("context")
    assert coloured(visitor) == {"GO:0000007"}
    assert "left by the search and the filters. None of them is significant." in visitor.text
    visitor.open("context", **study, term=PLANTED, **{"min-size": "100000"})
    assert (coloured(visitor), PLANTED in boxes(visitor)) == (set(), True)
    assert "No ranked term of a hierarchy is left" in visitor.text


def test_children_outside_the_dataset_are_counted_and_named():
    whole, apoptosis = builtin_ontology(), "GO:0006915"
    first, *others = [child for child in whole.children(apoptosis) if not whole.terms.loc[child, "obsolete"]]
    assert f"{len(others)} children outside" in children_outside(whole.around([first]), apoptosis)
    assert whole.terms.loc[first, "name"] in children_outside(whole.around(others), apoptosis)
    assert children_outside(whole, apoptosis) == ""


def test_a_table_of_numbers_is_told_why_it_has_no_graph(visitor):
    visitor.open("context", analysis=visitor.add(trained(numeric_table)))
    assert re.search("no hierarchy.*IPM", visitor.text)
