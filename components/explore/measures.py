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
from components.widgets.words import say
from goforest.analysis import Analysis
from goforest.analysis.terms import Filter, fold_alike, ranked_by, with_measure
from goforest.figures.html.columns import columns, ranking_columns
from goforest.figures.html.markup import probability
from goforest.figures.html.tables import Column
from goforest.figures.rankings import IPM, PRECISION, SCORE, Axis, dot_plot
from goforest.importance.agreement import TOP
from goforest.importance.registry import MEASURES
from goforest.result import MEASURE, Reporter, Result

AXES = {"score": SCORE, "precision": PRECISION, "ipm": IPM}
AXES |= {key: Axis(measure.label, f"{key}_value", f"{key}_rank", ".3g") for key, measure in MEASURES.items()}
_NONE_LEFT = "No ranked term is left. Loosen the search or the filters. A term that no rule used has no rank."
_HELP = {
    "score": "How often rules with the term are right, discounted if few genes back it.",
    "precision": "Terms with a gene or two reach the top by luck, so it changes with the seed.",
    "ipm": "How often trees ask about the term, whatever the answer.",
} | {key: measure.help for key, measure in MEASURES.items()}


def choose_measure(side: str, default: str) -> str:
    keys = list(AXES)
    key = st.selectbox(
        f"Measure on the {side}",
        keys,
        keys.index(default),
        format_func=lambda key: AXES[key].title + " (the paper's ranking)" * (key == "precision"),
        key=f"measure-{side}",
        label_visibility="collapsed",
        persist_state="session",
    )
    st.caption(md(say(_HELP[key])))
    return key


def is_ready(page: Page, key: str) -> bool:
    return key not in MEASURES or MEASURE + key in page.analysis.results


def compute_measures(page: Page, *keys: str) -> None:
    entry = own(page.entry)
    for key in keys:
        entry.compute(MEASURE + key, MEASURES[key].label, functools.partial(_compute, key))


def _compute(key: str, analysis: Analysis, report: Reporter) -> Result:
    return MEASURES[key].compute(analysis.fitted, analysis.settings, report)


def offer_measure(page: Page, key: str, side: str) -> None:
    """Stand in for a measure that has not been computed."""
    with st.container(border=True):
        busy = MEASURE + key in page.running
        st.markdown(
            "Computing it now."
            if busy
            else "This measure is computed when you ask, and saved with the analysis."
        )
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
        _other_columns(key, rows) if key in MEASURES else ranking_columns(AXES[key], rows),
        key=f"ranking-{side}",
        pick="term",
        selected=page.term,
        on_pick=pick_term,
        page_size=TOP,
        about=(page.label, key),
        name=f"ranking-{key}-{page.label}",
        empty=_NONE_LEFT,
    )
    if (
        key in ("score", "precision")
        and not page.analysis.dataset.is_go_data
        and len(page.analysis.matrix.numeric)
    ):
        st.caption(
            "COMPACT+FV scores only yes-or-no features. IPM and the other measures rank numeric ones too."
        )


def measure_dots(page: Page, key: str, rows: pd.DataFrame, side: str) -> None:
    if rows.empty:
        st.caption(say(_NONE_LEFT))
        return
    figure = dot_plot(rows, AXES[key], page.colours[page.label], page.say, page.term)
    chart(figure, key=f"dots-{side}", alt=f"The top terms by {AXES[key].title}", on_pick=pick_term)


def _other_columns(key: str, rows: pd.DataFrame) -> dict[str, Column]:
    measure, axis = MEASURES[key], AXES[key]
    shown = {axis.rank: Column("#", f"The term's place among all terms, by {axis.title}.", ",")} | columns(
        "name"
    )
    shown[axis.value] = Column(measure.value_label, measure.help, axis.spec)
    extras = {
        f"{key}_selected": Column(
            "Selected",
            "Whether this method keeps the term.",
            lambda row: "yes" if row[f"{key}_selected"] else "no",
            True,
        ),
        f"{key}_fdr": Column(
            "Its FDR",
            "This test's own false discovery rate.[ It does not allow for how well studied genes are.|]",
            lambda row: probability(row[f"{key}_fdr"]),
            True,
        ),
    }
    return shown | {name: column for name, column in extras.items() if name in rows} | columns("rank")
