"""A table that is not genes by terms, on every page and in the report."""

import re

import pytest
from playwright.sync_api import expect

from goforest.analysis import Analysis, train
from goforest.evaluation.protocol import Protocol
from goforest.forest.settings import ForestSettings
from goforest.report.methods import methods_paragraph
from goforest.report.page import render_report
from goforest.report.performance import run_evaluation
from goforest.result import EVALUATION, TEST
from goforest.stats.methods import Options
from goforest.stats.significance import run_test
from tests.support.samples import ordinary_table, trained

# What is shown, what pointing shows, and what the figures hold.
TEXTS = """() => [
    document.body.innerText,
    ...[...document.querySelectorAll("[title], [placeholder]")].map(e => e.title + " " + (e.placeholder || "")),
    ...[...document.querySelectorAll(".js-plotly-plot")].flatMap(
        plot => plot.data.map(trace => `${trace.hovertext} ${trace.hovertemplate}`)),
].join("\\n")"""


@pytest.fixture(scope="module")
def analysis(tmp_path_factory):
    dataset, settings = ordinary_table(tmp_path_factory.mktemp("table")), ForestSettings(trees=100)
    done = train(Analysis.of(dataset, settings))
    for method in ("xforest", "decoy"):
        done = done.with_result(TEST + method, run_test(method, dataset, settings, Options(trees=100)))
    return done.with_result(EVALUATION, run_evaluation(done, settings, Protocol(folds=2)))


def misnomers(page):
    text = re.sub(r"long-term\s*gene|GO terms|Gene Ontology", "", page.evaluate(TEXTS))
    assert not re.search("long-feature|long-term row", text), "the user's text was reworded"
    return re.findall(
        r".{0,30}(?:\b(?:genes?|terms?)\b|annotat|well.studied|\[.*\|.*\]).{0,30}", text, re.IGNORECASE
    )


@pytest.mark.parametrize(
    "name", ["train", "rankings", "rules", "genes", "performance", "significance", "calibration", "saved"]
)
def test_pages_speak_of_rows_and_features(tab, server, analysis, name):
    tab.open(name, analysis=server.add(analysis))
    expect(tab.page.locator(".st-key-navigation")).to_contain_text("Rows")
    found = misnomers(tab.settle().page)
    for view in tab.page.get_by_role("tab").all_inner_texts():
        tab.page.get_by_role("tab", name=view, exact=True).click()
        found += misnomers(tab.settle().page)
    assert found == []


def test_the_report_speaks_of_rows_and_features(tab, analysis):
    tab.page.set_content(render_report(analysis))
    expect(tab.page.locator(".sentence").first).to_contain_text("long-term gene if it has famhist: Present")
    assert misnomers(tab.page) == []
    for method in ("200 rows", "random forest (Breiman", "2-fold cross-validation", "Significance (xForest"):
        assert method in methods_paragraph(analysis)


def test_a_row_shows_its_measurements_and_a_measurement_has_no_link_to_rules(tab, server, analysis):
    tab.open("genes", analysis=server.add(analysis), gene="row 7")
    age = analysis.dataset.X[6, analysis.prepared.terms.get_loc("age")]
    expect(tab.rows("gene-terms").filter(has_text="age").get_by_role("cell").nth(1)).to_have_text(f"{age:g}")
    for term, links in (("age", 0), ("famhist", 1)):
        tab.open("rankings", analysis=tab.selection["analysis"], term=term)
        expect(tab.page.locator(".st-key-term-bar")).to_contain_text(term)
        expect(tab.page.locator(".st-key-term-bar").get_by_role("link")).to_have_count(links)


def test_two_measures_agree_in_a_sentence_and_three_in_a_matrix(tab, server, analysis):
    tab.open("rankings", analysis=server.add(analysis))
    tab.page.get_by_role("tab", name="All measures").click()
    expect(tab.main).to_contain_text(re.compile(r"COMPACT\+FV and IPM share \d of their top 2 features"))
    expect(tab.page.locator(".js-plotly-plot")).to_have_count(0)
    tab.page.get_by_role("button", name="Gini").click()
    expect(tab.page.locator(".js-plotly-plot")).to_have_count(2)


def test_genes_keep_their_words_and_show_no_other_wording(tab, server):
    tab.open(analysis=server.add(trained()))
    for title in ("Train", "Rankings", "Rules", "GO context", "Genes", "Performance", "Significance"):
        text = tab.visit(title).page.evaluate(TEXTS)
        assert "gene" in text
        assert not re.search(r"\[.*\|.*\]", text)
