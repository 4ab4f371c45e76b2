"""One rule, opened: its sentence, its path, its tree and its genes."""

import itertools
from collections.abc import Callable

import numpy as np
import pandas as pd
import streamlit as st

from components.shell import selection
from components.shell.page import Page
from components.widgets.table import table
from components.widgets.text import show
from components.widgets.view import diagram
from components.widgets.words import say
from goforest.analysis.genes import genes_of_rules
from goforest.explain.paths import RulePath, rule_path, without_implied
from goforest.figures.diagrams.rules import path_steps, sentence, step_columns, tree_diagram
from goforest.figures.html.columns import gene_columns
from goforest.figures.html.markup import class_chip, html, joined
from goforest.figures.html.tables import Column
from goforest.phrases import count

TIMES = Column("Rules", "How many of these rules covered the gene, each in a tree that never saw it.", ",")
RESULT = Column(
    "Result",
    "A hit is a gene of the predicted class; a miss is of another.",
    lambda row: html(
        '<span class="{}">{}</span>', "passes" if row["result"] == "hit" else "soft", row["result"]
    ),
    numeric=True,
)


def covered_genes_table(page: Page, genes: pd.DataFrame, label: str, key: str, about: object) -> None:
    """A click on a gene opens it."""
    shown = gene_columns(page.colours, label, page.say)
    shown = {"gene": shown["gene"], "class": shown["class"], "result": RESULT}
    table(
        genes,
        shown | ({"times": TIMES} if (genes["times"] > 1).any() else {}),
        key=key,
        pick="gene",
        on_pick=lambda gene: selection.go("genes", gene=gene),
        about=about,
        empty="No unseen gene reached this rule.",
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
        tested = (
            f"Right for {seen[path.predicted]:,} of {count(seen.sum(), 'gene')}"
            if seen.any()
            else "It covered none of the genes"
        )
        where = f"Tree {path.tree + 1:,}, {count(len(path.conditions), 'condition')}."
        if implied := len(path.conditions) - len(without_implied(analysis.matrix, path.conditions, subject)):
            where += f" The sentence leaves out {implied:,} that the others imply."
        summary = say(f"{tested} that its tree never saw. {where}")
        show(
            sentence(path, analysis.prepared.names, page.colours, page.say, subject)
            + html("<small>{}</small>", summary)
        )
        views = {
            "Path": lambda: _path(page, path, on_term),
            "Tree": lambda: _tree(page, path, on_term, subject),
            "Its genes": genes,
        } | (more or {})
        for tab, draw in zip(
            st.tabs(list(map(say, views)), key="rule-view", on_change="rerun"), views.values(), strict=True
        ):
            if tab.open:
                with tab:
                    draw()


def _path(page: Page, path: RulePath, on_term: Callable[[str], None]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        full = st.toggle("Show every condition", key="full-path", persist_state="session")
        show(
            html(
                '<div class="number"><small>{}</small></div>',
                joined(itertools.starmap(class_chip, page.colours.items()), " / "),
            )
        )
    prepared = page.analysis.prepared
    steps = path_steps(path, prepared.names, prepared.terms, page.say, fold=not full)
    table(
        steps,
        step_columns(page.colours, page.say),
        key="path",
        pick="term",
        selected=page.term,
        on_pick=on_term,
        page_size=200,
        sortable=False,
        about=path.rule,
    )


def _tree(page: Page, path: RulePath, on_term: Callable[[str], None], subject: int | None) -> None:
    own = [step for step, condition in enumerate(path.conditions) if condition.feature == subject]
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        places = ["Root", *["This term"] * bool(own), "Leaf"]
        place = st.segmented_control(
            "Around", places, default=places[1], format_func=say, required=True, key=f"around-{len(places)}"
        )
        depth = st.slider("Depth", 1, 6, 2, key="tree-depth", persist_state="session")
    first = {"Root": 0, "This term": own[0] if own else 0, "Leaf": max(0, len(path.conditions) - depth)}[
        place
    ]
    prepared = page.analysis.prepared
    diagram(
        tree_diagram(path, prepared.names, prepared.terms, page.colours, first_step=first, depth=depth),
        key="tree",
        on_pick=on_term,
    )
