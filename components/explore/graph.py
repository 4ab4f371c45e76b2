"""GO context's graph, and the choice of what it shows."""

from typing import NamedTuple

import pandas as pd
import streamlit as st

from components.explore.search import describe_search
from components.explore.term import pick_term
from components.shell.page import Page
from components.widgets import choices
from components.widgets.text import md
from components.widgets.view import diagram
from goforest.analysis.terms import Filter, by_theme, fold_alike, one_from_each_theme, ranked_by
from goforest.data import Ontology
from goforest.figures.diagrams.go_graph import MAX_NODES, go_graph, go_terms
from goforest.figures.rankings import IPM, SCORE, Axis
from goforest.phrases import count

MOST_TERMS = 40


class GraphOptions(NamedTuple):
    axis: Axis
    n_top: int
    n_ancestors: int


def choose_graph() -> GraphOptions:
    axes = {"score": SCORE, "ipm": IPM}
    with st.popover("Graph", icon=":material/tune:", key="graph-options"):
        measure = choices.one(
            st.segmented_control,
            "Rank and colour by",
            list(axes),
            "colour",
            format_func=lambda name: axes[name].title,
            required=True,
        )
        n_top = choices.number("Themes or top terms", "top", 10, 1, MOST_TERMS, widget=st.slider)
        n_ancestors = choices.number(
            "Most ancestors",
            "ancestors",
            10,
            0,
            MAX_NODES - MOST_TERMS - 1,  # one box is for the selected term
            widget=st.slider,
            help="The broader terms that join them. The roots come first, then the terms where lines meet.",
        )
    return GraphOptions(axes[measure], n_top, n_ancestors)


def show_graph(
    page: Page, ontology: Ontology, options: GraphOptions, wanted: Filter, *, fold: bool, themed: bool
) -> None:
    rows = go_terms(wanted.apply(page.rankings))
    themes = (
        one_from_each_theme(by_theme(page.analysis, rows, "p")) if themed and rows["theme"].count() else None
    )
    ranked = ranked_by(rows, options.axis.rank) if themes is None else themes
    if fold and themes is None:
        ranked = fold_alike(page.analysis, ranked)
    top = ranked["term"].head(options.n_top).tolist()
    hint = _describe(ranked, options.n_top, wanted, are_themes=themes is not None)
    if top and themed and themes is None:
        hint += " None of them is significant."
    elif top and page.analysis.findings and not page.has_themes:
        hint += " No term is significant for this class, so these are only a hint."
    if wanted.search:
        hint = f"{describe_search(page, wanted.search)} {hint}"
    if not top and page.term not in ontology:
        st.caption(md(hint))
        return
    graph = go_graph(
        ontology,
        page.rankings,
        top,
        axis=options.axis,
        selected=page.term,
        max_nodes=len(top) + options.n_ancestors,
        name=page.file_name(options.axis.title, "GO graph"),
        hint=hint,
    )
    diagram(graph, key="go-graph", on_pick=pick_term)


def _describe(ranked: pd.DataFrame, n_top: int, wanted: Filter, *, are_themes: bool) -> str:
    """How many boxes are coloured, and why there are no more."""
    left = "" if wanted == Filter() else " left by the search and the filters"
    if ranked.empty:
        return f"No ranked term of a hierarchy is{left or ' there to draw'}."
    all_of_them = count(len(ranked), "theme" if are_themes else "ranked term") + left
    if len(ranked) > n_top:
        return f"In colour: the top {n_top} of {all_of_them}. See more under Graph."
    advice = " Switch to all terms for more." if are_themes else ""
    return f"In colour: {'the' if len(ranked) == 1 else 'all'} {all_of_them}.{advice}"
