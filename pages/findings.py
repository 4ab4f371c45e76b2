"""Where a GO analysis opens: each class's themes, with their genes. They need no forest."""

from functools import partial

import streamlit as st

from components.findings.combinations import show_combinations
from components.findings.figure import choose_themes, show_themes
from components.findings.genes import GENE_FIGURES, choose_class, choose_genes, show_gene_figure
from components.findings.grid import show_grid
from components.findings.rest import show_nothing_passes, show_unexplained, show_weaker
from components.findings.theme import selected_theme, show_theme
from components.shell import selection
from components.shell.page import open_page
from components.widgets import choices
from components.widgets.table import download_buttons
from goforest.report.findings import how_to_read

page = open_page(
    "findings",
    "The themes that your genes share, beyond chance.",
    "dataset",
)
dataset, findings = page.analysis.dataset, page.analysis.findings
if findings is None:
    st.switch_page(f"pages/{selection.first_page(page.analysis)}.py", query_params=selection.current())

labels = page.offered_classes
with_background = dataset.background in labels
with_themes = [label for label in labels if len(findings.of_class(label).terms)]

with st.container(key="findings", gap="xsmall"):
    if len(page.entry.analysis.groups) > 1:
        show_grid(page)
    if with_themes:
        theme = selected_theme(page, findings)
        with st.container(horizontal=True, vertical_alignment="center"):
            views = {choices.word_for(title): title for title in ("Themes", *GENE_FIGURES)}
            view = choices.one(
                st.segmented_control, "Figure", views, "figure", required=True, label_visibility="collapsed"
            )
            if view in GENE_FIGURES:
                label = choose_class(page, with_themes)
            with st.popover("Adjust", icon=":material/tune:", key="adjust"):
                if view in GENE_FIGURES:
                    choice = choose_genes(page, findings, label)
                else:
                    options = choose_themes(page, findings, labels)
            st.space("stretch")
            st.caption("All terms with their genes", width="content")
            with st.container(width=130):
                name = page.file_name("findings", of_class=False) if page.group else "findings"
                download_buttons(partial(findings.table, with_background=with_background), "findings", name)
        if view in GENE_FIGURES:
            show_gene_figure(page, view, choice)
        else:
            show_themes(page, findings, options, next(iter(theme["term"]), ""))
            if len(theme):
                show_theme(page, theme)

    for place, label in enumerate(labels):
        if label in with_themes:
            show_weaker(page, findings.of_class(label))
            show_unexplained(page, findings.of_class(label), place)
        else:
            show_nothing_passes(page, findings.of_class(label), place)
    show_combinations(page, findings, labels)

if dataset.background:
    choices.switch("Also test the background class", "background")
st.caption(how_to_read(dataset))
page.credits()
