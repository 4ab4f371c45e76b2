"""The gene network and the heat map."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from goforest.figures.genes.heatmap import gene_heatmap
from goforest.figures.genes.membership import membership
from goforest.figures.genes.network import WIDTH, gene_network, network_layout
from tests.support.samples import go_dataset, tricky_dataset


def terms_of(dataset, features):
    return dataset.features.iloc[features].assign(feature=features)


@pytest.mark.parametrize(("n_terms", "n_genes"), [(1, 1), (1, 120), (6, 40), (30, 200)])
def test_no_two_labels_overlap_and_all_are_in_view(n_terms, n_genes):
    random = np.random.default_rng(0)
    has = random.random((n_terms, n_genes)) < 0.2
    has[0, ~has.any(axis=0)] = True
    sizes = random.uniform([30, 30], [200, 67], (n_terms + n_genes, 2))
    places = network_layout(has, sizes)
    assert (np.abs(places[:, 0]) + sizes[:, 0] / 2 <= WIDTH / 2).all()
    for a, b in combinations(range(len(sizes)), 2):
        assert (np.abs(places[a] - places[b]) >= (sizes[a] + sizes[b]) / 2 - 1e-9).any()


def test_a_tile_is_a_gene_of_the_class_with_the_term_in_the_colour_of_its_fold_change():
    dataset, features = go_dataset(), [19, 7, 30]
    folds = np.linspace(-2, 3, 900)
    dataset = replace(dataset, genes=dataset.genes.assign(log_fold=folds))
    figure = gene_heatmap(dataset, "up", terms_of(dataset, features), 900)
    [tiles], genes = figure.data, [int(text.removeprefix("GENE")) for text in figure.layout.xaxis.ticktext]
    drawn = {(genes[x], round(y)): c for x, y, c in zip(tiles.x, tiles.base, tiles.marker.color, strict=True)}
    has = dataset.X[:, features].toarray() * (dataset.y == "up")[:, None]
    assert drawn == {(gene, term): folds[gene] for gene, term in zip(*has.nonzero(), strict=True)}
    assert tiles.marker.cmin == -tiles.marker.cmax


def test_a_small_term_keeps_genes_when_few_are_shown():
    dataset = go_dataset()
    shown = membership(dataset, "up", terms_of(dataset, [0, 19, 35]), 6)
    assert len(shown.symbols) == 6
    assert shown.has.sum(axis=1).min() >= 2
    assert "6 of the" in shown.title


@pytest.mark.parametrize("draw", [gene_network, gene_heatmap])
@pytest.mark.parametrize("features", [[], [0, 1, 2, 3]])
def test_names_stay_text(draw, features):
    dataset = tricky_dataset()
    figure = draw(dataset, next(c for c in dataset.classes if "<img" in c), terms_of(dataset, features))
    assert "&lt;img" in figure.layout.title.text
    assert "<img" not in str(figure.to_dict())
