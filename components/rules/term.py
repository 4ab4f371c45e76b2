"""The rules of one term, or of several together: what they come down to, and then every path."""

from collections.abc import Sequence
from typing import NoReturn

import pandas as pd
import streamlit as st

from components.explore.rule import rule_card
from components.explore.term_rules import (
    genes_table,
    groups_table,
    members_table,
    partners_table,
    rules_behind,
)
from components.rules.best import open_term
from components.rules.short import chosen_rule, draw_path, draw_rule, short_list, two_columns
from components.shell import address, selection
from components.shell.page import Page, dead_end
from components.widgets import choices
from components.widgets.tabs import open_tab
from components.widgets.text import md
from goforest.analysis.rules import helping_terms, judge_of, rule_of_terms, short_rules
from goforest.explain.groups import RuleGroups, folded
from goforest.explain.questions import having
from goforest.explain.short import ShortRule
from goforest.phrases import count


def term_view(page: Page) -> None:
    analysis, nouns, row = page.analysis, page.nouns, page.term_row
    if row is None or pd.isna(row["annotated"]):
        _stray_path(page)
        _no_rules_of_its_own(page)
    terms = list(dict.fromkeys([row["feature"], *_further_terms(page)]))
    found, helping = (
        rules_behind(page, tuple(map(having, terms))),
        helping_terms(analysis, page.label, terms[0]),
    )
    left, right = two_columns()
    with left:
        if len(terms) > 1:
            rules = [
                rule_of_terms(analysis, page.label, some) for some in (terms, *([term] for term in terms))
            ]
            st.markdown(f"These {nouns.terms} together, and each alone, on all {nouns.genes}:")
        else:
            rules = short_rules(analysis, page.label, terms[0])
            st.markdown(_verdict(page, rules, helping))
            _its_theme(page)
        chosen = chosen_rule(page, rules)
        short_list(page, rules, chosen, page.term, "short rules")
        grouped = _every_path(page, found, terms, helping)
        if len(terms) > 1:
            _offer_all_rules(page)
    with right:
        if (path := page.rule) is None:
            draw_rule(page, chosen)
        elif found.row_of(path) is None:
            _stray_path(page)
        else:
            _own_path(page, grouped, path, terms[0])


def _further_terms(page: Page) -> list[int]:
    """The terms that the address asks for beside the selected one."""
    wanted = address.items("with")
    features = page.analysis.prepared.terms.get_indexer(pd.Index(wanted)).tolist()
    unknown = [
        t for t, f in zip(wanted, features, strict=True) if f < 0 or not page.analysis.matrix.is_term[f]
    ]
    if unknown:
        noun = page.nouns.yes_no_term
        address.not_found(
            f"This link asks for rules with {', '.join(unknown)}, which is no {noun} of this dataset."
        )
        _offer_all_rules(page)
        st.stop()
    return features


def _offer_all_rules(page: Page) -> None:
    label = f"Show all rules of the first {page.nouns.term}"
    st.button(label, on_click=lambda: selection.select(with_=None, short=None))


def _no_rules_of_its_own(page: Page) -> NoReturn:
    if not page.analysis.matrix.is_term.any():
        dead_end(
            "Every feature here is a number, which a row cannot have or lack, so none has rules of its own. Best rules "
            "and Summary tree show where the forest cuts them, and IPM ranks them.",
            "rankings",
        )
    other = f"Choose another {page.nouns.term} above."
    dead_end(f"Only a yes-or-no feature of the dataset has rules of its own. {other}", "rankings")


def _verdict(page: Page, rules: Sequence[ShortRule], helping: Sequence[int]) -> str:
    term, alone = page.nouns.term, next(rule for rule in rules if len(rule.conditions) == 1)
    if len(rules) > 1:
        if rules[0] is alone:
            return f"**No other {term} is needed.** Only lacking one helps, and that is weak evidence."
        return f"**This {term} does better with a partner**, by more than a search would find by luck."
    if helping:
        name = md(page.analysis.prepared.names[helping[0]])
        pair = (*alone.conditions, having(helping[0]))
        if judge_of(page.analysis, page.label).pruned(pair) == pair:
            return f"**This {term} does better with {name}**, but no path in this forest joins the two."
        return f"**Another {term} does better:** {name}, which does not need this one."
    if not alone.beyond_luck:
        return f"**This {term} could be luck**, alone or with any partner."
    return f"**This {term} alone does as well.** No partner adds more than a search would find by luck."


def _its_theme(page: Page) -> None:
    """A term's name can mislead: in blood cells, "myoblast fusion" is ribosomal genes. Its theme says what they are."""
    if page.analysis.findings is None:
        return
    found = page.analysis.findings.of_class(page.label)
    for own in found.terms[(found.terms["term"] == page.term) & (found.terms["lead"] == 0)].to_dict(
        "records"
    ):
        lead = found.leads.set_index("theme").loc[own["theme"]]
        st.button(
            md(f"Its theme is {lead['name'] or lead['term']}"),
            icon=":material/lightbulb:",
            type="tertiary",
            help=f"That term has {own['shared_with_lead']:,} of this one's {own['annotated_in_class']:,} genes of the "
            "class. Click to see its rules.",
            on_click=open_term,
            args=(lead["term"],),
        )


def _every_path(page: Page, found: RuleGroups, terms: Sequence[int], helping: Sequence[int]) -> RuleGroups:
    """Returns the paths as they are grouped in the list."""
    nouns, label = page.nouns, md(page.label)
    needing = f"this {nouns.term}" if len(terms) == 1 else f"all these {nouns.terms}"
    if found.rules.empty:
        st.info(f"No path in the forest needs {needing} and predicts {label}.", icon=":material/info:")
        return found
    hits, coverage = found.groups[["hits", "coverage"]].sum()
    st.markdown(
        f"In the trees, **{count(len(found.rules), 'path')}** with {needing} "
        f"{'predicts' if len(found.rules) == 1 else 'predict'} {label}. Of **{count(coverage, 'prediction')}** for "
        f"unseen {nouns.genes} (coverage), **{hits:,}** proved right (hits). Click a group to open a path."
    )
    about = (
        "Trees ask many questions that change nothing. Paths that differ only in those are listed as one row."
    )
    unfolded = choices.switch("Show partners that change nothing", "unfold", help=about)
    kept = None if unfolded else [*terms[1:], *helping]
    grouped = found if kept is None else folded(page.analysis.fitted, found, kept)
    lists = {
        "Rule groups": lambda: groups_table(page, grouped, terms[0], _open_path, is_folded=not unfolded),
        f"{nouns.terms.capitalize()} that join it": lambda: partners_table(
            page, found, terms[0], kept, open_term
        ),
        f"All their {nouns.genes}": lambda: genes_table(page, found.rules, terms[0], "term-genes"),
    }
    open_tab(lists, key="lists")
    return grouped


def _open_path(page: Page, rule: str) -> None:
    selection.select(label=page.label, term=page.term, with_=address.items("with"), rule=rule)


def _own_path(page: Page, found: RuleGroups, path: int, term: int) -> None:
    members = found.rules[found.rules["group"] == found.rules["group"].iloc[found.row_of(path)]]
    more = {
        f"Group's {page.nouns.genes}": lambda: genes_table(page, members, term, "group-genes"),
        "Group's rules": lambda: members_table(
            page, members, lambda rule: _open_path(page, rule), f"rules like {path}"
        ),
    }
    draw_path(lambda: rule_card(page, path, open_term, term, more))


def _stray_path(page: Page) -> None:
    """The path that the address names is shown even if it is not among those listed."""
    if (path := page.rule) is not None:
        address.not_found(
            f"This link's rule is shown, but it is not one of those that need the chosen {page.nouns.term} and "
            f"predict {page.label}."
        )
        draw_path(lambda: rule_card(page, path, open_term))
