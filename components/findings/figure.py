"""The themes as a figure, and the choice of what it shows."""

from typing import Any

import pandas as pd
import streamlit as st

from components.explore.term import term_titles
from components.shell import selection
from components.shell.page import Page
from components.widgets.text import md
from components.widgets.view import diagram
from goforest.enrichment.findings import Findings
from goforest.figures.diagrams.themes import PER_CLASS, WIDTH, theme_key, themes_figure

WIDTHS = {"Slide": WIDTH, "Wide slide": 1280, "Page of a paper": 680}
KEPT: dict[str, Any] = {"persist_state": "session"}  # so that a choice outlasts a look at another figure
FEWEST = 4  # themes of each class at first, however many classes share the screen


def choice_key(page: Page, name: str) -> str:
    """Each analysis, and each of its comparisons, has its own choices."""
    return f"{name}-{page.entry.id}-{page.analysis.dataset.group}"


def choose_terms(label: str, terms: pd.DataFrame, placeholder: str, key: str) -> list[str]:
    """The IDs of those of `terms` that the user picks by name."""
    titles = term_titles(terms)
    return [
        titles[title]
        for title in st.multiselect(label, list(titles), placeholder=placeholder, key=key, **KEPT)
    ]


def choose_themes(page: Page, findings: Findings, labels: list[str]) -> dict[str, Any]:
    """The options of `themes_figure`."""
    leads = {label: findings.of_class(label).leads for label in labels}
    with_themes = [label for label in labels if len(leads[label])]
    usual = max(FEWEST, PER_CLASS // len(with_themes))
    number = st.number_input(
        "Themes of each class", 1, value=usual, key=choice_key(page, "themes-number"), **KEPT
    )
    terms = {
        label: choose_terms(
            f"Or only these themes of {md(label)}",
            leads[label],
            "The strongest",
            choice_key(page, f"themes-of-{label}"),
        )
        or leads[label]["term"].head(number).tolist()
        for label in with_themes
    }
    size = st.segmented_control(
        "Size", list(WIDTHS), default="Slide", required=True, key="themes-size", **KEPT
    )
    return {"labels": labels, "terms": terms, "width": WIDTHS[size]}


def show_themes(page: Page, findings: Findings, options: dict[str, Any], open_lead: str) -> None:
    """A click on a theme selects its class and its lead."""
    themes = {
        theme_key(label, term): {"label": label, "term": term}
        for label, terms in options["terms"].items()
        for term in terms
    }
    figure = themes_figure(
        findings,
        hint="Click a theme for its terms, its genes and the forest's view.",
        selected=theme_key(page.label, open_lead),
        **options,
    )
    diagram(figure, key="themes", on_pick=lambda key: selection.select(**themes.get(key, {})))
