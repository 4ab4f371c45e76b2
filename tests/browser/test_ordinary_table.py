"""A table that is not genes by terms, in the report."""

from playwright.sync_api import expect

from goforest.report.methods import methods_paragraph
from goforest.report.page import render_report
from tests.support.ordinary import analysed_table, misnomers

# What is shown, what pointing shows, and what the figures hold.
TEXTS = """() => [
    document.body.innerText,
    ...[...document.querySelectorAll("[title], [placeholder]")].map(e => e.title + " " + (e.placeholder || "")),
    ...[...document.querySelectorAll(".js-plotly-plot")].flatMap(
        plot => plot.data.map(trace => `${trace.hovertext} ${trace.hovertemplate}`)),
].join("\\n")"""


def test_the_report_speaks_of_rows_and_features(tab, tmp_path):
    analysis = analysed_table(tmp_path)
    tab.page.set_content(render_report(analysis))
    expect(tab.page.locator("body")).to_contain_text("The best rules for long-term gene")
    assert misnomers(tab.page.evaluate(TEXTS)) == []
    for method in ("200 rows", "random forest (Breiman", "2-fold cross-validation", "Significance (xForest"):
        assert method in methods_paragraph(analysis)
