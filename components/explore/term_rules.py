"""Lists of root-to-leaf rules: a term's groups, the terms that join it, and the rules in one group."""

from collections.abc import Callable, Collection, Sequence

import pandas as pd
import streamlit as st

from components.explore.rule import covered_genes_table
from components.shell.page import Page
from components.widgets.table import table
from goforest.analysis.genes import genes_of_rules
from goforest.analysis.rules import judge_of
from goforest.analysis.terms import with_members
from goforest.explain.best import paths_behind
from goforest.explain.groups import RuleGroups, class_rules, partners
from goforest.explain.questions import having, meets
from goforest.explain.rules import NO_TERM, tree_of
from goforest.explain.short import Conditions
from goforest.figures.html.columns import needs_column, with_needs
from goforest.figures.html.tables import Column
from goforest.phrases import count


@st.cache_resource(max_entries=16, show_spinner=False)
def _find(_page: Page, state: tuple[object, ...], conditions: Conditions) -> RuleGroups:
    fitted = _page.analysis.fitted
    needed = (c.feature for c in conditions if c.above and fitted.matrix.is_term[c.feature])
    return class_rules(
        fitted, paths_behind(fitted.trees, conditions, _page.code), _page.code, next(needed, NO_TERM)
    )


def rules_behind(page: Page, conditions: Conditions) -> RuleGroups:
    """The rules that have these conditions and predict the selected class."""
    return _find(page, page.state, conditions)


def _with_all_genes(
    page: Page, rows: pd.DataFrame, term: int, others: Sequence[Sequence[int]]
) -> pd.DataFrame:
    """Add each row's genes, counted once: those with the term and the row's `others`, and those in the class."""
    matrix, in_class = page.analysis.matrix, judge_of(page.analysis, page.label).in_class
    met = (meets(matrix, map(having, (term, *terms))) for terms in others)
    counts = pd.DataFrame([(each.sum(), in_class[each].sum()) for each in met], rows.index)
    return rows.assign(together=counts[0], together_in_class=counts[1])


def _all_genes_column(page: Page) -> dict[str, Column]:
    nouns = page.nouns
    about = (
        f"Those in the class, of all {nouns.genes} that have these {nouns.terms}, each counted once. Among so many "
        "partners, some look good by luck."
    )
    return {
        "together": Column(
            nouns.genes.capitalize(),
            about,
            lambda row: f"{row['together_in_class']:,} of {row['together']:,}",
            numeric=True,
        )
    }


def groups_table(
    page: Page, found: RuleGroups, term: int, on_pick: Callable[[Page, str], None], *, is_folded: bool
) -> None:
    """A click opens a group's rule with the most hits."""
    nouns, position = page.nouns, None if page.rule is None else found.row_of(page.rule)
    difference = "the terms that a gene must lack" if nouns.is_go else "their other conditions"
    about = (
        f"The other {nouns.yes_no_term}s that a {nouns.gene} must have. Rules that need the same ones are grouped; "
        f"they differ in {difference}. A {nouns.term} that another one implies is left out."
    )
    needs = needs_column(
        "Also needs", about, "no partner that helps" if is_folded else f"no other {nouns.yes_no_term}"
    )

    def complete(rows: pd.DataFrame) -> pd.DataFrame:
        named = with_needs(rows, found, page.analysis.prepared.names)
        return _with_all_genes(page, named, term, found.terms_of(rows["rule"].to_numpy()))

    table(
        found.groups.drop(columns="predicted"),
        {"needs": needs, **page.columns("rules", "hits"), **_all_genes_column(page)},
        key="rule-groups",
        pick="rule",
        selected=None if position is None else found.groups.loc[found.rules["group"].iloc[position], "rule"],
        on_pick=lambda rule: on_pick(page, rule),
        about=(page.label, page.term),
        name=page.file_name(page.term, "rule groups"),
        complete=complete,
    )


def partners_table(
    page: Page, found: RuleGroups, term: int, kept: Collection[int] | None, on_pick: Callable[[str], None]
) -> None:
    """All the terms that join a term in its rules, or only those among `kept`."""
    features, noun = page.analysis.dataset.features.reset_index(drop=True), page.nouns.yes_no_term
    rows = partners(found).join(features, on="feature")
    empty = f"No other {noun} joins it."
    if kept is not None and len(rows):
        empty = (
            f"The trees join it with {count(len(rows), f'other {noun}')}, but none helps by more than luck."
        )
        rows = rows[rows["feature"].isin(kept)]
    shown = page.columns("name", "rules", "hits") | _all_genes_column(page)
    shown["name"] = shown["name"]._replace(label="Joined by")

    def complete(rows: pd.DataFrame) -> pd.DataFrame:
        counted = _with_all_genes(page, rows, term, [[feature] for feature in rows["feature"]])
        return with_members(page.analysis, counted, page.label)

    table(
        rows,
        shown,
        key="partners",
        pick="term",
        on_pick=on_pick,
        about=(page.label, page.term),
        name=page.file_name(page.term, "partners"),
        complete=complete,
        empty=empty,
    )


def genes_table(page: Page, rules: pd.DataFrame, feature: int, key: str) -> None:
    genes = genes_of_rules(page.analysis, rules["rule"].to_numpy(), page.label, feature)
    covered_genes_table(page, genes, page.label, key, (page.label, page.term, len(rules)))


def members_table(page: Page, rules: pd.DataFrame, on_pick: Callable[[str], None], holds: str) -> None:
    """Single rules, those with the most hits first. `holds` names the download."""
    rows = rules.drop(columns=["group", "predicted"]).sort_values("hits", ascending=False, kind="stable")
    rows.insert(0, "tree", tree_of(page.analysis.fitted.trees, rows["rule"].to_numpy()) + 1)
    shown = {
        "tree": Column("Tree", "Which tree the rule is in.", ","),
        "conditions": Column("Conditions", "The questions between the tree's root and the rule's leaf.", ","),
        "in_bag": Column("Learnt from", "The draws of the tree's own sample that ended in this leaf.", ","),
    }
    table(
        rows,
        shown | page.columns("hits"),
        key="group-rules",
        pick="rule",
        selected=page.rule,
        on_pick=on_pick,
        page_size=6,
        about=rows["rule"].iloc[0],
        name=page.file_name(holds),
    )
