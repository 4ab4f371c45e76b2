"""GO Forest: random forests on GO-annotated genes, and the terms and rules behind them."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Each name is imported on first use, so that the command line starts at once.
_HOMES = {
    "ForestClassifier": "goforest.forest.classifier",
    "ForestRegressor": "goforest.forest.regressor",
    "InputError": "goforest.errors",
    "SurvivalForest": "goforest.forest.regressor",
    "compact_fv": "goforest.explain.rankings",
    "decoy_significance": "goforest.stats.decoy",
    "ipm": "goforest.explain.rankings",
    "on_cluster": "goforest.stats.parallel",
    "rankings": "goforest.explain.rankings",
    "survival_times": "goforest.forest.outcomes",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'goforest' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
