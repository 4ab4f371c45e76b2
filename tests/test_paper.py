"""With the default settings, the paper's data gives the paper's terms, and gives them again with another seed."""

import pytest

from goforest.analysis import Analysis, train
from goforest.data import load_example
from goforest.forest.settings import ForestSettings
from scripts.paper_tables import TABLE_2, TABLE_3


@pytest.fixture(scope="module")
def seeds(shared):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GOFOREST_DATA", str(shared / "paper"))
        dataset = load_example("paper")
    return [train(Analysis.of(dataset, ForestSettings(seed=seed))).rankings for seed in (0, 1)]


def top(rankings, label, rank, n):
    return set(rankings.loc[(rankings["class"] == label) & (rankings[rank] <= n), "term"])


def test_table_2(seeds):
    assert len(top(seeds[0], "O", "rank", 18) & set(TABLE_2["O"])) >= 13


@pytest.mark.parametrize("label", "OUN")
def test_table_3(seeds, label):
    assert len(top(seeds[0], label, "ipm_rank", 16) & set(TABLE_3[label])) >= 13


def test_two_seeds_agree(seeds):
    assert len(top(seeds[0], "O", "rank", 18) & top(seeds[1], "O", "rank", 18)) >= 15
