"""One gene, opened: its class, its probabilities and their reasons, its terms and the rules that classified it."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from components.explore.rule import rule_card
from components.shell import address, selection
from components.shell.page import Page
from components.widgets.table import table
from components.widgets.text import md, show
from goforest.analysis.genes import terms_of_gene
from goforest.analysis.predictions import reasons_for
from goforest.analysis.rules import wording_of
from goforest.data.members import measure_of
from goforest.explain.groups import RuleGroups, gene_rules
from goforest.figures.genes.membership import VALUE_NAMES
from goforest.figures.html.columns import class_column, needs_column, with_needs
from goforest.figures.html.markup import class_chip, html, joined, mix_bar, percent
from goforest.figures.html.tables import Column
from goforest.report.predictions import KINDS

VALUE = {"value": Column("Value", "Its value in this row; 1 means yes.", ".6g")}


def gene_card(page: Page, row: int) -> None:
    analysis, colours = page.analysis, page.colours
    gene, label = analysis.dataset.genes.iloc[row], str(analysis.dataset.y[row])
    chances = dict(zip(analysis.classes.tolist(), analysis.predictions.probabilities[row], strict=True))
    other_id = gene["gene"] if gene["symbol"] and gene["symbol"] != gene["gene"] else ""
    about = " · ".join(filter(None, [other_id, gene["name"]]))
    by_class = (html("<b>{}</b> {}", percent(chances[c]), class_chip(c, colours[c])) for c in colours)
    column = measure_of(analysis.dataset.genes)
    measured = (
        f", with a {VALUE_NAMES[column].lower()} of {gene[column]:.2f}"
        if column and pd.notna(gene[column])
        else ""
    )
    show(
        html(
            "<h3>{} <small>{}</small></h3><p>In your data it is <b>{}</b>{}. From its {} alone, models that never saw "
            "it would guess:</p>{}<p>{}</p>",
            _called(page, row),
            about,
            class_chip(label, colours[label]),
            measured,
            page.nouns.terms,
            mix_bar(chances, colours, ".0%"),
            joined(by_class, " &emsp;"),
        )
    )


def gene_reasons(page: Page, row: int) -> None:
    """The selected class's themes and best rules that the gene has. A click opens one."""
    analysis, prepared, wording = page.analysis, page.analysis.prepared, wording_of(page.analysis)
    [own] = reasons_for(analysis, page.label, np.array([row]))
    sizes = prepared.annotated.sum(axis=0)

    def of_term(kind: str, term: int) -> tuple[str, str, float, float]:
        return KINDS[kind], prepared.names[term], prepared.annotated[page.code, term], sizes[term]

    reasons = [of_term("themes", lead) for lead in own.themes]
    openers = [partial(selection.go, "findings", term=prepared.terms[lead]) for lead in own.themes]
    for rule in own.rules:
        reasons.append((KINDS["rules"], wording.text(rule.conditions), rule.hits, len(rule.rows)))
        openers.append(partial(selection.go, "rules", view="best-rules", short=wording.key(rule.conditions)))
    for term in own.terms:
        reasons.append(of_term("terms", term))
        openers.append(partial(_open_term(page), prepared.terms[term]))
    shown = {
        "reason": Column(
            f"What it shares with class {page.label}",
            "Click a row to open it.",
            lambda row: html('<span class="tag">{}</span> {}', row["kind"], row["reason"]),
        ),
        "in_class": Column(
            "In\u00a0the\u00a0class",
            f"Of all {page.nouns.genes} that have this, how many are in the class.",
            lambda row: f"{row['in_class']:,.0f} of {row['genes']:,.0f}",
            numeric=True,
        ),
    }
    table(
        pd.DataFrame(reasons, columns=["kind", "reason", "in_class", "genes"]).reset_index(),
        shown,
        key="reasons",
        pick="index",
        on_pick=lambda place: openers[int(place)](),
        page_size=5,
        sortable=False,
        about=(row, page.label),
        download=False,
        empty=md(f"It meets none of the best rules of class {page.label}."),
    )


def gene_terms(page: Page, row: int) -> None:
    rows = terms_of_gene(page.analysis, page.rankings, row)
    shown = page.columns("name") | VALUE | page.columns("ipm")
    if page.analysis.dataset.is_annotated:
        shown = page.columns("name", "score", "rank")
    if "fdr" in rows:
        shown |= page.columns("fdr")
    table(
        rows,
        shown,
        key="gene-terms",
        pick="term",
        selected=page.term,
        on_pick=_open_term(page),
        about=(row, page.label),
        name=page.file_name(_called(page, row), page.nouns.terms),
        empty="This gene has no terms."
        if page.nouns.is_go
        else "This row has no yes-or-no feature that is yes.",
    )


@st.cache_resource(max_entries=16, show_spinner=False)
def _find(_page: Page, state: tuple[object, ...], row: int) -> RuleGroups:
    return gene_rules(_page.analysis.fitted, row)


def gene_rule(page: Page, row: int) -> None:
    """The rule that the address names, if it is one that classified this gene."""
    if page.rule is None:
        return
    if _find(page, page.state, row).row_of(page.rule) is None:
        if "gene" in st.query_params:  # else the rule was chosen on another page, for no gene
            address.not_found(f"Rule {page.rule} is not one of those that classified {_called(page, row)}.")
        return
    rule_card(page, page.rule, _open_term(page))
    st.button(
        "Close this rule",
        icon=":material/close:",
        type="tertiary",
        on_click=partial(selection.select, rule=None),
    )


def gene_rule_groups(page: Page, row: int) -> None:
    found, analysis = _find(page, page.state, row), page.analysis
    groups = found.groups.assign(predicted=analysis.classes[found.groups["predicted"]])
    shown = {
        "needs": needs_column(
            "Because it has",
            f"The {page.nouns.yes_no_term}s that these rules need. Click a row to open a rule.",
            f"no particular {page.nouns.yes_no_term}",
        ),
        "predicted": class_column(page.colours, "The class that these rules predict.", "Vote", "predicted"),
        "rules": Column(
            "Trees",
            f"How many of the trees that never saw the {page.nouns.gene} classified it this way.",
            ",",
        ),
    }
    table(
        groups,
        shown,
        key="gene-rules",
        pick="rule",
        selected=page.rule,
        on_pick=lambda rule: selection.select(gene=analysis.dataset.genes["gene"].iloc[row], rule=rule),
        about=row,
        name=page.file_name(_called(page, row), "rules", of_class=False),
        complete=lambda rows: with_needs(rows, found, analysis.prepared.names),
        empty=f"Every tree has seen this {page.nouns.gene}.",
    )


def _called(page: Page, row: int) -> str:
    gene = page.analysis.dataset.genes.iloc[row]
    return gene["symbol"] or gene["gene"]


def _open_term(page: Page) -> Callable[[str], None]:
    return lambda term: selection.go("context" if page.analysis.dataset.ontology else "rules", term=term)
