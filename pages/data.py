"""From a biologist's own files to a dataset, with the input report before any training."""

import streamlit as st

from components.inputs.draft import remember
from components.inputs.faults import GENE_CONTROLS, MATRIX_CONTROLS, show_fault
from components.inputs.given import Use, drop_area, used_as
from components.inputs.report import show_report
from components.inputs.restore import keep_draft, restore_draft
from components.inputs.sources import dataset_of
from components.shell import selection
from components.shell.page import begin_page
from components.shell.training import start_analysis
from components.shell.warmup import with_findings
from components.widgets.buttons import button, forget_click
from components.widgets.text import md
from goforest.analysis import Analysis
from goforest.data import Dataset
from goforest.data.labels.records import REST
from goforest.data.report import NO_CLASS, UnusableInputError
from goforest.errors import InputError
from goforest.phrases import count
from goforest.report.data import describe_dataset, describe_sources


def prepared(dataset: Dataset) -> Analysis:
    return remember("findings", (dataset,), lambda: with_findings(dataset), "Testing the terms")


def show_summary(dataset: Dataset, is_new: bool) -> None:
    size = count(len(dataset.groups), "group") if dataset.groups else describe_dataset(dataset)
    if dataset.is_go_data and dataset.report and not dataset.groups:
        fates = dataset.report.gene_counts().drop([REST, NO_CLASS], errors="ignore")
        size = f"{fates['used'].sum():,} of your {count(fates['given'].sum(), 'gene')} can be used. In all, {size}"
    warnings = sum(note.warning for note in dataset.report.notes) if dataset.report else 0
    badge = f" :orange-badge[{count(warnings, 'warning')} in the report]" if warnings else ""
    step = "Continue to training" if dataset.task == "classes" else "Continue to testing"
    if dataset.is_go_data and dataset.task != "survival":
        step = "Show the findings"
    bar = "next-step" if is_new else "open-dataset"
    with st.container(horizontal=True, vertical_alignment="center", border=True, key=bar):
        st.markdown(f"**{md(dataset.name)}**{badge}  \n{md(size)}", width="stretch")
        if is_new and button(step, key="continue", type="primary", icon=":material/arrow_forward:"):
            start_analysis(prepared(dataset))


page = begin_page(
    "data",
    "Bring your genes or your table as you have them, and see what was found.",
)

restore_draft()
dataset = fault = None
with st.container(key="form-inputs"):
    everything = drop_area()
    keep_draft()  # now too, since a reload may come while a file is read
    try:
        dataset = dataset_of(everything) if everything else None
    except InputError as error:
        fault = error
keep_draft()
if dataset is None:
    forget_click("continue")

with st.container(key="input-report"):
    if not everything:
        with st.container(horizontal=True, vertical_alignment="center"):
            # A click outside the box is what sends typed text.
            st.button("Check these genes", type="primary", icon=":material/fact_check:")
            selection.link("start", "Or run an example", ":material/play_arrow:")
        if page and page.analysis.dataset.report:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.header("Input report of the open analysis", anchor=False, width="content")
                page.group_picker()
            dataset = page.analysis.dataset
    elif dataset or isinstance(fault, UnusableInputError):
        st.header("Input report", anchor=False)
    if fault:
        with st.container(key="next-step"):  # which stays in view
            show_fault(fault, MATRIX_CONTROLS if used_as(everything, Use.MATRIX) else GENE_CONTROLS)
        if isinstance(fault, UnusableInputError):
            show_report(fault.report, None, fault.nouns)
    elif dataset:
        show_summary(dataset, is_new=bool(everything))
        if dataset.report:
            show_report(dataset.report, dataset, dataset.nouns)
        st.caption(md(describe_sources(dataset)))
if everything and dataset:
    prepared(dataset)  # while the user reads the report
