"""An analysis of several comparisons."""

import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from goforest import InputError
from goforest.analysis import Analysis, load_analysis, save_analysis, train
from goforest.forest.settings import ForestSettings
from goforest.result import Result
from tests.support.samples import go_dataset, grouped_dataset

SETTINGS = ForestSettings(20)


def test_each_group_has_the_forest_and_findings_that_it_would_have_alone():
    dataset = grouped_dataset()
    together = train(Analysis.of(dataset, SETTINGS))
    assert list(together.groups) == ["liver", "lung", "skin"]
    for name, group in dataset.groups.items():
        alone = train(Analysis.of(replace(group, groups={}), SETTINGS))
        pd.testing.assert_frame_equal(together.of_group(name).rankings_table(), alone.rankings_table())
    assert together.of_group("lung").matrix is together.matrix
    assert together.of_group("skin").matrix is not together.matrix


def test_a_change_to_one_group_leaves_the_others_and_their_order():
    changed = (
        Analysis.of(grouped_dataset())
        .of_group("lung")
        .with_result("x", Result({}, {}))
        .with_group_name("Lung")
    )
    assert {name: list(group.results) for name, group in changed.of_group("skin").groups.items()} == {
        "liver": [],
        "Lung": ["x"],
        "skin": [],
    }
    assert set(changed.findings.table()["group"]) == {"Lung"}
    assert {group.dataset.name for group in changed.with_name("New").groups.values()} == {"New"}
    with pytest.raises(InputError, match="Another group"):
        changed.with_group_name("skin")
    with pytest.raises(InputError, match="no group lung"):
        changed.of_group("lung")


def test_one_file_holds_every_group_and_a_shared_matrix_once(tmp_path):
    result = Result({"a": 1}, {"t": pd.DataFrame({"x": [1]})})
    lung = Analysis.of(grouped_dataset(), SETTINGS).of_group("lung")
    analysis = lung.with_model(train(lung.alone).model).with_result("forest", result)
    save_analysis(analysis, path := tmp_path / "a.goforest")
    opened = load_analysis(path)
    assert [(name, group.n_trees) for name, group in opened.groups.items()] == [
        ("liver", 0),
        ("lung", 20),
        ("skin", 0),
    ]
    pd.testing.assert_frame_equal(opened.of_group("lung").rankings_table(), analysis.rankings_table())
    assert opened.of_group("lung").results["forest"].tables["t"]["x"].tolist() == [1]
    for name, group in analysis.groups.items():
        assert np.array_equal(opened.groups[name].dataset.y, group.dataset.y)
        assert (opened.groups[name].dataset.X != group.dataset.X).nnz == 0
    assert sum(name.endswith("entries.parquet") for name in zipfile.ZipFile(path).namelist()) == 2
    assert opened.of_group("lung").matrix is opened.matrix


def test_many_groups_have_smaller_forests_by_default():
    assert Analysis.of(go_dataset()).settings.trees == 9000
    assert Analysis.of(grouped_dataset()).settings.trees == 6000
