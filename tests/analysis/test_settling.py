from dataclasses import replace

import numpy as np
import pytest

from goforest.analysis import Analysis, load_analysis, save_analysis, train
from goforest.analysis.reuse import with_settings
from goforest.analysis.settling import Settling, size_to_settle
from goforest.data import load_dataset
from goforest.forest.settings import ForestSettings


def agreeing(*shared, top=20):
    return [[Settling("score", number, top)] for number in shared]


@pytest.mark.parametrize(
    ("n_trees", "classes", "expected"),
    [
        (0, [], 300),
        (300, agreeing(14, 20), 300),
        (300, agreeing(13, 20), 600),
        (300, agreeing(20, 3), 3000),
        (3000, agreeing(9), 9000),
        (9000, agreeing(0), 9000),
        (300, agreeing(4, top=4), 9000),
        (300, [[Settling("score", 18, 20), Settling("IPM", 3, 20)]], 3000),
        (300, [[Settling("IPM", 18, 20), Settling("score", 0, 2)]], 300),
    ],
)
def test_the_least_settled_class_sets_the_next_size(n_trees, classes, expected):
    assert size_to_settle(n_trees, 9000, classes) == expected


@pytest.fixture(scope="module")
def settled(tmp_path_factory):
    random = np.random.default_rng(0)
    X = random.random((300, 60)) < 0.15
    y = X[:, :20].sum(axis=1) + random.normal(0, 0.5, len(X)) > 3
    path = tmp_path_factory.mktemp("settling") / "table.csv"
    header = ",".join([*(f"f{column}" for column in range(X.shape[1])), "class"])
    np.savetxt(path, np.column_stack([X, y]), "%d", ",", header=header, comments="")
    return train(Analysis.of(load_dataset(matrix=path)))


def test_by_default_a_forest_stops_once_it_is_settled(settled):
    assert settled.n_trees < settled.settings.trees == 9000
    assert not settled.is_provisional
    assert all(measures[0].is_steady for measures in settled.model.settled.values())


def test_it_is_the_forest_that_its_number_of_trees_would_give(settled):
    fixed = train(Analysis.of(settled.dataset, ForestSettings(settled.n_trees)))
    assert fixed.rankings.equals(settled.rankings)


def test_a_named_number_is_grown_in_full(settled):
    settings = replace(settled.settings, trees=settled.n_trees + 50, until_settled=False)
    assert train(with_settings(settled, settings)).n_trees == settled.n_trees + 50


def test_a_saved_forest_is_still_finished(settled, tmp_path):
    save_analysis(settled, tmp_path / "saved.goforest")
    opened = load_analysis(tmp_path / "saved.goforest")
    assert not opened.is_provisional
    assert train(with_settings(opened, settled.settings)).model is opened.model
