"""How well the forest predicts each class, beside chance and the annotation count alone."""

import streamlit as st

from components.checks.evaluating import evaluation_form, final_forest_button
from components.shell.page import open_page
from components.widgets.chart import chart
from components.widgets.table import download_buttons, table
from components.widgets.text import md
from goforest.analysis.evaluation import describes_forest
from goforest.report.performance import Panel, Performance

MESSAGES = {"good": st.success, "count": st.warning, "chance": st.warning, "unknown": st.info}


def show_panels(panels: list[Panel], *, of_class: bool) -> None:
    """Two to a row; of an odd number, the first has a row to itself."""
    for end in range(len(panels) % 2 or 2, len(panels) + 1, 2):
        row = panels[max(0, end - 2) : end]
        for column, panel in zip(st.columns(len(row), gap="medium"), row, strict=True):
            with column:
                st.subheader(panel.title, anchor=False)
                chart(
                    panel.figure,
                    key=panel.key,
                    alt=panel.title,
                    name=page.file_name(panel.title, of_class=of_class),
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
    st.caption(f"{shown.reading} {md(shown.method())}")
    if result and analysis.model and not describes_forest(result, analysis):
        st.caption(
            ":material/info: These forests' settings differ from those of the forest behind the rankings."
        )
    rows, name = shown.table(), page.file_name("performance", of_class=False)
    table(
        rows,
        shown.columns(rows),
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
    show_panels(shown.curve_panels(page.label), of_class=True)
    show_panels(shown.fold_panels(), of_class=False)
    if result and result.protocol.tune:
        final_forest_button(page, result)
    page.credits()

with form:
    evaluation_form(page)
