"""One rule, opened: its sentence, its path, its tree and its genes."""

import itertools
from collections.abc import Callable

import numpy as np
import pandas as pd
import streamlit as st

from components.shell import selection
from components.shell.page import Page
from components.widgets.table import table
from components.widgets.tabs import open_tab
from components.widgets.text import show
from components.widgets.view import diagram
from goforest.analysis.genes import genes_of_rules
from goforest.explain.paths import RulePath, rule_path, without_implied
from goforest.figures.diagrams.rules import path_steps, sentence, step_columns, tree_diagram
from goforest.figures.html.columns import gene_columns
from goforest.figures.html.markup import class_chip, html, joined
from goforest.figures.html.tables import Column, Row
from goforest.phrases import count


def _result(row: Row) -> str:
    return html('<span class="{}">{}</span>', "passes" if row["result"] == "hit" else "soft", row["result"])


def covered_genes_table(page: Page, genes: pd.DataFrame, label: str, key: str, about: object) -> None:
    """A click on a gene opens it."""
    shown = gene_columns(page.colours, label, page.nouns)
    del shown["probability"]
    meaning = f"A hit is a {page.nouns.gene} of the predicted class; a miss is of another."
    shown["result"] = Column("Result", meaning, _result, numeric=True)
    if (genes["times"] > 1).any():
        meaning = f"How many of these rules covered the {page.nouns.gene}, each in a tree that never saw it."
        shown["times"] = Column("Rules", meaning, ",")
    table(
        genes,
        shown,
        key=key,
        pick="gene",
        on_pick=lambda gene: selection.go("genes", gene=gene),
        about=about,
        name=page.file_name(page.term, key),
        empty=f"No unseen {page.nouns.gene} reached this rule.",
    )


def rule_card(
    page: Page,
    rule: int,
    on_term: Callable[[str], None],
    subject: int | None = None,
    more: dict[str, Callable[[], None]] | None = None,
) -> None:
    """`subject` is the term that the rule is shown for. `more` are further tabs."""
    analysis, path = page.analysis, rule_path(page.analysis.fitted, rule)
    label, seen = str(analysis.classes[path.predicted]), path.out_of_bag(path.nodes[-1])

    def genes() -> None:
        covered_genes_table(
            page, genes_of_rules(analysis, np.array([rule]), label), label, "rule-genes", rule
        )

    with st.container(border=True, key="rule-card"):
        tested = f"It covered none of the {page.nouns.genes}"
        if seen.any():
            tested = f"Right for {seen[path.predicted]:,} of {count(seen.sum(), page.nouns.gene)}"
        where = f"Tree {path.tree + 1:,}, {count(len(path.conditions), 'condition')}."
        if implied := len(path.conditions) - len(without_implied(analysis.matrix, path.conditions, subject)):
            where += f" The sentence leaves out {implied:,} that the others imply."
        show(
            sentence(path, analysis.prepared.names, page.colours, page.nouns, subject)
            + html("<small>{} that its tree never saw. {}</small>", tested, where)
        )
        views = {
            "Path": lambda: _path(page, path, on_term),
            "Tree": lambda: _tree(page, path, on_term, subject),
            f"Its {page.nouns.genes}": genes,
        } | (more or {})
        open_tab(views, key="rule-view")


def _path(page: Page, path: RulePath, on_term: Callable[[str], None]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        full = st.toggle("Show every condition", key="full-path", persist_state="session")
        chips = joined(itertools.starmap(class_chip, page.colours.items()), " / ")
        show(html('<div class="number"><small>{}</small></div>', chips))
    prepared = page.analysis.prepared
    steps = path_steps(path, prepared.names, prepared.terms, page.nouns, fold=not full)
    table(
        steps,
        step_columns(page.colours, page.nouns),
        key="path",
        pick="term",
        selected=page.term,
        on_pick=on_term,
        page_size=200,
        sortable=False,
        about=path.rule,
        name=page.file_name(f"rule {path.rule}", "path"),
    )


def _tree(page: Page, path: RulePath, on_term: Callable[[str], None], subject: int | None) -> None:
    own = [step for step, condition in enumerate(path.conditions) if condition.feature == subject]
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        places = ["Root", f"This {page.nouns.term}", "Leaf"] if own else ["Root", "Leaf"]
        place = st.segmented_control(
            "Around", places, default=places[1], required=True, key=f"around-{len(places)}"
        )
        depth = st.slider("Depth", 1, 6, 2, key="tree-depth", persist_state="session")
    ends = {"Root": 0, "Leaf": max(0, len(path.conditions) - depth)}
    first = ends[place] if place in ends else own[0]
    prepared = page.analysis.prepared
    tree = tree_diagram(
        path,
        prepared.names,
        prepared.terms,
        page.colours,
        first_step=first,
        depth=depth,
        name=page.file_name(f"tree {path.tree + 1}"),
    )
    diagram(tree, key="tree", on_pick=on_term)
