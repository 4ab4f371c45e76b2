"""Two measures side by side, for one class."""

import pandas as pd
import streamlit as st

from components.explore.dots import choose_dots, measure_dots
from components.explore.filters import choose_filter
from components.explore.measures import (
    AXES,
    choose_measure,
    is_ready,
    listing,
    measure_table,
    needs_yes_or_no,
    none_left,
    offer_ipm,
    offer_measure,
    with_measures,
)
from components.explore.search import describe_search
from components.explore.term import pick_term, term_bar
from components.explore.themes import wants_themes
from components.explore.trust import show_agreement, show_trust
from components.shell.page import open_page
from components.widgets.chart import chart
from components.widgets.tabs import choose_tab
from components.widgets.text import md
from goforest.analysis.terms import by_theme, one_from_each_theme, ranked_by, with_sources, without_count
from goforest.figures.rankings import across_classes, rank_against_rank, shared_by_classes
from goforest.importance.agreement import top_of
from goforest.report.wording import describe_settling

VIEWS = ["Tables", "Dot plots", "Rank against rank", "Across classes", "All measures"]
PER_CLASS = 6  # terms that each class brings to Across classes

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
    themed = wants_themes(page)
with st.container(key="trust"):
    show_trust(page)
    fitting = without_count(analysis, wanted.apply(page.rankings))
    notes = [describe_search(page, wanted.search)] if wanted.search else []
    if themed and not fitting["theme"].count():
        themed = False
        if len(fitting):
            notes.append(
                "No significant term fits the search and the filters, so the terms below are not significant."
            )
    elif themed and wanted.search and fitting["theme"].count() < len(fitting):
        notes.append(
            f"Significant for this class: {fitting['theme'].count():,}. Switch to all terms to see the rest."
        )
    if notes:
        st.caption(md(" ".join(notes)))


def show_across_classes(key: str, side: str) -> None:
    axis, colours = AXES[key], {label: page.colours[label] for label in page.offered_classes}
    rows = without_count(analysis, analysis.rankings[analysis.rankings["class"].isin(colours)])
    rows = ranked_by(with_measures(analysis, rows, key), axis.rank)
    top = top_of(rows["term"].nunique())
    st.markdown(
        f"**{shared_by_classes(rows, axis, len(colours), top)} of the top {top}** are the same for every class. "
        f"Below, each class's {'first themes' if themed else f'best {nouns.terms}'} and where every class ranks them."
    )
    kept, best = wanted.apply(with_sources(analysis, rows)), []
    if kept.empty:
        st.caption(none_left(page))
        return
    for label in colours:
        own = kept[kept["class"] == label]
        if themed and len(themes := by_theme(analysis, own, axis.rank)):
            own = one_from_each_theme(themes)
        best.append(own.head(PER_CLASS))
    chart(
        across_classes(rows, pd.concat(best), axis, colours, nouns, page.term),
        key=f"classes-{side}",
        alt="Ranks in every class",
        on_pick=pick_term,
        name=page.file_name(axis.title, "ranks across classes", of_class=False),
    )


def show_rank_against_rank(left: str, right: str) -> None:
    x, y = AXES[left], AXES[right]
    rows = with_measures(analysis, fitting, left, right)
    ranked = rows.dropna(subset=[x.rank, y.rank])
    if ranked.empty:
        st.caption(none_left(page))
        return
    chart(
        rank_against_rank(ranked, x, y, page.colours[page.label], nouns, page.term),
        key="rank-against-rank",
        alt=f"Each {nouns.term}'s rank by the two measures",
        on_pick=pick_term,
        name=page.file_name(x.title, y.title, "rank against rank"),
    )
    larger = "are larger terms" if nouns.is_go else "have more rows"
    unranked = ""
    if wanted.search and len(ranked) < len(rows):
        unranked = (
            f" Left out, for want of a rank by both measures: {len(rows) - len(ranked):,} of those found."
        )
    st.caption(
        f"The top {nouns.terms} of each measure, up to 150. {nouns.terms.capitalize()} that both like are at the "
        f"top right; larger dots {larger}.{unranked}"
    )


views = [view for view in VIEWS if view != "Across classes" or len(page.offered_classes) > 1]
view, tab = choose_tab(views, key="view")
keys = []
with tab:
    if view == "All measures":
        show_agreement(page)
    else:
        dots = choose_dots(page, themed=themed) if view == "Dot plots" else None
        halves = st.columns([1.42, 1] if view == "Tables" else 2, gap="medium")
        for half, side, default in zip(halves, ("left", "right"), ("score", "ipm"), strict=True):
            with half:
                keys.append(key := choose_measure(nouns, side, default))
                if not is_ready(page, key):
                    offer_measure(page, key, side)
                elif needs_yes_or_no(page, key):
                    offer_ipm(side)
                elif view == "Tables":
                    measure_table(page, key, listing(page, key, wanted, fold=fold, themed=themed), side)
                elif dots:
                    measure_dots(page, key, listing(page, key, wanted, fold=fold, themed=themed), dots, side)
                elif view == "Across classes":
                    show_across_classes(key, side)
    if view == "Rank against rank" and all(
        is_ready(page, key) and not needs_yes_or_no(page, key) for key in keys
    ):
        show_rank_against_rank(*keys)

st.caption(md(describe_settling(analysis, page.label)))
page.credits()
term_bar(page, "rules", "context", explain=True)
