"""The two rankings of a fitted forest, as tables."""

from typing import Any

import numpy as np
import pandas as pd

from goforest.explain.fitted import with_training_data
from goforest.forest.matrix import Matrix
from goforest.importance.compact_fv import compact_columns, ranks
from goforest.importance.ipm import ipm_columns
from goforest.importance.tally import Tally, tally_trees

WHOLE_NUMBERS = dict.fromkeys(["hits", "coverage", "genes", "rank", "precision_rank", "ipm_rank"], "Int64")


def ranking_columns(tally: Tally, matrix: Matrix, codes: np.ndarray, n_trees: int) -> dict[str, np.ndarray]:
    """Both measures and their ranks within each class, as arrays of shape (classes, features)."""
    columns = compact_columns(tally.covered, matrix, codes, n_trees) | ipm_columns(tally.usage, matrix)
    return columns | {
        "rank": ranks(columns["score"], columns["coverage"]),
        "precision_rank": ranks(columns["precision"], columns["coverage"]),
        "ipm_rank": ranks(columns["ipm"]),
    }


def rankings(forest: Any, X: Any, y: Any) -> pd.DataFrame:
    """`compact_fv` and `ipm` in one table, for the cost of one, with their ranks within each class.

    `rank` is by score, `precision_rank` is the paper's (by precision, then coverage), and `ipm_rank` is by IPM.
    `ipm_annotated` and `ipm_not_annotated` split a term's IPM by the branch that the genes took.
    """
    fitted = with_training_data(forest, X, y)
    tally = tally_trees(fitted.trees, fitted.matrix, fitted.codes, n_jobs=fitted.n_jobs)
    table = fitted.table(ranking_columns(tally, fitted.matrix, fitted.codes, fitted.trees.n_trees))
    return table.astype(WHOLE_NUMBERS)


def compact_fv(forest: Any, X: Any, y: Any) -> pd.DataFrame:
    """COMPACT+FV (Fabris et al. 2018, doi:10.1093/bioinformatics/bty087) for each class and feature.

    Parameters
    ----------
    forest : a fitted ForestClassifier, or a fitted scikit-learn RandomForestClassifier
    X, y : the data that it was fitted on; X is an array, sparse matrix or DataFrame of shape (n_rows, n_features)

    Returns
    -------
    A DataFrame with a row for each class and feature. Over the rules (root-to-leaf paths) that predict the class
    and need the feature to be 1:

    coverage : out-of-bag rows that the rules cover, counted again in every tree
    hits : those that are of the class
    precision : hits / coverage
    score : (hits + m * prior) / (coverage + m), with m = 5 per 300 trees and prior the class's share of rows
    genes : distinct rows behind the coverage
    lift : precision / prior

    Ratios are missing where coverage is 0, and all are missing for a feature that is not 0/1.
    """
    return rankings(forest, X, y)[
        ["feature", "class", "hits", "coverage", "precision", "score", "genes", "lift"]
    ]


def ipm(forest: Any, X: Any, y: Any) -> pd.DataFrame:
    """The Intervention in Prediction Measure (Epifanio 2017) for each class and feature.

    It is the share of the splits on a row's path that test the feature, averaged over the trees that have the row
    out of bag, then over the rows whose true class it is. Each class's values sum to 1. The arguments are those of
    `compact_fv`; the result has the columns feature, class and ipm.
    """
    return rankings(forest, X, y)[["feature", "class", "ipm"]]
