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
    "compact_fv": "goforest.importance.rankings",
    "conditional_importance": "goforest.importance.importances",
    "decoy_significance": "goforest.stats.decoy",
    "evaluate": "goforest.evaluation.cross_validation",
    "fisher_enrichment": "goforest.importance.importances",
    "gini_importance": "goforest.importance.importances",
    "ipm": "goforest.importance.rankings",
    "minimal_depth": "goforest.importance.importances",
    "on_cluster": "goforest.stats.parallel",
    "permutation_importance": "goforest.importance.importances",
    "rankings": "goforest.importance.rankings",
    "significance": "goforest.stats.significance",
    "survival_times": "goforest.forest.outcomes",
    "variable_importance": "goforest.stats.significance",
    "varselrf": "goforest.importance.importances",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'goforest' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
