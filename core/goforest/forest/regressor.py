"""The scikit-learn estimators for numbers and for survival times."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils.validation import check_consistent_length, validate_data

from goforest.forest._kernels.concordance import concordance
from goforest.forest.averaging import average_leaves
from goforest.forest.estimator import Forest, Seed
from goforest.forest.growing import grow_trees
from goforest.forest.matrix import MatrixLike, pack
from goforest.forest.outcomes import CRITERIA, as_survival, split_rule_for
from goforest.forest.threads import Progress

HAZARD_TIMES = 50  # every leaf holds a hazard for each of these times, so more would cost memory


class _MeanForest(Forest):
    """A forest that predicts the mean of its leaves."""

    def _grow(self, X: Any, y: np.ndarray, metric: Any, progress: Progress | None, **options: Any) -> Self:
        matrix, settings = pack(X), self._settings()
        split_rule = split_rule_for(matrix, y, settings, **options)
        self.trees_ = grow_trees(matrix, split_rule, settings, n_jobs=self.n_jobs, progress=progress)
        if self.oob_score:
            means = average_leaves(self.trees_, matrix, out_of_bag=True, n_jobs=self.n_jobs)
            self.oob_prediction_ = means[:, 0]
            known = ~np.isnan(self.oob_prediction_)
            self.oob_score_ = float(metric(y[known], self.oob_prediction_[known]))
        return self

    def _mean_leaves(self, X: MatrixLike) -> np.ndarray:
        matrix = self._pack_new_rows(X)
        return average_leaves(self.trees_, matrix, n_jobs=self.n_jobs)


class ForestRegressor(RegressorMixin, _MeanForest):
    """A random forest for a numeric outcome. Its defaults are ranger's.

    Parameters
    ----------
    n_estimators : int, default=500
        The number of trees.
    criterion : {"variance", "maxstat"}, default="variance"
        maxstat (Wright et al. 2017) does not favour features with many values, but cannot split on a value that
        under a tenth of a node's rows have.
    max_features : str, int, float or None, default="sqrt"
        The features drawn at each node (mtry), as in `ForestClassifier`.
    keep_drawing : bool, default=False
        If none of the `max_features` features has a gain, whether to draw more rather than make a leaf.
        maxstat never does.
    max_depth : int or None, default=None
        The most splits on a path.
    min_samples_split : int, default=6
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
    trees_ : Trees
    mean_ : float
        The mean outcome. The leaves hold differences from it.
    oob_prediction_ : array of shape (n_rows,)
        NaN for a row that every tree drew. Only with `oob_score`.
    oob_score_ : float
        Out-of-bag R². Only with `oob_score`.

    Examples
    --------
    >>> X, y = [[0], [1]] * 20, [2.0, 5.0] * 20
    >>> ForestRegressor(20, random_state=0).fit(X, y).predict([[0], [1]]).tolist()
    [2.0, 5.0]
    """

    _criteria = CRITERIA["numbers"]

    def __init__(
        self,
        n_estimators: int = 500,
        *,
        criterion: str = "variance",
        max_features: str | float | None = "sqrt",
        keep_drawing: bool = False,
        max_depth: int | None = None,
        min_samples_split: int = 6,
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
            Each row's number.
        progress : callable, optional
            Told how many more trees are done. It stops the work by raising.

        Returns
        -------
        self
            The fitted forest.
        """
        X, numbers = validate_data(self, X, y, accept_sparse="csr", dtype=np.float32, y_numeric=True)
        # Leaves are float32, which would round away small differences around a large mean.
        self.mean_ = float(np.mean(numbers, dtype=np.float64))
        self._grow(X, numbers.astype(np.float64) - self.mean_, r2_score, progress)
        if self.oob_score:
            self.oob_prediction_ += self.mean_
        return self

    def predict(self, X: MatrixLike) -> np.ndarray:
        """Each row's number.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (n_rows, n_features)
            Rows with the features that the forest was fitted on.

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        return self._mean_leaves(X)[:, 0] + self.mean_


class SurvivalForest(_MeanForest):
    """A random survival forest (Ishwaran et al. 2008).

    Parameters
    ----------
    n_estimators : int, default=500
        The number of trees.
    criterion : {"logrank", "maxstat"}, default="logrank"
        maxstat (Wright et al. 2017) does not favour features with many values, but cannot split on a value that
        under a tenth of a node's rows have.
    max_features : str, int, float or None, default="sqrt"
        The features drawn at each node (mtry), as in `ForestClassifier`.
    keep_drawing : bool, default=False
        If none of the `max_features` features has a gain, whether to draw more rather than make a leaf.
        maxstat never does.
    max_depth : int or None, default=None
        The most splits on a path.
    min_samples_split : int, default=6
        The least number of in-bag draws in a node that is split.
    min_samples_leaf : int, default=3
        The least number of in-bag draws in a leaf.
    oob_score : bool, default=False
        Whether `fit` also predicts each row from the trees that did not draw it.
    random_state : int, RandomState or None, default=None
        The seed. A number gives the same forest every time.
    n_jobs : int or None, default=-1
        Threads; -1 for all cores. Results do not depend on it.

    Attributes
    ----------
    trees_ : Trees
    times_ : array
        The times at which hazards are given: the distinct event times, or 50 evenly ranked ones among them.
    oob_prediction_ : array of shape (n_rows,)
        Out-of-bag risks. Only with `oob_score`.
    oob_score_ : float
        Out-of-bag concordance index. Only with `oob_score`.

    Examples
    --------
    >>> from goforest import survival_times
    >>> X, y = [[0], [1]] * 20, survival_times([9, 2] * 20, [1, 1] * 20)
    >>> SurvivalForest(20, random_state=0).fit(X, y).score(X, y)
    1.0
    """

    _criteria = CRITERIA["survival"]

    def __init__(
        self,
        n_estimators: int = 500,
        *,
        criterion: str = "logrank",
        max_features: str | float | None = "sqrt",
        keep_drawing: bool = False,
        max_depth: int | None = None,
        min_samples_split: int = 6,
        min_samples_leaf: int = 3,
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
        y : DataFrame or record array
            With `time` and `event` (1 seen, 0 censored), as `survival_times` makes it.
        progress : callable, optional
            Told how many more trees are done. It stops the work by raising.

        Returns
        -------
        self
            The fitted forest.
        """
        X, y = validate_data(self, X, accept_sparse="csr", dtype=np.float32), as_survival(y)
        check_consistent_length(X, y)
        times = np.unique(y["time"][y["event"]])
        if len(times) == 0:
            raise ValueError("Every time is censored. A survival forest needs at least one event.")
        self.times_ = np.unique(np.quantile(times, np.linspace(0, 1, HAZARD_TIMES), method="nearest"))
        return self._grow(X, y, concordance, progress, times=self.times_)

    def predict(self, X: MatrixLike) -> np.ndarray:
        """Each row's risk: the higher, the earlier its event is expected.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (n_rows, n_features)
            Rows with the features that the forest was fitted on.

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        return self._mean_leaves(X)[:, 0]

    def predict_cumulative_hazard(self, X: MatrixLike) -> np.ndarray:
        """The mean of the leaves' Nelson-Aalen estimates.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (n_rows, n_features)
            Rows with the features that the forest was fitted on.

        Returns
        -------
        ndarray of shape (n_rows, len(times_))
        """
        return self._mean_leaves(X)[:, 1:]

    def predict_survival(self, X: MatrixLike) -> np.ndarray:
        """The probability of no event up to each of `times_`.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (n_rows, n_features)
            Rows with the features that the forest was fitted on.

        Returns
        -------
        ndarray of shape (n_rows, len(times_))
        """
        return np.exp(-self.predict_cumulative_hazard(X))

    def score(self, X: MatrixLike, y: ArrayLike) -> float:
        """Harrell's concordance index.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (n_rows, n_features)
            Rows with the features that the forest was fitted on.
        y : DataFrame or record array
            Their `time` and `event`.

        Returns
        -------
        float
            0.5 is guessing, and 1 is perfect.
        """
        risk, y = self.predict(X), as_survival(y)
        check_consistent_length(risk, y)
        return concordance(y, risk)
