"""An analysis in plain words, for the command line, the pages and the report."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from goforest.analysis.state import Analysis
from goforest.analysis.terms import annotated_genes
from goforest.data import TOTAL, Dataset
from goforest.enrichment.fdr import FDR_LEVEL
from goforest.enrichment.findings import ClassFindings
from goforest.forest.settings import ForestSettings
from goforest.phrases import Nouns, count
from goforest.stats.methods import METHODS

SETTING_NAMES = {
    "trees": "trees",
    "mtry": "mtry",
    "undersample": "under-sampling",
    "criterion": "split rule",
    "max_depth": "greatest depth",
    "min_split": "smallest node to split",
    "min_leaf": "smallest leaf",
    "seed": "seed",
    "keep_drawing": "drawing beyond mtry",
}


def setting_text(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return "unlimited" if value is None else str(value)


def class_title(dataset: Dataset, label: str) -> str:
    """A class's label, with what it stands for where that is known."""
    meaning = dataset.class_names.get(label)
    return f"{label}: {meaning}" if meaning else label


def describe_forest(analysis: Analysis) -> str:
    return describe_settings(analysis.settings, analysis.n_trees, analysis.dataset.X.shape[1])


def describe_settings(settings: ForestSettings, n_trees: int | None, n_features: int | None = None) -> str:
    """Without `n_trees`, the size is the one asked for. Without `n_features`, default mtry and sampling go unsaid."""
    size = count(n_trees or settings.trees, "tree")
    mtry = settings.mtry_for(n_features) if n_features else settings.mtry
    parts = [
        f"up to {size}" if settings.until_settled and not n_trees else size,
        f"mtry {mtry}" if mtry != ForestSettings.mtry else "",
        ("under-sampled" if n_features else "") if settings.undersample else "not under-sampled",
        "Gini splits" if settings.criterion == "gini" else "",
        f"depth at most {settings.max_depth}" if settings.max_depth else "",
        f"leaves of at least {settings.min_leaf}" if settings.min_leaf > 1 else "",
        f"nodes of at least {settings.min_split} split" if settings.min_split > 2 else "",
        f"seed {settings.seed}",
    ]
    return ", ".join(filter(None, parts))


def explain_ranks(row: Mapping[str, Any], nouns: Nouns) -> str:
    """Why COMPACT+FV and IPM place a feature where they do. `row` is from the rankings."""
    if pd.isna(row["annotated"]):
        studied = nouns.is_go and row["term"] == TOTAL
        reason = " Genes with many terms are mostly the well-studied ones." if studied else ""
        return f"This feature is a number, not a yes or no, so it has an IPM but no precision.{reason}"
    if not row["ipm"] > 0:
        return f"No tree asked about this {nouns.term} when it classified a {nouns.gene} of this class."
    share = row["ipm_annotated"] / row["ipm"]
    having, lacking = (
        ("annotated genes", "genes not annotated") if nouns.is_go else ("rows with it", "rows without")
    )
    split = f"{share:.0%} of its IPM is from {having}, {1 - share:.0%} from {lacking}."
    if pd.isna(row["rank"]):
        return f"No rule with it predicted this class for an unseen {nouns.gene}. {split}"
    if row["ipm_rank"] > 3 * row["rank"] + 2:
        return f"IPM ranks it lower, as the trees seldom ask about it. {split}"
    if row["rank"] > 3 * row["ipm_rank"] + 2:
        return f"IPM ranks it higher, as the trees often ask about it. {split}"
    return f"The two measures roughly agree on it. {split}"


def against_parents(analysis: Analysis, row: Mapping[str, Any], related: pd.DataFrame) -> str:
    """Whether a term beats its parents, in words. `row` is from the rankings, and `related` are its `relatives`."""
    parents = related[related["relation"] == "parent"].dropna(subset="feature")
    genes = annotated_genes(analysis, row["feature"])
    for parent in parents.to_dict("records"):
        if len(genes) and np.array_equal(genes, annotated_genes(analysis, int(parent["feature"]))):
            return (
                f"Its parent, {parent['name']}, has exactly the same genes, so these data cannot tell the two apart. "
                "Any difference between their scores is chance."
            )
    parents = parents.dropna(subset="score")
    if pd.isna(row["score"]) or parents.empty:
        return ""
    best = parents.iloc[0]
    which = f"its {'best parent' if len(parents) > 1 else 'parent'}, {best['name']}"
    ours, theirs = round(row["score"], 3), round(best["score"], 3)  # as they are shown
    if ours > theirs:
        return f"It beats {which} ({ours:.3f} against {theirs:.3f}), so the narrower term says more."
    return f"It does not beat {which} ({ours:.3f} against {theirs:.3f}), so the broader term may be enough."


def describe_settling(analysis: Analysis, label: str) -> str:
    """How far a class's ranking can be trusted to come out the same again."""
    settled, noun = analysis.trained.settled[label], analysis.dataset.nouns.term
    shared = ", and ".join(f"{s.shared} of their top {count(s.top, noun)} by {s.measure}" for s in settled)
    advice = "" if settled[0].is_steady else " More trees would make it steadier."
    return f"Would another run agree? Ranked apart, the two halves of the forest share {shared}.{advice}"


def _describe_findings(found: ClassFindings) -> tuple[int, str]:
    passing, test = len(found.terms), f"the adjusted test at an FDR of {FDR_LEVEL:.0%}"
    if not passing:
        return (
            0,
            f"No term passes {test} for this class. All terms are ranked, so treat the ranking as a hint.",
        )
    themes = count(found.terms["theme"].nunique(), "theme")
    return passing, f"{count(passing, 'term')} in {themes} {'passes' if passing == 1 else 'pass'} {test}."


def describe_discoveries(analysis: Analysis, label: str) -> tuple[int | None, str]:
    """How many features are significant for a class (None if no test has run), and that in words."""
    nouns = analysis.dataset.nouns
    if analysis.findings:
        return _describe_findings(analysis.findings.of_class(label))
    if analysis.test is None and analysis.tests:
        others = " and ".join(test.method.label for test in analysis.tests.values())
        usual = METHODS[analysis.prepared.default_test].label
        return (
            None,
            f"These {nouns.terms} were tested by {others}: see Significance. The ranking shows an FDR only from the "
            f"test recommended for these data ({usual}), which has not run.",
        )
    if analysis.test is None:
        return None, f"These {nouns.terms} have not been tested against chance."
    rankings = analysis.rankings[analysis.rankings["class"] == label]
    method = analysis.test.method
    passing, noun = rankings[rankings["fdr"] <= FDR_LEVEL], nouns.term if method.per_class else "feature"
    test = f"{method.in_sentence} at a false discovery rate of {FDR_LEVEL:.0%}"
    if passing.empty:
        scope = " for this class" if method.per_class else ""
        return 0, f"No {noun} passes {test}{scope}, so treat this ranking as a hint."
    text = f"{count(len(passing), noun)} {'passes' if len(passing) == 1 else 'pass'} {test}."
    if method.per_class and not (passing["rank"] <= 10).any():
        text += " The ten best by score do not: they are leads, and those that pass are findings."
    return len(passing), text
