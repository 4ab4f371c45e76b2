import itertools
import re
from dataclasses import replace
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from plotly.colors import hex_to_rgb
from scipy.optimize import isotonic_regression

from goforest.data.builtin import builtin_ontology
from goforest.figures.diagrams.go_graph import connect, go_graph
from goforest.figures.diagrams.layout import lay_out, nearest_rising
from goforest.figures.rankings import SCORE, dot_plot
from goforest.figures.style import SCORE_SCALE
from goforest.phrases import GO_NOUNS
from tests.support.samples import PLANTED, RETIRED, go_dataset, trained


def as_networkx(parents):
    """With edges from parent to child."""
    edges = {
        child: {upper: {"relation": kind} for upper, kind in own.items()} for child, own in parents.items()
    }
    return nx.DiGraph(edges).reverse()


@given(st.lists(st.floats(-1000, 1000), min_size=1, max_size=20))
def test_isotonic_regression_agrees_with_scipys(values):
    assert nearest_rising(np.array(values)) == pytest.approx(isotonic_regression(values).x, abs=1e-9)


def crossings(layout):
    segments = [pair for spots in layout.passes.values() for pair in itertools.pairwise(spots)]
    return sum(
        layout.layer[a] == layout.layer[c] and (layout.x[a] - layout.x[c]) * (layout.x[b] - layout.x[d]) < 0
        for (a, b), (c, d) in itertools.combinations(segments, 2)
    )


@given(seed=st.integers(0, 10_000), n_terms=st.integers(1, 15), cap=st.integers(15, 50))
def test_real_graphs_keep_their_terms_their_ancestry_and_their_distance(seed, n_terms, cap):
    ontology = builtin_ontology()
    terms = ontology.terms[~ontology.terms["obsolete"]].sample(n_terms, random_state=seed).index.tolist()
    graph = as_networkx(connect(ontology, terms, cap))
    assert set(terms) <= set(graph)
    assert len(graph) == min(cap, len(ontology.around(terms).terms))
    for term in terms:
        assert nx.ancestors(graph, term) == set(ontology.around([term]).terms.index) & set(graph) - {term}
    shortest = nx.transitive_reduction(graph)
    for parent, child, relation in graph.edges(data="relation"):
        assert (relation == "through") != (parent in ontology.parents(child))
        assert relation != "through" or shortest.has_edge(parent, child)

    layout = lay_out(tuple(graph), tuple(graph.edges), 100, 6)
    assert all(layout.layer[parent] < layout.layer[child] for parent, child in graph.edges)
    for a, b in itertools.combinations(layout.x, 2):
        room = 50 * (isinstance(a, str) + isinstance(b, str))
        assert layout.layer[a] != layout.layer[b] or abs(layout.x[a] - layout.x[b]) > room
    assert layout.crossings == crossings(layout)


@given(seed=st.integers(0, 10_000))
def test_a_tree_is_drawn_without_crossings(seed):
    tree = nx.relabel_nodes(nx.bfs_tree(nx.random_labeled_tree(25, seed=seed), 0), str)
    assert crossings(lay_out(tuple(sorted(tree)), tuple(tree.edges), 100)) == 0


def test_the_ancestor_where_two_terms_meet_comes_before_their_parents():
    assert set(connect(go_dataset().ontology, ["GO:0000032", "GO:0000038"], 4)) == {
        "GO:0000032",
        "GO:0000038",
        "GO:0000004",
        "GO:0000001",
    }


def test_an_ontology_with_a_cycle_is_drawn():
    ontology = go_dataset().ontology
    loop = pd.DataFrame({"child": ["GO:0000002"], "parent": [PLANTED], "relation": ["part_of"]})
    graph = as_networkx(connect(replace(ontology, edges=pd.concat([ontology.edges, loop])), [PLANTED], 10))
    assert PLANTED in graph
    assert nx.is_directed_acyclic_graph(graph)


def test_the_svg_is_valid_and_shows_a_retired_term_under_its_replacement():
    markup = go_graph(trained().dataset.ontology, trained().class_rankings("up"), [PLANTED, RETIRED])
    texts = list(ElementTree.fromstring(re.search("<svg.*</svg>", markup, re.DOTALL)[0]).itertext())
    assert {f"{RETIRED} · retired", "replaced by", "process 5", "part of"} <= set(texts)


def test_no_colour_of_an_fdr_can_be_taken_for_a_score():
    rows = trained().class_rankings("up").dropna(subset="rank").assign(fdr=0.01)
    scale = dot_plot(rows, SCORE, "#000", GO_NOUNS).data[0].marker.colorscale
    assert all(blue > red for red, _, blue in (hex_to_rgb(colour) for _, colour in scale))
    assert all(red > blue for red, _, blue in map(hex_to_rgb, SCORE_SCALE))


def test_a_dot_plot_of_one_term_has_room_for_its_colour_bar():
    figure = dot_plot(trained().class_rankings("up").head(1).assign(fdr=0.01), SCORE, "#000", GO_NOUNS)
    bar, margin = figure.data[0].marker.colorbar, figure.layout.margin
    legend_height = 110
    assert figure.layout.height - margin.t - margin.b >= bar.len + legend_height


def test_a_dots_area_is_the_classs_genes_and_tiny_fdrs_differ_in_colour():
    rows = trained().class_rankings("up").head(4)
    rows = rows.assign(annotated_in_class=[40, 10, 20, 5], fdr=[1e-30, 1e-8, 0.049, 0.051])
    figure = dot_plot(rows, SCORE, "#000", GO_NOUNS)
    marker = figure.data[0].marker
    assert (marker.size / marker.size[0]) ** 2 == pytest.approx([1, 0.25, 0.5, 0.125])
    places = (marker.color - marker.cmin) / (marker.cmax - marker.cmin)
    end_of_grey = marker.colorscale[1][0]
    assert 1 == places[0] > places[1] > places[2] > end_of_grey > places[3]
    assert figure.layout.title.text == "Class up"
