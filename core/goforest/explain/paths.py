"""One rule in full: its path from the root, and the genes at each node of its tree."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from goforest.explain.fitted import Fitted
from goforest.explain.rule_genes import cover
from goforest.explain.rules import tree_of
from goforest.forest.matrix import Matrix


class Node(NamedTuple):
    """A node as `Trees` defines it, numbered within the whole forest."""

    split: int
    leaf: int
    n_leaves: int

    def holds(self, leaf: int) -> bool:
        return self.leaf <= leaf < self.leaf + self.n_leaves


class Condition(NamedTuple):
    """The feature is above the threshold (a term is annotated), or it is not."""

    feature: int
    threshold: float
    above: bool


@dataclass(frozen=True, eq=False)
class RulePath:
    """nodes: from the root to the rule's leaf. conditions[i] leads from nodes[i] to nodes[i + 1]."""

    fitted: Fitted
    tree: int
    nodes: list[Node]
    conditions: list[Condition]
    leaf_out_of_bag: np.ndarray  # (the tree's leaves, classes)

    @property
    def rule(self) -> int:
        return self.nodes[-1].leaf

    @property
    def predicted(self) -> int:
        return int(self.in_bag(self.nodes[-1]).argmax())

    def in_bag(self, node: Node) -> np.ndarray:
        """The in-bag draws of each class at a node of this tree."""
        leaves = self.fitted.trees.value[node.leaf : node.leaf + node.n_leaves]
        return leaves.sum(axis=0).round().astype(np.int64)

    def out_of_bag(self, node: Node) -> np.ndarray:
        """The out-of-bag genes of each class at a node of this tree."""
        first = node.leaf - self.nodes[0].leaf
        return self.leaf_out_of_bag[first : first + node.n_leaves].sum(axis=0)


def branches(fitted: Fitted, node: Node) -> list[tuple[Condition, Node]]:
    """A node's yes and no branch; none for a leaf."""
    if node.n_leaves == 1:
        return []
    trees, (split, leaf, n_leaves) = fitted.trees, node
    k = int(trees.yes_leaves[split])
    feature, threshold = int(trees.feature[split]), float(trees.threshold[split])
    return [
        (Condition(feature, threshold, True), Node(split + 1, leaf, k)),
        (Condition(feature, threshold, False), Node(split + k, leaf + k, n_leaves - k)),
    ]


def rule_path(fitted: Fitted, rule: int) -> RulePath:
    """One rule's path from the root of its tree.

    Parameters
    ----------
    fitted : Fitted
        A forest with its training data, such as ``analysis.fitted``.
    rule : int
        The number of its leaf in the whole forest, as in the column `rule` of `term_rules`.

    Returns
    -------
    RulePath
        Its `nodes` and `conditions`, with the rows of each class at any node.

    Examples
    --------
    >>> from goforest.explain.fitted import with_training_data
    >>> from goforest import ForestClassifier
    >>> X, y = [[1, 0], [1, 1], [0, 1], [0, 0]] * 10, ["up", "up", "rest", "rest"] * 10
    >>> forest = ForestClassifier(50, random_state=0).fit(X, y)
    >>> fitted = with_training_data(forest, X, y)
    >>> path = rule_path(fitted, 0)
    >>> len(path.nodes) - len(path.conditions)
    1
    """
    tree = int(tree_of(fitted.trees, rule))
    first, last = fitted.trees.start[tree : tree + 2].tolist()
    root = Node(first, first + tree, last - first + 1)
    nodes, conditions = [root], []
    while nodes[-1].n_leaves > 1:
        condition, node = next(branch for branch in branches(fitted, nodes[-1]) if branch[1].holds(rule))
        conditions.append(condition)
        nodes.append(node)
    out_of_bag = cover(fitted, np.arange(root.leaf, root.leaf + root.n_leaves))[0]
    return RulePath(fitted, tree, nodes, conditions, out_of_bag)


def without_implied(matrix: Matrix, conditions: list[Condition], keep: int | None = None) -> list[Condition]:
    """Drop each condition that one other condition implies for all genes of this dataset, except the presence `keep`.

    Only a later condition can imply an earlier one, or it would not have split its node. A presence is dropped only
    for another presence, and a numeric bound only for a tighter one.
    """
    features = np.array([c.feature for c in conditions], np.int64)
    above = np.array([c.above for c in conditions], np.bool_)
    terms, columns = matrix.is_term[features], matrix.columns[features]
    genes = np.where(above[:, None], columns, ~columns)
    kept = []
    for i, condition in enumerate(conditions):
        later = np.arange(len(conditions)) > i
        if terms[i]:
            rivals = later & terms & (above | ~above[i])
            is_kept = condition.above and condition.feature == keep
            implied = not is_kept and not (genes[rivals] & ~genes[i]).any(axis=1).all()
        else:
            implied = (later & (features == features[i]) & (above == above[i])).any()
        if not implied:
            kept.append(condition)
    return kept
