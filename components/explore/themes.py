"""Significant terms folded by theme, and the switch between those and all terms."""

import pandas as pd
from markupsafe import Markup

from components.shell.page import Page
from components.widgets import choices
from components.widgets.table import Folding
from goforest.figures.html.markup import html
from goforest.phrases import count


def wants_themes(page: Page) -> bool:
    """Whether to show the significant terms by theme. If the class has any, a switch offers all terms instead."""
    return page.has_themes and not choices.switch(
        "All terms, as in the paper",
        "all-terms",
        help="Rank every term, whether it is significant or not. Otherwise each theme is shown by one of its "
        "significant terms.",
    )


def theme_folding(rank: str) -> Folding:
    """For the rows of `by_theme`. A theme opens in all of the page's tables at once."""

    def heading(terms: pd.DataFrame) -> Markup:
        template = '<span class="soft">{}</span><b>{}. {}</b>'
        return html(template, count(len(terms), "term"), *terms[["theme", "theme_name"]].iloc[0])

    return Folding("theme", heading, rank)
