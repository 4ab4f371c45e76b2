"""The rules of a forest: each leaf is one, and its conditions are the splits above it.

A rule is known by its leaf's number in the whole forest. Its *presences* are the terms that it needs a gene to have.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from goforest.explain.fitted import Fitted
from goforest.forest._kernels.bits import ZERO, at, has_bit
from goforest.forest._kernels.compiling import kernel, step
from goforest.forest.matrix import Matrix
from goforest.forest.trees import Trees

NO_TERM = -1


class Presences(NamedTuple):
    """Rule i's presences are terms[start[i] : start[i + 1]], from the root down."""

    start: np.ndarray
    terms: np.ndarray
    depth: np.ndarray  # each rule's number of conditions

    def of(self, rule: int) -> list[int]:
        return self.terms[self.start[rule] : self.start[rule + 1]].tolist()


def tree_of(trees: Trees, leaves: np.ndarray | int) -> np.ndarray:
    return np.searchsorted(trees.start + np.arange(len(trees.start)), leaves, side="right") - 1


def predictions(trees: Trees, leaves: np.ndarray) -> np.ndarray:
    """The class that each rule predicts."""
    return trees.value[leaves].argmax(axis=1)


def leaves_with(trees: Trees, term: int) -> np.ndarray:
    """The rules that need a term, in order."""
    return leaves_meeting(trees, [(term, 0.0, True)])


def leaves_meeting(trees: Trees, conditions: Sequence[tuple[int, float, bool]]) -> np.ndarray:
    """The rules, in order, that have each (feature, threshold, above) or a tighter bound on that feature."""
    spans = sorted((_spans(trees, *condition) for condition in conditions), key=lambda span: span[1].sum())
    first, sizes = spans[0]
    leaves = np.repeat(first - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
    for first, sizes in spans[1:]:
        leaves = leaves[
            np.searchsorted(first, leaves, "right") > np.searchsorted(first + sizes, leaves, "right")
        ]
    return leaves


def _spans(trees: Trees, feature: int, threshold: float, above: bool) -> tuple[np.ndarray, np.ndarray]:
    """The first leaf and the number of leaves of each branch that has a condition: in order, and none in another."""
    splits = np.flatnonzero(trees.feature == feature)
    cuts = trees.threshold[splits]
    splits = splits[cuts >= np.float32(threshold) if above else cuts <= np.float32(threshold)]
    nodes, yes = np.empty((2, len(splits)), np.int64), trees.yes_leaves[splits]
    _find_nodes(trees, splits, np.searchsorted(trees.start, splits, side="right") - 1, nodes)
    first, end = (nodes[0], nodes[0] + yes) if above else (nodes[0] + yes, nodes[0] + nodes[1])
    order = np.lexsort((-end, first))
    first, end = first[order], end[order]
    outermost = first >= np.maximum.accumulate(np.append(0, end))[:-1]
    return first[outermost], (end - first)[outermost]


def leaves_reached(fitted: Fitted, row: int) -> np.ndarray:
    """The rule that covers a gene in each tree that has it out of bag."""
    leaves = np.empty(fitted.trees.n_trees, np.int64)
    return leaves[: _reach(fitted.matrix, fitted.trees, int(row), leaves)]


def presences(fitted: Fitted, leaves: np.ndarray, besides: int = NO_TERM) -> Presences:
    """Each rule's presences, without the term `besides` and without any that another presence implies.

    One term implies another if, in this dataset, every gene that has the first has the second.
    """
    trees, start = fitted.trees, np.zeros(len(leaves) + 1, np.int64)
    owner, depth = tree_of(trees, leaves), np.empty(len(leaves), np.int64)
    path = np.empty(np.diff(trees.start).max() + 1, np.int32)
    room = np.empty(4 * len(leaves), np.int32)
    while _presences(
        fitted.matrix, trees, owner, leaves, int(besides), path, Presences(start, room, depth)
    ) > len(room):
        room = np.empty(start[-1], np.int32)
    return Presences(start, room[: start[-1]], depth)


@step
def _root(trees: Trees, tree: int) -> tuple[int, int, int]:
    return trees.start[tree], trees.start[tree] + tree, trees.start[tree + 1] - trees.start[tree] + 1


@step
def _child(trees: Trees, split: int, leaf: int, n_leaves: int, yes: bool) -> tuple[int, int, int]:
    k = trees.yes_leaves[at(split)]
    return (split + 1, leaf, k + 0) if yes else (split + k, leaf + k, n_leaves - k)


@kernel
def _find_nodes(trees: Trees, splits: np.ndarray, owner: np.ndarray, out: np.ndarray) -> None:
    """Each split's first leaf, and its number of leaves."""
    for i in range(len(splits)):
        split, leaf, n_leaves = _root(trees, owner[i])
        while split != splits[i]:
            split, leaf, n_leaves = _child(
                trees, split, leaf, n_leaves, splits[i] < split + trees.yes_leaves[split]
            )
        out[0, i], out[1, i] = leaf, n_leaves


@kernel
def _reach(matrix: Matrix, trees: Trees, row: int, out: np.ndarray) -> int:
    n_out = 0
    for tree in range(len(trees.oob)):
        if has_bit(trees.oob[tree], row):
            split, leaf, n_leaves = _root(trees, tree)
            while n_leaves > 1:
                feature = trees.feature[split]
                index = matrix.numeric_index[feature]
                value = (
                    matrix.values[index, row] if index >= 0 else 1.0 * has_bit(matrix.columns[feature], row)
                )
                split, leaf, n_leaves = _child(trees, split, leaf, n_leaves, value > trees.threshold[split])
            out[n_out] = leaf
            n_out += 1
    return n_out


@step
def _implies(matrix: Matrix, narrow: int, broad: int) -> bool:
    first, second = matrix.columns[narrow], matrix.columns[broad]
    for word in range(len(first)):  # noqa: SIM110 (numba compiles no generator)
        if first[word] & ~second[word] != ZERO:
            return False
    return True


@kernel
def _presences(
    matrix: Matrix,
    trees: Trees,
    owner: np.ndarray,
    leaves: np.ndarray,
    besides: int,
    path: np.ndarray,
    out: Presences,
) -> int:
    """Returns how many presences there are, of which it writes as many as fit.

    Only a later presence can imply an earlier one: a term that all of a node's genes have does not split it.
    """
    n_out = 0
    for i in range(len(leaves)):
        split, leaf, n_leaves = _root(trees, owner[i])
        n_path, out.depth[i] = 0, 0
        while n_leaves > 1:
            yes = leaves[i] < leaf + trees.yes_leaves[at(split)]
            if yes and matrix.numeric_index[trees.feature[at(split)]] < 0:
                path[n_path] = trees.feature[at(split)]
                n_path += 1
            split, leaf, n_leaves = _child(trees, split, leaf, n_leaves, yes)
            out.depth[i] += 1
        for a in range(n_path):
            keep = path[a] != besides
            for b in range(a + 1, n_path):
                keep = keep and not _implies(matrix, path[b], path[a])
            if keep and n_out < len(out.terms):
                out.terms[n_out] = path[a]
            n_out += keep
        out.start[i + 1] = n_out
    return n_out
