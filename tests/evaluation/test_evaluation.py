"""Cross-validation: its figures against scikit-learn's, and that nothing leaks."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as some
from scipy import sparse
from scipy.special import ndtri
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import goforest
from goforest import ForestClassifier, InputError
from goforest.evaluation import cross_validation as evaluation
from goforest.evaluation import folds
from goforest.evaluation.auroc import auroc, placements
from goforest.evaluation.baseline import count_score
from goforest.evaluation.cross_validation import cross_validate
from goforest.evaluation.curves import GRID, precision_curve, roc_curve
from goforest.evaluation.protocol import Protocol, mtry_grid
from goforest.evaluation.skill import SHARED_TRAINING, out_of_bag_skill, skill_of
from goforest.forest.criteria.impurity import grow_class_trees
from goforest.forest.matrix import pack
from goforest.forest.settings import ForestSettings
from goforest.forest.voting import sum_votes, to_probabilities
from goforest.prediction.regression import BALANCE, design_matrix
from tests.support.literal import random_data


def data(seed=0, n_rows=150):
    X, y = random_data(seed, n_rows=n_rows, n_terms=16, n_numeric=0)
    return sparse.csr_array(X), y


def assert_same(first, second):
    assert first.meta == second.meta
    for name, table in first.tables.items():
        pd.testing.assert_frame_equal(table, second.tables[name], check_exact=True)


@given(some.integers(0, 999), some.integers(0, 2))
def test_areas_and_curves_equal_scikit_learns(seed, digits):
    random = np.random.default_rng(seed)
    positive = np.arange(200) < 5 + seed % 150
    score = (random.normal(size=200) + positive).round(digits)
    area = metrics.roc_auc_score(positive, score)
    placed = placements(score, positive)
    assert [auroc(score, positive), placed[positive].mean(), placed[~positive].mean()] == pytest.approx(
        [area] * 3
    )
    assert np.trapezoid(roc_curve(score, positive), GRID) == pytest.approx(area, abs=0.005)
    curve, average = precision_curve(score, positive)
    assert average == pytest.approx(metrics.average_precision_score(positive, score))
    precision, recall, _ = metrics.precision_recall_curve(positive, score)
    np.testing.assert_allclose(curve[1:], [precision[recall >= x - 1e-12][-1] for x in GRID[1:]])


def test_the_paired_test_has_the_variance_of_a_bootstrap():
    random = np.random.default_rng(0)
    positive = np.arange(600) < 200
    count = random.normal(size=600) + 0.5 * positive
    forest = count + random.normal(size=600) * 0.5 + 0.2 * positive
    draws = np.hstack([random.integers(200, size=(1500, 200)), random.integers(200, 600, size=(1500, 400))])
    leads = [auroc(forest[rows], positive) - auroc(count[rows], positive) for rows in draws]
    skill = skill_of(placements(forest, positive), placements(count, positive), positive)
    z = (skill.auroc - skill.auroc_count) / (np.std(leads) * SHARED_TRAINING**0.5)
    assert -ndtri(skill.p_count) == pytest.approx(z, rel=0.06)


def test_forests_on_noise_are_seldom_said_to_beat_chance():
    random = np.random.default_rng(0)
    matrix, z = pack(random.random((300, 60)) < 0.1), []
    for seed in range(150):
        y = (random.permutation(300) < 60).astype(int)
        votes = sum_votes(
            grow_class_trees(matrix, y, ForestSettings(150, seed=seed)), matrix, out_of_bag=True
        )
        z.append(-ndtri(out_of_bag_skill(to_probabilities(votes)[:, 1], y == 1, None).p_chance))
    assert 0.8 < np.std(z) < 1.15
    assert np.mean(np.array(z) > 1.96) <= 0.04


@pytest.mark.parametrize(
    "in_class", [lambda n: n > 70, lambda n: n < 20, lambda n: abs(n - 50) < 15, lambda n: abs(n - 50) > 20]
)
def test_the_count_baseline_learns_where_a_class_lies(in_class):
    counts = np.random.default_rng(0).integers(100, size=1000)
    assert auroc(count_score(counts, in_class(counts)), in_class(counts)) > 0.99


def test_the_count_baseline_learns_from_the_training_rows_alone():
    counts, train = np.arange(100), np.arange(100) % 5 == 0
    positive = (counts < 50) == train
    assert auroc(count_score(counts, positive, train)[~train], positive[~train]) == 0


def test_the_tables_equal_a_literal_cross_validation():
    X, y = data()
    result = goforest.evaluate(ForestClassifier(130, random_state=3), X, y, folds=4, repeats=2)
    areas = []
    for repeat, fold in product(range(2), range(4)):
        test = folds.deal_folds(y, 4, 3, repeat) == fold
        assert np.abs(np.bincount(y[test]) - np.bincount(y) / 4).max() < 1
        forest = ForestClassifier(130, random_state=folds._seed_for(3, 2, repeat, fold)).fit(
            X[~test], y[~test]
        )
        scores = forest.predict_proba(X[test]).round(9)
        areas.append(metrics.roc_auc_score(y[test], scores, multi_class="ovr", average=None))
    areas = np.column_stack([areas, np.average(areas, axis=1, weights=np.bincount(y))])
    by_fold = result.tables["folds"].query("model == 'forest'")
    np.testing.assert_allclose(by_fold["auroc"], areas.ravel(), atol=2e-3)
    table = result.written()
    assert table["class"].tolist() == ["0", "1", "2", "all"]
    np.testing.assert_allclose(table["auroc"], areas.mean(axis=0), atol=1e-3)
    assert table["auroc_count"].notna().all()


def test_the_regression_is_scikit_learns_on_the_forests_folds_and_the_blend_keeps_up():
    X, y = data(n_rows=300)
    y = (y == np.bincount(y).argmin()).astype(int)
    table = goforest.evaluate(ForestClassifier(100, random_state=0), X, y, folds=4).tables["performance"]
    lift = ((y == 0).sum() / y.sum()) ** BALANCE
    scores = cross_val_predict(
        LogisticRegression(class_weight={0: 1 / lift, 1: lift}),
        design_matrix(X, X.sum(axis=1)),
        y,
        cv=PredefinedSplit(folds.deal_folds(y, 4, 0, 0)),
        method="decision_function",
    )
    row = table.iloc[1]
    assert row["average_precision_regression"] == pytest.approx(
        metrics.average_precision_score(y, scores), abs=0.01
    )
    assert row["auroc_prediction"] > max(row["auroc"], row["auroc_regression"], 0.7) - 0.02


def test_tuning_scores_smaller_forests_as_prefixes_and_never_sees_the_test_fold():
    X, y = data()
    study = folds.Study(X, y, ForestSettings(), folds.deal_folds(y, 3, 0, 0)[None])
    grid = folds.score_grid(study, folds.InnerFold(0, 1, 2))
    rows = np.flatnonzero(study.fold_of[0] != 1)
    inner = folds.deal_folds(y[rows], 5, 0, 0, 1) == 2
    for (i, mtry), (j, trees) in product(enumerate([2, 4, 8]), enumerate([100, 200, 300])):
        forest = ForestClassifier(trees, max_features=mtry, random_state=folds._seed_for(0, 1, 0, 1, 2, mtry))
        scores = forest.fit(X[rows[~inner]], y[rows[~inner]]).predict_proba(X[rows[inner]])
        expected = metrics.roc_auc_score(y[rows[inner]], scores, multi_class="ovr", average="weighted")
        assert grid[i, j] == pytest.approx(expected, abs=5e-3)
    spoilt = study._replace(codes=np.where(study.fold_of[0] == 1, (y + 1) % 3, y))
    np.testing.assert_array_equal(grid, folds.score_grid(spoilt, folds.InnerFold(0, 1, 2)))
    outer = folds.OuterFold(0, 1, 4, 50)
    np.testing.assert_array_equal(folds.predict_fold(study, outer), folds.predict_fold(spoilt, outer))


def test_each_fold_is_tested_with_the_pair_that_won_within_it(monkeypatch):
    tested = []

    def score_grid(_, task):
        return (np.arange(9) == [7, 2, 7][task.fold]).reshape(3, 3) * 1.0

    def predict_fold(study, task):
        tested.append(task)
        return folds.predict_fold(study, task)

    monkeypatch.setattr(evaluation, "score_grid", score_grid)
    monkeypatch.setattr(evaluation, "predict_fold", predict_fold)
    result = cross_validate(*data(), ForestSettings(), Protocol(3, tune=True))
    assert sorted(tested) == [(0, 0, 8, 200), (0, 1, 2, 300), (0, 2, 8, 200)]
    assert result.meta["best"] == {"mtry": 8, "trees": 200}
    assert (result.best_settings, result.protocol) == (ForestSettings(200, 8), Protocol(3, tune=True))
    assert result.tables["tuning"]["chosen"].tolist() == [0, 0, 1, 0, 0, 0, 0, 2, 0]
    assert mtry_grid(7490) == [43, 86, 173]


def test_shuffled_labels_score_a_half_through_the_tuned_protocol():
    X, y = data(n_rows=240)
    shuffles = [np.random.default_rng(seed).permutation(y) for seed in range(6)]
    real, *shuffled = (
        cross_validate(X, labels, ForestSettings(), Protocol(3, tune=True))
        .tables["performance"]["auroc"]
        .iloc[-1]
        for labels in (y, *shuffles)
    )
    assert real > 0.7
    assert np.mean(shuffled) == pytest.approx(0.5, abs=0.035)


def test_comparing_gives_what_two_evaluations_give_on_any_number_of_threads():
    X, y = data()
    both, alone = (
        goforest.evaluate(ForestClassifier(50, undersample=on, random_state=0, n_jobs=jobs), X, y, compare=on)
        for on, jobs in ((True, 1), (False, 3))
    )
    assert both.written()["auroc_not_undersampled"].equals(alone.written()["auroc"])
    assert not both.written()["auroc"].equals(alone.written()["auroc"])


def test_an_interrupted_run_resumes_and_ends_as_an_unbroken_one(tmp_path):
    request, totals = (*data(), ForestSettings(), Protocol(3, tune=True)), {}

    def stop(stage, done, total):
        if done == 9:
            raise InterruptedError

    def note(stage, done, total):
        totals[stage] = total

    with pytest.raises(InterruptedError):
        cross_validate(*request, checkpoints=tmp_path, report=stop)
    next(tmp_path.glob("*/*.npy")).write_bytes(b"\x93NUMPY")
    other_labels = (request[0], request[1][::-1], *request[2:])
    cross_validate(*other_labels, checkpoints=tmp_path, report=note)
    assert totals["Tuning"] == 15
    resumed = cross_validate(*request, checkpoints=tmp_path, report=note)
    assert totals["Tuning (resumed with 8 of 15 done)"] == 7
    assert_same(resumed, cross_validate(*request))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("sizes", "options", "message"),
    [
        ([30, 8], {}, "Class 1 has 8 members, too few for 10 folds. Use at most 8"),
        ([30, 5], {"folds": 5, "tune": True}, "too few for tuning"),
        ([30], {}, "at least two classes"),
        ([30, 30], {"folds": 1}, "folds must be a whole number from 2"),
        ([30, 30], {"repeats": 101}, "repeats must be a whole number from 1 to 100"),
    ],
)
def test_refusals_name_the_cause(sizes, options, message):
    with pytest.raises(InputError, match=message):
        goforest.evaluate(
            ForestClassifier(), np.eye(sum(sizes)), np.repeat(range(len(sizes)), sizes), **options
        )


def test_the_smallest_classes_that_are_allowed_and_one_named_all():
    X, y = np.random.default_rng(0).random((8, 1)), np.repeat(["all", "rest"], [2, 6])
    table = goforest.evaluate(ForestClassifier(20), X, y, folds=2).written()
    assert table["class"].tolist() == ["all", "rest", "all classes"]
    assert table["auroc"].notna().all()
    assert table["auroc_count"].isna().all()


def test_an_interval_is_not_narrow_just_because_a_few_genes_score_alike():
    positive = np.arange(5000) < 37
    skill = out_of_bag_skill((np.arange(5000) < 4400).astype(float), positive, None)
    assert skill.p_chance > 0.025
    assert skill.auroc_low < 0.5 < skill.auroc


def test_the_column_that_counts_terms_is_the_baseline_and_a_measurement_is_not():
    random = np.random.default_rng(0)
    terms = random.random((200, 120)) < random.uniform(0.02, 0.3, (200, 1))
    total = terms.sum(axis=1) + random.integers(0, 3, 200)
    y = total + random.normal(0, 3, 200) > np.median(total)

    def baseline(column, **given):
        X = np.column_stack([terms, column])
        result = goforest.evaluate(ForestClassifier(5, random_state=0), X, y, folds=2, **given)
        return result.tables["performance"]["auroc_count"].tolist()

    assert baseline(total) == baseline(total, counts=total)
    assert min(baseline(total)) > 0.9
    assert np.isnan(baseline(random.normal(size=200))).all()
