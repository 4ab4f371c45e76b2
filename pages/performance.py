"""How well the forest predicts each class, beside chance and the annotation count alone."""

import streamlit as st

from components.checks.evaluating import evaluation_form, final_forest_button
from components.shell.page import explain_settings, open_page
from components.widgets import choices
from components.widgets.chart import chart
from components.widgets.table import download_buttons, table
from components.widgets.text import md
from goforest.analysis.evaluation import describes_forest
from goforest.report.performance import MEASURES, Panel, Performance, rows_with

MESSAGES = {"good": st.success, "count": st.warning, "chance": st.warning, "unknown": st.info}


def show_panels(panels: list[Panel]) -> None:
    """Two to a row."""
    for first in range(0, len(panels), 2):
        for column, panel in zip(st.columns(2, gap="medium"), panels[first : first + 2], strict=False):
            with column:
                st.subheader(panel.title, anchor=False)
                chart(
                    panel.figure,
                    key=panel.key,
                    alt=panel.title,
                    name=page.file_name(panel.key, of_class=panel.of_class),
                )
                st.caption(panel.caption)


page = open_page(
    "performance",
    lambda nouns: (
        f"Can the forest tell the classes of {nouns.genes} that it has never seen? If it cannot, its rankings mean "
        "little."
    ),
    needs="classes",
)
analysis, result = page.analysis, page.analysis.evaluation
form = st.container()  # filled last, since its estimate of time grows a few trees

if result or analysis.model:
    shown = Performance(analysis)
    st.subheader("Cross-validation" if result else "First look, from the trained forest", anchor=False)
    st.caption(
        f"{md(shown.method())} {shown.models()}", help=explain_settings(shown.method(), page.nouns) or None
    )
    if result and analysis.model and not describes_forest(result, analysis):
        st.caption(
            ":material/info: These forests' settings differ from those of the forest behind the rankings."
        )
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        measure = choices.one(
            st.segmented_control,
            "Measure",
            {choices.word_for(title): measure for measure, title in MEASURES.items()},
            "measure",
            format_func=MEASURES.get,
            required=True,
            label_visibility="collapsed",
        )
        st.caption(shown.readings[measure])
    rows, name = shown.table(), page.file_name("performance", of_class=False)
    table(
        rows_with(rows, measure),
        shown.columns(rows, measure),
        key="performance",
        page_size=30,
        sortable=False,
        download=not result,
        name=name,
    )
    if result:
        download_buttons(result.written, "performance", name)

    page.class_picker()
    verdict = shown.verdicts[page.label]
    MESSAGES[verdict.level](verdict.text)
    show_panels(
        [*shown.curve_panels(page.label), *shown.calibration_panels(page.label), *shown.fold_panels()]
    )
    if result and result.protocol.tune:
        final_forest_button(page, result)
    page.credits()

with form:
    evaluation_form(page)
