"""Looking a gene up, and the genes that look as if they belong to another class."""

from functools import partial

import numpy as np
import streamlit as st

from components.explore.gene import gene_card, gene_rule_groups, gene_terms
from components.shell import selection
from components.shell.page import open_page
from components.widgets.table import table
from components.widgets.tabs import open_tab
from components.widgets.text import md
from goforest.analysis.genes import members_first, search_genes
from goforest.analysis.predictions import candidates
from goforest.figures.html.columns import gene_columns
from goforest.figures.html.tables import Column

page = open_page(
    "genes",
    lambda nouns: f"What the forest makes of each {nouns.gene}, judged only by the trees that never saw it.",
)
analysis, label, nouns = page.analysis, page.label, page.nouns


def look_up() -> None:
    found = search_genes(analysis, st.session_state["gene-search"]).choices
    if len(found) == 1:
        selection.select(gene=analysis.dataset.genes["gene"].iloc[found[0]])


def wants_candidates() -> bool:
    lists = ["Candidates", f"Labelled {nouns.genes}"]
    chosen = st.segmented_control(
        "List", lists, default=lists[0], required=True, key="gene-list", label_visibility="collapsed"
    )
    return chosen == lists[0]


with st.container(horizontal=True, vertical_alignment="center"):
    page.class_picker()
    search = st.text_input(
        f"Find a {nouns.gene}",
        key="gene-search",
        placeholder="Find a gene by symbol, ID or name" if nouns.is_go else "Find a row by name or number",
        icon=":material/search:",
        label_visibility="collapsed",
        on_change=look_up,
    )

left, right = st.columns(2, gap="medium")
with left:
    shown = gene_columns(page.colours, label, nouns)
    if search.strip():
        genes, listed = members_first(analysis, search_genes(analysis, search).choices, label), "matches"
        st.markdown(
            md(
                f"{nouns.genes.capitalize()} that match “{search.strip()}”. Clear the search to list candidates."
            )
        )
    elif wants_candidates():
        genes, listed = candidates(analysis, label), "candidates"
        if nouns.is_go:
            about = "How many terms the gene has. Well-studied genes are more often candidates."
            shown["annotations"] = Column(nouns.terms.capitalize(), about, ",")
        elif analysis.dataset.is_annotated:
            shown["annotations"] = Column("1s", "How many 1s the row has.", ",")
        caption = (
            f"{nouns.genes.capitalize()} that the forest places in class {label}, though they are labelled otherwise. "
            f"They resemble the class in their {nouns.terms}, which is a lead and not a finding."
        )
        st.caption(md(caption))
    else:
        genes = members_first(analysis, np.flatnonzero(analysis.codes == page.code), label)
        listed = "labelled-genes"
        st.caption(md(f"The {nouns.genes} of class {label}, from the most typical to the least."))
    wanted = search_genes(analysis, selection.current().get("gene") or next(iter(genes["gene"]), "")).choices
    row = int(wanted[0]) if len(wanted) == 1 else None
    table(
        genes,
        shown,
        key=listed,
        pick="gene",
        selected=None if row is None else analysis.dataset.genes["gene"].iloc[row],
        on_pick=lambda gene: selection.select(gene=gene),
        page_size=12,
        about=(label, search),
        name=page.file_name(listed),
        empty=f"There is none. {nouns.genes.capitalize()} that were left out of the dataset are listed in its input "
        "report.",
    )
    if analysis.settings.undersample:
        st.caption(
            "Each tree learnt from equally large classes, so probabilities overstate how likely a small class is."
        )

with right:
    if row is None:
        st.info(f"Search for a {nouns.gene}, or click one in the list.", icon=":material/genetics:")
    else:
        with st.container(border=True, key="gene-card"):
            gene_card(page, row)
            views = {
                f"Its {nouns.terms}": partial(gene_terms, page, row),
                "The rules that classified it": partial(gene_rule_groups, page, row),
            }
            open_tab(views, key="gene-view")
page.credits()
