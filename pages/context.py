"""The top terms in the GO hierarchy, and one term's place in it."""

import streamlit as st

from components.explore.filters import choose_aspects, choose_significant, choose_sources
from components.explore.term import pick_term, term_bar, term_identity, term_picker
from components.explore.themes import wants_themes
from components.shell import selection
from components.shell.page import dead_end, open_page
from components.widgets.table import table
from components.widgets.text import md, show
from components.widgets.view import diagram
from goforest.analysis.genes import members_first
from goforest.analysis.terms import (
    Filter,
    annotated_genes,
    by_theme,
    one_from_each_theme,
    ranked_by,
    relatives,
)
from goforest.figures.diagrams.go_graph import MAX_NODES, go_graph, go_terms, term_card
from goforest.figures.html.columns import gene_columns
from goforest.figures.html.tables import Column
from goforest.figures.rankings import IPM, SCORE
from goforest.report.wording import against_parents

RELATION = Column(
    "Relation", "A parent is one step broader than the selected term, and a child one step narrower."
)

page = open_page(
    "context", "Where the themes and top terms lie in the Gene Ontology. Click a box to select its term."
)
analysis, ontology = page.analysis, page.analysis.dataset.ontology
if not page.nouns.is_go:  # the menu leaves this page out, but a link may still lead here
    st.switch_page("pages/rankings.py", query_params=selection.current())
if ontology is None:
    message = "These features are not GO terms, so they have no hierarchy. Every other page works with them."
    dead_end(message, "rankings")

with st.container(horizontal=True, vertical_alignment="center"):
    page.class_picker()
    term_picker(page)
    themed = wants_themes(page)
    with st.popover("Graph", icon=":material/tune:", key="graph-options"):
        axes = {axis.title: axis for axis in (SCORE, IPM)}
        measure = st.segmented_control(
            "Rank and colour by",
            list(axes),
            default=SCORE.title,
            required=True,
            key="graph-measure",
            persist_state="session",
        )
        sources, aspects = choose_sources(page, "graph-sources"), choose_aspects(page, "graph-aspects")
        significant = choose_significant(page)
        n_top = st.slider("Themes or top terms", 1, 40, 10, key="graph-top", persist_state="session")
        cap = st.slider(
            "Most boxes",
            10,
            MAX_NODES,
            22,
            key="graph-cap",
            persist_state="session",
            help="Top terms come first, then the ancestors where their lines meet.",
        )

wanted = Filter(aspects=aspects, significant=significant, sources=sources)
axis, rows = axes[measure], go_terms(wanted.apply(page.rankings))
ranked = one_from_each_theme(by_theme(analysis, rows, "p")) if themed else ranked_by(rows, axis.rank)
if ranked.empty:
    switch = ", switch to all terms" if themed else ""
    advice = f"Choose another class{switch}, or loosen the choices under Graph."
    dead_end(f"No term of a hierarchy is left to draw. {advice}", "rankings")
top = ranked["term"].head(n_top).tolist()
limits = ["that pass the test against chance"] if significant and "fdr" in page.rankings else []
if aspects:
    limits.append(f"in {' or '.join(aspects)}")
if sources:
    limits.append(f"from {md(' or '.join(sources))}")
if limits:
    st.caption(f"These are the top terms among those {', and '.join(limits)}. Change that under **Graph**.")
if themed:
    some = (
        f" These are the strongest {len(top)} of {len(ranked)}; see more under **Graph**."
        if len(ranked) > len(top)
        else ""
    )
    st.caption(f"Each coloured box stands for a theme.{some}")
elif analysis.findings and not page.has_themes:
    st.caption("No term is significant for this class, so these top terms are only a hint.")
graph = go_graph(
    ontology,
    page.rankings,
    top,
    axis=axis,
    selected=page.term,
    max_nodes=max(cap, len(top) + 1),
    name=page.file_name(axis.title, "GO graph"),
)
diagram(graph, key="go-graph", on_pick=pick_term)

row, related = page.term_row, relatives(analysis, page.rankings, page.term)
show(term_card(term_identity(page), ontology))
left, right = st.columns(2, gap="medium")
with left:
    st.subheader("Parents and children", anchor=False)
    if row and (comparison := against_parents(analysis, row, related)):
        st.markdown(md(comparison))
    shown = {"relation": RELATION} | page.columns(
        "name", "score", "ipm", "fdr" if "fdr" in related else "annotated"
    )
    table(
        related,
        shown,
        key="relatives",
        pick="term",
        on_pick=pick_term,
        about=page.term,
        name=page.file_name(page.term, "parents and children"),
        empty="It has none in this release." if page.term in ontology else "It is in no hierarchy.",
    )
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
