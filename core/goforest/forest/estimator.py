"""What the scikit-learn estimators for classes, numbers and survival times share."""

from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted, validate_data

from goforest.forest.matrix import Matrix, pack
from goforest.forest.settings import MTRY_RULES, ForestSettings


def seed_from(random_state: Any) -> int:
    """The seed for scikit-learn's `random_state`: a number, a RandomState or None."""
    return int(
        random_state
        if isinstance(random_state, Integral)
        else check_random_state(random_state).randint(2**31)
    )


class Forest(BaseEstimator):
    """The base of the estimators. `ForestClassifier` describes the parameters."""

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_estimators": [Interval(Integral, 1, None, closed="left")],
        "max_features": [
            Interval(Integral, 1, None, closed="left"),
            Interval(Real, 0, 1, closed="right"),
            StrOptions(set(MTRY_RULES)),
            None,
        ],
        "max_depth": [Interval(Integral, 1, None, closed="left"), None],
        "min_samples_split": [Interval(Integral, 2, None, closed="left")],
        "min_samples_leaf": [Interval(Integral, 1, None, closed="left")],
        "oob_score": ["boolean"],
        "random_state": ["random_state"],
        "n_jobs": [Integral, None],
    }

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _keep(self, arguments: dict[str, Any]) -> None:
        """Store the constructor's arguments as they are, which is all that scikit-learn lets it do."""
        self.__dict__.update({name: arguments[name] for name in self._get_param_names()})

    def _settings(self, *, undersample: bool = False, keep_drawing: bool = True) -> ForestSettings:
        return ForestSettings(
            trees=self.n_estimators,
            mtry=1.0 if self.max_features is None else self.max_features,
            undersample=undersample,
            criterion=self.criterion,
            max_depth=self.max_depth,
            min_split=self.min_samples_split,
            min_leaf=self.min_samples_leaf,
            seed=seed_from(self.random_state),
            keep_drawing=keep_drawing,
        )

    def _pack_new_rows(self, X: Any) -> Matrix:
        check_is_fitted(self)
        return pack(validate_data(self, X, accept_sparse="csr", dtype=np.float32, reset=False))
