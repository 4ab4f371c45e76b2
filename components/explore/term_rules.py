"""The lists on the Rules page: a term's rule groups, the terms that join it, and the rules in one group."""

import pandas as pd
import streamlit as st

from components.explore.rule import covered_genes_table
from components.explore.term import pick_term
from components.shell import selection
from components.shell.page import Page
from components.widgets.table import table
from goforest.analysis.genes import genes_of_rules
from goforest.analysis.terms import with_members
from goforest.explain.groups import RuleGroups, partners, term_rules
from goforest.explain.rules import tree_of
from goforest.figures.html.columns import needs_column, with_needs
from goforest.figures.html.tables import Column

_PRECISION = Column("Precision", "Hits divided by coverage. It means little where coverage is small.", ".2f")


@st.cache_resource(max_entries=16, show_spinner=False)
def _find(_page: Page, state: tuple[object, ...], feature: int) -> RuleGroups:
    return term_rules(_page.analysis.fitted, feature, _page.code)


def find_rules(page: Page, feature: int) -> RuleGroups:
    return _find(page, page.state, feature)


def _with_precision(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(precision=rows["hits"] / rows["coverage"].where(rows["coverage"] > 0))


def _pick_rule(page: Page, rule: str) -> None:
    selection.select(label=page.label, term=page.term, rule=rule)


def groups_table(page: Page, found: RuleGroups, group: int) -> None:
    nouns = page.nouns
    difference = "the terms that a gene must lack" if nouns.is_go else "their other conditions"
    about = (
        f"The other {nouns.yes_no_term}s that a {nouns.gene} must have. Rules that need the same ones are grouped; "
        f"they differ in {difference}. A {nouns.term} that another one implies is left out."
    )
    needs = needs_column("Also needs", about, f"no other {nouns.yes_no_term}")
    table(
        _with_precision(found.groups.drop(columns="predicted")),
        {"needs": needs, **page.columns("rules", "hits"), "precision": _PRECISION},
        key="rule-groups",
        pick="rule",
        selected=found.groups.loc[group, "rule"],
        on_pick=lambda rule: _pick_rule(page, rule),
        about=(page.label, page.term),
        name=page.file_name(page.term, "rule groups"),
        complete=lambda rows: with_needs(rows, found, page.analysis.prepared.names),
    )


def partners_table(page: Page, found: RuleGroups) -> None:
    rows = _with_precision(partners(found)).join(
        page.analysis.dataset.features.reset_index(drop=True), on="feature"
    )
    shown = page.columns("name", "rules", "hits") | {"precision": _PRECISION}
    shown["name"] = shown["name"]._replace(label="Joined by")
    table(
        rows,
        shown,
        key="partners",
        pick="term",
        on_pick=pick_term,
        about=(page.label, page.term),
        name=page.file_name(page.term, "partners"),
        complete=lambda rows: with_members(page.analysis, rows, page.label),
        empty=f"No other {page.nouns.yes_no_term} joins it.",
    )


def genes_table(page: Page, rules: pd.DataFrame, feature: int, key: str) -> None:
    genes = genes_of_rules(page.analysis, rules["rule"].to_numpy(), page.label, feature)
    covered_genes_table(page, genes, page.label, key, (page.label, page.term, len(rules)))


def members_table(page: Page, rules: pd.DataFrame, rule: int) -> None:
    rows = _with_precision(rules.drop(columns=["group", "predicted"])).sort_values(
        "hits", ascending=False, kind="stable"
    )
    rows.insert(0, "tree", tree_of(page.analysis.fitted.trees, rows["rule"].to_numpy()) + 1)
    shown = {
        "tree": Column("Tree", "Which tree the rule is in.", ","),
        "conditions": Column("Conditions", "The questions between the tree's root and the rule's leaf.", ","),
        "in_bag": Column("Learnt from", "The draws of the tree's own sample that ended in this leaf.", ","),
    }
    table(
        rows,
        shown | page.columns("hits") | {"precision": _PRECISION},
        key="group-rules",
        pick="rule",
        selected=rule,
        on_pick=lambda rule: _pick_rule(page, rule),
        about=rows["rule"].iloc[0],
        name=page.file_name(page.term, f"rules like {rule}"),
    )
