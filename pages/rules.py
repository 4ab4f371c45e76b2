"""A class's best rules, the rules of one term, and the tree that sums up the forest."""

import streamlit as st

from components.explore.term import term_bar, term_picker
from components.rules.best import best_rules_view
from components.rules.summary_tree import summary_tree_view
from components.rules.term import term_view
from components.shell import address, selection
from components.shell.page import open_page

page = open_page("rules", "What the paths through the trees come down to, once luck is left out.")
views = {"best-rules": "Best rules", "by-term": f"By {page.nouns.term}", "summary-tree": "Summary tree"}
# A link that names a term is about that term.
usual = "by-term" if {"term", "with"} & set(address.read()) else "best-rules"
view = address.value("view", {word: word for word in views}.__getitem__, usual, "the view")


def switch_to(word: str) -> None:
    """With no term chosen yet, go on with the first theme's lead."""
    term, findings = st.query_params.get("term"), page.analysis.findings
    if word == "by-term" and not term and findings:
        term = next(iter(findings.of_class(page.label).leads["term"]), None)
    selection.select(view=word, term=term, short=None, rule=None)


with st.container(horizontal=True, vertical_alignment="center"):
    selection.picker(
        st.segmented_control,
        "View",
        list(views),
        view,
        switch_to,
        key="rules-view",
        format_func=views.get,
        required=True,
        label_visibility="collapsed",
    )
    page.class_picker(letters=80)

if view == "best-rules":
    best_rules_view(page)
elif view == "by-term":
    with st.container(horizontal=True, vertical_alignment="center"):
        term_picker(page)
    term_bar(page, "rankings", "context")
    term_view(page)
else:
    summary_tree_view(page)
page.credits()
