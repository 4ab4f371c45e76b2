"""Strata: genes that are about as well annotated."""

import numpy as np

WIDTH = 1.1  # a stratum's largest count is at most this multiple of its smallest ...
FEWEST_GENES = 10  # ... unless it has to be wider to hold this many genes


# The adjusted test divides these strata again by the genes' number of tested terms, which mostly repeats the count.
# Finer parts than these would cost power and protect no better.
SECOND_WIDTH, SECOND_FEWEST = 1.3, 50


def count_strata(counts: np.ndarray, n_terms: np.ndarray) -> np.ndarray:
    """Each gene's stratum for the adjusted test."""
    parts = _divide(np.arange(len(counts)), counts)
    return _numbered(
        [piece for genes in parts for piece in _divide(genes, n_terms, SECOND_WIDTH, SECOND_FEWEST)]
    )


def stratify(*counts: np.ndarray) -> np.ndarray:
    """Each gene's stratum (0, 1, 2, ...): genes are divided by the first count, each part by the next, and so on."""
    parts = [np.arange(len(counts[0]))]
    for count in counts:
        parts = [piece for genes in parts for piece in _divide(genes, count)]
    return _numbered(parts)


def _numbered(parts: list[np.ndarray]) -> np.ndarray:
    strata = np.empty(sum(map(len, parts)), np.int64)
    for number, genes in enumerate(parts):
        strata[genes] = number
    return strata


def _divide(
    genes: np.ndarray, count: np.ndarray, width: float = WIDTH, fewest: int = FEWEST_GENES
) -> list[np.ndarray]:
    """Cut from the top down, since the best-annotated genes are the most unlike. Equal counts stay together."""
    genes = genes[np.argsort(count[genes], kind="stable")]
    values, cuts = count[genes], [len(genes)]
    while cuts[-1] >= 2 * fewest:
        lowest = min(values[cuts[-1] - 1] / width, values[cuts[-1] - fewest])
        cut = int(np.searchsorted(values, lowest))
        if cut < fewest:
            break
        cuts.append(cut)
    return np.split(genes, cuts[:0:-1])


def shuffle_within(strata: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A uniformly random permutation of those that keep every gene in its stratum."""
    permutation = np.empty(len(strata), np.int64)
    permutation[np.argsort(strata, kind="stable")] = np.lexsort((random.random(len(strata)), strata))
    return permutation


def class_shares(strata: np.ndarray, codes: np.ndarray, n_classes: int) -> np.ndarray:
    """Each class's share of each gene's stratum: shape (classes, genes)."""
    counts = np.zeros((n_classes, strata.max() + 1))
    np.add.at(counts, (codes, strata), 1)
    return np.ascontiguousarray((counts / counts.sum(axis=0))[:, strata])
