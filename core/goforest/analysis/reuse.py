"""What of an analysis still holds under other settings."""

from collections.abc import Collection
from dataclasses import asdict, replace
from typing import Any

from goforest.analysis.state import Analysis
from goforest.forest.settings import ForestSettings
from goforest.result import EVALUATION


def settings_in_effect(settings: ForestSettings, n_features: int) -> dict[str, Any]:
    """By name. A rule for mtry counts as its number."""
    named = asdict(settings) | {"mtry": settings.mtry_for(n_features)}
    if named.pop("until_settled"):
        named["trees"] = f"up to {settings.trees}"
    return named


def differing_settings(
    analysis: Analysis, settings: ForestSettings, n_features: int | None = None
) -> dict[str, tuple[Any, Any]]:
    """The analysis's value and the other, for each setting that differs. Give `n_features` if the other has its own."""
    own_features = analysis.dataset.X.shape[1]
    ours = settings_in_effect(analysis.settings, own_features)
    theirs = settings_in_effect(settings, n_features or own_features)
    return {name: (ours[name], theirs[name]) for name in ours if ours[name] != theirs[name]}


def with_settings(analysis: Analysis, settings: ForestSettings, unused: Collection[str] = ()) -> Analysis:
    """The analysis with these settings, less all that was computed with others. The `unused` ones may differ.

    Tests grow their forests as they need them, and so depend only on the seed and on under-sampling.
    """
    changed = set(differing_settings(analysis, settings)) - set(unused)
    if not changed:
        return analysis
    if changed & {"seed", "undersample"}:
        return replace(Analysis(analysis.prepared, settings), earlier=analysis.earlier, later=analysis.later)
    analysis = replace(analysis.with_model(None), settings=settings)
    if evaluation := analysis.evaluation:
        changed = set(differing_settings(analysis, evaluation.settings))
        if changed - set(evaluation.protocol.unused_settings):
            return analysis.without_result(EVALUATION)
    return analysis
