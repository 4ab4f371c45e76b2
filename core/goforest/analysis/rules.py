"""An analysis's short rules. Each class's are worked out once for a forest."""

import functools
from weakref import WeakKeyDictionary

import numpy as np

from goforest.analysis.model import EncodedDataset, Model
from goforest.analysis.state import Analysis
from goforest.data import TOTAL
from goforest.enrichment.strata import class_shares, count_strata
from goforest.explain.best import rules_of_genes, rules_of_table, rules_of_term
from goforest.explain.paths import RulePath
from goforest.explain.questions import Questions, having
from goforest.explain.short import Judge, ShortRule
from goforest.figures.rules.words import Wording
from goforest.forest.trees import Trees

CLASS_RULES, TERM_RULES = 6, 4


class _Rules:
    """What is kept for one forest. It does not hold the model, so it goes when the model does."""

    def __init__(self, prepared: EncodedDataset, trees: Trees) -> None:
        self.prepared, self.trees = prepared, trees
        self.questions = Questions(prepared.matrix, trees, count_features(prepared))
        self.judge = functools.cache(self._judge)
        self.best = functools.cache(self._best)

    def _judge(self, label: str) -> Judge:
        prepared, code = self.prepared, self.prepared.code_of(label)
        strata, significant = np.zeros(len(prepared.codes), np.int64), []
        if prepared.findings:
            strata = count_strata(prepared.dataset.annotation_counts(), np.diff(prepared.matrix.row_start))
            significant = prepared.findings.of_class(label).terms["feature"].tolist()
        chance = class_shares(strata, prepared.codes, len(prepared.classes))[code]
        return Judge(prepared.matrix, self.questions, prepared.codes == code, chance, significant)

    def _best(self, label: str) -> list[ShortRule]:
        search = (self.judge(label), self.trees, self.prepared.code_of(label), CLASS_RULES)
        if findings := self.prepared.findings:
            return rules_of_genes(*search, findings.of_class(label).leads["feature"].tolist())
        return rules_of_table(*search)


_KEPT: WeakKeyDictionary[Model, _Rules] = WeakKeyDictionary()


def _rules(analysis: Analysis) -> _Rules:
    model = analysis.trained
    if model not in _KEPT:
        _KEPT[model] = _Rules(analysis.prepared, model.trees)
    return _KEPT[model]


def count_features(prepared: EncodedDataset) -> list[int]:
    """The annotation count, which says how well studied a gene is. Short rules allow for it, and never name it."""
    is_count = (prepared.terms == TOTAL) & prepared.dataset.is_go_data
    return np.flatnonzero(is_count).tolist()


def wording_of(analysis: Analysis) -> Wording:
    return Wording(analysis.dataset, analysis.prepared.names, analysis.matrix.is_term)


def judge_of(analysis: Analysis, label: str) -> Judge:
    return _rules(analysis).judge(label)


def best_rules(analysis: Analysis, label: str) -> list[ShortRule]:
    """A class's few best-supported, distinct rules; none if nothing is beyond luck."""
    return _rules(analysis).best(label)


def short_rules(analysis: Analysis, label: str, term: int) -> list[ShortRule]:
    """A term's rules for a class: with the partners that help it, the best first, and then the term alone.

    For genes, a rule that needs a term to be absent comes last, since an absence is only a lack of evidence.
    """
    code, is_go = analysis.prepared.code_of(label), analysis.dataset.is_go_data
    found = rules_of_term(judge_of(analysis, label), analysis.fitted.trees, code, term, TERM_RULES)
    return sorted(found, key=lambda rule: is_go and not all(condition.above for condition in rule.conditions))


def shortest_form(analysis: Analysis, path: RulePath, subject: int | None = None) -> ShortRule:
    """A root-to-leaf rule's shortest form that does as well, starting from the term `subject` if it is given."""
    skipped, start = count_features(analysis.prepared), () if subject is None else (having(subject),)
    conditions = [condition for condition in path.conditions if condition.feature not in skipped]
    return judge_of(analysis, str(analysis.classes[path.predicted])).shorten(conditions, start)
