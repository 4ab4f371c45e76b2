"""Short rules on a page: their list, the chosen one drawn, and the path that takes its place."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from components.shell import address, selection
from components.shell.page import Page
from components.widgets.table import table
from components.widgets.text import show
from components.widgets.view import view
from goforest.analysis.rules import rule_figure, short_rules, wording_of
from goforest.explain.short import ShortRule
from goforest.figures.html.markup import html
from goforest.figures.rules.tables import short_columns, short_table

# What a click far down a list opens must be in view.
_STICKY = """<style>@media (min-width: 641px) {
[data-testid="stColumn"]:has(.st-key-rule-side) { position: sticky; top: 0.5rem; align-self: flex-start; }
}</style>"""


def two_columns() -> list[Any]:
    """Lists on the left, and one rule on the right. A tree needs more room."""
    is_tree = st.query_params.get("rule") and st.query_params.get("rule-view") == "tree"
    left, right = st.columns([1, 1.7] if is_tree else [1, 1.45], gap="medium")
    st.html(_STICKY)
    return [left, right.container(key="rule-side")]


def chosen_rule(page: Page, rules: Sequence[ShortRule]) -> ShortRule:
    """The short rule that the address names, else the first."""
    by_key = {wording_of(page.analysis).key(rule.conditions): rule for rule in rules}
    return address.value("short", by_key.__getitem__, rules[0], "the short rule")


def short_list(page: Page, rules: Sequence[ShortRule], chosen: ShortRule, *holds: str) -> None:
    """A click draws a rule. `holds` names the download."""
    wording = wording_of(page.analysis)
    table(
        short_table(wording, rules, page.label),
        short_columns(wording, rules, page.label),
        key="short-rules",
        pick="key",
        selected=wording.key(chosen.conditions),
        on_pick=lambda key: selection.select(short=key, rule=None),
        sortable=False,
        name=page.file_name(*holds),
    )


def draw_rule(page: Page, rule: ShortRule) -> None:
    view(rule_figure(page.analysis, page.label, rule), key="flow")


def draw_path(card: Callable[[], None]) -> None:
    """A path's card, under the way back to the figure."""
    st.button(
        "Close this path",
        icon=":material/close:",
        type="tertiary",
        on_click=lambda: selection.select(rule=None),
    )
    card()


def first_rule(page: Page, term: int) -> None:
    """A term's first short rule in a sentence, for other pages."""
    rule, wording = short_rules(page.analysis, page.label, term)[0], wording_of(page.analysis)
    alone = " alone" if len(rule.conditions) == 1 else ""
    words, result = wording.markup(rule.conditions), wording.result(rule, page.label)
    show(html("<p>Its rules come down to {}{}: {}</p>", words, alone, result))
