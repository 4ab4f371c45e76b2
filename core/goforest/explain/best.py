"""The best short rules of a term and of a class, among those that some path of the forest contains."""

from collections.abc import Sequence

import numpy as np

from goforest.enrichment.themes import BROADEST_LEAD, NARROW, OWN_SHARE, SPECIFICITY
from goforest.explain.paths import Condition
from goforest.explain.questions import having
from goforest.explain.rules import leaves_meeting, predictions
from goforest.explain.short import MOST_CONDITIONS, Conditions, Judge, ShortRule
from goforest.explain.similar import SIMILARITY
from goforest.forest.trees import Trees

STARTS = 40  # conditions from which a class's rules are grown, besides its themes' leads
TRIED = 4  # partners that are followed up, of those that help one rule
TREES_AT_A_TIME = 500


def paths_behind(trees: Trees, conditions: Sequence[Condition], code: int) -> np.ndarray:
    """The root-to-leaf rules that predict a class and have all these conditions, or tighter bounds."""
    leaves = leaves_meeting(trees, conditions)
    return leaves[predictions(trees, leaves) == code]


def rules_of_term(judge: Judge, trees: Trees, code: int, term: int, most: int) -> list[ShortRule]:
    """The term with each distinct set of partners that helps it, the best first; and last, the term alone."""
    alone = judge.rule([having(term)])
    found = sorted(_sharpened(judge, alone.conditions, 1), key=lambda rule: rule.p)
    return [*_distinct(judge, trees, code, found)[: most - 1], alone]


def rules_of_table(judge: Judge, trees: Trees, code: int, most: int) -> list[ShortRule]:
    """A class's best-supported rules, each of which brings mostly rows of the class that the earlier ones lack."""
    starts = judge.promising(n=STARTS)
    found = [judge.rule([start]) for start in starts]
    found += [rule for start in starts for rule in _sharpened(judge, (start,), len(starts))]
    sound = sorted((rule for rule in found if rule.beyond_luck), key=lambda rule: rule.p)
    return _distinct(judge, trees, code, sound)[:most]


def rules_of_genes(judge: Judge, trees: Trees, code: int, most: int, leads: Sequence[int]) -> list[ShortRule]:
    """As `rules_of_table`, but a rule must tell a biologist something.

    So it starts from a term that genes have, and is as narrow as a theme. Of terms alone, only the themes' `leads`
    compete. Where rules overlap, the narrower one is preferred unless it has much less evidence.
    """
    alone = [having(lead) for lead in leads]
    starts = list(dict.fromkeys(alone + [start for start in judge.promising(n=STARTS) if start.above]))
    broadest = max(BROADEST_LEAD * judge.matrix.n_rows, NARROW)
    sharpened = (rule for start in starts for rule in _sharpened(judge, (start,), len(starts)))
    themes = [judge.rule([start]) for start in alone]
    others = [_undisguised(judge, rule) for rule in sharpened if len(rule.rows) <= broadest]
    sound = themes + [
        rule for rule in others if rule.beyond_luck and not any(_repeats(judge, rule, t) for t in themes)
    ]
    sound.sort(key=lambda rule: np.log(rule.p) / len(rule.rows) ** SPECIFICITY)
    return sorted(_distinct(judge, trees, code, sound), key=lambda rule: rule.p)[:most]


def _repeats(judge: Judge, rule: ShortRule, theme: ShortRule) -> bool:
    """Whether a theme has most of a rule's genes of the class, and at least its evidence."""
    shared = judge.in_class[np.intersect1d(rule.rows, theme.rows, assume_unique=True)].sum()
    return theme.p <= rule.p and shared > OWN_SHARE * rule.hits


def _undisguised(judge: Judge, rule: ShortRule) -> ShortRule:
    """One term, if it has nearly the same genes as the rule: it says the same in fewer words."""
    n_features = judge.matrix.n_features
    shared = judge.questions.sums(rule.rows, np.ones(judge.matrix.n_rows))[:n_features]
    likeness = shared / (np.diff(judge.matrix.term_start) + len(rule.rows) - shared)
    return judge.rule([having(int(likeness.argmax()))]) if likeness.max() >= SIMILARITY else rule


def _sharpened(judge: Judge, conditions: Conditions, searches: int) -> list[ShortRule]:
    """Longer rules in which every condition earns its place. Only the best of them is lengthened again."""
    if len(conditions) == MOST_CONDITIONS:
        return []
    partners = judge.helping(conditions, judge.promising(conditions), searches)
    longer = [(*conditions, partner) for partner in partners[:TRIED]]
    whole = [each for each in longer if judge.pruned(each) == each]
    return [*map(judge.grown, whole), *(_sharpened(judge, whole[0], searches) if whole else ())]


def _distinct(judge: Judge, trees: Trees, code: int, rules: list[ShortRule]) -> list[ShortRule]:
    chosen: list[ShortRule] = []
    unexplained = judge.in_class.copy()
    for rule in rules:
        is_new = unexplained[rule.rows].sum() >= OWN_SHARE * rule.hits
        if is_new and _is_in_forest(trees, rule.conditions, code):
            chosen.append(rule)
            unexplained[rule.rows] = False
    return chosen


def _is_in_forest(trees: Trees, conditions: Conditions, code: int) -> bool:
    """A good rule is in many trees, so the first few mostly settle it."""
    parts = (
        trees.take(first, min(first + TREES_AT_A_TIME, trees.n_trees))
        for first in range(0, trees.n_trees, TREES_AT_A_TIME)
    )
    return any(len(paths_behind(part, conditions, code)) for part in parts)
