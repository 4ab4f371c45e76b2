"""The search for terms, which follows from page to page."""

import streamlit as st

from components.shell.page import Page
from components.widgets import choices
from goforest.analysis.genes import search_genes
from goforest.analysis.search import Found, search_terms
from goforest.phrases import count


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
        gene = ", and no gene of it goes by that name" if nouns.is_go else ""
        return f"No {nouns.term} of this analysis matches “{found.text}”{gene}."
    terms = f"“{found.text}” finds {count(n_terms, nouns.term)}"
    if found.gene:
        by_words = (found.found_as != f"has {found.gene}").any()
        return f"{terms}: those of the gene {found.gene}{', and those that name it' if by_words else ''}."
    return f"{terms}, as part of a word." if found.is_partial else f"{terms}."


@st.cache_resource(max_entries=64, show_spinner=False)
def _search(_page: Page, key: str, text: str) -> Found:
    dataset = _page.analysis.dataset
    return search_terms(dataset, text, search_genes(_page.analysis, text).row if dataset.is_go_data else None)
