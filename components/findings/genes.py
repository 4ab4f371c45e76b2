"""The genes behind the findings: as a table, a network or a heat map."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from components.findings.figure import choose_terms, class_number
from components.shell import selection
from components.shell.page import Page
from components.widgets import choices
from components.widgets.chart import chart
from components.widgets.table import table
from components.widgets.text import md
from goforest.data import Dataset
from goforest.enrichment.findings import Findings
from goforest.figures.diagrams.themes import PER_CLASS, fold_text, score_text
from goforest.figures.file_names import file_name
from goforest.figures.genes.heatmap import gene_heatmap
from goforest.figures.genes.membership import MAX_GENES
from goforest.figures.genes.network import gene_network
from goforest.figures.html.tables import Column

GENE_FIGURES: dict[str, Callable[[Dataset, str, pd.DataFrame, int], go.Figure]] = {
    "Gene network": gene_network,
    "Heat map": gene_heatmap,
}
ROWS = 6  # so that an open theme nearly fits on one screen
MOST_GENES = 300  # beyond this, nobody reads their names
_MEASURED = {
    "log_fold": Column(
        "log₂\u00a0fold\u00a0change",
        "As your input gave it.",
        lambda row: fold_text(row["log_fold"]),
        numeric=True,
    ),
    "score": Column(
        "Score",
        "The number by which your list was ranked.",
        lambda row: score_text(row["score"]),
        numeric=True,
    ),
}


class GeneChoice(NamedTuple):
    label: str
    terms: pd.DataFrame
    n_genes: int


def genes_table(page: Page, genes: pd.DataFrame, *, key: str, name: str) -> None:
    """Some of `class_genes`. A click on one opens it on the Genes page."""
    table(
        genes,
        page.columns("gene") | {column: shown for column, shown in _MEASURED.items() if column in genes},
        key=key,
        pick="gene",
        on_pick=lambda gene: selection.go("genes", gene=gene),
        page_size=ROWS,
        about=name,
        name=name,
    )


def choose_class(page: Page, labels: list[str]) -> str:
    """One of these classes: the selected one, if it is among them."""
    label = page.label if page.label in labels else labels[0]
    if len(labels) > 1:
        selection.picker(
            st.selectbox,
            "Class",
            labels,
            label,
            lambda picked: selection.select(label=picked),
            key="genes-class",
            label_visibility="collapsed",
            width=130,
        )
    return label


def choose_genes(page: Page, findings: Findings, label: str) -> GeneChoice:
    """What a figure of a class's genes shows."""
    found = findings.of_class(label)
    number = choices.number("Themes", "themes-drawn", PER_CLASS, 1)
    picked = choose_terms(
        f"Or only these terms of {md(label)}",
        found.terms,
        "The themes' leads",
        f"terms-of-{class_number(page, label)}",
    )
    n_genes = choices.number("Genes", "genes-drawn", MAX_GENES, 1, MOST_GENES, step=10)
    terms = found.terms[found.terms["term"].isin(picked)] if picked else found.leads.head(number)
    return GeneChoice(label, terms, n_genes)


def show_gene_figure(page: Page, title: str, choice: GeneChoice) -> None:
    """One of GENE_FIGURES. Its labels would collide if it were narrower, so it scrolls sideways."""
    figure = GENE_FIGURES[title](page.analysis.dataset, choice.label, choice.terms, choice.n_genes)
    width = figure.layout.width
    st.html(f"<style>.st-key-gene-figure > * {{ min-width: {width}px }}</style>")
    name = file_name(page.analysis.dataset, choice.label, title.lower())
    with st.container(key="gene-figure"):
        chart(figure, key="genes-and-terms", name=name, alt=f"{title} of the genes and their terms")
