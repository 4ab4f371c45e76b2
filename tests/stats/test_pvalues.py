import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from goforest.stats import pvalues


def test_counted_p_values_count_ties_and_are_never_0():
    null = np.array([[0, 1, 0.3], [0, 2, 0.1], [0, 3, 0.2]])
    assert pvalues.counted(np.array([0, 9, 0.1 + 0.2]), null) == pytest.approx([1, 1 / 4, 2 / 4])


def test_pooled_p_values_count_the_null_values_of_the_whole_pool():
    null = np.array([[1, 5, 2], [3, 6, 4]])
    assert pvalues.pooled(np.array([3, 3, 9]), null, np.array([0, 1, 0])) == pytest.approx([3 / 5, 1, 1 / 5])


def test_gaussianised_p_values_interpolate_and_extrapolate():
    null = np.tile([[-2.0], [3], [-1], [0], [1]], 3) * [1, 1, 0]
    assert pvalues.gaussianised(np.array([0.5, 4, 1]), null) == pytest.approx(
        [0.414742, 0.108272, 1 / 6], abs=1e-6
    )


def test_gaussianised_ties_take_their_middle_rank():
    assert pvalues.gaussianised(np.zeros(1), np.array([[0.0], [0], [0], [1]])) == pytest.approx([1 - 2 / 5])


@pytest.mark.parametrize(
    ("family", "law"),
    [("normal", stats.norm(1, 2)), ("log-normal", stats.lognorm(1)), ("gamma", stats.gamma(1.5))],
)
def test_the_family_behind_the_null_values_is_found(family, law):
    null = law.rvs((3000, 8), random_state=0)
    null[:, 0] = 0
    p, found = pvalues.fitted(np.full(8, law.isf(0.02)), null)
    assert found == family
    assert p[0] == 1 / 3001
    assert p[1:] == pytest.approx(0.02, abs=0.006)


def test_null_values_that_no_family_fits_are_counted():
    null = np.random.default_rng(0).normal(0, 0.01, (200, 4)) + np.arange(200)[:, None] % 2 + 1
    p, found = pvalues.fitted(np.full(4, 1.5), null)
    assert (found, list(p)) == ("", [101 / 201] * 4)


def test_janitzas_null_is_the_mirrored_negatives_and_the_zeros():
    observed = np.array([-2, -1, 0, 1, 1.5, 5])
    assert pvalues.mirrored(observed) == pytest.approx(np.array([6, 5, 4, 3, 2, 1]) / 6)


@given(seed=st.integers(0, 2**31), n_draws=st.sampled_from([19, 39, 100]))
def test_sequential_p_values_are_valid_and_keep_the_small_ones(seed, n_draws):
    observed, *null = np.random.default_rng(seed).random((n_draws + 1, 4000))
    full, early = pvalues.counted(observed, np.array(null)), pvalues.sequential(observed, np.array(null))
    assert list(early[full <= 0.1]) == list(full[full <= 0.1])
    assert early[full > 0.1].min() > 0.1
    assert all(np.mean(early <= level) <= level + 0.035 for level in (0.2, 0.5, 0.8))
