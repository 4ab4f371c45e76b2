"""The scikit-learn estimator for classes."""

import warnings
import zlib
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils._param_validation import StrOptions
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from goforest.forest.criteria.impurity import grow_class_trees
from goforest.forest.estimator import Forest
from goforest.forest.matrix import Matrix, pack
from goforest.forest.settings import DEFAULT_TREES
from goforest.forest.threads import Progress
from goforest.forest.voting import sum_votes, to_probabilities

FEW_ROWS = 5


class ForestClassifier(ClassifierMixin, Forest):
    """A random forest for mostly binary features, grown as in Fabris et al. 2018 (doi:10.1093/bioinformatics/bty087).

    Parameters
    ----------
    n_estimators : int
        The number of trees. Rankings by rule precision need thousands to settle.
    criterion : "entropy" or "gini"
    max_features : "auto", "half_sqrt", "sqrt", "log2", int, float or None
        The features drawn at each node (mtry): a rule, a number, a share, or all. If none of them has a gain,
        drawing goes on until one has. "auto" is half the square root of the number of features; under 100 features,
        it is the root, rounded up, but at most 5.
    undersample : bool
        After each bootstrap, delete draws at random until all classes are as small as the smallest.
        Deleted rows are neither in bag nor out of bag. Probabilities then suppose equally common classes.
    max_depth : int or None
    min_samples_split, min_samples_leaf : int
        The least number of in-bag draws in a node that is split, and in a leaf.
    oob_score : bool
        Whether `fit` also predicts each row from the trees that did not draw it.
    random_state : int, RandomState or None
    n_jobs : int or None
        Threads; -1 for all cores. Results do not depend on it.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
    trees_ : Trees
    oob_decision_function_ : array of shape (n_rows, n_classes)
        Out-of-bag probabilities, NaN for a row that every tree drew. Only with `oob_score`.
    oob_score_ : float
        Out-of-bag accuracy. Only with `oob_score`.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **Forest._parameter_constraints,
        "criterion": [StrOptions({"entropy", "gini"})],
        "undersample": ["boolean"],
    }

    def __init__(
        self,
        n_estimators: int = DEFAULT_TREES,
        *,
        criterion: str = "entropy",
        max_features: str | float | None = "auto",
        undersample: bool = True,
        max_depth: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        oob_score: bool = False,
        random_state: Any = None,
        n_jobs: int | None = -1,
    ) -> None:
        self._keep(locals())

    def fit(self, X: Any, y: Any, *, progress: Progress | None = None) -> Self:
        """Grow the forest on an array, sparse matrix or DataFrame X of shape (n_rows, n_features)."""
        self._validate_params()
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float32)
        check_classification_targets(y)
        self.classes_, codes, sizes = np.unique(y, return_inverse=True, return_counts=True)
        if self.undersample and sizes.min() < FEW_ROWS and sizes.max() > 10 * sizes.min():
            warnings.warn(
                f"Class '{self.classes_[sizes.argmin()]}' has {sizes.min()} row(s), so under-sampling leaves each tree "
                "about that many of every class. Leave the class out, or set undersample=False.",
                stacklevel=2,
            )
        matrix, settings = pack(X), self._settings(undersample=self.undersample)
        self.trees_ = grow_class_trees(matrix, codes, settings, n_jobs=self.n_jobs, progress=progress)
        self.training_checksum_ = checksum(matrix, codes)
        if self.oob_score:
            votes = sum_votes(self.trees_, matrix, out_of_bag=True, n_jobs=self.n_jobs)
            self.oob_decision_function_ = to_probabilities(votes)
            self.oob_score_ = float(np.mean((votes.argmax(axis=1) == codes)[votes.any(axis=1)]))
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Class probabilities of shape (n_rows, n_classes), in the order of `classes_`."""
        matrix = self._pack_new_rows(X)
        return to_probabilities(sum_votes(self.trees_, matrix, n_jobs=self.n_jobs))

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each row."""
        most_probable = self.predict_proba(X).argmax(axis=1)
        return self.classes_[most_probable]


def checksum(matrix: Matrix, codes: np.ndarray) -> tuple[int, ...]:
    """Tells a forest's training data from other data, on which out-of-bag measures would be wrong."""
    arrays = (matrix.row_start, matrix.row_terms, matrix.values, codes.astype(np.int64))
    return tuple(zlib.crc32(array.data) for array in arrays)
