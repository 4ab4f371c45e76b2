"""The search and filters on terms. They follow from page to page."""

import streamlit as st

from components.explore.search import search_box, searched
from components.shell import selection
from components.shell.page import Page
from components.widgets import choices
from components.widgets.text import md
from goforest.analysis.terms import Filter
from goforest.data.term_sources import term_sources
from goforest.explain.similar import SIMILARITY


def choose_aspects(page: Page, name: str) -> tuple[str, ...]:
    present = [
        aspect for aspect in ("BP", "MF", "CC") if (page.analysis.dataset.features["aspect"] == aspect).any()
    ]
    if len(present) < 2:
        return ()
    about = "Biological process, molecular function, cellular component. With none chosen, all are shown."
    return tuple(choices.many(st.pills, "Aspects", present, name, selection_mode="multi", help=about))


def choose_sources(page: Page, name: str) -> tuple[str, ...]:
    present = [source for source in term_sources(page.analysis.dataset.features).unique() if source]
    if len(present) < 2:
        return ()
    about = "With none chosen, all are shown."
    return tuple(
        choices.many(st.pills, "Sources", present, name, format_func=md, selection_mode="multi", help=about)
    )


def choose_significant(page: Page) -> bool:
    """Data with findings have the switch of `wants_themes` in its place."""
    return page.analysis.findings is None and choices.switch(
        f"Only {page.nouns.terms} that pass the test against chance",
        "significant",
        disabled="fdr" not in page.rankings,
    )


def choose_filter(page: Page) -> tuple[Filter, bool]:
    """The search and the button Filters. Returns the filter, and whether to fold alike terms."""
    nouns = page.nouns
    search_box(page)
    active = sum(name in st.query_params for name in selection.FILTERS)
    with st.popover(
        f"Filters ({active})" if active else "Filters", icon=":material/filter_list:", key="filters"
    ):
        sources, aspects = choose_sources(page, "sources"), choose_aspects(page, "aspects")
        with st.container(horizontal=True):
            least = _limit(
                "Term size from" if nouns.is_go else "Rows with it, from",
                "min-size",
                "The genes annotated with it." if nouns.is_go else "The rows that have it.",
            )
            most = _limit("to", "max-size")
        support = _limit(
            "Least support", "min-support", f"The different {nouns.genes} that its rules covered."
        )
        significant = choose_significant(page)
        about = (
            f"Of {nouns.terms} that share at least {SIMILARITY:.0%} of their {nouns.genes}, "
            "only the best is listed."
        )
        fold = choices.switch(f"Fold {nouns.terms} with nearly the same {nouns.genes}", "fold", help=about)
        if background := page.analysis.dataset.background:
            choices.switch(f"Offer the background class ({md(background)}) too", "background")
    return Filter(searched(page), aspects, least, most, support, significant, sources), fold


def _limit(label: str, name: str, help: str | None = None) -> int | None:
    return choices.number(label, name, None, 1, placeholder="any", help=help)
