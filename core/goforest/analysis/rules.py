"""An analysis's short rules. Each class's are worked out once for a forest."""

import functools
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
from markupsafe import Markup

from goforest.analysis.model import EncodedDataset, Model
from goforest.analysis.state import Analysis
from goforest.data import TOTAL
from goforest.enrichment.strata import class_shares, count_strata
from goforest.explain.best import rules_of_genes, rules_of_table, rules_of_term
from goforest.explain.paths import RulePath
from goforest.explain.questions import Questions, having, meets
from goforest.explain.short import Judge, ShortRule
from goforest.figures.file_names import file_name
from goforest.figures.rules.flow import flow_figure
from goforest.figures.rules.words import Wording
from goforest.forest.trees import Trees

CLASS_RULES, TERM_RULES = 6, 4
PARTNERS = 100  # the most that are tested for one term; few terms have ten that help


class _Rules:
    """What is kept for one forest. It does not hold the model, so it goes when the model does."""

    def __init__(self, prepared: EncodedDataset, trees: Trees) -> None:
        self.prepared, self.trees = prepared, trees
        self.questions = Questions(prepared.matrix, trees, count_features(prepared))
        self.wording = Wording(prepared.dataset, prepared.names, prepared.matrix.is_term)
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
            leads, column_of = findings.of_class(label).leads["feature"].tolist(), self.prepared.terms.get_loc
            combinations = [[*map(column_of, one.terms)] for one in findings.combinations_of(label)]
            return rules_of_genes(*search, leads, combinations)
        return rules_of_table(*search)


_KEPT: WeakKeyDictionary[Model, _Rules] = WeakKeyDictionary()


def _rules(analysis: Analysis) -> _Rules:
    model = analysis.trained
    if model not in _KEPT or _KEPT[model].prepared is not analysis.prepared:  # renaming keeps the model
        _KEPT[model] = _Rules(analysis.prepared, model.trees)
    return _KEPT[model]


def count_features(prepared: EncodedDataset) -> list[int]:
    """The annotation count, which says how well studied a gene is. Short rules allow for it, and never name it."""
    is_count = (prepared.terms == TOTAL) & prepared.dataset.is_go_data
    return np.flatnonzero(is_count).tolist()


def wording_of(analysis: Analysis) -> Wording:
    return _rules(analysis).wording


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


def helping_terms(analysis: Analysis, label: str, term: int) -> list[int]:
    """The terms that make a term's rule for a class better, by more than luck. None is one that it implies."""
    helping = judge_of(analysis, label).partners((having(term),), PARTNERS)
    return [c.feature for c in helping if c.above and analysis.matrix.is_term[c.feature]]


def rule_figure(analysis: Analysis, label: str, rule: ShortRule) -> Markup:
    """A short rule as genes flowing through its conditions."""
    wording, conditions = wording_of(analysis), rule.conditions
    stages = [np.flatnonzero(meets(analysis.matrix, conditions[:n])) for n in range(len(conditions) + 1)]
    name = file_name(analysis.dataset, label, "rule", wording.key(conditions))
    return flow_figure(wording, rule, stages, label, name)


def rule_of_terms(analysis: Analysis, label: str, terms: Sequence[int]) -> ShortRule:
    """The rule that needs just these terms. It is beyond luck if the search for combinations has found it so."""
    rule, findings = judge_of(analysis, label).rule([having(term) for term in terms]), analysis.findings
    if rule.beyond_luck or findings is None or len(terms) == 1:
        return rule
    wanted = set(analysis.prepared.terms[list(terms)])
    return rule._replace(beyond_luck=any(set(one.terms) == wanted for one in findings.combinations_of(label)))
