"""GO Forest: random forests on GO-annotated genes, and the terms and rules behind them."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

# Each name is imported on first use, so that the command line starts at once.
_HOMES = {
    "ForestClassifier": "goforest.forest.classifier",
    "ForestRegressor": "goforest.forest.regressor",
    "InputError": "goforest.errors",
    "Results": "goforest.api.results",
    "SurvivalForest": "goforest.forest.regressor",
    "analyze": "goforest.api.results",
    "compact_fv": "goforest.importance.compact_fv",
    "conditional_importance": "goforest.importance.conditional",
    "decoy_significance": "goforest.stats.decoy",
    "evaluate": "goforest.evaluation.cross_validation",
    "fisher_enrichment": "goforest.importance.fisher",
    "gini_importance": "goforest.importance.gini",
    "ipm": "goforest.importance.ipm",
    "minimal_depth": "goforest.importance.minimal_depth",
    "on_cluster": "goforest.stats.parallel",
    "permutation_importance": "goforest.importance.permutation",
    "rankings": "goforest.importance.rankings",
    "significance": "goforest.stats.significance",
    "survival_times": "goforest.forest.outcomes",
    "variable_importance": "goforest.stats.significance",
    "varselrf": "goforest.importance.varselrf",
}

if TYPE_CHECKING:  # a type checker sees these names and no others
    from goforest.api.results import Results as Results
    from goforest.api.results import analyze as analyze
    from goforest.errors import InputError as InputError
    from goforest.evaluation.cross_validation import evaluate as evaluate
    from goforest.forest.classifier import ForestClassifier as ForestClassifier
    from goforest.forest.outcomes import survival_times as survival_times
    from goforest.forest.regressor import ForestRegressor as ForestRegressor
    from goforest.forest.regressor import SurvivalForest as SurvivalForest
    from goforest.importance.compact_fv import compact_fv as compact_fv
    from goforest.importance.conditional import conditional_importance as conditional_importance
    from goforest.importance.fisher import fisher_enrichment as fisher_enrichment
    from goforest.importance.gini import gini_importance as gini_importance
    from goforest.importance.ipm import ipm as ipm
    from goforest.importance.minimal_depth import minimal_depth as minimal_depth
    from goforest.importance.permutation import permutation_importance as permutation_importance
    from goforest.importance.rankings import rankings as rankings
    from goforest.importance.varselrf import varselrf as varselrf
    from goforest.stats.decoy import decoy_significance as decoy_significance
    from goforest.stats.parallel import on_cluster as on_cluster
    from goforest.stats.significance import significance as significance
    from goforest.stats.significance import variable_importance as variable_importance
else:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'goforest' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return __all__
