"""The pairs and triples of terms that say more together."""

from functools import partial

import streamlit as st

from components.findings.genes import genes_table
from components.shell import selection
from components.shell.page import Page
from components.widgets import choices
from components.widgets.table import download_buttons
from components.widgets.text import md
from components.widgets.view import view
from goforest.data.members import class_genes
from goforest.enrichment.findings import Combination, Findings
from goforest.figures.diagrams.combinations import combination_figure
from goforest.figures.file_names import file_name
from goforest.phrases import count
from goforest.report.combinations import how_to_read_combinations, none_passes


def show_combinations(page: Page, findings: Findings, labels: list[str]) -> None:
    """Call it after the themes, which are then on screen while these are sought."""
    with st.spinner("Looking for combinations of terms"):
        without = [label for label in labels if not findings.combinations_of(label)]
    st.space("xsmall")
    if without == labels:
        st.markdown(f"**No combinations.** {md(none_passes(labels))}")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Combinations", anchor=False, width="content")
        st.space("stretch")
        st.caption("All combinations with their genes", width="content")
        with st.container(width=130):
            table = partial(findings.combination_table, with_background=findings.dataset.background in labels)
            name = page.file_name("combinations", of_class=False) if page.group else "combinations"
            download_buttons(table, "combinations", name)
    st.caption(how_to_read_combinations(findings.dataset))
    for place, combination in enumerate(one for label in labels for one in findings.combinations_of(label)):
        _show(page, combination, f"combination-{place + 1}")
    if without:
        st.markdown(md(none_passes(without)))


def _show(page: Page, combination: Combination, key: str) -> None:
    dataset, (first, *others) = page.analysis.dataset, combination.terms
    view(combination_figure(dataset, combination), key=f"{key}-figure")
    left, right = st.columns([3, 1])
    with left:
        box = choices.expander(f"Its {count(len(combination.members), 'gene')} as a table", key)
        if box.open:
            with box:
                genes = class_genes(dataset, combination.label)
                name = file_name(dataset, combination.label, "genes", *combination.terms)
                genes_table(page, genes[genes.index.isin(combination.rows)], key=f"{key}-genes", name=name)
    with right:
        chosen = {"class": combination.label, "term": first, "with": others}
        selection.link("rules", "See the rules that use it", ":material/alt_route:", None, **chosen)
