"""One side of the Rankings page: any measure, as a table or as a dot plot."""

import functools

import pandas as pd
import streamlit as st

from components.explore.term import pick_term
from components.shell.ownership import own
from components.shell.page import Page
from components.shell.training import TRAINING
from components.widgets.chart import chart
from components.widgets.table import table
from components.widgets.text import md
from goforest.analysis import Analysis
from goforest.analysis.terms import Filter, fold_alike, ranked_by, with_measure
from goforest.figures.html.columns import place_columns, ranking_columns, shared_columns
from goforest.figures.html.markup import probability
from goforest.figures.html.tables import Column
from goforest.figures.rankings import IPM, PRECISION, SCORE, Axis, dot_plot
from goforest.importance.agreement import TOP
from goforest.importance.registry import MEASURES
from goforest.phrases import Nouns
from goforest.result import MEASURE, Reporter, Result

AXES = {"score": SCORE, "precision": PRECISION, "ipm": IPM}
AXES |= {key: Axis(measure.label, f"{key}_value", f"{key}_rank", ".3g") for key, measure in MEASURES.items()}


def _none_left(nouns: Nouns) -> str:
    return (
        f"No ranked {nouns.term} is left. Loosen the search or the filters. A {nouns.term} that no rule used has no "
        "rank."
    )


def choose_measure(nouns: Nouns, side: str, default: str) -> str:
    keys = list(AXES)
    key = st.selectbox(
        f"Measure on the {side}",
        keys,
        keys.index(default),
        format_func=lambda key: AXES[key].title + (" (the paper's ranking)" if key == "precision" else ""),
        key=f"measure-{side}",
        label_visibility="collapsed",
        persist_state="session",
    )
    about = {
        "score": f"How often rules with the {nouns.term} are right, discounted if few {nouns.genes} back it.",
        "precision": (
            f"{nouns.terms.capitalize()} with a {nouns.gene} or two reach the top by luck, so it changes with the "
            "seed."
        ),
        "ipm": f"How often trees ask about the {nouns.term}, whatever the answer.",
    }
    st.caption(md(about.get(key) or MEASURES[key].help))
    return key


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


@st.cache_resource(max_entries=32, show_spinner=False)
def _listing(_page: Page, state: tuple[object, ...], key: str, wanted: Filter, fold: bool) -> pd.DataFrame:
    rows = ranked_by(wanted.apply(with_measures(_page.analysis, _page.rankings, key)), AXES[key].rank)
    return fold_alike(_page.analysis, rows) if fold else rows


def listing(page: Page, key: str, wanted: Filter, fold: bool) -> pd.DataFrame:
    """The selected class's terms that pass the filter, in the measure's order."""
    return _listing(page, page.state, key, wanted, fold)


def measure_table(page: Page, key: str, rows: pd.DataFrame, side: str) -> None:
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
        about=(page.label, key),
        name=f"ranking-{key}-{page.label}",
        empty=_none_left(page.nouns),
    )
    if key in ("score", "precision") and not page.nouns.is_go and len(page.analysis.matrix.numeric):
        st.caption(
            "COMPACT+FV scores only yes-or-no features. IPM and the other measures rank numeric ones too."
        )


def measure_dots(page: Page, key: str, rows: pd.DataFrame, side: str) -> None:
    if rows.empty:
        st.caption(_none_left(page.nouns))
        return
    figure = dot_plot(rows, AXES[key], page.colours[page.label], page.nouns, page.term)
    chart(
        figure, key=f"dots-{side}", alt=f"The top {page.nouns.terms} by {AXES[key].title}", on_pick=pick_term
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
