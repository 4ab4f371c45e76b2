"""Short rules as a table."""

from collections.abc import Sequence

import pandas as pd
from markupsafe import Markup

from goforest.data.members import SEPARATOR
from goforest.explain.short import ShortRule
from goforest.figures.diagrams.themes import expected_text
from goforest.figures.html.markup import html
from goforest.figures.html.tables import Column, Row
from goforest.figures.rules.words import Wording, percent
from goforest.phrases import some

NAMED_GENES = 12


def short_table(wording: Wording, rules: Sequence[ShortRule], label: str) -> pd.DataFrame:
    """A row for each rule. `key` names it in an address."""
    return pd.DataFrame(
        {
            "rule": wording.text(rule.conditions),
            "key": wording.key(rule.conditions),
            "covered": len(rule.rows),
            "in_class": rule.hits,
            "expected": rule.expected,
            "beyond_luck": "yes" if rule.beyond_luck else "no",
            "members": SEPARATOR.join(wording.members(rule.rows, label)),
        }
        for rule in rules
    )


def short_columns(
    wording: Wording, rules: Sequence[ShortRule], label: str, *, named: bool = False
) -> dict[str, Column]:
    """How to show `short_table`. With `named`, the first of the class's genes stand under each rule."""
    nouns, by_key = wording.dataset.nouns, {wording.key(rule.conditions): rule for rule in rules}

    def conditions(row: Row) -> Markup:
        genes = html("<small>{}</small>", some(row["members"].split(SEPARATOR), NAMED_GENES)) if named else ""
        return wording.markup(by_key[row["key"]].conditions) + genes

    def share(row: Row) -> Markup:
        rule = by_key[row["key"]]
        counts = f"{rule.hits:,} of {len(rule.rows):,}"
        if rule.beyond_luck:
            return html("<b>{}</b><small>{}</small>", percent(rule.share), counts)
        return html("{}<small>could be luck</small>", counts)

    alike = f"equally well annotated {nouns.genes}" if nouns.is_go else f"{nouns.genes} picked at random"
    return {
        "rule": Column("Rule", f"What a {nouns.gene} must be.", conditions),
        "in_class": Column("In the class", f"Of all {nouns.genes} that meet the rule.", share, numeric=True),
        "expected": Column(
            "By chance",
            f"The share, and the number, that would be in the class among as many {alike}.",
            lambda row: html(
                "{}<small>{}</small>",
                percent(row["expected"] / max(row["covered"], 1)),
                expected_text(row["expected"]),
            ),
            numeric=True,
        ),
    }
