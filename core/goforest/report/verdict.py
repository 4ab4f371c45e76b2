"""Whether an analysis's forest beats chance and the annotation count alone, in plain words."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from goforest.analysis.evaluation import describes_forest
from goforest.analysis.state import Analysis
from goforest.evaluation.baseline import count_score
from goforest.evaluation.curves import curves_of
from goforest.evaluation.skill import ONE_SIDED_ALPHA, Skill, out_of_bag_skill
from goforest.phrases import Nouns
from goforest.result import Result

USELESS_COUNT = 0.52  # an annotation count with a lower AUROC is only chance again


class Verdict(NamedTuple):
    """level: the forest beats both baselines (good), only chance (count), or neither (chance), or nothing is known.

    `headline` and `text` hold none of the user's text, not even the class's name, so they are safe in Markdown.
    """

    level: Literal["good", "count", "chance", "unknown"]
    headline: str
    text: str
    skill: Skill


def forest_verdict(analysis: Analysis, label: str) -> Verdict:
    """From the evaluation, if that was of forests like this one; else from the out-of-bag genes."""
    result, nouns = analysis.evaluation, analysis.dataset.nouns
    if result and (analysis.model is None or describes_forest(result, analysis)):
        return evaluation_verdict(result, label, nouns)
    skill = out_of_bag_skill(*_out_of_bag(analysis, label))
    return _judge(skill, f"{nouns.genes} that each tree did not learn from", nouns)


def evaluation_verdict(result: Result, label: str, nouns: Nouns) -> Verdict:
    row = result.tables["performance"].set_index("class").loc[label]
    return _judge(Skill(*row[list(Skill._fields)].astype(float)), "cross-validation", nouns)


def forest_curves(analysis: Analysis) -> pd.DataFrame:
    """Each class's out-of-bag curves for the forest and the count, for the figures of `figures.performance`."""
    return pd.concat(
        curves_of(*held_out_scores(analysis, label), label) for label in analysis.classes.tolist()
    )


def held_out_scores(
    analysis: Analysis, label: str, *, with_rivals: bool = False
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Each model's scores of the genes that some tree left out, and which of those are in the class.

    There are no scores if those genes are all on one side.
    """
    votes, positive, counts = _out_of_bag(analysis, label)
    known, code = ~np.isnan(votes), analysis.prepared.code_of(label)
    positive, scores = positive[known], {"forest": votes[known]}
    if positive.all() or not positive.any():
        return {}, positive
    if counts is not None:
        scores["count"] = count_score(counts[known], positive)
    if with_rivals:
        scores["regression"] = analysis.predictions.regression[known, code]
        scores["prediction"] = analysis.predictions.probabilities[known, code]
    return scores, positive


def _out_of_bag(analysis: Analysis, label: str) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    code = analysis.prepared.code_of(label)
    return analysis.trained.probabilities[:, code], analysis.codes == code, analysis.baseline_counts


def _judge(skill: Skill, source: str, nouns: Nouns) -> Verdict:
    if np.isnan(skill.p_chance):
        text = f"Too few {nouns.genes} of this class were left out of training to tell whether the forest predicts it."
        return Verdict("unknown", f"Too few {nouns.genes} to judge", text, skill)
    count = (
        "" if np.isnan(skill.auroc_count) else f", and counting {nouns.annotations} {skill.auroc_count:.2f}"
    )
    figures = f"AUROC {skill.auroc:.2f} from {source}; guessing scores 0.50{count}."
    doubt = "The forest does not predict this class clearly better than"
    if skill.p_chance >= ONE_SIDED_ALPHA:
        text = f"{doubt} guessing, so its top {nouns.terms} may be noise. {figures}"
        return Verdict("chance", "Not clearly better than chance", text, skill)
    if skill.p_count >= ONE_SIDED_ALPHA and skill.auroc_count >= USELESS_COUNT:
        cause = "how well studied the genes are" if nouns.is_go else "that count"
        text = (
            f"{doubt} counting each {nouns.gene}'s {nouns.annotations}, so its top {nouns.terms} may only reflect "
            f"{cause}. {figures}"
        )
        return Verdict("count", f"Not clearly better than the {nouns.annotation_count}", text, skill)
    beaten = f"chance and the {nouns.annotation_count}" if skill.p_count < ONE_SIDED_ALPHA else "chance"
    text = f"The forest predicts this class better than {beaten}. {figures}"
    return Verdict("good", f"Better than {beaten}", text, skill)
