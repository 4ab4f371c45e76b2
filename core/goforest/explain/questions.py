"""The questions that a short rule or the summary tree may ask, and sums over the genes that answer yes."""

from collections.abc import Collection, Iterable

import numpy as np
from scipy import sparse

from goforest.explain.paths import Condition
from goforest.forest._kernels.bits import unpack_rows
from goforest.forest.matrix import Matrix
from goforest.forest.trees import Trees

TERM_CUT = 0.5  # the threshold of every split on a term
CUTS = 15  # of one numeric feature, spread evenly through those that the forest made
SAMPLED_SPLITS = 200_000  # the forest's first splits show well enough where it cuts
NUMERIC_CELLS = 10_000_000  # rows times numeric questions; past this, the least used features are left out


def having(term: int) -> Condition:
    return Condition(int(term), TERM_CUT, True)


def meets(matrix: Matrix, conditions: Iterable[Condition]) -> np.ndarray:
    """Whether each gene meets all these conditions."""
    met = np.ones(matrix.n_rows, np.bool_)
    for feature, threshold, above in conditions:
        if (index := matrix.numeric_index[feature]) < 0:
            met &= unpack_rows(matrix.columns[feature], matrix.n_rows) == above
        else:
            met &= (matrix.values[index] > np.float32(threshold)) == above
    return met


class Questions:
    """Every term, and some of the cuts that a forest made in each numeric feature but those in `skipped`.

    Question i asks whether `features[i]` is above `thresholds[i]`.
    """

    def __init__(self, matrix: Matrix, trees: Trees, skipped: Collection[int] = ()) -> None:
        numeric = [feature for feature in matrix.numeric.tolist() if feature not in skipped]
        cuts = _cuts(trees, numeric, max(CUTS, NUMERIC_CELLS // matrix.n_rows))
        self.n_numeric = len(numeric)
        # Each feature keeps its own number. A numeric one is an empty column there, which splits nothing.
        self.features = np.array([*range(matrix.n_features), *(cut.feature for cut in cuts)])
        self.thresholds = np.array([TERM_CUT] * matrix.n_features + [cut.threshold for cut in cuts])
        self._answers = sparse.csr_array(
            (np.ones(len(matrix.row_terms), np.bool_), matrix.row_terms, matrix.row_start),
            shape=(matrix.n_rows, matrix.n_features),
        )
        if cuts:
            answers = sparse.csr_array(np.column_stack([meets(matrix, [cut]) for cut in cuts]))
            self._answers = sparse.hstack([self._answers, answers], format="csr")

    def condition(self, question: int, above: bool) -> Condition:
        return Condition(int(self.features[question]), float(self.thresholds[question]), above)

    def sums(self, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Sum `values` (all genes, k) over those of `rows` that answer yes: (questions, k)."""
        return self._answers[rows].T @ values[rows]


def _cuts(trees: Trees, numeric: list[int], most: int) -> list[Condition]:
    features, thresholds = trees.feature[:SAMPLED_SPLITS], trees.threshold[:SAMPLED_SPLITS]
    used, times = np.unique(features[np.isin(features, numeric)], return_counts=True)
    cuts = []
    for feature in used[np.argsort(-times, kind="stable")][: most // CUTS].tolist():
        places = np.arange(1, CUTS + 1) / (CUTS + 1)
        made = np.quantile(thresholds[features == feature], places, method="nearest")
        cuts += [Condition(feature, threshold, True) for threshold in np.unique(made).tolist()]
    return cuts
