"""Penalised logistic regression of each class against the rest, cross-fitted: no row helps to score itself."""

import numpy as np
from scipy import sparse

from goforest.prediction.solver import fit_logistic

# A class that is outnumbered r to 1 has its rows weighted by r to this power, and the others by the inverse.
# At 0 the penalty would drown a class of a few genes; at 0.5 both sides would weigh the same, which overfits.
BALANCE = 0.2
NUMBER_SCALE = (
    0.3  # the standard deviation of a numeric feature beside terms, whose rows have a length near 1
)
TABLE_LENGTH = 3  # the longest that a typical row of a table may be, so that a wide table is penalised more
FARTHEST = 4  # standard deviations; an outlier counts as no more than this
TOGETHER = 10  # regressions in one pass over the matrix; more would outgrow the processor's cache


def design_matrix(X: sparse.csr_array, counts: np.ndarray | None) -> sparse.csr_array:
    """The features as the regression takes them. No label has a part in this.

    With annotation `counts`, the terms are weighted by TF-IDF and the log count is added. Numbers are standardised.
    """
    is_term = np.ones(X.shape[1], bool)
    is_term[X.indices[(X.data != 1) & (X.data != 0)]] = False
    terms, numbers = X[:, is_term].astype(np.float32), X[:, ~is_term].toarray()
    if counts is None:
        scale = min(1, TABLE_LENGTH / np.sqrt(X.shape[1]))
        terms.data *= scale
    else:
        scale, numbers = NUMBER_SCALE, np.column_stack([numbers, np.log1p(np.maximum(counts, 0))])
        _weight_terms(terms)
    numbers = sparse.csr_array(scale * standardised(numbers).clip(-FARTHEST, FARTHEST), dtype=np.float32)
    return sparse.hstack([terms, numbers], format="csr")


def _weight_terms(terms: sparse.csr_array) -> None:
    """Rare terms count for more, and each term of a much-annotated gene for less. `terms` is changed."""
    rarity = 1 + np.log((1 + terms.shape[0]) / (1 + terms.sum(axis=0)))
    lengths = np.sqrt(terms @ rarity**2).clip(1)
    # Halfway to rows of length 1, since full scaling makes too much of a gene's only term.
    terms.data *= rarity[terms.indices] / np.repeat(
        np.sqrt(lengths * np.median(lengths)), np.diff(terms.indptr)
    )


def standardised(values: np.ndarray) -> np.ndarray:
    """Each column with mean 0 and standard deviation 1; a constant one is 0."""
    centred = values - values.mean(axis=0, dtype=np.float64)
    return centred / np.where(np.ptp(values, axis=0) > 0, centred.std(axis=0), np.inf)


def remainder_of(codes: np.ndarray) -> int | None:
    """The class of half or more of the rows, if any. It needs no model, being what the others leave."""
    sizes = np.bincount(codes)
    return int(sizes.argmax()) if 2 * sizes.max() >= len(codes) else None


def modelled_classes(codes: np.ndarray) -> list[int]:
    remainder = remainder_of(codes)
    return [code for code in range(codes.max() + 1) if code != remainder]


def regression_scores(design: sparse.csr_array, codes: np.ndarray, fold_of: np.ndarray) -> np.ndarray:
    """Each row's log odds of each class, from a regression on the other folds: (rows, classes)."""
    scores, modelled = np.empty((len(codes), codes.max() + 1)), modelled_classes(codes)
    tasks = np.array([(code, fold) for code in modelled for fold in range(int(fold_of.max()) + 1)])
    for first in range(0, len(tasks), TOGETHER):
        classes, folds = tasks[first : first + TOGETHER].T
        positive, held_out = codes == classes[:, None], fold_of == folds[:, None]
        lift = ((~positive).sum(axis=1, keepdims=True) / positive.sum(axis=1, keepdims=True)) ** BALANCE
        slopes, intercepts = fit_logistic(design, positive, np.where(positive, lift, 1 / lift) * ~held_out)
        log_odds = (design @ slopes.T).T + intercepts[:, None] - 2 * np.log(lift)
        task, row = np.nonzero(held_out)
        scores[row, classes[task]] = log_odds[task, row]
    if (remainder := remainder_of(codes)) is not None:
        scores[:, remainder] = -np.logaddexp.reduce(scores[:, modelled], axis=1)
    return scores
