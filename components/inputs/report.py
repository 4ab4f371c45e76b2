"""The input report."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from components.shell import address, selection
from components.widgets import choices
from components.widgets.chart import chart
from components.widgets.table import table
from components.widgets.text import md
from goforest.data import Dataset, InputReport
from goforest.data.report import GENE_STATUSES, notes_in_common
from goforest.figures.file_names import file_name
from goforest.figures.html.tables import Column
from goforest.figures.inputs import annotation_count_figure, count_columns, gene_columns, term_columns
from goforest.io.notes import Note
from goforest.phrases import Nouns
from goforest.report.data import describe_dataset

_GROUP_COLUMNS = {
    "group": Column("Group", "A comparison of its own. Click one for its report."),
    "dataset": Column("Dataset", "What is left of the group to learn from."),
    "lost": Column("Left out", "Identifiers and rows that are not in the dataset.", ",.0f"),
}


def show_report(report: InputReport, dataset: Dataset | None, nouns: Nouns) -> None:
    """What became of the genes and terms. Without a dataset, this explains why there is none."""
    if dataset and dataset.groups:
        _groups(dataset)
    else:
        _comparison(report, dataset, nouns)


@st.fragment
def _groups(dataset: Dataset) -> None:
    """A row for each group, and the report of the one that is picked."""
    groups = dataset.groups
    reports = {name: group.report for name, group in groups.items() if group.report}
    common = notes_in_common(reports.values())
    _warn(common)
    rows = [
        (name, describe_dataset(groups[name]), (report.genes["status"] != "used").sum())
        for name, report in reports.items()
    ]
    picked = address.value("report", {name: name for name in reports}.__getitem__, dataset.group, "the group")
    table(
        pd.DataFrame(rows, columns=list(_GROUP_COLUMNS)),
        _GROUP_COLUMNS,
        key="input-groups",
        pick="group",
        selected=picked,
        on_pick=lambda name: selection.select(report=name, list=None),
        page_size=12,
        sortable=False,
        download=False,
    )
    st.subheader(f"Group {md(picked)}", anchor=False)
    _comparison(reports[picked], groups[picked], dataset.nouns, common)


def _warn(notes: Sequence[Note]) -> None:
    for note in notes:
        if note.warning:
            st.warning(md(note.text), icon=":material/warning:")


def _comparison(
    report: InputReport, dataset: Dataset | None, nouns: Nouns, said: Sequence[Note] = ()
) -> None:
    _warn([note for note in report.notes if note not in said])
    counts = report.shown_counts(nouns).reset_index()
    # The downloads of several groups must not share their names.
    prefix = f"{file_name(dataset)}_" if dataset and dataset.group else ""
    table(counts, count_columns(counts), key="class-counts", name=f"{prefix}class-counts", sortable=False)

    has_figure = dataset is not None and dataset.is_annotated
    left, right = st.columns(2, gap="medium") if has_figure else (st.container(), None)
    with left:
        st.subheader("How your input was read", anchor=False)
        lines = [note.text for note in report.notes if not note.warning] + [report.term_summary(nouns)]
        st.markdown("\n".join(f"- {md(line)}" for line in lines))
    if dataset and right:
        why = f"If one class lies further right, many {nouns.terms} will seem to predict it for that reason alone."
        if nouns.is_go:
            why = f"Well-studied genes have more terms. {why} The findings allow for this."
        with right:
            st.subheader(f"{nouns.annotations.capitalize()} per {nouns.gene}", anchor=False, help=why)
            chart(
                annotation_count_figure(dataset),
                key="annotation-counts",
                name=f"{prefix}annotation-counts",
                alt=f"{nouns.annotations.capitalize()} in each class",
            )
    _lists(report, nouns, prefix)


@st.fragment
def _lists(report: InputReport, nouns: Nouns, prefix: str) -> None:
    st.subheader(f"Every {nouns.gene} and {nouns.term}", anchor=False)
    lists = report.gene_lists() | {nouns.terms: report.terms}
    if not nouns.is_go:
        lists.pop("matched", None)
    names = sorted(
        lists, key=lambda name: name in ("matched", "used", nouns.terms)
    )  # what was lost comes first
    with st.container(horizontal=True, vertical_alignment="center"):
        name = choices.one(
            st.pills,
            "List",
            {choices.word_for(name): name for name in names},
            "list",
            required=True,
            format_func=lambda name: f"{name.capitalize()} ({len(lists[name]):,})",
            label_visibility="collapsed",
            key=f"report-list-{'-'.join(names)}",
        )
        st.space("stretch")
        wanted = choices.text(
            "Search",
            "find",
            placeholder="Search",
            icon=":material/search:",
            label_visibility="collapsed",
            width=200,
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
    key = name.replace(" ", "-")
    table(rows, shown, key=key, name=prefix + key, about=wanted, page_size=8, empty="Nothing matches.")
