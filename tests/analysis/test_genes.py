"""Finding a gene by any of its names, and a class's candidates."""

import functools
from dataclasses import replace

import numpy as np
import pytest

from goforest.analysis import Analysis, load_analysis, save_analysis, train
from goforest.analysis.genes import search_genes
from goforest.analysis.predictions import candidate_rows, candidates, predictions_table, reasons_for
from goforest.data import load_example
from goforest.forest.settings import ForestSettings
from goforest.report.predictions import candidates_parts, describe_candidates
from tests.support.samples import PLANTED, go_dataset, grouped_dataset, trained, tricky_dataset


@pytest.fixture(scope="module")
def reopened(tmp_path_factory):
    path = tmp_path_factory.mktemp("genes") / "androgen.goforest"
    save_analysis(Analysis.of(load_example("androgen")), path)
    return load_analysis(path)


@pytest.mark.parametrize(
    ("text", "symbol"),
    [
        ("HER2", "ERBB2"),
        ("grp78", "HSPA5"),
        ("NKX3.1", "NKX3-1"),
        ("CHOP", "DDIT3"),
        (" klk3 ", "KLK3"),
        ("7157", "TP53"),
        ("ENSG00000141510.17", "TP53"),
    ],
)
def test_a_reopened_analysis_knows_aliases_and_ids(reopened, text, symbol):
    found = search_genes(reopened, text)
    assert reopened.dataset.genes["symbol"].iloc[found.choices].tolist() == [symbol]
    assert found.row == found.choices[0]


def test_a_gene_that_is_absent_or_an_alias_of_several_opens_nothing(reopened):
    symbols = reopened.dataset.genes["symbol"]
    insulin, torn = search_genes(reopened, "INS"), search_genes(reopened, "p38")
    assert (insulin.row, insulin.absent, symbols.iloc[insulin.choices[0]]) == (None, "INS", "INSIG1")
    assert (torn.row, torn.absent) == (None, "")
    assert {"MAPK14", "AHSA1"} <= set(symbols.iloc[torn.choices])


def test_a_part_of_a_name_gives_choices_even_if_there_is_only_one():
    found = [search_genes(trained(), text) for text in ("id12", "gene12", "protein 899", "", "[")]
    assert [each.row for each in found] == [12, 12, None, None, None]
    assert [each.choices.tolist() for each in found] == [[12], [12], [899], [], []]
    assert len(search_genes(trained(), "protein 89").choices) == 11


def test_the_table_has_every_gene_for_every_class_and_is_worked_out_once():
    analysis, table = trained(), predictions_table(trained())
    assert list(table)[:6] == ["group", "gene", "symbol", "label", "class", "probability"]
    wide = table.pivot(index="gene", columns="class", values="probability").loc[
        analysis.dataset.genes["gene"]
    ]
    np.testing.assert_array_equal(wide, analysis.predictions.probabilities)
    listed = table[table["class"] == "up"].dropna().sort_values("candidate")
    assert listed["gene"].tolist() == candidates(analysis, "up")["gene"].tolist()
    assert analysis.with_name("Another").predictions is analysis.predictions


def test_the_first_candidates_are_the_planted_terms_other_genes_and_say_so():
    analysis = trained()
    planted = analysis.prepared.terms.get_loc(PLANTED)
    has_term = analysis.dataset.X[:, [planted]].toarray().ravel() > 0
    missed = np.flatnonzero(has_term & (analysis.dataset.y != "up"))
    rows, found = candidate_rows(analysis, "up"), candidates(analysis, "up")
    assert len(missed) > 3
    assert set(missed) <= set(rows[: len(missed) + 3])
    assert "up" not in set(found["class"])
    assert [planted in own.themes for own in reasons_for(analysis, "up", rows)] == has_term[rows].tolist()
    assert found["themes"][0] == "process 20"
    assert f"about {found['probability'].sum():.0f} of them" in describe_candidates(analysis, "up", found)


def ranked_dataset():
    dataset = go_dataset()
    return replace(dataset, y=np.random.default_rng(0).normal(size=len(dataset.y)) + 3 * (dataset.y == "up"))


@pytest.mark.parametrize(
    ("make", "group", "label", "term"),
    [
        (grouped_dataset, "lung", "up", 29),
        (grouped_dataset, "skin", "up", 19),
        (ranked_dataset, "", "high", 19),
    ],
)
def test_each_group_and_a_ranked_list_have_their_own_predictions(make, group, label, term):
    analysis = trained(make).of_group(group)
    table, has_term = predictions_table(analysis), analysis.dataset.X[:, [term]].toarray().ravel() > 0
    chances = table[table["class"] == label].set_index("gene")["probability"][analysis.dataset.genes["gene"]]
    assert set(table["group"]) == {group}
    assert chances[has_term].mean() > 2 * chances[~has_term].mean()
    assert has_term[candidate_rows(analysis, label)[0]]


@functools.cache
def well_studied():
    """Genes are `up` for their number of terms, and for nothing else."""
    dataset, random = go_dataset(3000), np.random.default_rng(0)
    counts = dataset.annotation_counts()
    y = np.where(random.random(3000) < 0.6 * (counts / counts.max()) ** 2, "up", "same")
    return train(Analysis.of(replace(dataset, y=y), ForestSettings(100)))


def test_being_well_studied_is_not_enough():
    plain = candidates(well_studied(), "up", beyond_count=False)
    most = np.quantile(well_studied().dataset.annotation_counts(), 0.9)
    assert plain["probability"].is_monotonic_decreasing
    assert (plain["annotations"] >= most).sum() > 80
    assert (candidates(well_studied(), "up")["annotations"] >= most).sum() < 30


def test_users_text_stays_text_in_the_report():
    analysis = trained(tricky_dataset)
    markup = "".join(
        part for part in candidates_parts(analysis, analysis.dataset.classes) if hasattr(part, "__html__")
    )
    assert "&lt;img" in markup
    assert "<img" not in markup
    assert "<script" not in markup
