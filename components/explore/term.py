"""Choosing a term, and the bar that keeps the selected one in view."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from components.explore.search import search_box, searched
from components.shell import selection
from components.shell.navigation import page_link
from components.shell.page import Page
from components.widgets.text import show
from goforest.analysis.terms import Filter
from goforest.figures.html.columns import interval, members_cell
from goforest.figures.html.markup import facts, html, number, probability, separate_id, term_tags
from goforest.phrases import count
from goforest.report.wording import explain_ranks


def pick_term(term: str) -> None:
    selection.select(term=term)


def term_identity(page: Page) -> dict[str, Any]:
    """The selected term's ID, name, aspect and retirement, and its definition if GO has one."""
    ontology = page.analysis.dataset.ontology
    known = ontology.terms.loc[page.term].to_dict() if ontology and page.term in ontology else {}
    return {"term": page.term, "retired": known.get("obsolete")} | known | (page.term_row or {})


def term_titles(rows: pd.DataFrame) -> dict[str, str]:
    """The rows' terms, by the title that a list shows for each."""
    named = (rows["name"] != "") & (rows["name"] != rows["term"])
    titles = (rows["name"] + " (" + rows["term"] + ")").where(named, rows["term"]).tolist()
    return dict(zip(titles, rows["term"].tolist(), strict=True))


def term_picker(page: Page, *, with_search: bool = True) -> None:
    """A list of the terms that the search finds, the class's best first; and the search, unless the page has it."""
    if with_search:
        search_box(page, key="term-search")
    rows, noun = page.rankings, page.nouns.term
    placeholder = f"Choose a {noun}"
    if found := searched(page):
        rows = Filter(found).apply(rows)
        # The term of that very name comes first, and those that only a synonym or a gene finds come last.
        rows = rows.iloc[np.lexsort((rows["found_as"] != "", rows["name"].str.lower() != found.text.lower()))]
        placeholder = f"Choose from {count(len(rows), noun)} found" if len(rows) else f"No {noun} was found"
    terms, selected = term_titles(rows), page.term
    selection.picker(
        st.selectbox,
        noun.capitalize(),
        list(terms),
        next((title for title, term in terms.items() if term == selected), None),
        lambda title: pick_term(terms.get(title, page.term)),
        key="term-picker",
        label_visibility="collapsed",
        placeholder=placeholder,
        filter_mode="contains",
    )


def term_facts(page: Page, row: dict[str, Any]) -> str:
    def fact(name: str, value: str, remark: str = "") -> tuple[str, str, str, str]:
        column = page.columns(name)[name]
        return column.label, value, remark, column.help

    items = [fact("ipm", number(row["ipm"], ".3%"), f"rank {number(row['ipm_rank'])}")]
    if pd.notna(row["score"]):
        items[:0] = [
            fact("score", f"{row['score']:.3f}", f"rank {row['rank']:,}"),
            fact("precision", f"{row['precision']:.2f}", interval(row)),
            fact("lift", f"{row['lift']:.1f}×", f"over the class's {row['prior']:.1%}"),
            fact("genes", f"{row['genes']:,}", f"{page.nouns.genes} that its rules covered"),
        ]
    return facts(items + ([fact("fdr", probability(row["fdr"]))] if pd.notna(row.get("fdr")) else []))


def term_bar(page: Page, *links: str, explain: bool = False) -> None:
    """The selected term, pinned to the foot of the window, with links to other pages."""
    term, row = term_identity(page), page.term_row
    with (
        st.bottom,
        st.container(border=True, horizontal=True, wrap=False, vertical_alignment="center", key="term-bar"),
    ):
        name = term["name"] or term["term"]
        heading = html("<b>{}</b> <small>{}</small> {}", name, separate_id(term), term_tags(term))
        unranked = html("<p><small>This {} is not a feature of the dataset.</small></p>", page.nouns.term)
        details = term_facts(page, row) if row else unranked
        if row and row.get("members"):
            heading += html(" &ensp;<small>{}</small>", members_cell(row))
        why = html("<small>{}</small>", explain_ranks(row, page.nouns)) if row and explain else ""
        show(html("<div>{}</div>{}{}", heading, details, why))
        with st.container(width=120, gap="xsmall"):
            empty = {
                "context": page.analysis.dataset.ontology is None,
                "rules": not row or pd.isna(row["annotated"]),
            }
            for name in links:
                if not empty.get(name):
                    page_link(name, term=page.term)
