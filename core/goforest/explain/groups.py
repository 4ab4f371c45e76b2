"""Rules grouped by their presences. Most of a rule's conditions are absences, which differ from tree to tree."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from goforest.explain.fitted import Fitted
from goforest.explain.rule_genes import cover
from goforest.explain.rules import NO_TERM, Presences, leaves_reached, leaves_with, predictions, presences


@dataclass(frozen=True, eq=False)
class RuleGroups:
    """rules: a row per rule, in the order of `rule` (its leaf), with its `group` and `predicted` class.
    groups: a row per group, numbered by its index; `rule` is its best rule.
    """

    rules: pd.DataFrame
    groups: pd.DataFrame
    presences: Presences

    def row_of(self, rule: int) -> int | None:
        """A rule's row in `rules`."""
        leaves = self.rules["rule"].to_numpy()
        row = int(np.searchsorted(leaves, rule))
        return row if row < len(leaves) and leaves[row] == rule else None

    def terms_of(self, rules: np.ndarray) -> list[list[int]]:
        """These rules' presences."""
        return [self.presences.of(row) for row in np.searchsorted(self.rules["rule"].to_numpy(), rules)]


def term_rules(fitted: Fitted, term: int, code: int) -> RuleGroups:
    """All rules that need a term and predict a class. Their hits and coverage add up to the term's.

    Parameters
    ----------
    fitted : Fitted
        A forest with its training data, such as ``analysis.fitted``.
    term : int
        The term's column.
    code : int
        The class's index among the sorted classes.

    Returns
    -------
    RuleGroups
        Its `rules` and its `groups`, which come in order of hits. Presences leave out the term itself.

    Examples
    --------
    >>> from goforest.explain.fitted import with_training_data
    >>> from goforest import ForestClassifier
    >>> X, y = [[1, 0], [1, 1], [0, 1], [0, 0]] * 10, ["up", "up", "rest", "rest"] * 10
    >>> forest = ForestClassifier(50, random_state=0).fit(X, y)
    >>> fitted = with_training_data(forest, X, y)
    >>> found = term_rules(fitted, 0, 1)
    >>> found.rules["hits"].equals(found.rules["coverage"])
    True
    """
    leaves = leaves_with(fitted.trees, term)
    return class_rules(fitted, leaves[predictions(fitted.trees, leaves) == code], code, term)


def class_rules(fitted: Fitted, leaves: np.ndarray, code: int, term: int = NO_TERM) -> RuleGroups:
    """As `term_rules`, for any rules (in order) that predict one class. `term` is one that they all need."""
    counts, found = cover(fitted, leaves, term)[0], presences(fitted, leaves, term)
    in_bag = fitted.trees.value[leaves]
    rules = _grouped(fitted, leaves, found).assign(
        hits=counts[:, code],
        coverage=counts.sum(axis=1),
        in_bag_hits=in_bag[:, code].round().astype(np.int64),
        in_bag=in_bag.sum(axis=1).round().astype(np.int64),
    )
    return _by_hits(rules, found)


def folded(fitted: Fitted, found: RuleGroups, kept: Collection[int]) -> RuleGroups:
    """The same rules with the same counts, grouped only by those of their presences that are among `kept`."""
    start, terms, depth = found.presences
    is_kept = np.isin(terms, list(kept))
    fewer = Presences(np.append(0, np.cumsum(is_kept))[start], terms[is_kept], depth)
    group = _grouped(fitted, found.rules["rule"].to_numpy(), fewer)["group"]
    return _by_hits(found.rules.assign(group=group), fewer)


def gene_rules(fitted: Fitted, row: int) -> RuleGroups:
    """The rules that classified a gene, one from each tree that has it out of bag. Groups come in order of size."""
    leaves = leaves_reached(fitted, row)
    found = presences(fitted, leaves)
    rules = _grouped(fitted, leaves, found).assign(in_bag=fitted.trees.value[leaves].sum(axis=1))
    groups = _summarise(rules, found, "in_bag", []).sort_values("rules", ascending=False, kind="stable")
    return RuleGroups(rules, groups, found)


def partners(found: RuleGroups) -> pd.DataFrame:
    """For each other term in a term's rules: `feature`, and the rules, hits and coverage in which it joins."""
    rule = np.repeat(np.arange(len(found.rules)), np.diff(found.presences.start))
    weights = {"rules": None, **{name: found.rules[name].to_numpy()[rule] for name in ("hits", "coverage")}}
    table = pd.DataFrame(
        {name: np.bincount(found.presences.terms, w).astype(np.int64) for name, w in weights.items()}
    )
    table = table[table["rules"] > 0].rename_axis("feature").reset_index()
    return table.sort_values(["rules", "hits"], ascending=False, ignore_index=True)


def covered_genes(fitted: Fitted, leaves: np.ndarray, term: int = NO_TERM) -> pd.DataFrame:
    """The out-of-bag genes that these rules cover: their `row`, and in how many of the rules (`times`)."""
    times = cover(fitted, np.sort(leaves), term)[1]
    table = pd.DataFrame({"row": np.flatnonzero(times), "times": times[times > 0]})
    return table.sort_values("times", ascending=False, kind="stable")


def _grouped(fitted: Fitted, leaves: np.ndarray, found: Presences) -> pd.DataFrame:
    """Sets are told apart by the sum of a random 64-bit number for each member."""
    n_features, predicted = fitted.matrix.n_features, predictions(fitted.trees, leaves)
    numbers = np.random.default_rng(0).integers(0, 2**64, n_features + len(fitted.classes), np.uint64)
    running = np.append(np.uint64(0), np.cumsum(numbers[found.terms]))
    signature = np.diff(running[found.start]) + numbers[n_features + predicted]
    group = pd.factorize(signature)[0]
    return pd.DataFrame({"rule": leaves, "group": group, "predicted": predicted, "conditions": found.depth})


def _by_hits(rules: pd.DataFrame, found: Presences) -> RuleGroups:
    groups = _summarise(rules, found, "hits", ["hits", "coverage"])
    groups = groups.sort_values(["hits", "coverage"], ascending=[False, True], kind="stable")
    return RuleGroups(rules, groups, found)


def _summarise(rules: pd.DataFrame, found: Presences, merit: str, sums: list[str]) -> pd.DataFrame:
    by_group = rules.groupby("group")
    best = by_group[merit].idxmax().to_numpy(np.int64)
    groups = by_group[sums].sum().assign(rules=by_group.size())
    of_best = {name: rules[name].to_numpy()[best] for name in ("rule", "predicted")}
    return groups.assign(**of_best, presences=np.diff(found.start)[best])
