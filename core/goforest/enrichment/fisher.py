"""Fisher's exact test of whether a term is over-represented in a class: the usual GO enrichment analysis."""

import numpy as np
import scipy

from goforest.enrichment.fdr import benjamini_hochberg
from goforest.forest._kernels.bits import pack_rows
from goforest.forest.matrix import Matrix


def fisher_columns(matrix: Matrix, codes: np.ndarray) -> dict[str, np.ndarray]:
    """The one-sided test of each class against all other rows, as arrays of shape (classes, features).

    in_class, annotated: the term's rows in the class, and in all
    fold: the class's share of the term's rows over its share of all rows
    p, fdr: the p-value, and its Benjamini-Hochberg adjustment within the class
    log_p: -log10(p), which is finite also where p is too small for a float

    All are NaN for a feature that is numeric or annotates no row.
    """
    sizes = np.bincount(codes)[:, None]
    counts = np.array(
        [np.bitwise_count(matrix.columns & pack_rows(codes == c)).sum(axis=1) for c in range(len(sizes))],
        np.int64,
    )
    tested = counts.any(axis=0)
    log_p = np.full(counts.shape, np.nan)
    for c, size in enumerate(sizes.ravel().tolist()):
        log_p[c, tested] = _log_tail(counts[c, tested], counts.sum(axis=0)[tested], size, len(codes))
    in_class, p = np.where(tested, counts, np.nan), np.exp(log_p)
    annotated = np.broadcast_to(in_class.sum(axis=0), counts.shape)
    return {
        "in_class": in_class,
        "annotated": annotated,
        "fold": in_class / annotated / (np.maximum(sizes, 1) / len(codes)),
        "p": p,
        "fdr": benjamini_hochberg(p),
        "log_p": np.abs(log_p) / np.log(10),
    }


def _log_tail(in_class: np.ndarray, annotated: np.ndarray, class_size: int, n_rows: int) -> np.ndarray:
    """ln P(at least `in_class`). Most terms share their two counts with others, so each pair is worked out once."""
    pairs, pair_of = np.unique(annotated * (n_rows + 1) + in_class, return_inverse=True)
    annotated, in_class = np.divmod(pairs, n_rows + 1)
    tail = scipy.stats.hypergeom.sf(in_class - 1, n_rows, annotated, class_size)
    tiny = tail < 1e-300
    log_tail = np.log(np.clip(tail, 1e-300, 1))
    if tiny.any():
        log_tail[tiny] = scipy.stats.hypergeom.logsf(in_class[tiny] - 1, n_rows, annotated[tiny], class_size)
    return log_tail[pair_of]
