"""The top terms in the GO hierarchy, and one term's place in it."""

import streamlit as st

from components.explore.filters import choose_filter
from components.explore.graph import choose_graph, show_graph
from components.explore.relatives import show_relatives
from components.explore.term import term_bar, term_identity, term_picker
from components.explore.themes import wants_themes
from components.shell import selection
from components.shell.page import dead_end, open_page
from components.widgets.table import table
from components.widgets.text import md, show
from goforest.analysis.genes import members_first
from goforest.analysis.terms import annotated_genes
from goforest.figures.diagrams.go_graph import term_card
from goforest.figures.html.columns import gene_columns

page = open_page(
    "context",
    lambda nouns: (
        "Where the themes and top terms lie in the Gene Ontology. Click a box to select its term."
        if nouns.is_go
        else "Where features lie in a hierarchy."
    ),
)
analysis, ontology = page.analysis, page.analysis.dataset.ontology
if ontology is None:  # the menu may leave this page out, but a link can still lead here
    dead_end(
        "These features have no hierarchy, so there is no graph to draw. Rankings orders them by IPM: how much "
        "the trees lean on each, be it a number or a yes or no.",
        "rankings",
    )

with st.container(horizontal=True, vertical_alignment="center"):
    page.class_picker()
    wanted, fold = choose_filter(page)
    themed = wants_themes(page)
    options = choose_graph()
show_graph(page, ontology, options, wanted, fold=fold, themed=themed)

row = page.term_row
term_picker(page, with_search=False)
show(term_card(term_identity(page), ontology))
left, right = st.columns(2, gap="medium")
with left:
    st.subheader("Parents and children", anchor=False)
    show_relatives(page, ontology)
with right:
    st.subheader("Its genes", anchor=False)
    if row:
        genes = members_first(analysis, annotated_genes(analysis, row["feature"]), page.label)
        members = (genes["class"] == page.label).sum()
        st.markdown(md(f"{members:,} of its {len(genes):,} genes are in class {page.label}."))
        table(
            genes,
            gene_columns(page.colours, page.label, page.nouns),
            key="annotated-genes",
            pick="gene",
            on_pick=lambda gene: selection.go("genes", gene=gene),
            about=page.term,
            name=page.file_name(page.term, "genes"),
        )
    else:
        st.caption("This term is not a feature of the dataset. Choose one of its children.")
page.credits()
term_bar(page, "rankings", "rules")
