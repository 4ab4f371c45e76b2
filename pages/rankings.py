"""Two measures side by side, for one class."""

import streamlit as st

from components.explore.filters import choose_filter
from components.explore.measures import (
    AXES,
    choose_measure,
    is_ready,
    listing,
    measure_dots,
    measure_table,
    offer_measure,
    with_measures,
)
from components.explore.term import pick_term, term_bar
from components.explore.trust import show_agreement, show_trust
from components.shell.page import open_page
from components.widgets.chart import chart
from components.widgets.text import md
from goforest.analysis.terms import ranked_by
from goforest.figures.rankings import across_classes, rank_against_rank, shared_by_classes
from goforest.importance.agreement import top_of
from goforest.report.wording import describe_settling

VIEWS = ["Tables", "Dot plots", "Rank against rank", "Across classes", "All measures"]

page = open_page(
    "rankings",
    lambda nouns: (
        f"The {nouns.terms} that best predict a class. Click a row or a dot to select a {nouns.term}."
    ),
)
analysis, nouns = page.analysis, page.nouns
with st.container(horizontal=True, vertical_alignment="center"):
    page.class_picker()
    wanted, fold = choose_filter(page)
with st.container(key="trust"):
    show_trust(page)

tabs = st.tabs(VIEWS, key="rankings-view", on_change="rerun")
view, tab = next((view, tab) for view, tab in zip(VIEWS, tabs, strict=True) if tab.open)
keys = []
with tab:
    if view == "All measures":
        show_agreement(page)
    else:
        halves = st.columns([1.42, 1] if view == "Tables" else 2, gap="medium")
        for half, side, default in zip(halves, ("left", "right"), ("score", "ipm"), strict=True):
            with half:
                keys.append(key := choose_measure(nouns, side, default))
                if not is_ready(page, key):
                    offer_measure(page, key, side)
                elif view == "Tables":
                    measure_table(page, key, listing(page, key, wanted, fold), side)
                elif view == "Dot plots":
                    measure_dots(page, key, listing(page, key, wanted, fold), side)
                elif view == "Across classes":
                    rows = ranked_by(with_measures(analysis, analysis.rankings, key), AXES[key].rank)
                    top = top_of(rows["term"].nunique())
                    shared = shared_by_classes(rows, AXES[key], len(page.colours), top)
                    st.markdown(
                        f"**{shared} of the top {top}** are the same for every class. Below, each class's best "
                        f"{nouns.terms} and where every class ranks them."
                    )
                    figure = across_classes(wanted.apply(rows), AXES[key], page.colours, nouns, page.term)
                    chart(figure, key=f"classes-{side}", alt="Ranks in every class", on_pick=pick_term)
    if view == "Rank against rank" and all(is_ready(page, key) for key in keys):
        rows = wanted.apply(with_measures(analysis, page.rankings, *keys))
        figure = rank_against_rank(
            rows, AXES[keys[0]], AXES[keys[1]], page.colours[page.label], nouns, page.term
        )
        chart(
            figure,
            key="rank-against-rank",
            alt=f"Each {nouns.term}'s rank by the two measures",
            on_pick=pick_term,
        )
        larger = "are larger terms" if nouns.is_go else "have more rows"
        st.caption(
            f"The top {nouns.terms} of each measure, up to 150. {nouns.terms.capitalize()} that both like are at the "
            f"top right; larger dots {larger}."
        )

st.caption(md(describe_settling(analysis, page.label)))
page.credits()
term_bar(page, "rules", "context", explain=True)
