"""The input report."""

import streamlit as st

from components.widgets.chart import chart
from components.widgets.table import table
from components.widgets.text import md
from goforest.data import Dataset, InputReport
from goforest.data.report import GENE_STATUSES
from goforest.figures.inputs import GENE_COLUMNS, TERM_COLUMNS, annotation_count_figure, count_columns
from goforest.words import GENES, Words

_TERMS = "terms"


def show_report(report: InputReport, dataset: Dataset | None) -> None:
    """What became of the genes and terms. Without a dataset, this explains why there is none."""
    say = dataset.words if dataset else GENES
    for warning in report.warnings:
        st.warning(md(warning), icon=":material/warning:")
    counts = report.shown_counts(say).reset_index()
    table(counts, count_columns(counts), key="class-counts", sortable=False, words=say)

    has_figure = dataset is not None and dataset.is_annotated
    left, right = st.columns(2, gap="medium") if has_figure else (st.container(), None)
    with left:
        st.subheader("How your input was read", anchor=False)
        lines = [note.text for note in report.notes if not note.warning] + [say(report.term_summary())]
        st.markdown("\n".join(f"- {md(line)}" for line in lines))
    if dataset and right:
        with right:
            st.subheader(
                say("Annotations per gene"),
                anchor=False,
                help=say(
                    "[Well-studied genes have more terms. |]If one class lies further right, many terms will seem "
                    "to predict it for that reason alone.[ The Significance page allows for this.|]"
                ),
            )
            chart(
                annotation_count_figure(dataset),
                key="annotation-counts",
                alt="Annotation counts in each class",
            )
    _lists(report, say)


@st.fragment
def _lists(report: InputReport, say: Words) -> None:
    st.subheader(say("Every gene and term"), anchor=False)
    lists = report.gene_lists() | {_TERMS: report.terms}
    if say is not GENES:
        lists.pop("matched", None)
    names = sorted(lists, key=lambda name: name in ("matched", "used", _TERMS))  # what was lost comes first
    with st.container(horizontal=True, vertical_alignment="center"):
        name = st.pills(
            "List",
            names,
            default=names[0],
            required=True,
            format_func=lambda name: f"{say(name).capitalize()} ({len(lists[name]):,})",
            label_visibility="collapsed",
            key=f"report-list-{'-'.join(names)}",
        )
        st.space("stretch")
        wanted = st.text_input(
            "Search", placeholder="Search", icon=":material/search:", label_visibility="collapsed", width=200
        ).strip()
    rows, columns = lists[name], TERM_COLUMNS if name == _TERMS else GENE_COLUMNS
    if wanted:
        texts = rows.select_dtypes("str")
        rows = rows[
            texts.apply(lambda cells: cells.str.contains(wanted, case=False, regex=False)).any(axis=1)
        ]
    shown = {key: column for key, column in columns.items() if (rows[key] != "").any()}
    if name in GENE_STATUSES:
        st.caption(say(GENE_STATUSES[name]))
        shown.pop("status", None)
    elif name == _TERMS:
        st.caption(say("The [terms|columns] that were kept are the features of the dataset."))
    table(
        rows,
        shown,
        key=name.replace(" ", "-"),
        about=wanted,
        page_size=8,
        empty="Nothing matches.",
        words=say,
    )
