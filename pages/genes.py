"""Looking a gene up, and the genes that look as if they belong to another class."""

import numpy as np
import streamlit as st

from components.explore.gene import gene_card, gene_rule_groups, gene_terms
from components.shell import selection
from components.shell.page import open_page
from components.widgets.table import table
from components.widgets.text import md
from components.widgets.words import say
from goforest.analysis.genes import candidates, describe_genes, find_genes, members_first
from goforest.figures.html.columns import gene_columns
from goforest.figures.html.tables import Column

ANNOTATIONS = Column(
    "[Terms|1s]", "How many [terms|1s] the gene has.[ Well-studied genes are more often candidates.|]", ","
)

page = open_page("genes", "What the forest makes of each gene, judged only by the trees that never saw it.")
analysis, label = page.analysis, page.label


def look_up() -> None:
    found = find_genes(analysis, st.session_state["gene-search"])
    if len(found) == 1:
        selection.select(gene=analysis.dataset.genes["gene"].iloc[found[0]])


with st.container(horizontal=True, vertical_alignment="center"):
    page.class_picker()
    search = st.text_input(
        say("Find a gene"),
        key="gene-search",
        placeholder=say("Find a gene by [symbol, ID or name|name or number]"),
        icon=":material/search:",
        label_visibility="collapsed",
        on_change=look_up,
    )

left, right = st.columns(2, gap="medium")
with left:
    shown = gene_columns(page.colours, label, page.say)
    if search.strip():
        genes, listed = (
            members_first(describe_genes(analysis, find_genes(analysis, search), label), label),
            "matches",
        )
        st.markdown(md(say("Genes that match “{}”. Clear the search to list candidates.", search.strip())))
    elif (
        st.segmented_control(
            "List",
            ["Candidates", "Labelled genes"],
            default="Candidates",
            format_func=say,
            required=True,
            key="gene-list",
            label_visibility="collapsed",
        )
        == "Candidates"
    ):
        genes, listed, shown = (
            candidates(analysis, label),
            "candidates",
            shown | ({"annotations": ANNOTATIONS} if analysis.dataset.is_annotated else {}),
        )
        st.caption(
            md(
                say(
                    "Genes that the forest places in class {}, though they are labelled otherwise. They "
                    "resemble the class in their terms, which is a lead and not a finding.",
                    label,
                )
            )
        )
    else:
        genes, listed = (
            members_first(
                describe_genes(analysis, np.flatnonzero(analysis.codes == page.code), label), label
            ),
            "labelled-genes",
        )
        st.caption(md(say("The genes of class {}, from the most typical to the least.", label)))
    wanted = find_genes(analysis, selection.current().get("gene") or next(iter(genes["gene"]), ""))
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
        empty="There is none. Genes that were left out of the dataset are listed in its input report.",
    )
    if analysis.settings.undersample:
        st.caption(
            "Each tree learnt from equally large classes, so probabilities overstate how likely a small class is."
        )

with right:
    if row is None:
        st.info(say("Search for a gene, or click one in the list."), icon=":material/genetics:")
    else:
        with st.container(border=True, key="gene-card"):
            gene_card(page, row)
            terms, rules = st.tabs(
                [say("Its terms"), "The rules that classified it"], key="gene-view", on_change="rerun"
            )
            if terms.open:
                with terms:
                    gene_terms(page, row)
            if rules.open:
                with rules:
                    gene_rule_groups(page, row)
page.credits()
