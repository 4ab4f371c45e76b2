"""The scikit-learn estimators for numbers and for survival times."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils._param_validation import StrOptions
from sklearn.utils.validation import check_consistent_length, validate_data

from goforest.forest._kernels.concordance import concordance
from goforest.forest.averaging import average_leaves
from goforest.forest.estimator import Forest
from goforest.forest.growing import grow_trees
from goforest.forest.matrix import pack
from goforest.forest.outcomes import CRITERIA, as_survival, split_rule_for
from goforest.forest.threads import Progress

HAZARD_TIMES = 50


class _MeanForest(Forest):
    """A forest that predicts the mean of its leaves."""

    def _grow(self, X: Any, y: np.ndarray, metric: Any, progress: Progress | None, **options: Any) -> Self:
        matrix, settings = pack(X), self._settings(keep_drawing=self.keep_drawing)
        split_rule = split_rule_for(matrix, y, settings, **options)
        self.trees_ = grow_trees(matrix, split_rule, settings, n_jobs=self.n_jobs, progress=progress)
        if self.oob_score:
            self.oob_prediction_ = average_leaves(self.trees_, matrix, out_of_bag=True, n_jobs=self.n_jobs)[
                :, 0
            ]
            known = ~np.isnan(self.oob_prediction_)
            self.oob_score_ = float(metric(y[known], self.oob_prediction_[known]))
        return self

    def _mean_leaves(self, X: Any) -> np.ndarray:
        matrix = self._pack_new_rows(X)
        return average_leaves(self.trees_, matrix, n_jobs=self.n_jobs)


class ForestRegressor(RegressorMixin, _MeanForest):
    """A random forest for a numeric outcome. Its defaults are ranger's; most parameters are `ForestClassifier`'s.

    Parameters
    ----------
    criterion : "variance" or "maxstat"
        maxstat (Wright et al. 2017) does not favour features with many values, but cannot split on a value that
        under a tenth of a node's rows have.
    keep_drawing : bool
        If none of the `max_features` features has a gain, whether to draw more rather than make a leaf.
        maxstat never does.

    Attributes
    ----------
    trees_ : Trees
    mean_ : float
        The mean outcome. The leaves hold differences from it.
    oob_prediction_ : array of shape (n_rows,)
        NaN for a row that every tree drew. Only with `oob_score`.
    oob_score_ : float
        Out-of-bag R². Only with `oob_score`.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **Forest._parameter_constraints,
        "criterion": [StrOptions(set(CRITERIA["numbers"]))],
        "keep_drawing": ["boolean"],
    }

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
        random_state: Any = None,
        n_jobs: int | None = -1,
    ) -> None:
        self._keep(locals())

    def fit(self, X: Any, y: Any, *, progress: Progress | None = None) -> Self:
        """Grow the forest on an array, sparse matrix or DataFrame X of shape (n_rows, n_features)."""
        self._validate_params()
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float32, y_numeric=True)
        # Leaves are float32, which would round away small differences around a large mean.
        self.mean_ = float(np.mean(y, dtype=np.float64))
        self._grow(X, y.astype(np.float64) - self.mean_, r2_score, progress)
        if self.oob_score:
            self.oob_prediction_ += self.mean_
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Each row's number."""
        return self._mean_leaves(X)[:, 0] + self.mean_


class SurvivalForest(_MeanForest):
    """A random survival forest (Ishwaran et al. 2008). Parameters are `ForestRegressor`'s.

    Parameters
    ----------
    criterion : "logrank" or "maxstat"

    Attributes
    ----------
    trees_ : Trees
    times_ : array
        The times at which hazards are given: the distinct event times, or 50 evenly ranked ones among them.
    oob_prediction_ : array of shape (n_rows,)
        Out-of-bag risks. Only with `oob_score`.
    oob_score_ : float
        Out-of-bag concordance index. Only with `oob_score`.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **ForestRegressor._parameter_constraints,
        "criterion": [StrOptions(set(CRITERIA["survival"]))],
    }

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
        random_state: Any = None,
        n_jobs: int | None = -1,
    ) -> None:
        self._keep(locals())

    def fit(self, X: Any, y: Any, *, progress: Progress | None = None) -> Self:
        """Grow the forest. y is a DataFrame or a record array with `time` and `event` (1 seen, 0 censored)."""
        self._validate_params()
        X, y = validate_data(self, X, accept_sparse="csr", dtype=np.float32), as_survival(y)
        check_consistent_length(X, y)
        times = np.unique(y["time"][y["event"]])
        if len(times) == 0:
            raise ValueError("Every time is censored. A survival forest needs at least one event.")
        self.times_ = np.unique(np.quantile(times, np.linspace(0, 1, HAZARD_TIMES), method="nearest"))
        return self._grow(X, y, concordance, progress, times=self.times_)

    def predict(self, X: Any) -> np.ndarray:
        """Each row's risk: the higher, the earlier its event is expected."""
        return self._mean_leaves(X)[:, 0]

    def predict_cumulative_hazard(self, X: Any) -> np.ndarray:
        """The mean of the leaves' Nelson-Aalen estimates, of shape (n_rows, len(times_))."""
        return self._mean_leaves(X)[:, 1:]

    def predict_survival(self, X: Any) -> np.ndarray:
        """The probability of no event up to each of `times_`, of shape (n_rows, len(times_))."""
        return np.exp(-self.predict_cumulative_hazard(X))

    def score(self, X: Any, y: Any) -> float:
        """Harrell's concordance index."""
        risk, y = self.predict(X), as_survival(y)
        check_consistent_length(risk, y)
        return concordance(y, risk)
