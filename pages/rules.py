"""The rules behind a term."""

import pandas as pd
import streamlit as st

from components.explore.rule import rule_card
from components.explore.term import pick_term, term_bar, term_picker
from components.explore.term_rules import find_rules, genes_table, groups_table, members_table, partners_table
from components.shell.page import dead_end, open_page
from components.widgets.text import md
from components.widgets.words import say
from goforest.phrases import count

page = open_page("rules", "A rule is one path through one tree. These need the term and predict the class.")
with st.container(horizontal=True, vertical_alignment="center"):
    page.class_picker()
    term_picker(page)
term_bar(page, "rankings", "context")

row = page.term_row
if row is None or pd.isna(row["annotated"]):
    dead_end(
        say("Only a yes-or-no feature of the dataset has rules of its own. Choose another term above."),
        "rankings",
    )
feature = row["feature"]
found = find_rules(page, feature)
if found.rules.empty:
    dead_end(
        say("No rule needs this term and predicts this class. Choose another term or class above."),
        "rankings",
    )

position = None if page.rule is None else found.row_of(page.rule)
rule = int(found.groups["rule"].iloc[0] if position is None else found.rules["rule"].iloc[position])
group = found.rules["group"].iloc[found.row_of(rule)]
members = found.rules[found.rules["group"] == group]

left, right = st.columns([1, 1.7] if st.session_state.get("rule-view") == "Tree" else 2, gap="medium")
with left:
    hits, coverage = found.groups[["hits", "coverage"]].sum()
    st.markdown(
        f"Predicting {md(page.label)} "
        + say(
            f"with this term: **{count(len(found.rules), 'rule')}** in "
            f"{count(len(found.groups), 'group')}. Of **{count(coverage, 'prediction')}** for unseen genes (coverage), "
            f"**{hits:,}** proved right (hits)."
        )
    )
    groups, joined, covered = st.tabs(
        ["Rule groups", say("Terms that join it"), say("All their genes")], key="lists", on_change="rerun"
    )
    if groups.open:
        with groups:
            groups_table(page, found, group)
    if joined.open:
        with joined:
            partners_table(page, found)
    if covered.open:
        with covered:
            genes_table(page, found.rules, feature, "term-genes")
with right:
    more = {
        "Group's genes": lambda: genes_table(page, members, feature, "group-genes"),
        "Group's rules": lambda: members_table(page, members, rule),
    }
    rule_card(page, rule, pick_term, feature, more)
page.credits()
