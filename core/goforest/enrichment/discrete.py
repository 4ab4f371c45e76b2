"""The false discovery rate of tests on counts (Heyse 2011).

Benjamini and Hochberg expect m times t false discoveries among m tests at a threshold t. A small term can take only a
few p-values, and so passes t far less often than that. Adding up the terms' real chances finds more at the same rate.
"""

import numpy as np
from scipy import special

COUNTS_TRIED = (
    25  # above each term's mean. Further out, its p-values are taken to be continuous, which is cautious.
)


class Continuous:
    """How many terms pass a threshold on p by chance, if p can take any value. Its FDR is Benjamini and Hochberg's."""

    def __init__(self, n_terms: int) -> None:
        self.n_terms = n_terms

    def at(self, threshold: np.ndarray) -> np.ndarray:
        """The expected number of terms with a p of at most each threshold."""
        return self.n_terms * threshold

    def fdr(self, p: np.ndarray) -> np.ndarray:
        """Each term's FDR, which is never below its p."""
        order, adjusted = np.argsort(p), np.empty(len(p))
        ratio = np.maximum(self.at(p[order]) / np.arange(1, len(p) + 1), p[order])
        adjusted[order] = np.minimum.accumulate(ratio[::-1])[::-1]
        return np.minimum(adjusted, 1)


class Discrete(Continuous):
    """The same for tests on counts. For this sum, each term's count is taken to be binomial."""

    def __init__(self, expected: np.ndarray, sizes: np.ndarray) -> None:
        counts, sizes = np.floor(expected)[:, None] + np.arange(1, COUNTS_TRIED + 1), sizes[:, None]
        tails = special.bdtrc(np.minimum(counts, sizes) - 1, sizes, np.minimum(expected[:, None] / sizes, 1))
        tails[counts > sizes] = 0
        order = np.argsort(tails, axis=None)
        self._thresholds = tails.ravel()[order]
        self._passing = np.append(0, -np.diff(tails, append=0).ravel()[order].cumsum())
        self._last_tried = np.sort(tails[:, -1])

    def at(self, threshold: np.ndarray) -> np.ndarray:
        continuous = len(self._last_tried) - np.searchsorted(self._last_tried, threshold, "right")
        return self._passing[np.searchsorted(self._thresholds, threshold, "right")] + threshold * continuous
