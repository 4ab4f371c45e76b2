"""The variance, log-rank and maxstat rules against literal formulas, and against figures from ranger 0.14.1."""

import functools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from goforest.errors import InputError
from goforest.forest._kernels.bits import unpack_rows
from goforest.forest.growing import grow_batches, grow_trees
from goforest.forest.matrix import pack
from goforest.forest.outcomes import split_rule_for, survival_times
from goforest.forest.settings import ForestSettings
from tests.support.literal import bag_of, nested_trees, random_data


def squares(y):
    return ((y - y.mean()) ** 2).sum()


def log_rank(y, yes):
    excess = variance = 0
    for time in np.unique(y["time"][y["event"]]):
        at_risk, events = y["time"] >= time, (y["time"] == time) & y["event"]
        n, d, share = at_risk.sum(), events.sum(), (at_risk & yes).sum() / at_risk.sum()
        if n > 1:
            excess += (events & yes).sum() - share * d
            variance += share * (1 - share) * d * (n - d) / (n - 1)
    return abs(excess) / math.sqrt(variance) if variance > 0 else 0


def rank_scores(y):
    if not y.dtype.names:
        return stats.rankdata(y)
    earlier = y["time"][None, :] <= y["time"][:, None]
    return y["event"] - earlier @ (y["event"] / (len(y) - earlier.sum(axis=1) + 1))


def maxstat(x, y):
    """(p, statistic) of a feature's best cut; None if it has no admissible one."""
    a, n = rank_scores(y), len(y)
    cuts = [(x <= cut) for cut in np.unique(x)[:-1]]
    spread = squares(a) / max(1, n * (n - 1))
    admissible = [low for low in cuts if max(1, int(n * 0.1)) <= low.sum() <= int(n * 0.9)]
    if not admissible or spread < 1e-12:
        return None
    b = max(
        abs((a - a.mean())[low].sum()) / math.sqrt(low.sum() * (~low).sum() * spread) for low in admissible
    )
    m = np.array([low.sum() for low in cuts])
    u = np.sqrt(1 - m[:-1] * (n - m[1:]) / ((n - m[:-1]) * m[1:]))
    p94 = 2 * stats.norm.sf(b) + math.exp(-b * b / 2) / math.pi * max(
        0, (u - (b * b / 4 - 1) * u**3 / 6).sum()
    )
    return min(1, p92(b), p94), b


def p92(b):
    return 1 if b < 1 else stats.norm.pdf(b) * (4 / b + (b - 1 / b) * math.log(81))


def leaf_of(y, rows, times):
    if not y.dtype.names:
        return [y[rows].mean()]
    time, event = y["time"][rows], y["event"][rows]

    def hazard(until):
        return sum(1 / (time >= t).sum() for t in time[event & (time <= until)])

    return [sum(map(hazard, np.unique(y["time"][y["event"]]))), *map(hazard, times)]


def outcome_of(kind, X, seed):
    random = np.random.default_rng(seed)
    signal = (X @ random.normal(size=X.shape[1]) + random.normal(size=len(X))).round(1)
    return signal if kind == "numbers" else survival_times(signal, random.random(len(X)) < 0.7)


@pytest.mark.parametrize(
    ("kind", "criterion"),
    [("numbers", "variance"), ("numbers", "maxstat"), ("survival", "logrank"), ("survival", "maxstat")],
)
@given(seed=st.integers(0, 2**31), min_leaf=st.sampled_from([1, 3]))
def test_every_split_leaf_and_gain_follows_the_formulas(kind, criterion, seed, min_leaf):
    X, _ = random_data(seed, n_rows=40 if criterion == "logrank" else 90, n_terms=3, n_numeric=2)
    y, times = outcome_of(kind, X, seed), np.array([-9, -1, 0, 0.55, 20])
    min_leaf = 1 if criterion == "maxstat" else min_leaf
    settings = ForestSettings(1, 5, False, criterion, min_split=6, min_leaf=min_leaf, seed=seed)
    split_rule = split_rule_for(pack(X), y, settings, **({"times": times} if kind == "survival" else {}))
    [(trees, credit)] = grow_batches(pack(X), split_rule, settings)
    expected = np.zeros(5)

    def gain(rows, yes):
        if min(yes.sum(), (~yes).sum()) < min_leaf:
            return 0
        if criterion == "logrank":
            return log_rank(y[rows], yes)
        return squares(y[rows]) - squares(y[rows][yes]) - squares(y[rows][~yes])

    def check(node, rows):
        if criterion == "maxstat":
            found = [maxstat(column, y[rows]) for column in X[rows].T]
            p = [pair[0] for pair in found if pair]
            splits = bool(p) and stats.false_discovery_control(np.array(p, float)).min() <= 0.5
        else:
            best = max(gain(rows, column > cut) for column in X[rows].T for cut in np.unique(column))
            splits = best > 1e-4
        assert ("feature" in node) == (splits and len(rows) >= 6)
        if "counts" in node:
            assert list(node["counts"]) == pytest.approx(leaf_of(y, rows, times), abs=1e-5)
            return
        yes = X[rows, node["feature"]] > node["threshold"]
        if criterion == "maxstat":
            assert found[node["feature"]][0] == pytest.approx(min(p))
            best = found[node["feature"]][1]
            assert abs(np.corrcoef(yes, rank_scores(y[rows]))[0, 1]) * math.sqrt(
                len(rows) - 1
            ) == pytest.approx(best)
        else:
            assert gain(rows, yes) == pytest.approx(best)
        expected[node["feature"]] += best
        check(node["yes"], rows[yes])
        check(node["no"], rows[~yes])

    check(nested_trees(trees, len(y))[0][0], bag_of(len(y), seed))
    assert credit == pytest.approx(expected)


@functools.cache
def tree_that_draws_every_row(n_rows):
    matrix, settings = pack(np.zeros((n_rows, 1))), ForestSettings(100_000, criterion="variance")
    trees = grow_trees(matrix, split_rule_for(matrix, np.zeros(n_rows), settings), settings)
    return int(np.flatnonzero(~unpack_rows(trees.oob, n_rows).any(axis=1))[0])


def stump(X, y, criterion, **options):
    """One split of exactly these rows, through a table and a tree whose bootstrap they are: (trees, gains)."""
    X, y, number = np.array(X, float).reshape(len(y), -1), np.asarray(y), 0
    if len(y) <= 12:
        number = tree_that_draws_every_row(len(y))
    else:
        _, first, wanted = np.unique(np.column_stack([X, y]), axis=0, return_index=True, return_counts=True)
        copies, rows = np.bincount(bag_of(len(y), 0), minlength=len(y)), np.zeros(len(y), int)
        for row in np.argsort(-copies):
            rows[row] = first[wanted.argmax()]
            wanted[wanted.argmax()] -= copies[row]
        assert not wanted.any()
        X, y = X[rows], y[rows]
    settings = ForestSettings(number + 1, 1.0, False, criterion, max_depth=1)
    [result] = grow_batches(pack(X), split_rule_for(pack(X), y, settings, **options), settings, first=number)
    return result


def assert_p_value(X, y, p):
    """The p-value is the alpha at which splitting stops."""
    assert [len(stump(X, y, "maxstat", alpha=p + d)[0].feature) for d in (-2e-6, 2e-6)] == [0, 1]


def rangers_extra_term(b):
    """What ranger adds to a regression p-value for a cut above the largest value."""
    return math.exp(-b * b / 2) * (7 / 6 - b * b / 24) / math.pi


def test_a_two_by_two_table():
    x, y = [0] * 12 + [1] * 8, np.array([0] * 9 + [1] * 3 + [0] * 2 + [1] * 6)
    assert stump(x, y, "gini")[1] == pytest.approx([2.4])
    assert stump(x, y.astype(float), "variance")[1] == pytest.approx([1.2])
    [b] = stump(x, y, "maxstat")[1]
    assert (b, b * b * 20 / 19, p92(b)) == pytest.approx((2.146173, 4.848485, 0.368756), abs=1e-6)
    assert_p_value(x, y, 0.031859)
    assert_p_value(x, y, 0.062873 - rangers_extra_term(b))


def test_maxstat_on_a_numeric_feature():
    x, y = np.arange(1, 13), [2.1, 1.3, 3.7, 2.9, 1.8, 5.5, 4.9, 7.2, 3.1, 8.4, 6.6, 9.0]
    trees, [b] = stump(x, y, "maxstat")
    assert (b, trees.threshold[0], p92(b)) == pytest.approx((2.679593, 5.5, 0.128013), abs=1e-6)
    assert_p_value(x, y, 0.065519 - rangers_extra_term(b))


def test_survival_statistics():
    x, y = [0] * 5 + [1] * 5, survival_times([1, 2, 2, 4, 7, 3, 5, 6, 8, 9], [1, 1, 1, 0, 1, 1, 0, 1, 1, 0])
    assert stump(x, y, "logrank")[1] == pytest.approx([1.530304])
    assert stump(x, y, "maxstat")[1] == pytest.approx([1.449922])
    scores = [0.9, 0.65, 0.65, -0.4929, -0.0762, 0.5071, -0.4929, 0.2571, -0.5762, -1.5762]
    assert rank_scores(y) == pytest.approx(scores, abs=1e-4)


def test_maxstat_prefers_the_stronger_of_two_strong_features():
    y = np.repeat([0, 1], 100)
    weak, strong = (y ^ (np.arange(200) % 100 < flips) for flips in (27, 5))
    assert stump(weak, y, "maxstat")[1] == pytest.approx([6.489099])
    assert stump(np.column_stack([weak, strong]), y, "maxstat")[1] == pytest.approx([0, 12.696062])


def test_maxstat_still_compares_features_whose_p_values_underflow():
    y = np.arange(6000) % 2
    X = np.column_stack([y ^ (np.arange(6000) < 600), y ^ (np.arange(6000) < 60)])
    settings = ForestSettings(20, 2, criterion="maxstat", max_depth=1)
    assert set(grow_trees(pack(X), split_rule_for(pack(X), y, settings), settings).feature) == {1}


@pytest.mark.parametrize(("keep_drawing", "share_of_stumps"), [(True, 0), (False, 0.9)])
def test_stopping_at_mtry(keep_drawing, share_of_stumps):
    y = np.arange(100) % 2
    matrix, settings = (
        pack(np.column_stack([y, np.zeros((100, 9))])),
        ForestSettings(2000, 1, keep_drawing=keep_drawing),
    )
    trees = grow_trees(matrix, split_rule_for(matrix, y, settings), settings)
    assert np.mean(np.diff(trees.start) == 0) == pytest.approx(share_of_stumps, abs=0.025)


@pytest.mark.parametrize(
    ("y", "criterion", "message"),
    [
        (np.arange(6.0), "gini", "numbers must be variance or maxstat"),
        (np.arange(6) % 2, "logrank", "classes must be"),
        (np.arange(6) % 3, "maxstat", "at most two classes"),
    ],
)
def test_a_rule_that_does_not_suit_the_outcome_is_refused(y, criterion, message):
    with pytest.raises(InputError, match=message):
        split_rule_for(pack(np.eye(6)), y, ForestSettings(criterion=criterion))
