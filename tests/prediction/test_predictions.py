"""The regression against scikit-learn's, the blend against a general optimiser, and that no row scores itself."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as some
from scipy import optimize, sparse
from scipy.special import expit, log_expit
from scipy.stats import binomtest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from goforest.evaluation.reliability import reliability
from goforest.prediction import blend
from goforest.prediction.predictions import predict
from goforest.prediction.regression import design_matrix, regression_scores
from goforest.prediction.solver import fit_logistic


def studied_genes(seed, n_rows=400, offset=-1.0):
    """Terms, their counts, and two classes that follow the first five terms."""
    random = np.random.default_rng(seed)
    terms = random.random((n_rows, 40)) < random.uniform(0.03, 0.3, (n_rows, 1))
    codes = random.random(n_rows) < expit(offset + 1.5 * terms[:, :5].sum(axis=1) - 1)
    return sparse.csr_array(terms.astype(np.float32)), terms.sum(axis=1), codes.astype(int)


def noise_votes(codes, seed=0):
    return np.random.default_rng(seed).dirichlet(np.full(codes.max() + 1, 5), len(codes))


@pytest.mark.parametrize(("seed", "offset", "scale"), [(0, 0, 1), (1, -4, 1), (2, 2, 30)])
def test_each_regression_equals_scikit_learns(seed, offset, scale):
    X, counts, codes = studied_genes(seed, offset=offset)
    design, random = design_matrix(X, counts), np.random.default_rng(seed)
    positive = np.array([codes == 1, codes == 0, random.random(len(codes)) < 0.1])
    weights = scale * random.random(positive.shape) * (random.random(positive.shape) < 0.8)
    slopes, intercepts = fit_logistic(design, positive, weights, tolerance=1e-5)
    usual, _ = fit_logistic(design, positive, weights)
    for k in range(len(positive)):
        theirs = LogisticRegression(solver="newton-cholesky", tol=1e-10)
        theirs.fit(design.astype(float), positive[k], weights[k])
        np.testing.assert_allclose(slopes[k], theirs.coef_[0], atol=5e-3)
        assert intercepts[k] == pytest.approx(theirs.intercept_[0], abs=5e-3)
        assert np.corrcoef(design @ usual[k], theirs.decision_function(design))[0, 1] > 0.995


@pytest.mark.parametrize("truth", [(1, 1), (2, -1), (-1, 2), (-1, -1)])
def test_the_blend_is_the_most_probable_within_its_bounds(truth):
    random = np.random.default_rng(0)
    scores = random.normal(size=(2, 2000))
    positive = random.random(2000) < expit(np.dot(truth, scores) - 2)
    target = np.where(positive, (positive.sum() + 1) / (positive.sum() + 2), 1 / ((~positive).sum() + 2))

    def loss(point):
        odds = point[0] + point[1] * blend.Blend(*point).score(*scores)
        prior = (point[1] / blend.SLOPE_SPREAD) ** 2 + ((point[2] - blend.MIX) / blend.MIX_SPREAD) ** 2
        return prior / 2 - target @ log_expit(odds) - (1 - target) @ log_expit(-odds)

    best = optimize.minimize(loss, (0, 1, 0.5), bounds=[(None, None), (blend.LEAST_SLOPE, None), (0, 1)])
    assert blend.fit_blend(*scores, positive) == pytest.approx(tuple(best.x), abs=5e-3)


def test_a_folds_labels_have_no_part_in_its_scores_or_its_calibration():
    X, counts, codes = studied_genes(0)
    design, fold_of, votes = design_matrix(X, counts), np.arange(len(codes)) % 4, noise_votes(codes)
    held_out, spoilt = fold_of == 2, codes.copy()
    spoilt[held_out] = codes[held_out][::-1]
    scores, spoilt_scores = (regression_scores(design, labels, fold_of) for labels in (codes, spoilt))
    np.testing.assert_allclose(scores[held_out], spoilt_scores[held_out], atol=1e-5)
    assert np.abs(scores - spoilt_scores).max() > 0.3
    chances, spoilt_chances = (
        blend.blended_probabilities(votes, scores, y, fold_of) for y in (codes, spoilt)
    )
    np.testing.assert_allclose(chances[held_out], spoilt_chances[held_out], atol=1e-4)
    assert np.abs(chances - spoilt_chances).max() > 0.03


def test_a_rare_class_gets_probabilities_that_come_true():
    X, counts, codes = studied_genes(0, n_rows=8000, offset=-4)
    chances = predict(X, codes, noise_votes(codes), counts, 0).probabilities[:, 1]
    top = np.argsort(-chances)[:400]
    assert codes[top].mean() > 5 * codes.mean()
    assert chances[top].mean() == pytest.approx(codes[top].mean(), rel=0.15)
    assert chances.mean() == pytest.approx(codes.mean(), rel=0.02)


def test_shuffled_labels_score_a_half_and_get_the_classs_share():
    X, counts, codes = studied_genes(0)
    areas, spreads = [], []
    for seed in range(30):
        labels = np.random.default_rng(seed).permutation(codes)
        chances = predict(X, labels, noise_votes(labels, seed), counts, seed).probabilities[:, 1]
        areas.append(roc_auc_score(labels, chances))
        spreads.append(np.abs(chances - labels.mean()).mean())
    assert np.mean(areas) == pytest.approx(0.5, abs=0.025)
    assert np.mean(spreads) < 0.025


def test_the_blend_follows_the_forest_where_no_regression_can_work():
    random = np.random.default_rng(0)
    numbers = random.normal(size=(600, 2))
    codes = (numbers.prod(axis=1) + random.normal(0, 0.3, 600) > 0).astype(int)
    votes = expit(4 * numbers.prod(axis=1)[:, None] * [-1, 1])
    found = predict(sparse.csr_array(numbers), codes, votes, None, 0)
    assert roc_auc_score(codes, found.regression[:, 1]) < 0.6
    assert roc_auc_score(codes, found.probabilities[:, 1]) > roc_auc_score(codes, votes[:, 1]) - 0.02


def test_the_units_of_a_table_do_not_matter():
    numbers = np.random.default_rng(0).normal(size=(50, 3))
    plain, rescaled = (
        design_matrix(sparse.csr_array(values, dtype=np.float32), None).toarray()
        for values in (numbers, numbers * [1e-20, 1e30, 1] + [0, 0, 1000])
    )
    np.testing.assert_allclose(plain, rescaled, atol=1e-3)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(some.lists(some.integers(1, 25), min_size=2, max_size=7), some.integers(0, 99), some.booleans())
def test_any_classes_get_probabilities_that_sum_to_one_and_repeat(sizes, seed, annotated):
    random = np.random.default_rng(seed)
    codes = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    cells = (random.random((len(codes), 6)) < 0.3) * (1 if annotated else [1, 1, 0, 7, 1e9, -1])
    X, votes = sparse.csr_array(cells, dtype=np.float32), noise_votes(codes, seed)
    votes[random.random(len(codes)) < seed / 80] = np.nan
    first, second = (
        predict(X, codes, votes, cells.sum(axis=1) if annotated else None, seed) for _ in range(2)
    )
    assert all(np.isfinite(array).all() for array in first)
    assert first.probabilities.min() >= 0
    np.testing.assert_allclose(first.probabilities.sum(axis=1), 1)
    np.testing.assert_array_equal(first.probabilities, second.probabilities)


def test_bands_cover_every_row_once_and_have_wilsons_interval():
    random = np.random.default_rng(0)
    chances = random.random(1000)
    positive = random.random(1000) < chances
    bands, order = reliability(chances, positive), np.argsort(-chances)
    assert bands["last"].tolist() == [50, 150, 300, 500, 750, 1000]
    for band in bands.itertuples():
        rows = order[band.first - 1 : band.last]
        interval = binomtest(positive[rows].sum(), len(rows)).proportion_ci(method="wilson")
        expected = (chances[rows].mean(), positive[rows].mean(), *interval)
        assert (band.predicted, band.observed, band.low, band.high) == pytest.approx(expected, abs=1e-4)
