"""The input report."""

import streamlit as st

from components.widgets.chart import chart
from components.widgets.table import table
from components.widgets.text import md
from goforest.data import Dataset, InputReport
from goforest.data.report import GENE_STATUSES
from goforest.figures.inputs import annotation_count_figure, count_columns, gene_columns, term_columns
from goforest.phrases import Nouns


def show_report(report: InputReport, dataset: Dataset | None, nouns: Nouns) -> None:
    """What became of the genes and terms. Without a dataset, this explains why there is none."""
    for warning in report.warnings:
        st.warning(md(warning), icon=":material/warning:")
    counts = report.shown_counts(nouns).reset_index()
    table(counts, count_columns(counts), key="class-counts", sortable=False)

    has_figure = dataset is not None and dataset.is_annotated
    left, right = st.columns(2, gap="medium") if has_figure else (st.container(), None)
    with left:
        st.subheader("How your input was read", anchor=False)
        lines = [note.text for note in report.notes if not note.warning] + [report.term_summary(nouns)]
        st.markdown("\n".join(f"- {md(line)}" for line in lines))
    if dataset and right:
        why = f"If one class lies further right, many {nouns.terms} will seem to predict it for that reason alone."
        if nouns.is_go:
            why = f"Well-studied genes have more terms. {why} The Significance page allows for this."
        with right:
            st.subheader(f"{nouns.annotations.capitalize()} per {nouns.gene}", anchor=False, help=why)
            chart(
                annotation_count_figure(dataset),
                key="annotation-counts",
                alt=f"{nouns.annotations.capitalize()} in each class",
            )
    _lists(report, nouns)


@st.fragment
def _lists(report: InputReport, nouns: Nouns) -> None:
    st.subheader(f"Every {nouns.gene} and {nouns.term}", anchor=False)
    lists = report.gene_lists() | {nouns.terms: report.terms}
    if not nouns.is_go:
        lists.pop("matched", None)
    names = sorted(
        lists, key=lambda name: name in ("matched", "used", nouns.terms)
    )  # what was lost comes first
    with st.container(horizontal=True, vertical_alignment="center"):
        name = st.pills(
            "List",
            names,
            default=names[0],
            required=True,
            format_func=lambda name: f"{name.capitalize()} ({len(lists[name]):,})",
            label_visibility="collapsed",
            key=f"report-list-{'-'.join(names)}",
        )
        st.space("stretch")
        wanted = st.text_input(
            "Search", placeholder="Search", icon=":material/search:", label_visibility="collapsed", width=200
        ).strip()
    rows, columns = lists[name], term_columns(nouns) if name == nouns.terms else gene_columns(nouns)
    if wanted:
        texts = rows.select_dtypes("str")
        rows = rows[
            texts.apply(lambda cells: cells.str.contains(wanted, case=False, regex=False)).any(axis=1)
        ]
    shown = {key: column for key, column in columns.items() if (rows[key] != "").any()}
    if name in GENE_STATUSES:
        st.caption(GENE_STATUSES[name])
        shown.pop("status", None)
    elif name == nouns.terms:
        st.caption("Those that were kept are the features of the dataset.")
    table(rows, shown, key=name.replace(" ", "-"), about=wanted, page_size=8, empty="Nothing matches.")
