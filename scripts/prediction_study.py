"""Measure the predictions: their accuracy beside scikit-learn's regression, their calibration, and the candidates.

python scripts/prediction_study.py STUDY DATA [--seed S]

DATA is the folder of real files that the tests use, such as ../shared/data.
"""

import argparse
import gzip
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score

from goforest.analysis import Analysis, train
from goforest.analysis.evaluation import run_evaluation
from goforest.analysis.predictions import SHORT_LIST, candidate_rows
from goforest.data import TOTAL, Dataset, load_dataset, load_example
from goforest.evaluation.folds import deal_folds
from goforest.evaluation.protocol import Protocol
from goforest.forest.settings import ForestSettings

TREES, FOLDS, REPEATS = 1000, 5, 3
SHUFFLES, SHUFFLED_TREES = 20, 300
PENALTIES = (0.3, 1, 3)  # scikit-learn's C, whose default is 1
TOP_SHARE, MOST_ANNOTATED = 0.05, 500


def genage(data: Path) -> Dataset:
    return load_dataset(lists={"listed": pd.read_csv(data / "labels/genage_human.csv")["symbol"].tolist()})


def hypoxia(data: Path) -> Dataset:
    with gzip.open(data / "shippable/reference/h.all.v2024.1.Hs.entrez.gmt.gz", "rt") as file:
        genes = next(line.split()[2:] for line in file if line.startswith("HALLMARK_HYPOXIA"))
    return load_dataset(lists={"listed": genes})


def worm(data: Path) -> Dataset:
    return load_dataset(
        labels=data / "labels/genage_models.csv",
        annotations=data / "annotations/worm_wb_2019.gaf.gz",
        where=["organism=Caenorhabditis elegans"],
        outcome="longevity influence",
    )


def datasets(data: Path) -> Iterator[tuple[str, Dataset, list[str]]]:
    """Each with the classes to measure. The last two had no part in choosing the method or its constants."""
    yield "paper", load_example("paper"), ["O", "U"]
    yield "androgen", load_example("androgen"), ["up", "down"]
    yield "worm", worm(data), ["Pro-Longevity"]
    yield "GenAge", genage(data), ["listed"]
    yield "mammary", load_example("mammary"), ["up", "down"]
    yield "airway", load_dataset(labels=data / "labels/human_airway_dex_deseq2.csv.gz"), ["up", "down"]


def accuracy(data: Path, seed: int) -> Iterator[dict[str, object]]:
    """Average precision on held-out genes. All models have the same folds."""
    for name, dataset, labels in datasets(data):
        analysis = Analysis.of(dataset)
        result = run_evaluation(analysis, ForestSettings(TREES, seed=seed), Protocol(FOLDS, REPEATS))
        dealt = [deal_folds(analysis.codes, FOLDS, seed, repeat) for repeat in range(REPEATS)]
        for label in labels:
            row = result.tables["performance"].set_index("class").loc[label]
            forest, shown = row["average_precision"], row["average_precision_prediction"]
            theirs = {C: _scikit_learns(dataset, dataset.y == label, dealt, C) for C in PENALTIES}
            yield {
                "class": f"{name} {label}",
                "forest": forest,
                "scikit-learn": theirs[1],
                "its best C": max(theirs.values()),
                "regression": row["average_precision_regression"],
                "prediction": shown,
                "of the better": shown / max(forest, theirs[1]),
                "of the best": shown / max(forest, *theirs.values()),
                "of the forest": shown / forest,
            }


def _scikit_learns(dataset: Dataset, positive: np.ndarray, dealt: list[np.ndarray], C: float) -> float:
    terms = TfidfTransformer().fit_transform(dataset.X[:, (dataset.features["term"] != TOTAL).to_numpy()])
    X = sparse.hstack([terms, np.log1p(dataset.annotation_counts())[:, None]], format="csr", dtype=float)
    # liblinear penalises the intercept, which the scaling all but undoes.
    model, areas = LogisticRegression(C=C, solver="liblinear", intercept_scaling=10, tol=1e-3), []
    for fold_of in dealt:
        scores = np.empty(len(positive))
        for test in fold_of == np.arange(FOLDS)[:, None]:
            scores[test] = model.fit(X[~test], positive[~test]).decision_function(X[test])
        areas.append(average_precision_score(positive, scores))
    return float(np.mean(areas))


def calibration(data: Path, seed: int) -> Iterator[dict[str, object]]:
    """The mean of what predictions.tsv gives the likeliest genes, and their share that is in the class."""
    for name, dataset, labels in datasets(data):
        analysis = _trained(dataset, seed)
        for label in labels:
            code = analysis.prepared.code_of(label)
            probability = analysis.predictions.probabilities[:, code]
            top = np.argsort(-probability)[: round(TOP_SHARE * len(probability))]
            observed = np.mean(dataset.y[top] == label)
            yield {
                "class": f"{name} {label}",
                "genes": len(top),
                "votes": np.sort(analysis.trained.probabilities[:, code])[-len(top) :].mean(),
                "predicted": probability[top].mean(),
                "observed": observed,
                "ratio": probability[top].mean() / observed,
            }


def shuffled(data: Path, seed: int) -> Iterator[dict[str, object]]:
    """The AUROC of predictions.tsv when the labels mean nothing."""
    random = np.random.default_rng(seed)
    for name, dataset, label in (("GenAge", genage(data), "listed"), ("worm", worm(data), "Pro-Longevity")):
        areas, listed = [], []
        for _ in range(SHUFFLES):
            noise = replace(dataset, y=random.permutation(dataset.y))
            analysis = train(Analysis.of(noise, ForestSettings(SHUFFLED_TREES, seed=seed)))
            probability = analysis.predictions.probabilities[:, analysis.prepared.code_of(label)]
            areas.append(roc_auc_score(analysis.dataset.y == label, probability))
            listed.append(len(candidate_rows(analysis, label)))
        error = np.std(areas, ddof=1) / np.sqrt(SHUFFLES)
        yield {
            "data": name,
            "AUROC": np.mean(areas),
            "error": error,
            "with candidates": np.count_nonzero(listed),
        }


def candidates(data: Path, seed: int) -> Iterator[dict[str, object]]:
    """Each fifth of a list is given to the background in turn. How many of its genes return as candidates?"""
    for name, dataset in (("GenAge", genage(data)), ("hypoxia", hypoxia(data))):
        listed, by_count = dataset.y == "listed", np.argsort(-dataset.annotation_counts(), kind="stable")
        fold_of, rows = deal_folds(listed, FOLDS, seed, 0), []
        for fold in range(FOLDS):
            hidden = listed & (fold_of == fold)
            analysis = _trained(replace(dataset, y=np.where(hidden, "background", dataset.y)), seed)
            rankings = {
                "default": candidate_rows(analysis, "listed"),
                "probability": candidate_rows(analysis, "listed", beyond_count=False),
                "count": by_count[analysis.dataset.y[by_count] != "listed"][:SHORT_LIST],
            }
            for ranking, top in rankings.items():
                studied = np.isin(top, by_count[:MOST_ANNOTATED]).sum()
                rows.append((ranking, hidden.sum(), hidden[top].sum(), studied))
        table = pd.DataFrame(rows, columns=["ranking", "hidden", "returned", "most annotated"])
        for ranking, own in table.groupby("ranking", sort=False):
            means = own.mean(numeric_only=True).to_dict()
            yield {"list": name, "ranking": ranking, **means, "at worst": own["most annotated"].max()}


def _trained(dataset: Dataset, seed: int) -> Analysis:
    """With the forest that a user gets by default."""
    analysis = Analysis.of(dataset)
    return train(analysis.anew(replace(analysis.settings, seed=seed)))


STUDIES: dict[str, Callable[[Path, int], Iterator[dict[str, object]]]] = {
    study.__name__: study for study in (accuracy, calibration, shuffled, candidates)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=STUDIES)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    print(pd.DataFrame(STUDIES[given.study](given.data, given.seed)).round(3).to_string(index=False))
