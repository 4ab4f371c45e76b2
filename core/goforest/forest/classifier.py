"""The scikit-learn estimator for classes."""

import warnings
import zlib
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from goforest.forest.criteria.impurity import grow_class_trees
from goforest.forest.estimator import Forest, Seed
from goforest.forest.latest import remember
from goforest.forest.matrix import Matrix, MatrixLike, pack
from goforest.forest.settings import DEFAULT_TREES
from goforest.forest.threads import Progress
from goforest.forest.voting import sum_votes, to_probabilities

# Under-sampling to a class this small, beside one so many times its size, leaves the trees little to learn from.
FEW_ROWS, IMBALANCE = 5, 10


class ForestClassifier(ClassifierMixin, Forest):
    """A random forest for mostly binary features, grown as in Fabris et al. 2018 (doi:10.1093/bioinformatics/bty087).

    Parameters
    ----------
    n_estimators : int, default=9000
        The number of trees. Rankings by rule precision need thousands to settle.
    criterion : {"entropy", "gini"}, default="entropy"
        The impurity that a split lowers.
    max_features : "auto", "half_sqrt", "sqrt", "log2", int, float or None, default="auto"
        The features drawn at each node (mtry): a rule, a number, a share, or all. If none of them has a gain,
        drawing goes on until one has. "auto" is half the square root of the number of features; under 100 features,
        it is the root, rounded up, but at most 5.
    undersample : bool, default=True
        After each bootstrap, delete draws at random until all classes are as small as the smallest.
        Deleted rows are neither in bag nor out of bag. Probabilities then suppose equally common classes.
    max_depth : int or None, default=None
        The most splits on a path.
    min_samples_split : int, default=2
        The least number of in-bag draws in a node that is split.
    min_samples_leaf : int, default=1
        The least number of in-bag draws in a leaf.
    oob_score : bool, default=False
        Whether `fit` also predicts each row from the trees that did not draw it.
    random_state : int, RandomState or None, default=None
        The seed. A number gives the same forest every time.
    n_jobs : int or None, default=-1
        Threads; -1 for all cores. Results do not depend on it.

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
    trees_ : Trees
    oob_decision_function_ : array of shape (n_rows, n_classes)
        Out-of-bag probabilities, NaN for a row that every tree drew. Only with `oob_score`.
    oob_score_ : float
        Out-of-bag accuracy. Only with `oob_score`.

    Examples
    --------
    >>> X, y = [[1, 0], [1, 1], [0, 1], [0, 0]] * 10, ["up", "up", "rest", "rest"] * 10
    >>> ForestClassifier(50, random_state=0).fit(X, y).predict([[1, 0], [0, 1]]).tolist()
    ['up', 'rest']
    """

    _criteria = ("entropy", "gini")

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
        random_state: Seed = None,
        n_jobs: int | None = -1,
    ) -> None:
        self._keep(locals())

    def fit(self, X: MatrixLike, y: ArrayLike, *, progress: Progress | None = None) -> Self:
        """Grow the forest.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (n_rows, n_features)
            The features, without missing values. A column of only 0 and 1 is a term.
        y : array of shape (n_rows,)
            Each row's class.
        progress : callable, optional
            Told how many more trees are done. It stops the work by raising.

        Returns
        -------
        self
            The fitted forest.
        """
        settings = self._settings()
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float32)
        check_classification_targets(y)
        self.classes_, codes, sizes = np.unique(y, return_inverse=True, return_counts=True)
        if self.undersample and sizes.min() < FEW_ROWS and sizes.max() > IMBALANCE * sizes.min():
            warnings.warn(
                f"Class '{self.classes_[sizes.argmin()]}' has {sizes.min()} row(s), so under-sampling leaves each tree "
                "about that many of every class. Leave the class out, or set undersample=False.",
                stacklevel=2,
            )
        matrix = pack(X)
        self.trees_ = grow_class_trees(matrix, codes, settings, n_jobs=self.n_jobs, progress=progress)
        self.training_checksum_ = checksum(matrix, codes)
        remember(self, matrix, codes)
        if self.oob_score:
            votes = sum_votes(self.trees_, matrix, out_of_bag=True, n_jobs=self.n_jobs)
            self.oob_decision_function_ = to_probabilities(votes)
            self.oob_score_ = float(np.mean((votes.argmax(axis=1) == codes)[votes.any(axis=1)]))
        return self

    def predict_proba(self, X: MatrixLike) -> np.ndarray:
        """Class probabilities.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (n_rows, n_features)
            Rows with the features that the forest was fitted on.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            In the order of `classes_`.
        """
        matrix = self._pack_new_rows(X)
        return to_probabilities(sum_votes(self.trees_, matrix, n_jobs=self.n_jobs))

    def predict(self, X: MatrixLike) -> np.ndarray:
        """The most probable class of each row.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (n_rows, n_features)
            Rows with the features that the forest was fitted on.

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        most_probable = self.predict_proba(X).argmax(axis=1)
        return self.classes_[most_probable]


def checksum(matrix: Matrix, codes: np.ndarray) -> tuple[int, ...]:
    """Tells a forest's training data from other data, on which out-of-bag measures would be wrong."""
    arrays = (matrix.row_start, matrix.row_terms, matrix.values, codes.astype(np.int64))
    return tuple(zlib.crc32(array.data) for array in arrays)
