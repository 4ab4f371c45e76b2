"""The other importance measures, for a fitted forest and its training data.

`forest` is a ForestClassifier or a scikit-learn RandomForestClassifier. X is an array, sparse matrix or DataFrame
of shape (n_rows, n_features). Each function returns a DataFrame with the columns feature (the column's name, else
its index), class (if the measure is per class), value and rank. rank is 1 for the most important feature, and
missing for one that the forest does not use.
"""

from typing import Any

import pandas as pd

from goforest.explain.fitted import Fitted, with_training_data
from goforest.forest.settings import ForestSettings
from goforest.importance import measuring
from goforest.importance.conditional import THRESHOLD
from goforest.importance.varselrf import FIRST_TREES, LATER_TREES
from goforest.result import Result


def gini_importance(forest: Any, X: Any, y: Any) -> pd.DataFrame:
    """The mean fall per tree in in-bag draws x Gini impurity, on ranger's scale: it is not normalised."""
    fitted = with_training_data(forest, X, y)
    return _named(fitted, measuring.gini(fitted, ForestSettings()), per_class=False)


def permutation_importance(forest: Any, X: Any, y: Any, *, random_state: int = 0) -> pd.DataFrame:
    """The mean rise in a tree's out-of-bag error when a feature is shuffled (doi:10.1023/A:1010933404324).

    value is the rise among the rows of the class, balanced the mean of that over classes, and overall the rise
    among all rows, which is what ranger reports.
    """
    fitted = with_training_data(forest, X, y)
    return _named(fitted, measuring.permutation(fitted, ForestSettings(seed=random_state)), per_class=True)


def conditional_importance(
    forest: Any, X: Any, y: Any, *, threshold: float = THRESHOLD, random_state: int = 0
) -> pd.DataFrame:
    """`permutation_importance`, with each shuffle kept within cells of similar rows (doi:10.1186/1471-2105-9-307).

    A tree's cells come from those of its other features whose chi-squared test against the shuffled one has
    1 - p above `threshold`.
    """
    fitted = with_training_data(forest, X, y)
    result = measuring.conditional(fitted, ForestSettings(seed=random_state), threshold=threshold)
    return _named(fitted, result, per_class=True)


def minimal_depth(forest: Any, X: Any, y: Any) -> pd.DataFrame:
    """The mean depth of a tree's first split on the feature; smaller is more important (Ishwaran et al. 2010).

    selected marks the features up to the depth expected by chance, which is in `.attrs["threshold"]`.
    """
    fitted = with_training_data(forest, X, y)
    return _named(fitted, measuring.depth(fitted, ForestSettings()), per_class=False)


def varselrf(
    forest: Any,
    X: Any,
    y: Any,
    *,
    first_trees: int = FIRST_TREES,
    later_trees: int = LATER_TREES,
    standard_errors: float = 1.0,
    random_state: int = 0,
) -> pd.DataFrame:
    """Backward elimination by balanced out-of-bag error (doi:10.1186/1471-2105-7-3).

    It grows its own forests, with the under-sampling, criterion and size limits of `forest`. value is the number of
    them that had the feature. selected marks the smallest set whose error is within `standard_errors` of the
    least. `.attrs["path"]` lists each forest's number of features and error.
    """
    fitted = with_training_data(forest, X, y)
    settings = ForestSettings(
        undersample=getattr(forest, "undersample", False),
        criterion="gini" if forest.criterion == "gini" else "entropy",
        max_depth=forest.max_depth,
        min_split=forest.min_samples_split,
        min_leaf=forest.min_samples_leaf,
        seed=random_state,
    )
    result = measuring.varselrf(
        fitted, settings, first_trees=first_trees, later_trees=later_trees, standard_errors=standard_errors
    )
    result.meta["path"] = result.tables["path"].to_dict("records")
    return _named(fitted, result, per_class=False)


def fisher_enrichment(forest: Any, X: Any, y: Any) -> pd.DataFrame:
    """Fisher's one-sided exact test of each 0/1 feature in each class against all other rows. The trees play no part.

    value is -log10(p). The further columns are in_class, annotated, fold, p and fdr (within the class).
    """
    fitted = with_training_data(forest, X, y)
    return _named(fitted, measuring.fisher(fitted, ForestSettings()), per_class=True)


def _named(fitted: Fitted, result: Result, *, per_class: bool) -> pd.DataFrame:
    table = result.tables["values"].copy()
    table.insert(0, "feature", fitted.features[table.pop("feature")])
    table = table if per_class else table.drop(columns="class")
    table.attrs = result.meta
    return table
