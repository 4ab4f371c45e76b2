"""One side of the Rankings page: any measure, as a table or as a dot plot."""

import functools

import pandas as pd
import streamlit as st

from components.explore.term import pick_term
from components.explore.themes import theme_folding
from components.shell import selection
from components.shell.ownership import own
from components.shell.page import Page
from components.shell.training import TRAINING
from components.widgets import choices
from components.widgets.table import table
from components.widgets.text import md
from goforest.analysis import Analysis
from goforest.analysis.search import Found
from goforest.analysis.terms import Filter, by_theme, fold_alike, ranked_by, with_measure, without_count
from goforest.data import TOTAL
from goforest.figures.html.columns import place_columns, ranking_columns, shared_columns
from goforest.figures.html.markup import probability
from goforest.figures.html.tables import Column
from goforest.figures.rankings import IPM, PRECISION, SCORE, Axis
from goforest.importance.agreement import TOP
from goforest.importance.registry import MEASURES
from goforest.phrases import Nouns
from goforest.result import MEASURE, Reporter, Result

AXES = {"score": SCORE, "precision": PRECISION, "ipm": IPM}
AXES |= {key: Axis(measure.label, f"{key}_value", f"{key}_rank", ".3g") for key, measure in MEASURES.items()}


def none_left(page: Page) -> str:
    term = page.nouns.term
    return (
        f"No ranked {term} is left. Loosen the search or the filters. A {term} that no rule used has no rank."
    )


def choose_measure(nouns: Nouns, side: str, default: str) -> str:
    key = choices.one(
        st.selectbox,
        f"Measure on the {side}",
        list(AXES),
        side,
        default,
        format_func=lambda key: AXES[key].title + (" (the paper's ranking)" if key == "precision" else ""),
        key=f"measure-{side}",
        label_visibility="collapsed",
    )
    about = {
        "score": f"How often rules with the {nouns.term} are right, discounted if few {nouns.genes} back it.",
        "precision": (
            f"{nouns.terms.capitalize()} with a {nouns.gene} or two reach the top by luck, so it changes with the "
            "seed."
        ),
        "ipm": f"Intervention in prediction: how often trees ask about the {nouns.term}.",
    }
    st.caption(md(about.get(key) or MEASURES[key].help))
    return key


def needs_yes_or_no(page: Page, key: str) -> bool:
    """Whether this is COMPACT+FV on a table that has only numbers, so that it has nothing to rank."""
    return key in ("score", "precision") and not page.analysis.matrix.is_term.any()


def offer_ipm(side: str) -> None:
    """Stand in for COMPACT+FV where it `needs_yes_or_no`."""
    with st.container(border=True):
        st.markdown(
            "COMPACT+FV scores the rules that need a yes-or-no feature to be present, and every feature of this table "
            "is a number. IPM ranks numbers too, by how often the trees ask about each."
        )
        if side == "left" and st.query_params.get("right", "ipm") == "ipm":
            st.markdown("**IPM is on the right.** To compare it with another measure, choose one above.")
        else:
            st.button(
                "Rank by IPM", key=f"use-ipm-{side}", on_click=lambda: selection.select(**{side: "ipm"})
            )


def is_ready(page: Page, key: str) -> bool:
    return key not in MEASURES or key in page.analysis.measures


def compute_measures(page: Page, *keys: str) -> None:
    entry = own(page.entry)
    for key in keys:
        entry.compute(MEASURE.name(key), MEASURES[key].label, functools.partial(_compute, key))


def _compute(key: str, analysis: Analysis, report: Reporter) -> Result:
    return MEASURES[key].compute(analysis.fitted, analysis.settings, report)


def offer_measure(page: Page, key: str, side: str) -> None:
    """Stand in for a measure that has not been computed."""
    with st.container(border=True):
        busy = MEASURE.name(key) in page.running
        offer = "This measure is computed when you ask, and saved with the analysis."
        st.markdown("Computing it now." if busy else offer)
        growing = TRAINING in page.running
        hint = "Wait until the forest has all its trees." if growing else None
        st.button(
            f"Compute {md(AXES[key].title)}",
            key=f"compute-{side}",
            on_click=compute_measures,
            args=(page, key),
            disabled=busy or growing,
            help=hint,
        )


def with_measures(analysis: Analysis, rankings: pd.DataFrame, *keys: str) -> pd.DataFrame:
    for key in set(keys) & set(MEASURES):
        rankings = with_measure(analysis, rankings, key)
    return rankings


@st.cache_resource(max_entries=32, show_spinner=False, hash_funcs={Found: lambda found: found.text})
def _listing(
    _page: Page, state: tuple[object, ...], key: str, wanted: Filter, fold: bool, themed: bool
) -> pd.DataFrame:
    analysis, rank = _page.analysis, AXES[key].rank
    rows = wanted.apply(without_count(analysis, with_measures(analysis, _page.rankings, key)))
    rows = by_theme(analysis, rows, rank) if themed else ranked_by(rows, rank)
    return fold_alike(analysis, rows) if fold else rows


def listing(page: Page, key: str, wanted: Filter, *, fold: bool, themed: bool) -> pd.DataFrame:
    """The selected class's terms that pass the filter, in the measure's order or as `by_theme` gives them."""
    return _listing(page, page.state, key, wanted, fold, themed)


def measure_table(page: Page, key: str, rows: pd.DataFrame, side: str) -> None:
    themed = "theme_name" in rows
    table(
        rows,
        _other_columns(key, rows, page.nouns)
        if key in MEASURES
        else ranking_columns(AXES[key], rows, page.nouns),
        key=f"ranking-{side}",
        pick="term",
        selected=page.term,
        on_pick=pick_term,
        page_size=TOP,
        about=(page.label, key, themed),
        name=page.file_name(AXES[key].title, "significant terms" if themed else "ranking"),
        empty=none_left(page),
        folding=theme_folding(AXES[key].rank) if themed else None,
    )
    if page.nouns.is_go:
        _show_count(page, key)
    if key in ("score", "precision") and not page.nouns.is_go and len(page.analysis.matrix.numeric):
        st.caption(
            "COMPACT+FV scores only yes-or-no features. IPM and the other measures rank numeric ones too."
        )


def _show_count(page: Page, key: str) -> None:
    """The annotation count is no finding, but shows how much of a measure is due to well-studied genes."""
    axis, count = AXES[key], page.rankings[page.rankings["term"] == TOTAL]
    for row in with_measures(page.analysis, count, key).dropna(subset=axis.rank).to_dict("records"):
        st.caption(
            md(
                f"For reference, a gene's annotation count has rank {row[axis.rank]:,.0f} by {axis.title} "
                f"({row[axis.value]:{axis.spec}}). It shows how well studied a gene is, so it is not listed."
            )
        )


def _other_columns(key: str, rows: pd.DataFrame, nouns: Nouns) -> dict[str, Column]:
    measure, axis, selected, fdr = MEASURES[key], AXES[key], f"{key}_selected", f"{key}_fdr"
    shown = place_columns(axis, nouns) | {axis.value: Column(measure.value_label, measure.help, axis.spec)}
    if selected in rows:
        about = f"Whether this method keeps the {nouns.term}."
        shown[selected] = Column(
            "Selected", about, lambda row: "yes" if row[selected] else "no", numeric=True
        )
    if fdr in rows:
        caveat = " It does not allow for how well studied genes are." if nouns.is_go else ""
        about = f"This test's own false discovery rate.{caveat}"
        shown[fdr] = Column("Its FDR", about, lambda row: probability(row[fdr]), numeric=True)
    return shown | shared_columns(nouns, "rank")
