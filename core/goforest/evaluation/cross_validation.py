"""Repeated, stratified and optionally tuned cross-validation (Fabris et al. 2018, section 4.1)."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import asdict, replace
from functools import partial
from itertools import islice, product
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils import check_X_y
from sklearn.utils.multiclass import check_classification_targets

from goforest.data.counts import annotation_counts
from goforest.errors import InputError
from goforest.evaluation.baseline import count_score
from goforest.evaluation.checkpoint import Checkpoint
from goforest.evaluation.folds import InnerFold, OuterFold, Study, deal_folds, predict_fold, score_grid
from goforest.evaluation.protocol import INNER_FOLDS, TUNED_TREES, Protocol, mtry_grid, sampling_name
from goforest.evaluation.result import Evaluation
from goforest.evaluation.scorecard import RIVALS, Scorecard, performance_table
from goforest.forest.classifier import ForestClassifier
from goforest.forest.matrix import MatrixLike
from goforest.forest.settings import ForestSettings
from goforest.prediction.blend import blended_probabilities
from goforest.prediction.regression import design_matrix, regression_scores
from goforest.result import Reporter, silent


def evaluate(
    forest: ForestClassifier,
    X: MatrixLike,
    y: ArrayLike,
    *,
    folds: int = 10,
    repeats: int = 1,
    tune: bool = False,
    compare: bool = False,
    counts: ArrayLike | None = None,
    checkpoints: str | PathLike[str] | None = None,
) -> Evaluation:
    """Cross-validate forests with the parameters of `forest`, as in doi:10.1093/bioinformatics/bty087.

    Parameters
    ----------
    forest : ForestClassifier
        It need not be fitted, and is left as it is.
    X : array, sparse matrix or DataFrame of shape (n_rows, n_features)
        The features, without missing values.
    y : array of shape (n_rows,)
        Each row's class.
    folds : int, default=10
        The number of parts, each of which is held out once.
    repeats : int, default=1
        How often the rows are dealt into folds anew.
    tune : bool, default=False
        Choose mtry and the number of trees within each training set, by an inner 5-fold cross-validation.
    compare : bool, default=False
        Also evaluate the forest with `undersample` switched the other way.
    counts : array of shape (n_rows,), optional
        Each row's number of annotations, for the baseline. By default the column of a GO dataset that counts them,
        or the row sum if X is all 0 and 1.
    checkpoints : path, optional
        A folder that keeps finished forests' answers until the run ends, so that a second call resumes.

    Returns
    -------
    Evaluation
        `best_settings` and ``meta["best"]`` have the mtry and trees that tuning chose most often. In its `tables`,
        the class "" stands for the mean over classes, weighted by their sizes:

        - performance: a row for each class, with the AUROC and average precision of each model and of chance
        - folds: the AUROC of each class, model, repeat and fold. The models are forest, other (`compare`), count,
          regression (penalised and logistic) and prediction (the calibrated blend of forest and regression)
        - curves: the mean ROC and precision-recall curves of each class and model
        - tuning: for each model, mtry and number of trees, the mean inner AUROC and how often it was chosen

    Examples
    --------
    >>> X, y = [[1, 0], [1, 1], [0, 1], [0, 0]] * 10, ["up", "up", "rest", "rest"] * 10
    >>> result = evaluate(ForestClassifier(20, random_state=0), X, y, folds=2)
    >>> result.tables["performance"]["auroc"].tolist(), result.protocol.folds
    ([1.0, 1.0, 1.0], 2)
    """
    if not isinstance(forest, ForestClassifier):
        raise TypeError(f"forest must be a ForestClassifier, not {type(forest).__name__}.")
    settings, protocol = forest._settings(), Protocol(folds, repeats, tune, compare)
    rows, labels = check_X_y(X, y, accept_sparse="csr", dtype=np.float32)
    check_classification_targets(labels)
    rows, folder = sparse.csr_array(rows), Path(checkpoints) if checkpoints else None
    counts = annotation_counts(rows) if counts is None else counts
    totals = None if counts is None else check_X_y(np.reshape(counts, (-1, 1)), labels)[0].ravel()
    return cross_validate(
        rows, labels, settings, protocol, counts=totals, checkpoints=folder, n_jobs=forest.n_jobs
    )


def check_request(y: np.ndarray, n_features: int, settings: ForestSettings, protocol: Protocol) -> None:
    """Refuse what cannot be cross-validated."""
    classes, sizes = np.unique(y, return_counts=True)
    if len(classes) < 2:
        raise InputError(f"The only class is {classes[0]}. An evaluation needs at least two classes.")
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
) -> Evaluation:
    """`evaluate`, from settings and checked data."""
    check_request(y, X.shape[1], settings, protocol)
    classes, codes = np.unique(y, return_inverse=True)
    classes = classes.astype(str)
    fold_of = np.array([deal_folds(codes, protocol.folds, settings.seed, r) for r in range(protocol.repeats)])
    identity = X.indptr, X.indices, X.data, X.shape, codes, settings, protocol.folds
    checkpoint, cards, tunings = Checkpoint(checkpoints, identity), {}, []
    design, rivals = design_matrix(X, counts), {model: Scorecard(model, codes, classes) for model in RIVALS}
    for undersample in protocol.samplings(settings.undersample):
        model = "forest" if undersample == settings.undersample else "other"
        study = Study(X, codes, replace(settings, undersample=undersample), fold_of)
        run = partial(checkpoint.run, shared=study, n_jobs=n_jobs, report=report)
        tasks = [
            OuterFold(repeat, fold, settings.mtry_for(X.shape[1]), settings.trees)
            for repeat, fold in product(range(protocol.repeats), range(protocol.folds))
        ]
        ending = f" {sampling_name(undersample)}" if protocol.compare else ""
        if protocol.tune:
            run_tuning = partial(run, name=f"{model}-grid", stage=f"Tuning{ending}")
            tasks, tuning = _tune(run_tuning, tasks, X.shape[1])
            tunings.append(tuning.assign(model=model))
        cards[model] = Scorecard(model, codes, classes)
        answers = run(predict_fold, tasks=tasks, name=model, stage=f"Testing on held-out data{ending}")
        with closing(answers):
            for folds in fold_of:
                votes = _in_row_order(islice(answers, protocol.folds), folds)
                cards[model].add_repeat(votes, folds)
                if model == "forest":
                    regression = regression_scores(design, codes, folds)
                    rivals["regression"].add_repeat(regression, folds)
                    rivals["prediction"].add_repeat(
                        blended_probabilities(votes, regression, codes, folds), folds
                    )
            next(answers, None)
    if counts is not None:
        cards["count"] = _count_card(counts, codes, classes, fold_of, report)
    checkpoint.discard()
    return _result(cards | rivals, tunings, settings, protocol)


def _tune(
    run: Callable[..., Iterator[np.ndarray]], tasks: list[OuterFold], n_features: int
) -> tuple[list[OuterFold], pd.DataFrame]:
    """Give each fold the pair that does best within its training set; of equals, the cheapest."""
    inner = [InnerFold(task.repeat, task.fold, k) for task in tasks for k in range(INNER_FOLDS)]
    pairs = list(product(mtry_grid(n_features), TUNED_TREES))
    areas = np.reshape(list(run(score_grid, tasks=inner)), (len(tasks), INNER_FOLDS, len(pairs))).mean(axis=1)
    best = areas.argmax(axis=1)
    tuning = pd.DataFrame(pairs, columns=["mtry", "trees"])
    tuned = [OuterFold(task.repeat, task.fold, *pairs[k]) for task, k in zip(tasks, best, strict=True)]
    return tuned, tuning.assign(auroc=areas.mean(axis=0), chosen=np.bincount(best, minlength=len(pairs)))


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
        report("Scoring the baseline", repeat + 1, len(fold_of))
    return card


def _result(
    cards: dict[str, Scorecard], tunings: list[pd.DataFrame], settings: ForestSettings, protocol: Protocol
) -> Evaluation:
    performance = performance_table(cards["forest"], cards.get("count"))
    if protocol.compare:
        performance["auroc_other"] = cards["other"].areas().mean(axis=(0, 1))
    for model in RIVALS:
        performance[f"auroc_{model}"] = cards[model].areas().mean(axis=(0, 1))
        performance[f"average_precision_{model}"] = cards[model].average_precision()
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
    return Evaluation(meta, tables)
