"""Propagation, filters, matching, backgrounds and class sizes."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from goforest.data import Ontology, load_dataset
from goforest.data.builtin import builtin_annotations
from goforest.data.identifiers.matching import AMBIGUOUS, matcher_for
from goforest.data.report import UnusableInputError
from goforest.errors import InputError


@pytest.mark.parametrize(
    ("term", "options", "expected"),
    [
        (4, {}, {1, 2, 4}),  # part_of, but neither regulates, has_part nor intersection_of
        (4, {"relations": ("is_a",)}, {1, 4}),
        (4, {"relations": ()}, {4}),
        (20, {}, {1, 2}),  # an alt_id
        (6, {}, {1, 3, 5}),  # two replacements
        (6, {"aspects": ("MF",)}, None),
    ],
)
def test_propagation(study, term, options, expected):
    study.gaf.append(study.row("X", term))
    study.labels.append("X,a")
    if expected is None:
        study.gaf += [study.row(f"G{i}", 5) for i in range(40)]
    assert study.terms(study.load(**options))["X"] == (expected or {5})


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), max_size=25))
def test_closure_equals_networkx_even_with_cycles(pairs):
    ids = [f"T{i}" for i in range(12)]
    terms = pd.DataFrame({"obsolete": False, "replaced_by": ""}, index=ids)
    edges = [(ids[a], ids[b]) for a, b in pairs]
    ontology = Ontology(terms, pd.DataFrame(edges, columns=["child", "parent"]).assign(relation="is_a"), "")
    graph = nx.DiGraph(edges)
    graph.add_nodes_from(ids)
    for term, row in zip(ids, ontology.closure(ids).toarray(), strict=True):
        above = nx.descendants(graph, term) | {term}
        assert set(terms.index[row]) == above
        assert set(ontology.around([term]).terms.index) == above
        assert set(ontology.parents(term)) == set(graph.successors(term))
        assert set(ontology.children(term)) == set(graph.predecessors(term))


def test_obo_text_is_unescaped_and_parsed_once(study, monkeypatch):
    assert study.load().ontology.terms.at["GO:0000002", "definition"] == 'Getting "bigger".'
    monkeypatch.setattr("obonet.read_obo", None)
    assert study.load().ontology.release == "2020-01-01"


def test_size_limits_drop_terms_but_total_counts_them(study):
    study.gaf += [study.row(f"G{i}", 5) for i in range(9)]
    dataset = study.load(min_genes=10, max_genes=39)
    assert dataset.features["term"].tolist() == ["GO:0000002", "GO:0000003", "total"]
    assert dataset.X[[0, 9]].toarray().tolist() == [[1, 0, 3], [0, 1, 2]]
    assert dataset.report.term_counts() == {"kept": 2, "too few genes": 1, "too many genes": 1}
    assert "GO:0000001" in dataset.ontology


def test_evidence_filters(study):
    study.gaf += [study.row("G0", 5, evidence="IEA"), study.row("G0", 3, evidence="TAS")]
    assert study.terms(study.load())["G0"] == {1, 2, 3, 5}
    assert study.terms(study.load(without_evidence=("iea",)))["G0"] == {1, 2, 3}
    assert study.terms(study.load(evidence=("experimental", "IEA")))["G0"] == {1, 2, 5}
    with pytest.raises(InputError, match="Unknown evidence code IAE"):
        study.load(evidence=("IAE",))


def test_genes_without_a_real_annotation_are_left_out(study):
    study.gaf += [study.row("N", 1, evidence="ND"), study.row("M", 2, qualifier="NOT"), study.row("O", 7)]
    study.labels += ["N,a", "M,a", "O,b"]
    assert study.fates(study.load()) == dict.fromkeys("NMO", "unannotated")


def test_an_exact_primary_match_wins_and_a_tie_is_not_guessed(study):
    study.gaf += [
        study.row("1", 5, symbol="dl", synonyms="shared"),
        study.row("2", 4, symbol="Dl", synonyms="shared|dl|only2"),
        study.row("3", 5, symbol="twin"),
        study.row("4", 5, symbol="twin"),
    ]
    study.labels += ["dl,a", " ONLY2 ,b", "DL,a", "shared,a", "twin,a"]
    dataset = study.load()
    assert study.terms(dataset)["dl"] == {5}
    assert study.terms(dataset)["ONLY2"] == {1, 2, 4}
    assert study.fates(dataset) == dict.fromkeys(["DL", "shared", "twin"], "ambiguous")
    assert "could be Dl (2), dl (1)" in dataset.report.genes["detail"].tolist()


def test_human_identifiers_of_every_kind():
    names = ["TP53", "tp53", "p53", "7157", "7157.0", "7,157", "ENSG00000141510.17", "P04637", "NM_000546.6"]
    human = builtin_annotations()
    rows = matcher_for(human).match(pd.Series([*names, "UniProtKB:P04637", "P62805"]))[0]["gene"]
    assert set(human.genes["symbol"][rows[:-1]]) == {"TP53"}
    assert rows.iloc[-1] == AMBIGUOUS  # histone H4, from many genes


def test_changing_the_case_of_a_whole_list_changes_nothing():
    human = builtin_annotations()
    symbols = human.genes["symbol"][human.links["gene"].unique()]
    exact = matcher_for(human).match(symbols)[0]["gene"]
    for changed in (symbols.str.lower(), symbols.str.capitalize()):
        assert (matcher_for(human).match(changed)[0]["gene"] == exact).all()


def test_a_gene_in_two_classes_is_in_neither_nor_in_the_background(study):
    study.gaf += [study.row("A", 2, synonyms="either"), study.row("B", 2, synonyms="either")]
    study.gaf += [study.row("C", 2, kind="protein_complex"), study.row("R", 2, kind="tRNA")]
    lists = {"up": [f"G{i}" for i in range(11)] + ["either"], "down": [f"symG{i}" for i in range(10, 21)]}
    dataset = study.load(lists=lists)
    assert study.fates(dataset) == {"G10": "conflicting", "symG10": "conflicting", "either": "ambiguous"}
    assert set(dataset.genes["gene"][dataset.y == "background"]) == {f"symG{i}" for i in range(21, 40)}
    assert "symR" in study.classes(study.load(lists=lists, background="annotated"))
    assert set(study.load(lists=lists, background="none").y) == {"up", "down"}


def test_a_background_of_ones_own(study):
    tested = study.write("tested.txt", "\n".join([*(f"symG{i}" for i in range(5, 25)), "what"]))
    dataset = study.load(lists={"hit": [f"G{i}" for i in range(10)]}, background=tested)
    assert dataset.report.gene_counts().loc["background", ["given", "unmatched", "used"]].tolist() == [
        16,
        1,
        15,
    ]


def test_class_names_ignore_stray_case_and_spaces(study):
    study.labels[:4] = ["G0, A", "G1,b ", "G2,a.", "G3,NA"]
    dataset = study.load()
    assert np.unique(dataset.y, return_counts=True)[1].tolist() == [20, 19]
    assert study.fates(dataset) == {"G3": "no outcome"}


def test_a_stray_label_does_not_shrink_the_other_classes(study):
    study.labels[0] = "G0,typo"
    dataset = study.load()
    assert set(dataset.y) == {"a", "b"}
    assert study.fates(dataset) == {"G0": "small class"}
    assert "too small to learn from (under 10 genes): typo (1 gene)" in dataset.report.warnings[0]


def test_a_class_is_small_beside_much_larger_ones(study):
    study.gaf = [study.row(f"G{i}", 2 + i % 2) for i in range(615)]
    study.labels = [f"G{i},{'ab'[i % 2] if i < 600 else 'unclear'}" for i in range(615)]
    assert set(study.load().y) == {"a", "b"}
    assert set(study.load(min_class_size=15).y) == {"a", "b", "unclear"}


def test_a_list_of_two_genes_is_refused_with_its_report(study):
    with pytest.raises(UnusableInputError, match=r"Too small to learn from: hit \(2 genes\)") as refusal:
        study.load(lists={"hit": ["G0", "G1", "nope"]})
    assert refusal.value.report.gene_counts().at["hit", "unmatched"] == 1


def test_options_that_do_not_apply_are_refused():
    with pytest.raises(InputError, check=lambda error: error.options == ("min_genes", "matrix")):
        load_dataset(matrix="m.csv", min_genes=3)
    with pytest.raises(InputError, match="Give one of"):
        load_dataset(matrix="m.csv", example="androgen")
