"""An analysis as one HTML page that needs nothing else."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

import jinja2
import plotly.graph_objects as go
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from goforest.analysis.state import Analysis
from goforest.analysis.terms import ranked_by
from goforest.explain.groups import partners, term_rules
from goforest.explain.paths import rule_path
from goforest.figures.calibration import calibration_section
from goforest.figures.diagrams.go_graph import go_graph, go_terms
from goforest.figures.diagrams.rules import sentence
from goforest.figures.html.columns import ranking_columns, shared_columns
from goforest.figures.html.markup import asset, html, joined
from goforest.figures.html.tables import table_html
from goforest.figures.inputs import count_columns
from goforest.figures.rankings import IPM, SCORE, dot_plot
from goforest.figures.significance import significance_section
from goforest.figures.style import class_colours
from goforest.importance.agreement import TOP
from goforest.report.methods import methods_paragraph
from goforest.report.performance import performance_section
from goforest.report.verdict import forest_verdict
from goforest.report.wording import (
    class_title,
    describe_dataset,
    describe_discoveries,
    describe_forest,
    describe_settling,
    describe_sources,
)

GRAPH_TERMS, RULE_TERMS = 10, 5
EXPLAINED_COLUMNS = ("score", "precision", "lift", "hits", "genes", "ipm", "ipm_annotated", "fdr")
REFERENCES = {
    "10.1093/bioinformatics/bty087": "Fabris F, et al. (2018). A new approach for interpreting Random Forest models "
    "and its application to the biology of ageing. Bioinformatics.",
    "10.1093/bioinformatics/bty1025": "Nembrini S (2019). On what to permute in test-based approaches for variable "
    "importance measures in Random Forests. Bioinformatics.",
    "10.1186/s12859-017-1650-8": "Epifanio I (2017). Intervention in prediction measure: a new approach to assessing "
    "variable importance for random forests. BMC Bioinformatics.",
    "10.1023/A:1010933404324": "Breiman L (2001). Random forests. Machine Learning.",
}
GO_REFERENCE = {
    "10.1038/75556": "Ashburner M, et al. (2000). Gene Ontology: tool for the unification of biology. Nature Genetics.",
}

Part: TypeAlias = str | go.Figure
"""A paragraph, some Markup, or a figure."""


class Section(NamedTuple):
    title: str
    body: Markup


def render_report(analysis: Analysis) -> str:
    summary = [describe_dataset(analysis.dataset)]
    if analysis.model:
        summary.append(describe_forest(analysis))
    template = jinja2.Environment(autoescape=True).from_string(asset("report.html"))
    return template.render(
        name=analysis.dataset.name,
        summary=summary,
        provisional=bool(analysis.model) and analysis.is_provisional,
        sources=describe_sources(analysis.dataset),
        sections=[
            Section(title, joined(map(_markup, parts))) for title, parts in _sections(analysis) if parts
        ],
        references=REFERENCES | (GO_REFERENCE if analysis.dataset.is_go_data else {}),
        versions=analysis.versions,
        created=analysis.created[:10],
        style=Markup(asset("style.css")),
        script=Markup(asset("diagram.js")),
        plotly=Markup(get_plotlyjs()),
    )


def _sections(analysis: Analysis) -> Iterator[tuple[str, Sequence[Part]]]:
    dataset = analysis.dataset
    for label in class_colours(dataset.y) if analysis.model else ():
        yield f"Class {class_title(dataset, label)}", list(_class_parts(analysis, label))
    yield "Performance", performance_section(analysis)
    for test in analysis.tests.values():
        yield f"Significance: {test.method.label}", significance_section(test, dataset)
    if analysis.calibration:
        yield "Calibration", calibration_section(analysis.calibration)
    yield "Input", list(_input_parts(analysis))
    methods = [methods_paragraph(analysis)]
    if analysis.model:
        explained = shared_columns(dataset.nouns, *EXPLAINED_COLUMNS).values()
        items = joined(html("<dt>{}</dt><dd>{}</dd>", column.label, column.help) for column in explained)
        methods.append(html("<h3>The columns</h3><dl>{}</dl>", items))
    yield "Methods", methods


def _class_parts(analysis: Analysis, label: str) -> Iterator[Part]:
    nouns, names, code = analysis.dataset.nouns, analysis.prepared.names, analysis.prepared.code_of(label)
    rankings, colours = analysis.class_rankings(label), class_colours(analysis.dataset.y)
    (passing, discoveries), verdict = describe_discoveries(analysis, label), forest_verdict(analysis, label)
    for text, sound in ((discoveries, passing), (verdict.text, verdict.level == "good")):
        yield text if sound else html('<p class="notice">{}</p>', text)
    yield describe_settling(analysis, label)
    tops = {axis: ranked_by(rankings, axis.rank).head(TOP) for axis in (SCORE, IPM)}
    tables = (
        html("<div><h3>By {}</h3>{}</div>", axis.title, table_html(top, ranking_columns(axis, top, nouns)))
        for axis, top in tops.items()
    )
    yield html('<div class="pair wide-left">{}</div>', joined(tables))
    yield html(
        '<div class="pair">{}</div>',
        joined(_markup(dot_plot(top, axis, colours[label], nouns)) for axis, top in tops.items() if len(top)),
    )
    yield html("<h3>The best rule of each top {}</h3>", nouns.term)
    for row in tops[SCORE].head(RULE_TERMS).itertuples():
        found = term_rules(analysis.fitted, row.feature, code)
        best = found.groups.iloc[0]
        text = sentence(rule_path(analysis.fitted, int(best["rule"])), names, colours, nouns, row.feature)
        group = (
            f"Rules that need the same {nouns.terms}: {best['rules']:,}, with {best['hits']:,} hits in a coverage of "
            f"{best['coverage']:,}."
        )
        if joiners := "; ".join(names[feature] for feature in partners(found)["feature"].head(3)):
            group += f" In other rules it is most often joined by: {joiners}."
        yield html('<div class="rule">{}<small>{}</small></div>', text, group)
    top = go_terms(ranked_by(rankings, "rank"))["term"].head(GRAPH_TERMS).tolist()
    if analysis.dataset.ontology and top:
        graph = go_graph(analysis.dataset.ontology, rankings, top, name=f"go-graph-{code + 1}")
        yield html("<h3>The top terms in GO</h3>{}", graph)


def _input_parts(analysis: Analysis) -> Iterator[Part]:
    report = analysis.dataset.report
    if report:
        counts = report.shown_counts(analysis.dataset.nouns).reset_index()
        yield table_html(counts, count_columns(counts))
        yield from (note.text for note in report.notes)


def _markup(part: Part) -> Markup:
    if isinstance(part, go.Figure):
        part.update_layout(
            template="plotly_white", font={"family": "system-ui, sans-serif", "color": "#1d2429"}
        )
        config = {
            "displaylogo": False,
            "responsive": True,
            "modeBarButtons": [["toImage"]],
            "toImageButtonOptions": {"format": "svg"},
        }
        return Markup(part.to_html(full_html=False, include_plotlyjs=False, config=config))
    return part if isinstance(part, Markup) else html("<p>{}</p>", part)
