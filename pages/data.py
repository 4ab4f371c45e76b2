"""From a biologist's own files to a dataset, with the input report before any training."""

import streamlit as st

from components.inputs.draft import remember
from components.inputs.faults import GENE_CONTROLS, MATRIX_CONTROLS, faults
from components.inputs.given import Use, used_as
from components.inputs.report import show_report
from components.inputs.restore import keep_draft, restore_draft
from components.inputs.sources import draw_inputs
from components.shell import selection
from components.shell.page import begin_page
from components.shell.training import start_analysis
from components.shell.warmup import with_findings
from components.widgets.buttons import button, forget_click
from components.widgets.text import md
from goforest.analysis import Analysis
from goforest.data import Dataset
from goforest.data.report import UnusableInputError
from goforest.phrases import count
from goforest.report.data import describe_dataset, describe_sources


def prepared(dataset: Dataset) -> Analysis:
    return remember("findings", (dataset,), lambda: with_findings(dataset), "Testing the terms")


page = begin_page(
    "data",
    "Bring your genes or your table as you have them. It says what it found, and asks only what it must.",
)

restore_draft()
with st.container(key="inputs"):
    everything, make_dataset = draw_inputs()
keep_draft()

dataset = report = None
with st.container(key="input-report"):
    if make_dataset:
        st.header("Input report", anchor=False)
        with faults(MATRIX_CONTROLS if used_as(everything, Use.MATRIX) else GENE_CONTROLS):
            try:
                dataset = make_dataset()
                report = dataset.report
            except UnusableInputError as error:
                report, nouns = error.report, error.nouns
                raise
    elif not everything:
        with st.container(horizontal=True, vertical_alignment="center"):
            # A click outside the box is what sends typed text.
            st.button("Check these genes", type="primary", icon=":material/fact_check:")
            selection.link("start", "Or run an example", ":material/play_arrow:")
        if page and page.analysis.dataset.report:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.header("Input report of the open analysis", anchor=False, width="content")
                page.group_picker()
            dataset, report = page.analysis.dataset, page.analysis.dataset.report

    if not (make_dataset and dataset):
        forget_click("continue")
    if dataset:
        size = count(len(dataset.groups), "group") if dataset.groups else describe_dataset(dataset)
        bar = "next-step" if make_dataset else "open-dataset"
        with st.container(horizontal=True, vertical_alignment="center", border=True, key=bar):
            warnings = sum(note.warning for note in report.notes) if report else 0
            badge = f" :orange-badge[{count(warnings, 'warning')} in the report]" if warnings else ""
            st.markdown(f"**{md(dataset.name)}**{badge}  \n{md(size)}", width="stretch")
            step = "Continue to training" if dataset.task == "classes" else "Continue to testing"
            if dataset.is_go_data and dataset.task != "survival":
                step = "Show the findings"
            if make_dataset and button(step, key="continue", type="primary", icon=":material/arrow_forward:"):
                start_analysis(prepared(dataset))
    if report:
        show_report(report, dataset, dataset.nouns if dataset else nouns)
    if dataset:
        st.caption(md(describe_sources(dataset)))
if make_dataset and dataset:
    prepared(dataset)  # while the user reads the report
