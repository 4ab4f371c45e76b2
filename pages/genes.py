"""Looking a gene up, and the genes that look as if they belong to another class."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from components.explore.gene import gene_card, gene_reasons, gene_rule, gene_rule_groups, gene_terms
from components.explore.trust import verdict_for
from components.shell import address, selection
from components.shell.page import open_page
from components.widgets import choices
from components.widgets.table import table
from components.widgets.tabs import open_tab
from components.widgets.text import md
from goforest.analysis.genes import GeneSearch, describe_genes, members_first, search_genes
from goforest.analysis.predictions import candidates
from goforest.figures.html.columns import gene_columns
from goforest.report.predictions import candidate_columns, describe_candidates

page = open_page(
    "genes",
    lambda nouns: f"How much each {nouns.gene} looks like a class, judged only by models that never saw it.",
)
analysis, label, nouns = page.analysis, page.label, page.nouns
identifiers = analysis.dataset.genes["gene"]


def look_up(text: str) -> None:
    row = search_genes(analysis, text).row
    selection.select(find=text, gene=None if row is None else identifiers.iloc[row], rule=None)


def describe_search(text: str, found: GeneSearch) -> str:
    if found.row is not None:
        gene = analysis.dataset.genes.iloc[found.row]
        called = gene["symbol"] or gene["gene"]
        alias = "" if called.lower() == text.lower() else f"“{text}” is {called}. "
        return f"{alias}Clear the search to list candidates."
    said = f"No single {nouns.gene} here is called “{text}”."
    if found.absent:
        named = found.absent if found.absent.lower() == text.lower() else f"“{text}” is {found.absent}, which"
        said = f"{named} is not in this dataset."
    return f"{said} Choose one of these, if it is what you meant." if len(found.choices) else said


def show_candidates() -> pd.DataFrame:
    beyond_count = not analysis.dataset.is_annotated or choices.switch(
        "Allow for how well studied genes are" if nouns.is_go else "Allow for the count of 1s",
        "beyond-count",
        default=True,
        help=f"Ranks by how far a {nouns.gene}'s probability is above that of {nouns.genes} with as many "
        f"{nouns.annotations}. Without it, the order is by probability alone.",
    )
    found, verdict = candidates(analysis, label, beyond_count=beyond_count), verdict_for(page, label)
    st.markdown(md(describe_candidates(analysis, label, found)))
    if len(found) and verdict.level != "good":
        st.caption(f":orange[:material/warning:] Take them with care. {verdict.text}")
    return found


def selected_row(first: int | None) -> int | None:
    """The address's gene, by any of its names. Without one, `first`."""
    if not (wanted := st.query_params.get("gene")):
        return first
    exact = np.flatnonzero(identifiers == wanted)
    row = int(exact[0]) if len(exact) else search_genes(analysis, wanted).row
    if row is None:
        address.not_found(f"This {'group' if page.group else 'analysis'} has no {nouns.gene} {wanted}.")
    return row


with st.container(horizontal=True, vertical_alignment="center"):
    page.class_picker()
    box = partial(
        st.text_input,
        f"Find a {nouns.gene}",
        placeholder="Find a gene by symbol, alias, ID or name"
        if nouns.is_go
        else "Find a row by name or number",
        icon=":material/search:",
        label_visibility="collapsed",
    )
    search = selection.control(
        box, st.query_params.get("find", ""), look_up, key="find", is_typed=True
    ).strip()

left, right = st.columns(2, gap="medium")
with left:
    shown = gene_columns(page.colours, label, nouns)
    if search:
        found = search_genes(analysis, search)
        genes, listed, first = describe_genes(analysis, found.choices, label), "matches", found.row
        st.markdown(md(describe_search(search, found)))
    else:
        titles = {"candidates": "Candidates", "labelled": f"Labelled {nouns.genes}"}
        listed = choices.one(
            st.segmented_control,
            "List",
            list(titles),
            "list",
            format_func=titles.get,
            required=True,
            label_visibility="collapsed",
        )
        if listed == "candidates":
            genes, shown = show_candidates(), candidate_columns(analysis, label, narrow=True)
        else:
            genes = members_first(analysis, np.flatnonzero(analysis.codes == page.code), label)
            st.markdown(md(f"The {nouns.genes} of class {label}, from the most typical to the least."))
        first = int(np.argmax(identifiers == genes["gene"].iloc[0])) if len(genes) else None
    row = selected_row(first)
    table(
        genes,
        shown,
        key=listed,
        pick="gene",
        selected=None if row is None else identifiers.iloc[row],
        on_pick=lambda gene: selection.select(gene=gene, rule=None),
        about=(label, search),
        name=page.file_name(listed),
        empty=f"{nouns.genes.capitalize()} that were left out of the dataset are listed in its input report."
        if search
        else "",
    )

with right:
    if row is None:
        st.info(f"Search for a {nouns.gene}, or click one in the list.", icon=":material/genetics:")
    else:
        with st.container(border=True, key="gene-card"):
            gene_card(page, row)
            gene_rule(page, row)
            gene_reasons(page, row)
            views = {
                f"Its {nouns.terms}": partial(gene_terms, page, row),
                "The rules that classified it": partial(gene_rule_groups, page, row),
            }
            open_tab(views, key="gene-view")
page.credits()
