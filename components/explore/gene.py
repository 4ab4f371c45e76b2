"""One gene, opened: its class, the forest's view of it, its terms and the rules that classified it."""

from collections.abc import Callable

import streamlit as st

from components.explore.rule import rule_card
from components.shell import selection
from components.shell.page import Page
from components.widgets.table import table
from components.widgets.text import show
from goforest.analysis.genes import terms_of_gene
from goforest.explain.groups import RuleGroups, gene_rules
from goforest.figures.html.columns import class_column, needs_column, with_needs
from goforest.figures.html.markup import class_chip, html, joined, mix_bar
from goforest.figures.html.tables import Column

VALUE = {"value": Column("Value", "Its value in this row; 1 means yes.", ".6g")}


def gene_card(page: Page, row: int) -> None:
    analysis, colours = page.analysis, page.colours
    gene, label = analysis.dataset.genes.iloc[row], str(analysis.dataset.y[row])
    shares = dict(zip(analysis.classes.tolist(), analysis.trained.probabilities[row], strict=True))
    other_id = gene["gene"] if gene["symbol"] and gene["symbol"] != gene["gene"] else ""
    about = " · ".join(filter(None, [other_id, gene["name"]]))
    parts = [
        html("<h3>{} <small>{}</small></h3>", gene["symbol"] or gene["gene"], about),
        html("<p>Labelled <b>{}</b>.", class_chip(label, colours[label])),
    ]
    if analysis.trained.tally.votes[row].any():
        votes = joined(
            (html("<b>{}</b> for {}", f"{shares[c]:.0%}", class_chip(c, colours[c])) for c in colours),
            " &emsp;",
        )
        parts.append(
            html(" The trees that never saw it vote:</p>{}<p>{}</p>", mix_bar(shares, colours, ".0%"), votes)
        )
    else:
        parts.append(html(" Every tree has seen it, so none can judge it. Grow more trees.</p>"))
    show(joined(parts))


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


def gene_rule_groups(page: Page, row: int) -> None:
    found, analysis = _find(page, page.state, row), page.analysis
    groups = found.groups.assign(predicted=analysis.classes[found.groups["predicted"]])
    chosen = page.rule if page.rule is not None and found.row_of(page.rule) is not None else None
    if chosen is not None:
        rule_card(page, chosen, _open_term(page))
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
        selected=chosen,
        on_pick=lambda rule: selection.select(rule=rule),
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
