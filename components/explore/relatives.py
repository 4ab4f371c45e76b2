"""A term's parents and children."""

import streamlit as st

from components.explore.term import pick_term
from components.shell.page import Page
from components.widgets.table import table
from components.widgets.text import md
from goforest.analysis.terms import relatives
from goforest.data import Ontology
from goforest.data.builtin import builtin_ontology, reactome_hierarchy
from goforest.figures.html.tables import Column
from goforest.phrases import count, some
from goforest.report.wording import against_parents

RELATION = Column(
    "Relation", "A parent is one step broader than the selected term, and a child one step narrower."
)


def show_relatives(page: Page, ontology: Ontology) -> None:
    row, related = page.term_row, relatives(page.analysis, page.rankings, page.term)
    if row and (comparison := against_parents(page.analysis, row, related)):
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
        empty="It has none in this dataset." if page.term in ontology else "It is in no hierarchy.",
    )
    if page.term in ontology and (outside := children_outside(ontology, page.term)):
        st.caption(md(outside))


def children_outside(ontology: Ontology, term: str) -> str:
    """In words. A dataset keeps only its own terms and their ancestors, so the others come from the built-in copy."""
    whole = reactome_hierarchy() if term.startswith("R-") else builtin_ontology()
    if term not in whole:
        return "Any children that are outside this dataset are not listed."
    children = whole.terms.loc[[child for child in whole.children(term) if child not in ontology]]
    names = sorted(children.loc[~children["obsolete"], "name"])
    if not names:
        return ""
    return (
        f"Not listed: {count(len(names), 'child', 'children')} outside this dataset, which usually means too "
        f"few of its genes. In release {whole.release}: {some(names)}."
    )
