"""The themes as a figure, and the choice of what it shows."""

from typing import Any

import pandas as pd
import streamlit as st

from components.explore.term import term_titles
from components.shell import selection
from components.shell.page import Page
from components.widgets import choices
from components.widgets.text import md
from components.widgets.view import diagram
from goforest.enrichment.findings import Findings
from goforest.figures.diagrams.themes import PER_CLASS, WIDTH, theme_key, themes_figure

WIDTHS = {"Slide": WIDTH, "Wide slide": 1280, "Page of a paper": 680}
FEWEST = 4  # themes of each class at first, however many classes share the screen


def choose_width(label: str, name: str) -> int:
    """A figure's width, in pixels."""
    sizes = {choices.word_for(size): size for size in WIDTHS}
    return WIDTHS[choices.one(st.segmented_control, label, sizes, name, required=True)]


def choose_terms(label: str, terms: pd.DataFrame, placeholder: str, name: str) -> list[str]:
    """The IDs of those of `terms` that the user picks by name."""
    ids = term_titles(terms)
    titles = {term: title for title, term in ids.items()}
    return [
        ids[title] for title in choices.many(st.multiselect, label, titles, name, placeholder=placeholder)
    ]


def class_number(page: Page, label: str) -> int:
    """It stands for the class in the names of choices, since a class's own name may hold anything."""
    return page.analysis.dataset.classes.index(label) + 1


def choose_themes(page: Page, findings: Findings, labels: list[str]) -> dict[str, Any]:
    """The options of `themes_figure`."""
    leads = {label: findings.of_class(label).leads for label in labels}
    with_themes = [label for label in labels if len(leads[label])]
    number = choices.number(
        "Themes of each class", "themes-each", max(FEWEST, PER_CLASS // len(with_themes)), 1
    )
    terms = {
        label: choose_terms(
            f"Or only these themes of {md(label)}",
            leads[label],
            "The strongest",
            f"themes-of-{class_number(page, label)}",
        )
        or leads[label]["term"].head(number).tolist()
        for label in with_themes
    }
    return {"labels": labels, "terms": terms, "width": choose_width("Size", "size")}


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
