"""Conditions and short rules in words."""

import functools
from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from goforest.data import Dataset
from goforest.data.members import class_genes
from goforest.explain.paths import Condition
from goforest.explain.short import ShortRule
from goforest.figures.diagrams.themes import expected_text
from goforest.figures.html.markup import html, joined
from goforest.figures.style import class_colours
from goforest.phrases import Nouns, count

LUCK = "That could be luck."


class Wording:
    """For one dataset. `names` are what its features are called, and `is_term` marks the yes-or-no ones."""

    def __init__(self, dataset: Dataset, names: Sequence[str], is_term: np.ndarray) -> None:
        self.dataset, self.names, self.is_term = dataset, names, is_term
        self.colours = class_colours(dataset.y)
        self._symbols = functools.cache(lambda label: class_genes(dataset, label)["symbol"])

    def parts(self, condition: Condition) -> tuple[str, str, str]:
        """The words before a condition's feature, its name, and the words after it."""
        name = self.names[condition.feature]
        if not self.is_term[condition.feature]:
            return "", name, bound(condition)
        absent = "not annotated with" if self.dataset.nouns.is_go else "not"
        return "" if condition.above else absent, name, ""

    def text(self, conditions: Sequence[Condition]) -> str:
        phrases = (" ".join(filter(None, self.parts(condition))) for condition in conditions)
        return " AND ".join(phrases) or f"all {self.dataset.nouns.genes}"

    def key(self, conditions: Sequence[Condition]) -> str:
        """A rule's name in an address, such as GO:0005524,not-GO:0005634,age-above-60."""
        terms = self.dataset.features["term"]
        words = (
            f"{'' if c.above else 'not '}{terms.iloc[c.feature]}"
            if self.is_term[c.feature]
            else f"{terms.iloc[c.feature]} {bound(c)}"
            for c in conditions
        )
        return ",".join(words).replace(" ", "-")

    def markup(self, conditions: Sequence[Condition]) -> Markup:
        return joined((html("{} <b>{}</b> {}", *self.parts(c)).strip() for c in conditions), " and ")

    def result(self, rule: ShortRule, label: str) -> str:
        """What a rule gives, as a sentence; and a warning if that may be luck."""
        nouns, verb = self.dataset.nouns, "is" if rule.hits == 1 else "are"
        chance = "equally well annotated genes" if nouns.is_go else "chance"
        return (
            f"{rule.hits:,} of its {count(len(rule.rows), nouns.gene)} {verb} {label} ({percent(rule.share)}), where "
            f"{chance} would give {expected_text(rule.expected)}.{'' if rule.beyond_luck else f' {LUCK}'}"
        )

    def members(self, rows: np.ndarray, label: str) -> list[str]:
        """The names of those of these genes that are in the class, the most changed first. A table keeps its order."""
        symbols = self._symbols(label)
        symbols = symbols[symbols.index.isin(rows)]
        return (symbols if self.dataset.is_go_data else symbols.sort_index()).tolist()


def bound(condition: Condition) -> str:
    return f"{'above' if condition.above else 'at most'} {condition.threshold:.6g}"


def percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.095 else f"{share:.0%}"


def about_best_rules(rules: Sequence[ShortRule], nouns: Nouns) -> str:
    """How a class's best rules were chosen, and whether any of them has more than one condition."""
    chosen = f"Each brings mostly {nouns.genes} of its own, and is cut down to the conditions that matter."
    if all(len(rule.conditions) == 1 for rule in rules):
        return f"{chosen} Here that leaves one {nouns.term} each, as it often does."
    return chosen


def no_best_rule(label: str) -> str:
    return f"No short rule marks out {label} better than the best of so many would by luck."
