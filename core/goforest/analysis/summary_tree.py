"""The one small tree that sums up an analysis's forest for a class."""

from markupsafe import Markup

from goforest.analysis.rules import count_features, judge_of, wording_of
from goforest.analysis.state import Analysis
from goforest.evaluation.summary_tree import FOLDS, SummaryScores, score_summaries
from goforest.explain.summary_tree import Branch, summarise
from goforest.figures.file_names import file_name
from goforest.figures.rules.summary_tree import tree_figure

# A broad term, such as "cytosol", mostly says that a gene has been studied. Broad is over this share of all genes and
# over this many; or, in a small dataset, over a third.
BROADEST, BROAD_GENES = 0.05, 500


def summary_tree(analysis: Analysis, label: str) -> Branch:
    judge = judge_of(analysis, label)
    votes = analysis.trained.probabilities[:, analysis.prepared.code_of(label)]
    return summarise(analysis.matrix, judge.questions, votes, judge.in_class, _broadest(analysis))


def summary_scores(analysis: Analysis) -> SummaryScores | None:
    """Cross-validate every class's tree; None if a class is too small. It grows forests, so it takes seconds."""
    skipped = count_features(analysis.prepared)
    return score_summaries(
        analysis.dataset.X, analysis.codes, analysis.settings, skipped, _broadest(analysis)
    )


def summary_figure(analysis: Analysis, label: str, scores: SummaryScores | None = None) -> Markup:
    """The tree, drawn. With `scores`, its foot has its AUROC and the forest's."""
    note, code = "", analysis.prepared.code_of(label)
    if scores:
        tree, forest = scores.tree[:, code].mean(), scores.forest[:, code].mean()
        note = f"AUROC in {FOLDS}-fold cross-validation: {tree:.2f} for such a tree, {forest:.2f} for the forest."
    name = file_name(analysis.dataset, label, "summary tree")
    return tree_figure(wording_of(analysis), summary_tree(analysis, label), label, name, note)


def _broadest(analysis: Analysis) -> float:
    return min(1 / 3, max(BROADEST, BROAD_GENES / len(analysis.codes))) if analysis.dataset.is_go_data else 1
