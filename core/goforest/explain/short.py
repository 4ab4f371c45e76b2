"""Short rules: a few conditions, each of which earns its place when it is judged on all genes.

A tree's path was picked from a search among thousands of features, so some of its conditions look good by luck.
Here a condition stays only if the genes that it keeps are richer in the class than those that it turns away, by
more than annotation counts explain and more than the best of all possible conditions would be by chance.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from goforest.enrichment.tails import upper_tail
from goforest.explain.paths import Condition
from goforest.explain.questions import Questions, meets
from goforest.forest.matrix import Matrix

LEVEL = 0.05  # the chance that a search among useless conditions lets one in
MOST_CONDITIONS = 3
FEWEST_GENES = 5  # that a further condition must keep
LEAST_GAIN = 1.25  # in the odds of the class; among thousands of genes, a trifle can be significant
SHORTLIST = 30  # conditions that get an exact test, of those that a rough one likes best

Conditions = tuple[Condition, ...]


class ShortRule(NamedTuple):
    """Conditions, and what they give on all genes.

    rows: the genes that meet them. `hits` of those are in the class, where chance would give `expected`.
    p: the chance of so many hits, before any allowance for the search.
    beyond_luck: whether the rule holds up once the search is allowed for.
    """

    conditions: Conditions
    rows: np.ndarray
    hits: int
    expected: float
    p: float
    beyond_luck: bool

    @property
    def share(self) -> float:
        return self.hits / max(1, len(self.rows))


class Judge:
    """Judges conditions for one class.

    chance: each gene's chance of being in the class, from its annotation count alone.
    significant: terms that are known to be beyond luck on their own, by the adjusted test.
    """

    def __init__(
        self,
        matrix: Matrix,
        questions: Questions,
        in_class: np.ndarray,
        chance: np.ndarray,
        significant: Collection[int] = (),
    ) -> None:
        self.matrix, self.questions, self.in_class = matrix, questions, in_class
        self.significant = frozenset(significant)
        # Summed over some genes, these give their number, their hits and their expected hits.
        self._values = np.column_stack([np.ones(len(in_class)), in_class, chance])
        self._of_all = self._among(np.arange(matrix.n_rows))

    def rule(self, conditions: Sequence[Condition]) -> ShortRule:
        """These conditions as they are."""
        rows = np.flatnonzero(meets(self.matrix, conditions))
        sums = self._values[rows].sum(axis=0)
        p = float(_tails(sums[None], self._of_all.total)[0])
        is_known = len(conditions) == 1 and self._is_significant(conditions[0])
        # In logarithms, since a whole path's number of rivals is past the range of a float.
        passes = np.log(p) + len(conditions) * np.log(self._of_all.tries) <= np.log(LEVEL)
        return ShortRule(tuple(conditions), rows, int(sums[1]), float(sums[2]), p, bool(is_known or passes))

    def promising(self, n: int) -> list[Condition]:
        """The single conditions that look best, by a rough test of every question and both its answers."""
        return self._conditions(self._of_all.shortlist(n))

    def partners(self, conditions: Conditions, n: int = SHORTLIST, searches: int = 1) -> list[Condition]:
        """Up to `n` further conditions that earn a place after these, the best first.

        `searches` is the number of rules for which the caller asks this, each being another chance of a fluke.
        """
        search = self._after(conditions)
        ways = search.shortlist(n)
        p = _tails(search.sums[ways], search.total)
        return self._conditions(
            ways[np.argsort(p, kind="stable")][np.sort(p) * search.tries * searches <= LEVEL]
        )

    def helping(self, conditions: Conditions, offered: Sequence[Condition]) -> list[Condition]:
        """Those of the offered conditions that earn a place after these, the best first."""
        if not offered:
            return []
        search = self._after(conditions)
        kept = np.array([meets(self.matrix, [condition])[search.rows] for condition in offered])
        sums = kept @ self._values[search.rows]
        p = _tails(sums, search.total)
        passes = _is_allowed(sums, search.total) & (p * search.tries <= LEVEL)
        if not conditions:
            passes |= [self._is_significant(condition) for condition in offered]
        return [offered[i] for i in np.argsort(p, kind="stable") if passes[i]]

    def pruned(self, conditions: Conditions) -> Conditions:
        """Drop the earlier conditions that the others do as well without."""
        for condition in conditions[:-1]:
            others = tuple(other for other in conditions if other != condition)
            if not self.helping(others, [condition]):
                return self.pruned(others)
        return conditions

    def shorten(self, path: Sequence[Condition], start: Conditions = ()) -> ShortRule:
        """A path's shortest form that does as well: `start`, and then the best of its conditions while one helps."""
        conditions, untried = start, [c for c in path if c not in start]
        while len(conditions) < MOST_CONDITIONS and (better := self.helping(conditions, untried)):
            untried.remove(better[0])
            conditions = self.pruned((*conditions, better[0]))
        return self.grown(conditions)

    def grown(self, conditions: Conditions) -> ShortRule:
        """The rule of conditions that have each earned a place. One that sharpens a significant term holds up too."""
        rule = self.rule(conditions)
        return rule._replace(beyond_luck=rule.beyond_luck or any(map(self._is_significant, conditions)))

    def _is_significant(self, condition: Condition) -> bool:
        return condition.above and condition.feature in self.significant

    def _conditions(self, ways: np.ndarray) -> list[Condition]:
        n_questions = len(self.questions.features)
        return [self.questions.condition(way % n_questions, way < n_questions) for way in ways.tolist()]

    def _after(self, conditions: Conditions) -> "_Search":
        return self._among(np.flatnonzero(meets(self.matrix, conditions))) if conditions else self._of_all

    def _among(self, rows: np.ndarray) -> "_Search":
        total, yes = self._values[rows].sum(axis=0), self.questions.sums(rows, self._values)
        sums = np.concatenate([yes, total - yes])
        could_split = (sums[:, 0] >= FEWEST_GENES) & (sums[:, 0] < len(rows))
        n_terms = could_split.reshape(2, -1)[:, : self.matrix.n_features].sum()
        # The forest could have cut a numeric feature between any two genes, and taken either side.
        tries = max(1, int(n_terms) + 2 * self.questions.n_numeric * (len(rows) - 1))
        return _Search(rows, total, sums, tries)


class _Search(NamedTuple):
    """The ways of narrowing some genes: each question's yes, then each one's no. `tries` counts all possible ways."""

    rows: np.ndarray
    total: np.ndarray
    sums: np.ndarray
    tries: int

    def shortlist(self, n: int) -> np.ndarray:
        """The ways that look best."""
        ways = np.flatnonzero(_is_allowed(self.sums, self.total))
        merit = _deviance(self.sums[ways], self.total)
        return ways[np.argsort(-merit, kind="stable")[: min(n, np.count_nonzero(merit))]]


def _is_allowed(sums: np.ndarray, total: np.ndarray) -> np.ndarray:
    """Whether a part of the genes is large enough, and enough richer in the class than the whole."""
    genes, hits = sums[:, 0], sums[:, 1]
    return (genes >= FEWEST_GENES) & (hits * (total[0] - total[1]) > LEAST_GAIN * total[1] * (genes - hits))


def _drawn(sums: np.ndarray, total: np.ndarray) -> np.ndarray:
    """A part's size for the test. Genes that are likelier than the rest to be in the class count for more."""
    by_chance = np.round(total[0] * sums[:, 2] / max(total[2], 1e-12))
    return np.maximum(sums[:, 0], by_chance)


def _tails(sums: np.ndarray, total: np.ndarray) -> np.ndarray:
    """Fisher's one-sided p for each part of some genes against the rest of them."""
    drawn, hits = _drawn(sums, total), sums[:, 1]
    p, above = np.ones(len(sums)), hits * total[0] > drawn * total[1]
    genes, in_class = total[:2, None].astype(np.int64)
    p[above] = upper_tail(hits[above], sparse.csr_array(drawn[above, None].astype(np.int64)), in_class, genes)
    return p


def _deviance(sums: np.ndarray, total: np.ndarray) -> np.ndarray:
    """Roughly -ln of `_tails`, and far quicker."""
    drawn, hits, share = _drawn(sums, total), sums[:, 1], total[1] / max(1, total[0])
    parts = ((hits, drawn), (total[1] - hits, total[0] - drawn))
    deviance = sum(
        special.rel_entr(k, n * share) + special.rel_entr(n - k, n * (1 - share)) for k, n in parts
    )
    return np.where(hits > drawn * share, deviance, 0)
