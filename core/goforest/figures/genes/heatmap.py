"""A gene by term heat map."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from goforest.data import Dataset
from goforest.figures.genes.membership import MAX_GENES, membership
from goforest.figures.style import FAINT, finish, plain

COLUMN, ROW, LEFT, RIGHT, TOP = 15, 32, 260, 80, 40  # pixels


def gene_heatmap(dataset: Dataset, label: str, terms: pd.DataFrame, max_genes: int = MAX_GENES) -> go.Figure:
    """A row for each of `terms` (which has feature, term and name), and a tile for each gene of the class with it.

    The figure is as wide as its genes' names need.
    """
    shown = membership(dataset, label, terms, max_genes)
    n_terms, n_genes = shown.has.shape
    order = np.lexsort((np.arange(n_genes), *~shown.has[::-1]))  # genes with the same terms stand together
    rows, columns = shown.has[:, order].nonzero()
    genes, symbols = order[columns], [shown.symbols[gene][:24] for gene in order]
    tiles = go.Bar(
        x=columns,
        y=np.full(len(rows), 0.86),
        base=rows - 0.43,
        width=0.88,
        marker=shown.marker(genes) | {"line": {"color": FAINT, "width": 1}},
        hovertext=[shown.about(gene) for gene in genes],
        hoverinfo="text",
    )
    axis = {"fixedrange": True, "zeroline": False, "showgrid": True, "gridcolor": "rgba(138, 147, 155, 0.15)"}
    bottom = 20 + 8 * max(map(len, symbols), default=0)
    return finish(
        go.Figure(tiles),
        TOP + max(ROW * n_terms, 150) + bottom,
        width=LEFT + max(COLUMN * n_genes, 240) + RIGHT,
        title={"text": shown.title, "x": 0.01, "font": {"size": 14}},
        margin={"l": LEFT, "r": RIGHT, "t": TOP, "b": bottom},
        barmode="overlay",
        xaxis=axis
        | {
            "tickvals": np.arange(n_genes),
            "ticktext": [plain(symbol) for symbol in symbols],
            "tickangle": -90,
            "tickfont": {"size": 12},
            "range": [-0.6, n_genes - 0.4],
        },
        yaxis=axis
        | {
            "tickvals": np.arange(n_terms),
            "ticktext": [plain(name, 40, 2) for name in shown.names],
            "tickfont": {"size": 12},
            "range": [n_terms - 0.5, -0.5],
        },
    )
