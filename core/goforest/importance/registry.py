"""The importance measures that can stand beside COMPACT+FV and IPM. Importing this module is cheap."""

from __future__ import annotations

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from goforest.explain.fitted import Fitted
    from goforest.forest.settings import ForestSettings
    from goforest.result import Reporter, Result


@dataclass(frozen=True)
class Measure:
    """`key` names the function in `measuring` that computes it."""

    key: str
    label: str
    help: str
    value_label: str  # what the column `value` holds
    per_class: bool
    smaller_is_better: bool = False

    def compute(self, fitted: Fitted, settings: ForestSettings, report: Reporter | None = None) -> Result:
        """A Result whose table "values" has the columns class, feature, value and rank, and some of its own.

        class is empty for a measure that is not per class, and feature is the column's index. rank is 1 for the
        most important feature, and missing for one that the measure says nothing of.
        """
        measuring = import_module("goforest.importance.measuring")
        return getattr(measuring, self.key)(fitted, settings, report or measuring.silent)


MEASURES = {
    measure.key: measure
    for measure in (
        Measure(
            "gini",
            "Gini",
            "How much asking about a term tidies the training genes into their classes, added up over the forest's "
            "decision trees. It is quick and widely used, but favours [common terms and the annotation "
            "count|features with many values].",
            "Fall in impurity",
            per_class=False,
        ),
        Measure(
            "permutation",
            "Permutation",
            "How many more of this class's genes a decision tree gets wrong, as a share, once the term is handed out "
            "to genes at random. It uses genes that the tree did not learn from. Near 0 or below means no help.",
            "Rise in error",
            per_class=True,
        ),
        Measure(
            "conditional",
            "Conditional permutation",
            "Like permutation, but the term is swapped only between genes that agree on related terms. It shows what "
            "a term adds to its relatives, so values are small, and 0 for a term that another duplicates.",
            "Rise in error",
            per_class=True,
        ),
        Measure(
            "depth",
            "Minimal depth",
            "How many questions a decision tree asks before it first asks about the term. Smaller is more important. "
            "Terms that come earlier than a random choice would are marked as selected, a lenient rule[ for GO data|].",
            "Mean depth",
            per_class=False,
            smaller_is_better=True,
        ),
        Measure(
            "varselrf",
            "varSelRF",
            "Drops the least useful fifth of the terms round after round, and selects the smallest set that predicts "
            "the classes about as well as any. It grows some 40 forests of its own, so it takes longest.",
            "Rounds survived",
            per_class=False,
        ),
        Measure(
            "fisher",
            "Fisher's enrichment",
            "The usual [GO |]enrichment test: is the term more common in this class than in the other "
            "genes? It uses no "
            "forest, [|and ]takes one term at a time[, and can be misled when a class holds many well-studied genes|].",
            "−log10 p",
            per_class=True,
        ),
    )
}
