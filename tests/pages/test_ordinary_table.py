"""A table that is not genes by terms, on every page."""

import re

import pytest

from tests.support.ordinary import analysed_table, misnomers
from tests.support.pages import text_of
from tests.support.samples import trained


@pytest.fixture(scope="module")
def analysis(tmp_path_factory):
    return analysed_table(tmp_path_factory.mktemp("table"))


@pytest.mark.parametrize(
    "name", ["train", "rankings", "rules", "genes", "performance", "significance", "calibration", "saved"]
)
def test_pages_speak_of_rows_and_features(visitor, analysis, name):
    visitor.open(name, analysis=visitor.add(analysis))
    assert "Rows" in [link.label for link in visitor.app.sidebar.page_link]
    assert [found for view in visitor.views() for found in misnomers(view.text)] == []


def test_a_row_shows_its_measurements_and_a_measurement_has_no_link_to_rules(visitor, analysis):
    visitor.open("genes", analysis=visitor.add(analysis), gene="row 7")
    age = analysis.dataset.X[6, analysis.prepared.terms.get_loc("age")]
    assert [row[1] for row in visitor.rows("gene-terms") if "age" in row[0]] == [f"{age:g}"]
    for term, links in (("age", 0), ("famhist", 1)):
        visitor.open("rankings", analysis=visitor.selection["analysis"], term=term)
        bar = visitor.app.get_by_key("term-bar")
        assert term in text_of(bar)
        assert len(bar.page_link) == links


def test_two_measures_agree_in_a_sentence_and_three_in_a_matrix(visitor, analysis):
    visitor.open("rankings", analysis=visitor.add(analysis)).show("All measures")
    assert re.search(r"COMPACT\+FV and IPM share \d of their top 2 features", visitor.text)
    assert visitor.figures == []
    assert len(visitor.click("Gini").wait_for_jobs().figures) == 2


def test_genes_keep_their_words_and_show_no_other_wording(visitor):
    visitor.open(analysis=visitor.add(trained()))
    for name in ("train", "rankings", "rules", "context", "genes", "performance", "significance"):
        assert "gene" in visitor.visit(name).text
        assert not re.search(r"\[.*\|.*\]", visitor.text)
