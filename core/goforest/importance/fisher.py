"""Fisher's exact test as a ranking, for comparison with the forest's.

The usual enrichment test: is the feature more common in this class than outside it? It uses no forest, takes one
feature at a time, and can be misled when a class has more features of every kind.
"""

import pandas as pd
from numpy.typing import ArrayLike

from goforest.enrichment.fisher import fisher_columns
from goforest.explain.fitted import Classifier, Fitted, with_training_data
from goforest.forest.matrix import MatrixLike
from goforest.forest.settings import ForestSettings
from goforest.importance.tables import measured, named, ranks
from goforest.result import Reporter, Result, silent

METHODS = "one-sided, each class against all others, with Benjamini-Hochberg correction"


def fisher_enrichment(forest: Classifier, X: MatrixLike, y: ArrayLike) -> pd.DataFrame:
    """Fisher's one-sided exact test of each 0/1 feature in each class against all other rows. The trees play no part.

    Parameters
    ----------
    forest : ForestClassifier or RandomForestClassifier
        A fitted forest, ours or scikit-learn's.
    X : array, sparse matrix or DataFrame of shape (n_rows, n_features)
        The rows that it was fitted on, in the same order.
    y : array of shape (n_rows,)
        Their classes.

    Returns
    -------
    DataFrame
        A row for each class and feature (the column's name, else its index). value is -log10(p), and rank is 1 for
        the largest. The further columns are in_class, annotated, fold, p and fdr (within the class).

    Examples
    --------
    >>> from goforest import ForestClassifier
    >>> X, y = [[1, 0], [1, 1], [0, 1], [0, 0]] * 10, ["up", "up", "rest", "rest"] * 10
    >>> forest = ForestClassifier(50, random_state=0).fit(X, y)
    >>> fisher_enrichment(forest, X, y).query("fdr < 0.05")[["feature", "class"]].values.tolist()
    [[0, 'up']]
    """
    fitted = with_training_data(forest, X, y)
    return named(fitted, compute(fitted, ForestSettings(), silent), per_class=True)


def compute(fitted: Fitted, settings: ForestSettings, report: Reporter) -> Result:
    report("Testing each feature", 0, 0)
    columns = fisher_columns(fitted.matrix, fitted.codes)
    value = columns.pop("log_p")
    return measured(fitted, {"value": value, "rank": ranks(value, columns["fold"])} | columns)
