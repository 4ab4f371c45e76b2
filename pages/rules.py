"""The rules behind a term."""

import pandas as pd
import streamlit as st

from components.explore.rule import rule_card
from components.explore.term import pick_term, term_bar, term_picker
from components.explore.term_rules import find_rules, genes_table, groups_table, members_table, partners_table
from components.shell.page import dead_end, open_page
from components.widgets.tabs import open_tab
from components.widgets.text import md
from goforest.phrases import count

page = open_page(
    "rules",
    lambda nouns: f"A rule is one path through one tree. These need the {nouns.term} and predict the class.",
)
nouns = page.nouns
with st.container(horizontal=True, vertical_alignment="center"):
    page.class_picker()
    term_picker(page)
term_bar(page, "rankings", "context")

row = page.term_row
if row is None or pd.isna(row["annotated"]):
    dead_end(
        f"Only a yes-or-no feature of the dataset has rules of its own. Choose another {nouns.term} above.",
        "rankings",
    )
feature = row["feature"]
found = find_rules(page, feature)
if found.rules.empty:
    dead_end(
        f"No rule needs this {nouns.term} and predicts this class. Choose another {nouns.term} or class above.",
        "rankings",
    )

position = None if page.rule is None else found.row_of(page.rule)
rule = int(found.groups["rule"].iloc[0] if position is None else found.rules["rule"].iloc[position])
group = found.rules["group"].iloc[found.row_of(rule)]
members = found.rules[found.rules["group"] == group]

left, right = st.columns([1, 1.7] if st.query_params.get("rule-view") == "tree" else 2, gap="medium")
with left:
    hits, coverage = found.groups[["hits", "coverage"]].sum()
    st.markdown(
        f"Predicting {md(page.label)} with this {nouns.term}: **{count(len(found.rules), 'rule')}** in "
        f"{count(len(found.groups), 'group')}. Of **{count(coverage, 'prediction')}** for unseen {nouns.genes} "
        f"(coverage), **{hits:,}** proved right (hits)."
    )
    lists = {
        "Rule groups": lambda: groups_table(page, found, group),
        f"{nouns.terms.capitalize()} that join it": lambda: partners_table(page, found),
        f"All their {nouns.genes}": lambda: genes_table(page, found.rules, feature, "term-genes"),
    }
    open_tab(lists, key="lists")
with right:
    more = {
        f"Group's {nouns.genes}": lambda: genes_table(page, members, feature, "group-genes"),
        "Group's rules": lambda: members_table(page, members, rule),
    }
    rule_card(page, rule, pick_term, feature, more)
page.credits()
