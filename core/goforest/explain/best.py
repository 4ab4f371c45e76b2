"""The best short rules of a term and of a class, among those that some path of the forest contains."""

from collections.abc import Sequence

import numpy as np

from goforest.enrichment.themes import BROADEST_LEAD, MOST, NARROW, OWN_SHARE, SPECIFICITY
from goforest.explain.paths import Condition
from goforest.explain.questions import having
from goforest.explain.rules import leaves_meeting, predictions
from goforest.explain.short import LEVEL, MOST_CONDITIONS, Conditions, Judge, ShortRule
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


def rules_of_genes(
    judge: Judge,
    trees: Trees,
    code: int,
    most: int,
    leads: Sequence[int],
    combinations: Sequence[Sequence[int]],
) -> list[ShortRule]:
    """As `rules_of_table`, but a rule must tell a biologist something.

    The themes' `leads` compete, alone and with their partners, and so do the terms of each of the `combinations` that
    were found. Any other rule has several conditions, is as narrow as a theme, and says what neither a theme nor a
    single term does. None rests on an absence, which is only a lack of evidence. Where rules overlap, the narrower is
    preferred unless it has much less evidence.
    """
    of_leads = [having(lead) for lead in leads]
    others = [start for start in judge.promising(n=STARTS) if start.above and start not in of_leads]
    searches, broadest = len(of_leads) + len(others), max(BROADEST_LEAD * judge.matrix.n_rows, NARROW)
    known = [judge.rule([lead]) for lead in of_leads]
    known += [rule for lead in of_leads for rule in _sharpened(judge, (lead,), searches)]
    known += [judge.rule([*map(having, terms)])._replace(beyond_luck=True) for terms in combinations]
    found = known + [
        rule
        for start in others
        for rule in _sharpened(judge, (start,), searches)
        if rule.beyond_luck
        and len(rule.rows) <= broadest
        and not any(_repeats(judge, rule, other) for other in known)
        and not _is_one_term(judge, rule)
    ]
    found = [rule for rule in found if all(condition.above for condition in rule.conditions)]
    # In a ranked list, a theme can shift as a whole and yet have few genes at the list's end.
    found = [rule for rule in found if rule.p <= LEVEL]
    found.sort(key=lambda rule: np.log(rule.p) / len(rule.rows) ** SPECIFICITY)
    return sorted(_distinct(judge, trees, code, found), key=lambda rule: rule.p)[:most]


def _repeats(judge: Judge, rule: ShortRule, known: ShortRule) -> bool:
    """Whether a known rule has most of another's genes of the class, and nearly its evidence."""
    shared = judge.in_class[np.intersect1d(rule.rows, known.rows, assume_unique=True)].sum()
    return known.p <= rule.p**MOST and shared > OWN_SHARE * rule.hits


def _is_one_term(judge: Judge, rule: ShortRule) -> bool:
    """Whether a single term has nearly the same genes as a rule."""
    shared = judge.questions.sums(rule.rows, np.ones(judge.matrix.n_rows))[: judge.matrix.n_features]
    return bool((shared >= SIMILARITY * (np.diff(judge.matrix.term_start) + len(rule.rows) - shared)).any())


def _sharpened(judge: Judge, conditions: Conditions, searches: int) -> list[ShortRule]:
    """Longer rules in which every condition earns its place. Only the best of them is lengthened again."""
    if len(conditions) == MOST_CONDITIONS:
        return []
    partners = judge.partners(conditions, searches=searches)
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
