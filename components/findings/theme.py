"""One theme, opened: its terms, its genes, and the forest's view of it."""

import pandas as pd
import streamlit as st
from markupsafe import Markup

from components.explore.term import pick_term, term_facts
from components.findings.genes import ROWS, genes_table
from components.rules.short import first_rule
from components.shell import selection
from components.shell.navigation import page_link
from components.shell.page import Page
from components.shell.training import TRAINING, continue_training
from components.widgets.table import table
from components.widgets.text import md, show
from goforest.data.members import genes_with, is_ranked
from goforest.enrichment.findings import COLUMNS, Findings
from goforest.enrichment.highlights import is_loose
from goforest.figures.diagrams.themes import expected_text, theme_key
from goforest.figures.html.markup import class_chip, html, joined, probability, separate_id, term_tags
from goforest.figures.html.tables import Column, Row
from goforest.phrases import count, some

_LEAD = Markup('<span class="tag" title="The term that names this theme.">lead</span>')
_LOOSE = Markup(
    '<span class="tag" title="Most of its genes of the class are not the lead\'s. This theme is only the nearest.">'
    "loosely tied</span>"
)


def selected_theme(page: Page, findings: Findings) -> pd.DataFrame:
    """The terms of the theme that holds the selected term, its lead first. It is empty if there is none."""
    terms = findings.of_class(page.label).terms
    holder = terms.loc[terms["term"] == st.query_params.get("term"), "theme"]
    return terms[terms["theme"].isin(holder)]


def term_columns(page: Page) -> dict[str, Column]:
    """For a table of `ClassFindings.terms` or `nearest`."""
    return {
        "name": Column("Term", "Its name and ID, and the first of its genes in this class.", _term),
        "annotated_in_class": Column(
            "Genes",
            "Of the term's genes, how many are in this class. Below it, how many would be by chance, among genes that "
            "are as well annotated.",
            lambda row: html(
                "{}<small>{} expected</small>",
                f"{row['annotated_in_class']:,} of {row['annotated']:,}",
                expected_text(row["expected"]),
            ),
            numeric=True,
        ),
    } | page.columns("fdr")


def _term(row: Row) -> Markup:
    tags = [term_tags(row), _LEAD if row.get("lead") else "", _LOOSE if row.get("loose") else ""]
    return html(
        '{} <span class="soft">{}</span> {}<small><i>{}</i></small>',
        row["name"] or row["term"],
        separate_id(row),
        joined(tags, " "),
        some(row["members"].split(";")),
    )


def show_theme(page: Page, theme: pd.DataFrame) -> None:
    dataset, lead = page.analysis.dataset, theme.to_dict("records")[0]
    theme = theme.assign(loose=is_loose(theme)).sort_values("loose", kind="stable")
    chosen = theme[theme["term"] == page.term].to_dict("records")[0]
    with st.container(border=True, key="theme"):
        with st.container(horizontal=True):
            _heading(page, lead)
            st.button(
                "Close",
                icon=":material/close:",
                type="tertiary",
                on_click=selection.select,
                kwargs={"term": None},
            )
        left, right = st.columns([3, 2], gap="medium")
        with left:
            st.markdown(f"**{count(len(theme), 'significant term')}**")
            table(
                theme.filter([*COLUMNS, "source", "retired", "loose"]),
                term_columns(page),
                key="theme-terms",
                pick="term",
                selected=page.term,
                on_pick=pick_term,
                page_size=ROWS,
                about=(page.label, lead["term"]),
                name=page.file_name("theme", lead["name"] or lead["term"]),
            )
        with right:
            genes, name = genes_with(dataset, page.label, chosen["feature"]), chosen["name"] or chosen["term"]
            st.markdown(f"**{count(len(genes), 'gene')}** with {md(name)}")
            genes_table(page, genes, key="theme-genes", name=page.file_name("genes", name))
        st.markdown("**The forest's view**")
        _forest_view(page, theme)


def _heading(page: Page, lead: Row) -> None:
    genes, fdr = (
        f"{lead['annotated_in_class']:,} of the {count(lead['annotated'], 'gene')}",
        probability(lead["fdr"]),
    )
    expected = f"where {expected_text(lead['expected'])} would be expected"
    evidence = f"{genes} with this term, {expected}. FDR {fdr}."
    if is_ranked(page.analysis.dataset) and page.label != page.analysis.dataset.background:
        evidence = (
            f"this term's genes lean to this end of the list, with FDR {fdr}. {genes} lie there, {expected}."
        )
    show(
        html(
            '<h3 data-opened="{}" tabindex="-1">{}</h3><p>{}: {} {}</p>',
            theme_key(page.label, lead["term"]),
            lead["name"] or lead["term"],
            class_chip(page.label, page.colours[page.label]),
            evidence,
            term_tags(lead),
        )
    )


def _forest_view(page: Page, theme: pd.DataFrame) -> None:
    if page.analysis.model is None:
        if TRAINING in page.running:
            st.caption("It appears here once the first trees have grown.")
        else:
            st.button(
                "Grow the forest", icon=":material/forest:", on_click=continue_training, args=(page.entry,)
            )
        return
    tied = page.rankings[page.rankings["term"].isin(theme.loc[~theme["loose"], "term"])].dropna(
        subset="score"
    )
    lead = theme[theme["lead"] == 1].to_dict("records")[0]
    if tied.empty:
        st.caption("No rule for this class needs one of this theme's terms.")
    else:
        first_rule(page, lead["feature"])
        best = tied.sort_values("rank").to_dict("records")[0]
        so_far = f" From the first {page.analysis.n_trees:,} trees." if page.analysis.is_provisional else ""
        show(
            html(
                "<p>Its most precise term by COMPACT+FV score is <b>{}</b>.{}</p>{}",
                best["name"] or best["term"],
                so_far,
                term_facts(page, best),
            )
        )
    with st.container(horizontal=True):
        for name in ("rankings", "rules", "context"):
            if name != "context" or page.analysis.dataset.ontology:
                page_link(name, "See it in ", term=page.term, search=None)
