"""Conditions and short rules in words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from goforest.data import Dataset
from goforest.data.members import class_genes
from goforest.explain.paths import Condition
from goforest.explain.short import ShortRule
from goforest.figures.diagrams.themes import expected_text
from goforest.figures.html.markup import html, joined
from goforest.phrases import count

LUCK = "That could be luck."


class Wording(NamedTuple):
    """A dataset, what its features are called, and which of them are terms."""

    dataset: Dataset
    names: Sequence[str]
    is_term: np.ndarray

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

    def markup(self, conditions: Sequence[Condition]) -> Markup:
        return joined((html("{} <b>{}</b> {}", *self.parts(c)) for c in conditions), " and ")

    def result(self, rule: ShortRule, label: str) -> str:
        """What a rule gives, as a sentence; and a warning if that may be luck."""
        nouns, verb = self.dataset.nouns, "is" if rule.hits == 1 else "are"
        chance = "equally well annotated genes" if nouns.is_go else "chance"
        return (
            f"{rule.hits:,} of its {count(len(rule.rows), nouns.gene)} {verb} {label} ({rule.share:.0%}), where "
            f"{chance} would give {expected_text(rule.expected)}.{'' if rule.beyond_luck else f' {LUCK}'}"
        )

    def members(self, rows: np.ndarray, label: str) -> list[str]:
        """The names of those of these genes that are in the class, the most changed first."""
        genes = class_genes(self.dataset, label)
        return genes.loc[genes.index.isin(rows), "symbol"].tolist()


def bound(condition: Condition) -> str:
    return f"{'above' if condition.above else 'at most'} {condition.threshold:.6g}"
