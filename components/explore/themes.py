"""Significant terms folded by theme, and the switch between those and all terms."""

import pandas as pd
import streamlit as st
from markupsafe import Markup

from components.explore.filters import filter_key
from components.shell.page import Page
from components.widgets.table import Folding
from goforest.figures.html.markup import html
from goforest.phrases import count


def wants_themes(page: Page) -> bool:
    """Whether to show the significant terms by theme. If the class has any, a switch offers all terms instead."""
    return page.has_themes and not st.toggle(
        "All terms, as in the paper",
        key=filter_key(page, "all-terms"),
        help="Rank every term, whether it is significant or not. Otherwise each theme is shown by one of its "
        "significant terms.",
        persist_state="session",
    )


def theme_folding(page: Page) -> Folding:
    """For the rows of `by_theme`. A theme opens in all of the page's tables at once."""

    def heading(terms: pd.DataFrame) -> Markup:
        template = '<span class="soft">{}</span><b>{}. {}</b>'
        return html(template, count(len(terms), "term"), *terms[["theme", "theme_name"]].iloc[0])

    opened = st.session_state.setdefault(
        filter_key(page, f"open-themes-{page.analysis.dataset.group}-{page.label}"), set()
    )
    return Folding("theme", heading, opened)
