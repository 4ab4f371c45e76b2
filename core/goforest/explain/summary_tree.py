"""One small tree that sums up a forest: a regression tree fitted to the forest's votes for a class.

The votes are far less noisy than the labels, so a few questions can follow them without learning accidents.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from goforest.explain.paths import Condition
from goforest.explain.questions import Questions, meets
from goforest.forest.matrix import Matrix

QUESTIONS = 10
SMALLEST_LEAF, LEAST_SHARE = 20, 1 / 30  # genes; in a small table, this share of its rows will do
MOST_TURNS = 3  # times that a path may take the smaller branch, so that the drawing fits a page
ROUNDING = 1e-12


@dataclass(eq=False)
class Branch:
    """The genes that reach a node, and their mean vote. Unless it is a leaf, it asks `question`."""

    rows: np.ndarray
    vote: float
    turns: int = 0
    question: Condition | None = None
    children: tuple["Branch", ...] = ()  # yes, then no

    def leaves(self) -> Iterator["Branch"]:
        if not self.children:
            yield self
        for child in self.children:
            yield from child.leaves()

    def predict(self, matrix: Matrix) -> np.ndarray:
        """For every gene of a matrix, the mean vote of the leaf that it reaches."""
        if self.question is None:
            return np.full(matrix.n_rows, self.vote)
        return np.where(meets(matrix, [self.question]), *(child.predict(matrix) for child in self.children))


def summarise(
    matrix: Matrix, questions: Questions, votes: np.ndarray, in_class: np.ndarray, broadest: float = 1
) -> Branch:
    """Grow the tree, always by the split that takes most off the squared error.

    votes: each gene's out-of-bag share of votes for the class; NaN leaves a gene without weight.
    broadest: no question is asked to which more than this share of all genes answers yes.
    The class weighs as much as all other genes together, or the tree would spend its questions on those.
    """
    weights = np.where(np.isnan(votes), 0, 1 / np.bincount(in_class)[in_class.astype(np.int64)])
    values = np.column_stack([np.ones(len(votes)), weights, weights * np.nan_to_num(votes)])
    everything = np.arange(len(votes))
    is_narrow = questions.sums(everything, values)[:, 0] <= broadest * len(votes)
    fewest = max(2, min(SMALLEST_LEAF, LEAST_SHARE * len(votes)))

    def branch(rows: np.ndarray, turns: int) -> Branch:
        return Branch(rows, float(_mean(values[rows].sum(axis=0))), turns)

    def best_split(leaf: Branch) -> tuple[float, int]:
        total, yes = values[leaf.rows].sum(axis=0), questions.sums(leaf.rows, values)
        no = total - yes
        gain = yes[:, 1] * no[:, 1] / max(total[1], ROUNDING) * (_mean(yes) - _mean(no)) ** 2
        gain[~is_narrow | (np.minimum(yes[:, 0], no[:, 0]) < fewest)] = 0
        is_open = (
            leaf.turns < MOST_TURNS and in_class[leaf.rows].sum() > 1
        )  # else there is nothing to tell apart
        return (float(gain.max()) if is_open else 0), int(gain.argmax())

    root = branch(everything, 0)
    splits = {root: best_split(root)}
    for _ in range(QUESTIONS):
        leaf = max(splits, key=lambda leaf: splits[leaf][0])
        gain, question = splits.pop(leaf)
        if gain <= ROUNDING:
            break
        leaf.question = questions.condition(question, above=True)
        answers = meets(matrix, [leaf.question])[leaf.rows]
        yes, no = leaf.rows[answers], leaf.rows[~answers]
        leaf.children = (
            branch(yes, leaf.turns + (len(yes) <= len(no))),
            branch(no, leaf.turns + (len(no) < len(yes))),
        )
        splits |= {child: best_split(child) for child in leaf.children}
    return root


def _mean(sums: np.ndarray) -> np.ndarray:
    return sums[..., 2] / np.maximum(sums[..., 1], ROUNDING)
