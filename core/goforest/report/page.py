"""An analysis as one HTML page that needs nothing else."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

import jinja2
import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from goforest.analysis.state import Analysis
from goforest.analysis.terms import by_theme, one_from_each_theme, ranked_by, without_count
from goforest.figures.calibration import calibration_section
from goforest.figures.diagrams.go_graph import go_graph, go_terms
from goforest.figures.diagrams.grid import grid_figure
from goforest.figures.file_names import file_name
from goforest.figures.html.columns import ranking_columns, shared_columns
from goforest.figures.html.markup import asset, html, joined
from goforest.figures.html.tables import Column, Heading, table_html
from goforest.figures.inputs import count_columns
from goforest.figures.rankings import IPM, SCORE, dot_plot
from goforest.figures.significance import significance_section
from goforest.figures.style import class_colours
from goforest.importance.agreement import TOP
from goforest.report.combinations import combinations_parts
from goforest.report.data import describe_dataset, describe_groups, describe_sources
from goforest.report.findings import WIDTH, findings_parts
from goforest.report.methods import methods_in_brief, methods_of_groups
from goforest.report.performance import performance_section
from goforest.report.predictions import candidates_parts
from goforest.report.rules import rules_parts
from goforest.report.summary import summary_table
from goforest.report.verdict import forest_verdict
from goforest.report.wording import (
    class_title,
    describe_discoveries,
    describe_forest,
    describe_settling,
)

GRAPH_TERMS = 10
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
FINDINGS_REFERENCES = [
    (
        "10.1111/j.2517-6161.1995.tb02031.x",
        "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and powerful "
        "approach to multiple testing. Journal of the Royal Statistical Society B.",
    ),
    (
        "",
        "Heyse JF (2011). A false discovery rate procedure for categorical data. In Recent Advances in Biostatistics: "
        "False Discovery Rates, Survival Analysis, and Related Topics, 43–58. World Scientific.",
    ),
]
PREDICTIONS_REFERENCE = (
    "",
    "Platt JC (1999). Probabilistic outputs for support vector machines and comparisons to regularized likelihood "
    "methods. In Advances in Large Margin Classifiers. MIT Press.",
)

Part: TypeAlias = str | go.Figure
"""A paragraph, some Markup, or a figure."""


class Section(NamedTuple):
    group: str  # empty for a section about all groups
    title: str
    body: Markup


def render_report(analysis: Analysis, *, with_background: bool = False) -> str:
    """Every group's findings, rankings and tests. The background class has a part only if it is asked for."""
    groups, dataset = analysis.groups, analysis.dataset
    sections: list[tuple[str, str, Sequence[Part]]] = []
    if len(groups) > 1:
        summary = [describe_groups(groups)]
        sections.append(("", "Findings", _groups_parts(analysis) if analysis.findings else []))
    else:
        summary = _summary(analysis)
    for name, group in groups.items():
        sections += [(name, title, parts) for title, parts in _sections(group, with_background)]
    sections.append(("", "Methods", _methods_parts(analysis)))
    references = [*REFERENCES.items(), *(GO_REFERENCE.items() if dataset.is_go_data else ())]
    references += FINDINGS_REFERENCES if analysis.findings else []
    references += [PREDICTIONS_REFERENCE] if analysis.model else []
    template = jinja2.Environment(autoescape=True).from_string(asset("report.html"))
    return template.render(
        name=analysis.dataset.name,
        summary=summary,
        several=len(groups) > 1,
        provisional=any(group.model and group.is_provisional for group in groups.values()),
        sources=describe_sources(analysis.dataset),
        sections=[
            Section(group, title, joined(map(_markup, parts))) for group, title, parts in sections if parts
        ],
        references=references,
        versions=analysis.versions,
        created=analysis.created[:10],
        style=Markup(asset("style.css")),
        script=Markup(asset("diagram.js") + asset("report.js")),
        plotly=Markup(get_plotlyjs()),
    )


def _groups_parts(analysis: Analysis) -> list[Part]:
    return [grid_figure(analysis.findings_by_group, width=WIDTH), summary_table(analysis)]


def _summary(analysis: Analysis) -> list[str]:
    return [describe_dataset(analysis.dataset), *([describe_forest(analysis)] if analysis.model else [])]


def _sections(analysis: Analysis, with_background: bool) -> Iterator[tuple[str, Sequence[Part]]]:
    """Those of one group."""
    dataset, labels = analysis.dataset, []
    if dataset.task == "classes":
        labels = dataset.classes if with_background else dataset.foreground
    if analysis.findings:
        about = [f"{'. '.join(_summary(analysis))}."] if analysis.group else []
        yield "Findings", [*about, *findings_parts(analysis.findings, labels)]
        yield "Combinations", list(combinations_parts(analysis.findings, labels))
    for label in labels if analysis.model else ():
        yield f"Class {class_title(dataset, label)}", list(_class_parts(analysis, label))
    if analysis.model:
        yield "Candidates", list(candidates_parts(analysis, labels))
    yield "Performance", performance_section(analysis)
    for test in analysis.tests.values():
        yield f"Significance: {test.method.label}", significance_section(test, dataset)
    if analysis.calibration:
        yield "Calibration", calibration_section(analysis.calibration)
    yield "Input", list(_input_parts(analysis))


def _methods_parts(analysis: Analysis) -> list[Part]:
    methods: list[Part] = [*methods_of_groups(analysis)]
    if analysis.findings:
        methods[:0] = [methods_in_brief(analysis), Markup("<h3>In full</h3>")]
    if analysis.model:
        explained = shared_columns(analysis.dataset.nouns, *EXPLAINED_COLUMNS).values()
        items = joined(html("<dt>{}</dt><dd>{}</dd>", column.label, column.help) for column in explained)
        methods.append(html("<h3>The columns</h3><dl>{}</dl>", items))
    return methods


def _class_parts(analysis: Analysis, label: str) -> Iterator[Part]:
    nouns = analysis.dataset.nouns
    rankings, colours = analysis.class_rankings(label), class_colours(analysis.dataset.y)
    (passing, discoveries), verdict = describe_discoveries(analysis, label), forest_verdict(analysis, label)
    for text, sound in ((discoveries, passing), (verdict.text, verdict.level == "good")):
        yield text if sound else html('<p class="notice">{}</p>', text)
    yield describe_settling(analysis, label)
    rankings = without_count(analysis, rankings)
    tops = {axis: _top_terms(analysis, rankings, axis.rank) for axis in (SCORE, IPM)}
    tables = (
        html(
            "<div><h3>By {}</h3>{}</div>", axis.title, _ranking_table(top, ranking_columns(axis, top, nouns))
        )
        for axis, top in tops.items()
    )
    if "theme_name" in tops[SCORE]:
        yield "The tables show each theme's lead and its best close terms. # is a term's place among all terms."
    yield html('<div class="pair wide-left">{}</div>', joined(tables))
    dots = (
        dot_plot(ranked_by(top, axis.rank), axis, colours[label], nouns).update_layout(
            meta=file_name(analysis.dataset, f"dot plot {axis.value} {label}")
        )
        for axis, top in tops.items()
        if len(top)
    )
    yield html('<div class="pair">{}</div>', joined(map(_markup, dots)))
    yield from rules_parts(analysis, label)
    by_themes = "theme_name" in tops[SCORE]
    drawn = rankings[rankings["lead"] == 1].sort_values("theme") if by_themes else ranked_by(rankings, "rank")
    top = go_terms(drawn)["term"].head(GRAPH_TERMS).tolist()
    if analysis.dataset.ontology and top:
        graph = go_graph(
            analysis.dataset.ontology, rankings, top, name=file_name(analysis.dataset, f"GO graph {label}")
        )
        yield html("<h3>The {} in GO</h3>{}", "themes" if by_themes else "top terms", graph)


def _top_terms(analysis: Analysis, rankings: pd.DataFrame, rank: str) -> pd.DataFrame:
    """Each theme's lead and best terms, theme by theme. Where there is none, the best of all terms."""
    themed = by_theme(analysis, rankings, rank)
    if themed.empty:
        return ranked_by(rankings, rank).head(TOP)
    return one_from_each_theme(themed, TOP).sort_values("theme", kind="stable")


def _ranking_table(top: pd.DataFrame, columns: dict[str, Column]) -> Markup:
    if "theme_name" not in top:
        return table_html(top, columns)
    firsts = top.reset_index(drop=True).drop_duplicates("theme")
    headings = {
        place: Heading(html("<b>{}. {}</b>", row["theme"], row["theme_name"]), "", None)
        for place, row in zip(firsts.index, firsts.to_dict("records"), strict=True)
    }
    return table_html(top, columns, headings=headings)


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
        # Plotly's JSON escapes <, so no text in it can end the script.
        drawn = html(
            '<div class="chart" style="height:{}px"><script type="application/json">{}</script></div>',
            part.layout.height or 450,
            Markup(part.to_json()),
        )
        return html('<div class="scroll">{}</div>', drawn) if part.layout.width else drawn
    return part if isinstance(part, Markup) else html("<p>{}</p>", part)
