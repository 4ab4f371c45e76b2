"""A fitted forest, ours or scikit-learn's, together with its training data."""

from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from goforest.forest.latest import packed_before, remember
from goforest.forest.matrix import Matrix, MatrixLike, pack
from goforest.forest.trees import Trees

if TYPE_CHECKING:
    from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

    from goforest.forest.classifier import ForestClassifier

Classifier: TypeAlias = "ForestClassifier | RandomForestClassifier | ExtraTreesClassifier"


class Fitted(NamedTuple):
    trees: Trees
    matrix: Matrix
    codes: np.ndarray  # each row's index into `classes`
    classes: np.ndarray
    features: pd.Index  # the columns' names, else their indices
    n_jobs: int | None

    def table(self, columns: dict[str, np.ndarray]) -> pd.DataFrame:
        """Arrays of shape (classes, features) as a table with a row for each class and feature."""
        keys = {
            "feature": self.features[np.tile(np.arange(len(self.features)), len(self.classes))],
            "class": np.repeat(self.classes, len(self.features)),
        }
        return pd.DataFrame(keys | {name: values.ravel() for name, values in columns.items()})


def with_training_data(forest: Classifier, X: MatrixLike, y: ArrayLike) -> Fitted:
    """Check that X and y can be what the forest was fitted on, and bring all three into the engine's form."""
    # scikit-learn takes a second to import, and an analysis needs none of it
    from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
    from sklearn.utils.validation import check_is_fitted, validate_data

    from goforest.forest.classifier import ForestClassifier, checksum
    from goforest.forest.convert import from_sklearn, was_fitted_on

    if not isinstance(forest, ForestClassifier | RandomForestClassifier | ExtraTreesClassifier):
        raise TypeError(
            f"forest must be a ForestClassifier or a RandomForestClassifier, not {type(forest).__name__}."
        )
    check_is_fitted(forest)
    names = getattr(X, "columns", None)
    X, y = validate_data(forest, X, y, accept_sparse="csr", dtype=np.float32, reset=False)
    classes, codes = np.unique(y, return_inverse=True)
    known = packed_before(forest, X, codes)
    matrix = known or pack(X)
    if isinstance(forest, ForestClassifier):
        trees, same = forest.trees_, known is not None or forest.training_checksum_ == checksum(matrix, codes)
        if same and not known:
            remember(forest, matrix, codes)
    else:
        trees = from_sklearn(forest, matrix.n_rows)
        same = len(classes) == forest.n_classes_ and was_fitted_on(forest, X, codes)
    if not same or not np.array_equal(classes, forest.classes_):
        raise ValueError(
            "X and y are not the data that the forest was fitted on. Out-of-bag measures need the same rows, "
            "in the same order."
        )
    features = pd.RangeIndex(matrix.n_features) if names is None else pd.Index(names)
    return Fitted(trees, matrix, codes, forest.classes_, features, forest.n_jobs)
