"""The findings in the report."""

from collections.abc import Iterator, Sequence

import numpy as np
import plotly.graph_objects as go

from goforest.data import Dataset
from goforest.data.members import SEPARATOR, is_ranked
from goforest.enrichment.fdr import FDR_LEVEL
from goforest.enrichment.findings import ClassFindings, Findings
from goforest.enrichment.highlights import is_loose
from goforest.figures.diagrams.themes import PER_CLASS, expected_text, themes_figure
from goforest.figures.file_names import file_name
from goforest.figures.genes.heatmap import gene_heatmap
from goforest.figures.genes.network import gene_network
from goforest.figures.html.columns import shared_columns
from goforest.figures.html.markup import html, joined
from goforest.figures.html.tables import Column, table_html
from goforest.phrases import GO_NOUNS, count

WIDTH = 1140
TERMS_OF_A_THEME, TERMS_OF_A_SOURCE = 15, 3


def how_to_read(dataset: Dataset) -> str:
    """What significant means, and what a theme is."""
    test = "it has more of a class's genes than equally well annotated genes would give"
    ends = ""
    if is_ranked(dataset):
        test = "its genes lie nearer to one end of the list than equally well annotated genes do"
        ends = (
            " The test uses every gene's rank and no threshold. The classes high and low are the list's ends: a "
            "term's genes there are counted and named, as those that drive it."
        )
    return (
        f"A term is significant if {test}, at a false discovery rate (FDR) of {FDR_LEVEL:.0%}.{ends} Significant terms "
        "that share their genes form a theme, which has the name and the counts of its lead term."
    )


def findings_parts(findings: Findings, labels: Sequence[str]) -> Iterator[str | go.Figure]:
    """The themes as a figure, and then each class's with their terms and genes."""
    yield themes_figure(findings, labels=labels, width=WIDTH)
    yield how_to_read(findings.dataset)
    for found in map(findings.of_class, labels):
        if found.terms.empty:
            if len(found.nearest):
                yield html("<h3>The terms that come nearest for {}, but do not pass</h3>", found.label)
                yield table_html(found.nearest, _columns())
            continue
        yield html("<h3>The themes of {}</h3>", found.label)
        yield joined(_themes(found))
        if weaker := found.weaker:
            yield f"Significant, but too weak for a theme: {weaker}."
        for name, draw in {"gene network": gene_network, "heat map": gene_heatmap}.items():
            figure = draw(findings.dataset, found.label, found.leads.head(PER_CLASS))
            yield figure.update_layout(meta=file_name(findings.dataset, f"{name} {found.label}"))


def _columns() -> dict[str, Column]:
    about = "How many of the term's genes would be in the class by chance, given how well annotated they are."
    expected = Column("Expected", about, lambda row: expected_text(row["expected"]), numeric=True)
    shared = shared_columns(GO_NOUNS, "name", "members", "fdr")
    return {"name": shared["name"], "members": shared["members"], "expected": expected, "fdr": shared["fdr"]}


def _themes(found: ClassFindings) -> Iterator[str]:
    for theme, terms in found.terms.assign(loosely_tied=is_loose(found.terms)).groupby("theme"):
        is_shown = np.arange(len(terms)) < TERMS_OF_A_THEME
        if "source" in terms:  # GO's many terms would crowd out the pathways
            is_shown |= terms.groupby("source").cumcount().to_numpy() < TERMS_OF_A_SOURCE
        lead, hidden = terms.iloc[0], int((~is_shown).sum())
        rest = html("<p>The table of findings has {}.</p>", count(hidden, "more term")) if hidden > 0 else ""
        yield html(
            '<details><summary>{}. <b>{}</b> <span class="soft">{}{}, {}</span></summary>'
            "<p><i>{}</i></p>{}{}</details>",
            theme,
            lead["name"] or lead["term"],
            f"{lead['source']}, " if lead.get("source") else "",
            count(lead["annotated_in_class"], "gene"),
            count(len(terms), "term"),
            lead["members"].replace(SEPARATOR, ", "),
            table_html(terms[is_shown], _columns()),
            rest,
        )
