"""An analysis in plain words, for the command line, the pages and the report."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from goforest.analysis.state import Analysis
from goforest.data import TOTAL, Dataset
from goforest.figures.style import FDR_LEVEL, class_colours
from goforest.forest.settings import ForestSettings
from goforest.phrases import count
from goforest.stats.methods import METHODS
from goforest.words import Words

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


def describe_dataset(dataset: Dataset) -> str:
    size = f"{count(dataset.X.shape[0], dataset.words('gene'))}, {count(dataset.X.shape[1], 'feature')}"
    if dataset.task != "classes":
        return f"{size}; outcome {dataset.outcome}"
    sizes = dict(zip(*np.unique(dataset.y, return_counts=True), strict=True))
    return f"{size}; classes {', '.join(f'{label} ({sizes[label]:,})' for label in class_colours(dataset.y))}"


def describe_sources(dataset: Dataset) -> str:
    """Where the data came from, with release dates and credits."""
    details = (
        (s, "; ".join(filter(None, [s.release and f"release {s.release}", s.credit])))
        for s in dataset.sources
    )
    return " ".join(f"{s.role}: {s.name}{f' ({detail})' if detail else ''}." for s, detail in details)


def describe_forest(analysis: Analysis) -> str:
    return describe_settings(
        analysis.settings, analysis.n_trees or analysis.settings.trees, analysis.dataset.X.shape[1]
    )


def describe_settings(settings: ForestSettings, n_trees: int, n_features: int | None = None) -> str:
    """Without `n_features`, mtry and under-sampling are named only if they are not the defaults."""
    mtry = settings.mtry_for(n_features) if n_features else settings.mtry
    parts = [
        count(n_trees, "tree"),
        f"mtry {mtry}" if mtry != ForestSettings.mtry else "",
        ("under-sampled" if n_features else "") if settings.undersample else "not under-sampled",
        "Gini splits" if settings.criterion == "gini" else "",
        f"depth at most {settings.max_depth}" if settings.max_depth else "",
        f"leaves of at least {settings.min_leaf}" if settings.min_leaf > 1 else "",
        f"nodes of at least {settings.min_split} split" if settings.min_split > 2 else "",
        f"seed {settings.seed}",
    ]
    return ", ".join(filter(None, parts))


def explain_ranks(row: Mapping[str, Any], say: Words) -> str:
    """Why COMPACT+FV and IPM place a feature where they do. `row` is from the rankings."""
    return say(_reason_for_ranks(row))


def _reason_for_ranks(row: Mapping[str, Any]) -> str:
    if pd.isna(row["annotated"]):
        reason = "[ Genes with many terms are mostly the well-studied ones.|]" * (row["term"] == TOTAL)
        return f"This feature is a number, not a yes or no, so it has an IPM but no precision.{reason}"
    if not row["ipm"] > 0:
        return "No tree asked about this term when it classified a gene of this class."
    share = row["ipm_annotated"] / row["ipm"]
    split = (
        f"{share:.0%} of its IPM is from [annotated genes|rows with it], "
        f"{1 - share:.0%} from genes [not annotated|without]."
    )
    if pd.isna(row["rank"]):
        return f"No rule with it predicted this class for an unseen gene. {split}"
    if row["ipm_rank"] > 3 * row["rank"] + 2:
        return f"IPM ranks it lower, as the trees seldom ask about it. {split}"
    if row["rank"] > 3 * row["ipm_rank"] + 2:
        return f"IPM ranks it higher, as the trees often ask about it. {split}"
    return f"The two measures roughly agree on it. {split}"


def describe_settling(analysis: Analysis, label: str) -> str:
    """How far a class's ranking can be trusted to come out the same again."""
    settled = analysis.trained.settled[label]
    shared = ", and ".join(f"{s.shared} of their top {count(s.top, 'term')} by {s.measure}" for s in settled)
    advice = "" if settled[0].is_steady else " More trees would make it steadier."
    return analysis.dataset.words(
        f"Would another run agree? Ranked apart, the two halves of the forest share {shared}.{advice}"
    )


def describe_discoveries(analysis: Analysis, label: str) -> tuple[int | None, str]:
    """How many features pass `Analysis.test` for a class (None if it has not run), and that in words."""
    say = analysis.dataset.words
    if analysis.test is None and analysis.tests:
        others = " and ".join(test.meta["label"] for test in analysis.tests.values())
        usual = METHODS[analysis.prepared.default_test].label
        return None, say(
            f"These terms were tested by {others}: see Significance. The ranking shows an FDR only from the test "
            f"recommended for these data ({usual}), which has not run."
        )
    if analysis.test is None:
        return None, say("These terms have not been tested against chance.")
    rankings, by_decoys = (
        analysis.rankings[analysis.rankings["class"] == label],
        analysis.test.meta["method"] == "decoy",
    )
    passing, noun = rankings[rankings["fdr"] <= FDR_LEVEL], say("term") if by_decoys else "feature"
    method = "the decoy test" if by_decoys else analysis.test.meta["label"]
    test = f"{method} at a false discovery rate of {FDR_LEVEL:.0%}"
    if passing.empty:
        return 0, f"No {noun} passes {test}{' for this class' * by_decoys}, so treat this ranking as a hint."
    text = f"{count(len(passing), noun)} {'passes' if len(passing) == 1 else 'pass'} {test}."
    if by_decoys and not (passing["rank"] <= 10).any():
        text += " The ten best by score do not: they are leads, and those that pass are findings."
    return len(passing), text
