"""What the scikit-learn estimators for classes, numbers and survival times share."""

from numbers import Integral, Real
from typing import Any, ClassVar, TypeAlias

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from goforest.forest.matrix import Matrix, MatrixLike, pack
from goforest.forest.settings import ForestSettings

Seed: TypeAlias = int | np.random.RandomState | None


def seed_from(random_state: Seed) -> int:
    """The seed for scikit-learn's `random_state`: a number, a RandomState or None."""
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))


class Forest(BaseEstimator):
    """The base of the estimators. `ForestClassifier` describes the parameters."""

    _criteria: ClassVar[tuple[str, ...]]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _keep(self, arguments: dict[str, Any]) -> None:
        """Store the constructor's arguments as they are, which is all that scikit-learn lets it do."""
        self.__dict__.update({name: value for name, value in arguments.items() if name != "self"})

    def _settings(self) -> ForestSettings:
        """The parameters, checked, in the engine's form."""
        for name in ("undersample", "keep_drawing", "oob_score"):
            check_scalar(getattr(self, name, False), name, (bool, np.bool_))
        check_scalar(self.n_jobs, "n_jobs", (Integral, type(None)))
        if not isinstance(self.max_features, str | Integral | None):
            check_scalar(self.max_features, "max_features", Real, max_val=1)
        settings = ForestSettings(
            trees=self.n_estimators,
            mtry=1.0 if self.max_features is None else self.max_features,
            undersample=getattr(self, "undersample", False),
            criterion=self.criterion,
            max_depth=self.max_depth,
            min_split=self.min_samples_split,
            min_leaf=self.min_samples_leaf,
            seed=seed_from(self.random_state),
            keep_drawing=getattr(self, "keep_drawing", True),
        )
        settings.require_criterion(type(self).__name__, *self._criteria)
        return settings

    def _pack_new_rows(self, X: MatrixLike) -> Matrix:
        check_is_fitted(self)
        return pack(validate_data(self, X, accept_sparse="csr", dtype=np.float32, reset=False))
