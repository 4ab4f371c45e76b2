"""Cross-validating an analysis, and how a cross-validation bears on the analysis's own forest."""

from dataclasses import replace
from pathlib import Path

from goforest.analysis.state import Analysis
from goforest.analysis.training import require_classes
from goforest.evaluation.protocol import Protocol
from goforest.evaluation.result import Evaluation
from goforest.forest.settings import ForestSettings
from goforest.result import Reporter, silent

AMPLE_TREES = 100  # forests of at least this size predict about equally well


def run_evaluation(
    analysis: Analysis,
    settings: ForestSettings,
    protocol: Protocol,
    *,
    checkpoints: Path | None = None,
    n_jobs: int | None = -1,
    report: Reporter = silent,
) -> Evaluation:
    # It brings in scikit-learn, which takes half a second, and a report needs only `describes_forest`.
    from goforest.evaluation.cross_validation import cross_validate

    dataset = analysis.dataset
    require_classes(dataset, "Evaluations")
    return cross_validate(
        dataset.X,
        dataset.y,
        settings,
        protocol,
        counts=analysis.baseline_counts,
        checkpoints=checkpoints,
        n_jobs=n_jobs,
        report=report,
    )


def describes_forest(result: Evaluation, analysis: Analysis) -> bool:
    """Whether an evaluation's forests were grown like the analysis's. Seeds may differ, and so may ample sizes."""
    n_features = analysis.dataset.X.shape[1]
    theirs, ours = (
        replace(
            settings,
            seed=0,
            trees=min(settings.trees, AMPLE_TREES),
            mtry=settings.mtry_for(n_features),
            until_settled=False,
        )
        for settings in (result.best_settings, analysis.settings)
    )
    return theirs == ours
