"""Repeated, stratified and optionally tuned cross-validation (Fabris et al. 2018, section 4.1)."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import asdict, replace
from functools import partial
from itertools import islice, product
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_X_y
from sklearn.utils.multiclass import check_classification_targets

from goforest.data.dataset import MANY_TERMS
from goforest.errors import InputError
from goforest.evaluation.baseline import count_score
from goforest.evaluation.checkpoint import Checkpoint
from goforest.evaluation.folds import InnerFold, OuterFold, Study, deal_folds, predict_fold, score_grid
from goforest.evaluation.protocol import INNER_FOLDS, TUNED_TREES, Protocol, mtry_grid, sampling_name
from goforest.evaluation.scorecard import ALL, Scorecard, performance_table
from goforest.forest.classifier import ForestClassifier
from goforest.forest.settings import ForestSettings
from goforest.result import Reporter, Result, silent


def evaluate(
    forest: ForestClassifier,
    X: Any,
    y: Any,
    *,
    folds: int = 10,
    repeats: int = 1,
    tune: bool = False,
    compare: bool = False,
    counts: Any = None,
    checkpoints: str | PathLike[str] | None = None,
) -> Result:
    """Cross-validate forests with the parameters of `forest`, as in doi:10.1093/bioinformatics/bty087.

    Parameters
    ----------
    forest : a ForestClassifier, which need not be fitted and is left as it is
    X, y : an array, sparse matrix or DataFrame of shape (n_rows, n_features), and each row's class
    tune : choose mtry and the number of trees within each training set, by an inner 5-fold cross-validation
    compare : also evaluate the forest with `undersample` switched the other way
    counts : each row's number of annotations, for the baseline; by default the column of a GO dataset that
        counts them, or the row sum if X is all 0 and 1
    checkpoints : a folder that keeps finished forests' answers until the run ends, so that a second call resumes

    Returns
    -------
    A Result. `meta["best"]` has the mtry and trees that tuning chose most often. In its tables, the class "" stands
    for the mean over classes, weighted by their sizes:

    performance : a row for each class, with the AUROC and average precision of the forest and of both baselines
    folds : the AUROC of each class, model, repeat and fold; the models are forest, count and other (`compare`)
    curves : the mean ROC and precision-recall curves of each class and model
    tuning : for each model, mtry and number of trees, the mean inner AUROC and how often it was chosen
    """
    if not isinstance(forest, ForestClassifier):
        raise TypeError(f"forest must be a ForestClassifier, not {type(forest).__name__}.")
    X, y = check_X_y(X, y, accept_sparse="csr", dtype=np.float32)
    check_classification_targets(y)
    X = sparse.csr_array(X)
    if counts is None:
        counts = _annotation_counts(X)
    if counts is not None:
        counts = check_X_y(np.reshape(counts, (-1, 1)), y)[0].ravel()
    return cross_validate(
        X,
        y,
        forest._settings(),
        Protocol(folds, repeats, tune, compare),
        counts=counts,
        checkpoints=Path(checkpoints) if checkpoints else None,
        n_jobs=forest.n_jobs,
    )


def _annotation_counts(X: sparse.csr_array) -> np.ndarray | None:
    """Each row's number of terms: the column that counts them, else the 1s. None for a table of measurements."""
    numeric = np.unique(X.indices[~np.isin(X.data, (0, 1))])
    if len(numeric) != 1:
        return None if len(numeric) else X.sum(axis=1)
    total = X[:, numeric].toarray().ravel()
    ones = X.sum(axis=1) - total
    return total if X.shape[1] >= MANY_TERMS and (total >= ones).all() else None


def check_request(y: np.ndarray, n_features: int, settings: ForestSettings, protocol: Protocol) -> None:
    """Refuse what cannot be cross-validated."""
    classes, sizes = np.unique(y, return_counts=True)
    if len(classes) < 2:
        raise InputError(f"All genes are of class {classes[0]}. An evaluation needs at least two classes.")
    protocol.check_class(classes[sizes.argmin()], int(sizes.min()))
    settings.mtry_for(n_features)


def cross_validate(
    X: sparse.csr_array,
    y: np.ndarray,
    settings: ForestSettings,
    protocol: Protocol,
    *,
    counts: np.ndarray | None = None,
    checkpoints: Path | None = None,
    n_jobs: int | None = -1,
    report: Reporter = silent,
) -> Result:
    """`evaluate`, from settings and checked data."""
    check_request(y, X.shape[1], settings, protocol)
    classes, codes = np.unique(y, return_inverse=True)
    classes = classes.astype(str)
    fold_of = np.array([deal_folds(codes, protocol.folds, settings.seed, r) for r in range(protocol.repeats)])
    checkpoint = Checkpoint(
        checkpoints, (X.indptr, X.indices, X.data, X.shape, codes, settings, protocol.folds)
    )
    cards, tunings = {}, []
    for model, undersample in zip(
        ("forest", "other"), protocol.samplings(settings.undersample), strict=False
    ):
        study = Study(X, codes, replace(settings, undersample=undersample), fold_of)
        run = partial(checkpoint.run, shared=study, n_jobs=n_jobs, report=report)
        tasks = [
            OuterFold(repeat, fold, settings.mtry_for(X.shape[1]), settings.trees)
            for repeat, fold in product(range(protocol.repeats), range(protocol.folds))
        ]
        ending = f" {sampling_name(undersample)}" if protocol.compare else ""
        if protocol.tune:
            tasks, tuning = _tune(
                partial(run, name=f"{model}-grid", stage=f"Tuning{ending}"), tasks, X.shape[1]
            )
            tunings.append(tuning.assign(model=model))
        cards[model] = Scorecard(model, codes, classes)
        with closing(
            run(predict_fold, tasks=tasks, name=model, stage=f"Testing on held-out genes{ending}")
        ) as answers:
            for folds in fold_of:
                cards[model].add_repeat(_in_row_order(islice(answers, protocol.folds), folds), folds)
            next(answers, None)
    if counts is not None:
        cards["count"] = _count_card(counts, codes, classes, fold_of, report)
    checkpoint.discard()
    return _result(cards, tunings, settings, protocol)


def _tune(
    run: Callable[..., Iterator[np.ndarray]], tasks: list[OuterFold], n_features: int
) -> tuple[list[OuterFold], pd.DataFrame]:
    """Give each fold the pair that does best within its training set; of equals, the cheapest."""
    inner = [InnerFold(task.repeat, task.fold, k) for task in tasks for k in range(INNER_FOLDS)]
    pairs = list(product(mtry_grid(n_features), TUNED_TREES))
    areas = np.reshape(list(run(score_grid, tasks=inner)), (len(tasks), INNER_FOLDS, len(pairs))).mean(axis=1)
    best = areas.argmax(axis=1)
    tuning = pd.DataFrame(pairs, columns=["mtry", "trees"])
    return (
        [OuterFold(task.repeat, task.fold, *pairs[k]) for task, k in zip(tasks, best, strict=True)],
        tuning.assign(auroc=areas.mean(axis=0), chosen=np.bincount(best, minlength=len(pairs))),
    )


def _in_row_order(by_fold: Iterator[np.ndarray], fold_of: np.ndarray) -> np.ndarray:
    return np.concatenate(list(by_fold))[np.argsort(fold_of, kind="stable").argsort()]


def _count_card(
    counts: np.ndarray, codes: np.ndarray, classes: np.ndarray, fold_of: np.ndarray, report: Reporter
) -> Scorecard:
    card = Scorecard("count", codes, classes)
    for repeat, folds in enumerate(fold_of):
        scores = np.empty((len(codes), len(classes)))
        for fold, c in product(range(folds.max() + 1), range(len(classes))):
            scores[folds == fold, c] = count_score(counts, codes == c, folds != fold)[folds == fold]
        card.add_repeat(scores, folds)
        report("Scoring the annotation count alone", repeat + 1, len(fold_of))
    return card


def _result(
    cards: dict[str, Scorecard], tunings: list[pd.DataFrame], settings: ForestSettings, protocol: Protocol
) -> Result:
    performance = performance_table(cards["forest"], cards.get("count"))
    if protocol.compare:
        performance["auroc_other"] = cards["other"].areas().mean(axis=(0, 1))
    tables = {
        "performance": performance,
        "folds": pd.concat([card.folds() for card in cards.values()], ignore_index=True),
        "curves": pd.concat([card.curves() for card in cards.values()], ignore_index=True),
    }
    meta = {"settings": asdict(settings), "protocol": asdict(protocol)}
    if tunings:
        tables["tuning"] = pd.concat(tunings, ignore_index=True)
        best = tunings[0].sort_values(["chosen", "auroc"], ascending=False).iloc[0]
        meta["best"] = {"mtry": int(best["mtry"]), "trees": int(best["trees"])}
    return Result(meta, tables)


def written_performance(result: Result, name: str = "performance") -> pd.DataFrame:
    """The table "performance" or "folds" as it is written and downloaded."""
    table = result.tables[name]
    overall = "all"
    while overall in set(table["class"]):
        overall += " classes"
    other = "auroc_not_undersampled" if result.meta["settings"]["undersample"] else "auroc_undersampled"
    return table.replace({"class": {ALL: overall}}).rename(columns={"auroc_other": other})
