"""A class's best rules, each of which opens to the paths behind it."""

import streamlit as st

from components.explore.rule import rule_card
from components.explore.term_rules import members_table, rules_behind
from components.rules.short import chosen_rule, draw_path, draw_rule, short_list, two_columns
from components.shell import selection
from components.shell.page import Page
from components.widgets import choices
from components.widgets.text import md
from goforest.analysis.rules import best_rules
from goforest.explain.short import ShortRule
from goforest.figures.rules.words import about_best_rules, no_best_rule
from goforest.phrases import count


def open_term(term: str) -> None:
    selection.select(view="by-term", term=term, short=None, rule=None)


def best_rules_view(page: Page) -> None:
    rules, path = best_rules(page.analysis, page.label), page.rule
    chosen, (left, right) = chosen_rule(page, _selected_first(page, rules)) if rules else None, two_columns()
    with right:
        if path is not None:
            draw_path(lambda: rule_card(page, path, open_term))
        elif chosen:
            draw_rule(page, chosen)
    with left:
        if chosen is None:
            st.info(md(no_best_rule(page.label)), icon=":material/info:")
            return
        short_list(page, rules, chosen, "best rules")
        st.caption(about_best_rules(rules, page.nouns))
        with (paths := choices.expander("The paths in the trees behind this rule", "paths")):
            if paths.open:
                _paths(page, chosen)


def _selected_first(page: Page, rules: list[ShortRule]) -> list[ShortRule]:
    """So that the term which the user is following is the one that is drawn."""
    terms, selected = page.analysis.prepared.terms, st.query_params.get("term")
    return sorted(rules, key=lambda rule: all(terms[one.feature] != selected for one in rule.conditions))


def _paths(page: Page, rule: ShortRule) -> None:
    found = rules_behind(page, rule.conditions)
    st.markdown(
        f"**{count(len(found.rules), 'path')}** with these conditions, among others, "
        f"{'predicts' if len(found.rules) == 1 else 'predict'} {md(page.label)}. Click one to open it."
    )
    members_table(page, found.rules, lambda path: selection.select(rule=path), "paths behind a rule")
