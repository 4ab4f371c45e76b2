"""What of an analysis still holds under other settings."""

from collections.abc import Collection
from dataclasses import asdict, replace
from typing import Any

from goforest.analysis.state import Analysis
from goforest.forest.settings import ForestSettings
from goforest.result import EVALUATION
from goforest.stats.protocol import Protocol


def differing_settings(analysis: Analysis, settings: ForestSettings) -> dict[str, tuple[Any, Any]]:
    """The analysis's value and the other, for each setting that differs. A rule for mtry counts as its number."""
    n_features = analysis.dataset.X.shape[1]
    ours, theirs = (asdict(one) | {"mtry": one.mtry_for(n_features)} for one in (analysis.settings, settings))
    return {name: (ours[name], theirs[name]) for name in ours if ours[name] != theirs[name]}


def with_settings(analysis: Analysis, settings: ForestSettings, unused: Collection[str] = ()) -> Analysis:
    """The analysis with these settings, less all that was computed with others. The `unused` ones may differ.

    Tests grow their forests as they need them, and so depend only on the seed and on under-sampling.
    """
    changed = set(differing_settings(analysis, settings)) - set(unused)
    if not changed:
        return analysis
    if changed & {"seed", "undersample"}:
        return Analysis(analysis.prepared, settings)
    analysis = replace(analysis.with_model(None), settings=settings)
    if evaluation := analysis.results.get(EVALUATION):
        changed = set(differing_settings(analysis, ForestSettings(**evaluation.meta["settings"])))
        if changed - set(Protocol(**evaluation.meta["protocol"]).unused_settings):
            return analysis.without_result(EVALUATION)
    return analysis
