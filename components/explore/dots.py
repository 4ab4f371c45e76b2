"""The dot plots of the Rankings page, and the choice of their terms."""

from typing import NamedTuple

import pandas as pd
import streamlit as st

from components.explore.measures import AXES, none_left, with_measures
from components.explore.term import pick_term, term_titles
from components.shell.page import Page
from components.widgets import choices
from components.widgets.chart import chart
from goforest.analysis.terms import one_from_each_theme
from goforest.figures.rankings import dot_plot
from goforest.importance.agreement import TOP

MOST_DOTS = 60  # more lines than this do not fit on a printed page


class DotChoice(NamedTuple):
    """The terms to draw; if none is named, how many of the best. None is the usual number."""

    terms: list[str]
    number: int | None


def choose_dots(page: Page, *, themed: bool) -> DotChoice:
    nouns, terms = page.nouns, term_titles(page.rankings.sort_values("feature"))
    with st.container(horizontal=True):
        number = choices.number(
            f"Number of {nouns.terms}",
            "dots",
            None,
            1,
            MOST_DOTS,
            placeholder="one a theme" if themed else str(TOP),
            help="The themes' lead terms come first, then each theme's best by the measure."
            if themed
            else None,
            key="dots-number",
            width=190,
        )
        chosen = choices.many(
            st.multiselect,
            f"Or choose the {nouns.terms} yourself",
            {term: title for title, term in terms.items()},
            "dots-terms",
            placeholder="Search by name or ID",
            max_selections=MOST_DOTS,
            filter_mode="contains",
            select_all=False,
        )
    return DotChoice([terms[title] for title in chosen], number)


def measure_dots(page: Page, key: str, listed: pd.DataFrame, choice: DotChoice, side: str) -> None:
    """`listed` is the measure's `listing`."""
    axis, nouns = AXES[key], page.nouns
    if choice.terms:
        rows = with_measures(page.analysis, page.rankings[page.rankings["term"].isin(choice.terms)], key)
    elif "theme_name" in listed:
        rows = one_from_each_theme(listed, choice.number).head(MOST_DOTS)
    else:
        rows = listed.head(choice.number or TOP)
    drawn = rows.dropna(subset=axis.rank).sort_values(axis.rank)
    if rows.empty:
        st.caption(none_left(page))
    if len(drawn):
        chart(
            dot_plot(drawn, axis, page.colours[page.label], nouns, page.term),
            key=f"dots-{side}",
            alt=f"The top {nouns.terms} by {axis.title}",
            on_pick=pick_term,
            name=page.file_name(axis.title, "dot plot"),
        )
    if left_out := len(rows) - len(drawn):
        st.caption(f"This measure has no value for {left_out} of the {len(rows)}.")
