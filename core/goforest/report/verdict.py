"""Whether an analysis's forest beats chance and the annotation count alone, in plain words."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from goforest.analysis.state import Analysis
from goforest.data import Dataset
from goforest.evaluation.curves import out_of_bag_curves
from goforest.evaluation.skill import LEVEL, Skill, out_of_bag_skill
from goforest.forest.settings import ForestSettings
from goforest.result import EVALUATION, Result
from goforest.words import GENES, Words

AMPLE_TREES = 100
USELESS_COUNT = 0.52  # an annotation count with a lower AUROC is only chance again


class Verdict(NamedTuple):
    """level: the forest beats both baselines (good), only chance (count), or neither (chance), or nothing is known.

    `headline` and `text` hold none of the user's text, not even the class's name, so they are safe in Markdown.
    """

    level: Literal["good", "count", "chance", "unknown"]
    headline: str
    text: str
    skill: Skill


def baseline_counts(dataset: Dataset) -> np.ndarray | None:
    """Each gene's number of annotations, or None for a table of measurements, where that means nothing."""
    return dataset.annotation_counts() if dataset.is_annotated else None


def forest_verdict(analysis: Analysis, label: str) -> Verdict:
    """From the evaluation, if that was of forests like this one; else from the out-of-bag genes."""
    result = analysis.results.get(EVALUATION)
    if result and (analysis.model is None or describes_forest(result, analysis)):
        return evaluation_verdict(result, label, analysis.dataset.words)
    return _in_words(
        out_of_bag_skill(*_out_of_bag(analysis, label)),
        "genes that each tree did not learn from",
        analysis.dataset.words,
    )


def evaluation_verdict(result: Result, label: str, say: Words = GENES) -> Verdict:
    row = result.tables["performance"].set_index("class").loc[label]
    return _in_words(Skill(*row[list(Skill._fields)].astype(float)), "cross-validation", say)


def describes_forest(result: Result, analysis: Analysis) -> bool:
    """Whether an evaluation's forests were grown like the analysis's. Seeds may differ, and so may ample sizes."""
    evaluated = ForestSettings(**result.meta["settings"] | result.meta.get("best", {}))
    n_features = analysis.dataset.X.shape[1]
    theirs, ours = (
        replace(settings, seed=0, trees=min(settings.trees, AMPLE_TREES), mtry=settings.mtry_for(n_features))
        for settings in (evaluated, analysis.settings)
    )
    return theirs == ours


def forest_curves(analysis: Analysis, labels: list[str] | None = None) -> pd.DataFrame:
    """The out-of-bag curves of these classes, or of all, for the figures of `figures.performance`."""
    return pd.concat(
        out_of_bag_curves(*_out_of_bag(analysis, label), label)
        for label in labels or analysis.classes.tolist()
    )


def _out_of_bag(analysis: Analysis, label: str) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    code = analysis.prepared.code_of(label)
    return analysis.trained.probabilities[:, code], analysis.codes == code, baseline_counts(analysis.dataset)


def _in_words(skill: Skill, source: str, say: Words) -> Verdict:
    verdict = _judge(skill, source)
    return verdict._replace(headline=say(verdict.headline), text=say(verdict.text))


def _judge(skill: Skill, source: str) -> Verdict:
    if np.isnan(skill.p_chance):
        text = "Too few genes of this class were left out of training to tell whether the forest predicts it."
        return Verdict("unknown", "Too few genes to judge", text, skill)
    has_count = not np.isnan(skill.auroc_count)
    count = f", and counting annotations {skill.auroc_count:.2f}" if has_count else ""
    figures = f"AUROC {skill.auroc:.2f} from {source}; guessing scores 0.50{count}."
    if skill.p_chance >= LEVEL:
        text = (
            "The forest does not predict this class clearly better than guessing, so its top terms may be noise. "
            + figures
        )
        return Verdict("chance", "Not clearly better than chance", text, skill)
    if skill.p_count >= LEVEL and skill.auroc_count >= USELESS_COUNT:
        text = (
            "The forest does not predict this class clearly better than counting each gene's annotations, so its "
            f"top terms may only reflect [how well studied the genes are|that count]. {figures}"
        )
        return Verdict("count", "Not clearly better than the annotation count", text, skill)
    beaten = "chance and the annotation count" if skill.p_count < LEVEL else "chance"
    return Verdict(
        "good",
        f"Better than {beaten}",
        f"The forest predicts this class better than {beaten}. {figures}",
        skill,
    )
