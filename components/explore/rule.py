"""One root-to-leaf rule, opened: its shortest form, its sentence, its path, its tree and its genes."""

import itertools
from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
import streamlit as st
from markupsafe import Markup

from components.shell import selection
from components.shell.page import Page
from components.widgets import choices
from components.widgets.table import table
from components.widgets.tabs import open_tab
from components.widgets.text import show
from components.widgets.view import diagram, view
from goforest.analysis.genes import genes_of_rules
from goforest.analysis.rules import rule_figure, rule_of_terms, shortest_form, wording_of
from goforest.explain.paths import RulePath, rule_path, without_implied
from goforest.explain.questions import having
from goforest.explain.short import MOST_CONDITIONS, ShortRule
from goforest.figures.diagrams.rules import path_steps, sentence, step_columns, tree_diagram
from goforest.figures.html.columns import gene_columns
from goforest.figures.html.markup import class_chip, html, joined
from goforest.figures.html.tables import Column, Row
from goforest.figures.rules.words import percent
from goforest.phrases import count


def _result(row: Row) -> str:
    return html('<span class="{}">{}</span>', "passes" if row["result"] == "hit" else "soft", row["result"])


def covered_genes_table(
    page: Page, genes: pd.DataFrame, label: str, key: str, about: object, rule: int | None = None
) -> None:
    """A click on a gene opens it; with `rule`, if that is the one rule that covered them all."""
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
        on_pick=lambda gene: selection.go("genes", gene=gene, rule=rule),
        about=about,
        name=page.file_name(page.term if rule is None else f"rule {rule}", key),
        empty=f"No unseen {page.nouns.gene} reached this rule.",
    )


def rule_card(
    page: Page,
    rule: int,
    on_term: Callable[[str], None],
    subject: int | None = None,
    more: Mapping[str, Callable[[], None]] | None = None,
) -> None:
    """`subject` is the term that the rule is shown for. `more` are further tabs."""
    analysis, path = page.analysis, rule_path(page.analysis.fitted, rule)
    label, seen = str(analysis.classes[path.predicted]), path.out_of_bag(path.nodes[-1])

    def genes() -> None:
        covered_genes_table(
            page, genes_of_rules(analysis, np.array([rule]), label), label, "rule-genes", rule, rule
        )

    with st.container(border=True, key="rule-card"):
        short = shortest_form(analysis, path, subject)
        tested = f"It covered none of the {page.nouns.genes} that its tree never saw."
        if seen.any():
            tested = (
                f"Right for {seen[path.predicted]:,} of {count(seen.sum(), page.nouns.gene)} that its tree never "
                "saw, which is no evidence by itself: among so many paths, some are lucky."
            )
        where = f"Tree {path.tree + 1:,}, {count(len(path.conditions), 'condition')}."
        if implied := len(path.conditions) - len(without_implied(analysis.matrix, path.conditions, subject)):
            where += f" The sentence leaves out {implied:,} that the others imply."
        show(
            _meaning(page, short, label, subject)
            + sentence(path, analysis.prepared.names, page.colours, page.nouns, subject)
            + html("<small>{} {}</small>", tested, where)
        )
        views = {
            "Path": lambda: _path(page, path, on_term),
            "Tree": lambda: _tree(page, path, on_term, subject),
            f"Its {page.nouns.genes}": genes,
        }
        if short.conditions:
            views["Shortest form"] = lambda: view(rule_figure(analysis, label, short), key="shortest-form")
        open_tab({**views, **(more or {})}, key="rule-view")


def _meaning(page: Page, short: ShortRule, label: str, subject: int | None) -> Markup:
    """A path's shortest form, beside the term alone."""
    wording = wording_of(page.analysis)
    if not short.conditions:
        return html("<p>In short: no condition of this path marks out {} better than luck.</p>", label)
    alone = ""
    if subject is not None and short.conditions != (having(subject),):
        term = rule_of_terms(page.analysis, label, [subject])
        counts = f"{term.hits:,} of {len(term.rows):,} ({percent(term.share)})"
        alone = f"For {wording.names[subject]} alone, it is {counts}."
    rest = "The path's other conditions add no more than luck would."
    return html(
        "<p>In short: {}{}. {} {} {}</p>",
        wording.markup(short.conditions),
        " alone" if len(short.conditions) == 1 else "",
        wording.result(short, label),
        alone,
        rest if len(short.conditions) < MOST_CONDITIONS else "",
    )


def _path(page: Page, path: RulePath, on_term: Callable[[str], None]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        full = choices.switch("Show every condition", "full-path")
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
        by_word = {choices.word_for(place): place for place in places}
        place = choices.one(
            st.segmented_control,
            "Around",
            by_word,
            "around",
            places[1],
            required=True,
            key=f"around-{len(places)}",
        )
        depth = choices.number("Depth", "tree-depth", 2, 1, 6, widget=st.slider)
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
