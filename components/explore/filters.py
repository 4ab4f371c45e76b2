"""The search and filters on terms."""

from typing import Any

import streamlit as st

from components.shell.page import Page
from components.widgets.text import md
from goforest.analysis.terms import Filter
from goforest.data.term_sources import term_sources
from goforest.explain.similar import SIMILARITY

_KEPT: dict[str, Any] = {"persist_state": "session"}


def filter_key(page: Page, name: str) -> str:
    """Filters last from page to page, but each analysis has its own."""
    return f"{name}-{page.entry.id}"


def choose_aspects(page: Page, name: str) -> tuple[str, ...]:
    present = [
        aspect for aspect in ("BP", "MF", "CC") if (page.analysis.dataset.features["aspect"] == aspect).any()
    ]
    if len(present) < 2:
        return ()
    about = "Biological process, molecular function, cellular component. With none chosen, all are shown."
    return tuple(
        st.pills("Aspects", present, selection_mode="multi", key=filter_key(page, name), help=about, **_KEPT)
    )


def choose_sources(page: Page, name: str) -> tuple[str, ...]:
    present = [source for source in term_sources(page.analysis.dataset.features).unique() if source]
    if len(present) < 2:
        return ()
    about = "With none chosen, all are shown."
    key = filter_key(page, name)
    return tuple(
        st.pills("Sources", present, format_func=md, selection_mode="multi", key=key, help=about, **_KEPT)
    )


def choose_significant(page: Page) -> bool:
    """Data with findings have the switch of `wants_themes` in its place."""
    return page.analysis.findings is None and st.toggle(
        f"Only {page.nouns.terms} that pass the test against chance",
        key=filter_key(page, "significant"),
        disabled="fdr" not in page.rankings,
        **_KEPT,
    )


def choose_filter(page: Page) -> tuple[Filter, bool]:
    """The filter, and whether to fold alike terms."""
    nouns = page.nouns
    search = st.text_input(
        f"Search {nouns.terms}",
        key=filter_key(page, "search"),
        placeholder="Search by name or ID",
        icon=":material/search:",
        label_visibility="collapsed",
        **_KEPT,
    )
    names = ("sources", "aspects", "least-size", "most-size", "least-support", "significant", "fold")
    active = sum(bool(st.session_state.get(filter_key(page, name))) for name in names)
    with st.popover(
        f"Filters ({active})" if active else "Filters", icon=":material/filter_list:", key="filters"
    ):
        sources, aspects = choose_sources(page, "sources"), choose_aspects(page, "aspects")
        blank: dict[str, Any] = {"min_value": 1, "value": None, "placeholder": "any", **_KEPT}
        with st.container(horizontal=True):
            least = st.number_input(
                "Term size from" if nouns.is_go else "Rows with it, from",
                key=filter_key(page, "least-size"),
                help="The genes annotated with it." if nouns.is_go else "The rows that have it.",
                **blank,
            )
            most = st.number_input("to", key=filter_key(page, "most-size"), **blank)
        support = st.number_input(
            "Least support",
            key=filter_key(page, "least-support"),
            help=f"The different {nouns.genes} that its rules covered.",
            **blank,
        )
        significant = choose_significant(page)
        about = (
            f"Of {nouns.terms} that share at least {SIMILARITY:.0%} of their {nouns.genes}, "
            "only the best is listed."
        )
        fold = st.toggle(
            f"Fold {nouns.terms} with nearly the same {nouns.genes}",
            key=filter_key(page, "fold"),
            help=about,
            **_KEPT,
        )
        if background := page.analysis.dataset.background:
            st.toggle(f"Offer the background class ({md(background)}) too", key=page.background_key, **_KEPT)
    return Filter(search, aspects, least, most, support, significant, sources), fold
