"""The search for terms, which follows from page to page."""

import streamlit as st

from components.shell.page import Page
from components.widgets import choices
from goforest.analysis.genes import search_genes
from goforest.analysis.search import Found, search_terms
from goforest.phrases import count

_SUGGESTED = 4  # genes


def search_box(page: Page, key: str = "search") -> None:
    choices.text(
        f"Search {page.nouns.terms}",
        "search",
        key=key,
        placeholder="Search by words, ID or gene" if page.nouns.is_go else "Search by name",
        icon=":material/search:",
        label_visibility="collapsed",
    )


def searched(page: Page) -> Found | None:
    """What the search in the address finds, if there is one."""
    text = st.query_params.get("search", "").strip()
    return _search(page, page.entry.key, text) if text else None


def describe_search(page: Page, found: Found) -> str:
    nouns, n_terms = page.nouns, len(found.terms)
    if not n_terms:
        return f"No {nouns.term} of this analysis matches “{found.text}”.{_about_genes(page, found.text)}"
    terms = f"“{found.text}” finds {count(n_terms, nouns.term)}"
    if found.gene:
        by_words = (found.found_as != f"has {found.gene}").any()
        return f"{terms}: those of the gene {found.gene}{', and those that name it' if by_words else ''}."
    return f"{terms}, as part of a word." if found.is_partial else f"{terms}."


def _about_genes(page: Page, text: str) -> str:
    """Why text that may name a gene found no gene's terms."""
    if not page.nouns.is_go:
        return ""
    genes = search_genes(page.analysis, text)
    if genes.absent:
        return f" The gene {genes.absent} is not in this analysis."
    symbols = page.analysis.dataset.genes["symbol"].iloc[genes.choices[:_SUGGESTED]]
    return (
        f" For a gene's terms, search for its symbol, such as {' or '.join(symbols)}." if len(symbols) else ""
    )


@st.cache_resource(max_entries=64, show_spinner=False)
def _search(_page: Page, key: str, text: str) -> Found:
    dataset = _page.analysis.dataset
    return search_terms(dataset, text, search_genes(_page.analysis, text).row if dataset.is_go_data else None)
