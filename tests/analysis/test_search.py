"""Searching for terms, on the real GO."""

import re

import numpy as np
import pytest

from goforest.analysis.search import search_terms
from goforest.data import TOTAL, load_example


@pytest.fixture(scope="module")
def dataset():
    return load_example("androgen")


def names(dataset, text, gene=None):
    found = search_terms(dataset, text, gene)
    return set(dataset.features.set_index("term")["name"][found.terms])


def test_a_word_finds_itself_and_its_synonyms_but_no_word_that_begins_alike(dataset):
    found = names(dataset, "protease")
    assert {"protease binding", "peptidase activity"} <= found
    assert not {"protein binding", "proteasome complex"} & found
    assert search_terms(dataset, "protease").found_as["GO:0008233"] == "also called protease activity"
    assert "protein localization" not in names(dataset, "ion")


@pytest.mark.parametrize(
    "forms", ["kinase kinases", "process processes", "assembly assemblies", "mitochondrion mitochondria"]
)
def test_singular_and_plural_find_the_same(dataset, forms):
    singular, plural = forms.split()
    having = {name for name in dataset.features["name"] if re.search(rf"\b{singular}\b", name)}
    assert having
    assert having <= names(dataset, singular) == names(dataset, plural)


def test_words_may_come_in_any_order_case_or_spelling(dataset):
    found = names(dataset, "SIGNALLING wnt")
    assert "Wnt signaling pathway" in found
    assert all("Wnt" in name for name in found)


@pytest.mark.parametrize("text", ["GO:0006915", " go:6915", "GO_0006915", "0006915", "apoptosis 0006915"])
def test_an_id_finds_its_term_alone(dataset, text):
    assert names(dataset, text) == {"apoptotic process"}


def test_a_list_of_ids_finds_each(dataset):
    assert names(dataset, "GO:0006915, GO:0006914") == {"apoptotic process", "autophagy"}


def test_part_of_a_word_counts_only_if_no_whole_word_does(dataset):
    assert search_terms(dataset, "androg").is_partial
    assert names(dataset, "androg") == names(dataset, "androgen")
    assert not search_terms(dataset, "androgen").is_partial


def test_a_gene_finds_its_terms_unless_its_alias_is_a_plain_word(dataset):
    [row] = np.flatnonzero(dataset.genes["symbol"] == "KLK3")
    own = set(dataset.features["term"][dataset.X[[row]].toarray()[0] > 0]) - {TOTAL}
    found = search_terms(dataset, "KLK3", row)
    assert (set(found.terms), found.gene) == (own, "KLK3")
    assert names(dataset, "cell", row) == names(dataset, "cell")


@pytest.mark.parametrize("text", ["(", "\\", "[a-z]*qq", "𝔁é", "x" * 5000], ids=range(5))
def test_odd_text_finds_nothing(dataset, text):
    assert not names(dataset, text)
