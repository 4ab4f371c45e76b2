"""A network of terms and their genes. It is laid out in pixels, so that no two labels overlap."""

import html

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from goforest.data import Dataset
from goforest.figures.genes.membership import MAX_GENES, membership
from goforest.figures.style import FAINT, GREY, finish, plain
from goforest.phrases import count

WIDTH, LEGEND, TOP, STEP = 820, 80, 40, 6  # pixels
GENE_LETTER, TERM_LETTER = 8.9, 7.2  # on the wide side; symbols are mostly capitals
# Dark enough for white text, and neither the red nor the blue of a fold change.
TERM_COLOURS = ["#1b7f63", "#7b4ea3", "#8a6d1a", "#b0407a", "#4d5d6c", "#56791f"]


def gene_network(dataset: Dataset, label: str, terms: pd.DataFrame, max_genes: int = MAX_GENES) -> go.Figure:
    """Each of `terms` (which has feature, term and name), joined to the genes of the class that have it."""
    shown = membership(dataset, label, terms, max_genes)
    n_terms, n_genes = shown.has.shape
    names, symbols = [plain(name, 24, 3) for name in shown.names], [plain(s, 24, 1) for s in shown.symbols]
    sizes = [_text_size(name, TERM_LETTER) + 22 for name in names]
    sizes += [_text_size(symbol, GENE_LETTER) + np.array([10, 22]) for symbol in symbols]
    places = network_layout(shown.has, np.reshape(sizes, (-1, 2)))
    of_terms, of_genes = places[:n_terms], places[n_terms:] + np.array([0, 7])  # a dot is below its label
    figure, opacity = go.Figure(), 0.4 if shown.has.sum() < 150 else 0.18  # many lines would hide the names
    for term, (name, (x, y)) in enumerate(zip(names, of_terms, strict=True)):
        colour = TERM_COLOURS[term % len(TERM_COLOURS)]
        ends = [point for gene in of_genes[shown.has[term]] for point in ((x, y), gene, (np.nan, np.nan))]
        xs, ys = np.reshape(ends, (-1, 2)).T
        line = {"color": colour, "width": 1.1}
        figure.add_scatter(x=xs, y=ys, mode="lines", line=line, opacity=opacity, hoverinfo="skip")
        figure.add_annotation(
            x=x,
            y=y,
            text=name,
            hovertext=f"{plain(shown.names[term], 60)}<br>{count(shown.in_class[term], 'gene')} of the class",
            showarrow=False,
            bgcolor=colour,
            bordercolor=FAINT,
            borderpad=4,
            font={"color": "#fff", "size": 12},
        )
    figure.add_scatter(
        x=of_genes[:, 0],
        y=of_genes[:, 1],
        mode="markers+text",
        text=symbols,
        textposition="top center",
        textfont={"size": 12},
        marker=shown.marker(np.arange(n_genes)) | {"size": 13, "line": {"color": GREY, "width": 0.8}},
        hovertext=[shown.about(gene) for gene in range(n_genes)],
        hoverinfo="text",
    )
    top, bottom = places[:, 1].min(initial=-50) - 35, places[:, 1].max(initial=50) + 35
    hidden = {"visible": False, "fixedrange": True}
    return finish(
        figure,
        int(bottom - top) + TOP,
        width=WIDTH + LEGEND,
        title={"text": shown.title, "x": 0.01, "font": {"size": 14}},
        margin={"l": 0, "r": LEGEND, "t": TOP, "b": 0},
        showlegend=False,
        xaxis=hidden | {"range": [-WIDTH / 2, WIDTH / 2]},
        yaxis=hidden | {"range": [bottom, top]},
    )


def network_layout(has: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The centres of the terms' boxes and then the genes', given their widths and heights.

    Terms stand on a ring. A shared gene goes between its terms, and any other just outside its own. Each box takes
    the free place that is nearest to that.
    """
    n_terms = len(has)
    if not n_terms:
        return np.zeros((0, 2))
    height = max(3 * sizes.prod(axis=1).sum() / WIDTH, 420)
    angles = 2 * np.pi * np.argsort(_ring_order(has)) / n_terms
    radii = np.array([WIDTH, height]) * min(0.34, 0.12 * (n_terms - 1) ** 0.8)
    ring = np.column_stack([-np.cos(angles), -np.sin(angles)]) * radii
    shared = has.sum(axis=0)
    wanted = np.vstack([ring, has.T @ ring / shared[:, None] * np.where(shared > 1, 0.8, 1.2)[:, None]])
    x, y = np.meshgrid(np.arange(-WIDTH / 2, WIDTH / 2, STEP), np.arange(-height, height, STEP), sparse=True)
    places, placed = np.zeros_like(wanted), list[int]()
    for box in np.append(np.arange(n_terms), n_terms + np.argsort(-shared, kind="stable")).tolist():
        distance = (x - wanted[box, 0]) ** 2 + (y - wanted[box, 1]) ** 2
        distance[:, np.abs(x[0]) > (WIDTH - sizes[box, 0]) / 2] = np.inf
        for centre, reach in zip(places[placed], (sizes[placed] + sizes[box]) / 2, strict=True):
            across, down = np.c_[centre - reach, centre + reach]
            (left, right), (top, bottom) = np.searchsorted(x[0], across), np.searchsorted(y[:, 0], down)
            distance[top:bottom, left:right] = np.inf
        row, column = np.unravel_index(distance.argmin(), distance.shape)
        places[box] = x[0, column], y[row, 0]
        placed.append(box)
    return places


def _ring_order(has: np.ndarray) -> list[int]:
    """Each term is followed by the one that shares most genes with it, which keeps the lines short."""
    shared, order = has.astype(int) @ has.T, [0]
    while len(order) < len(has):
        shared[:, order[-1]] = -1
        order.append(int(shared[order[-1]].argmax()))
    return order


def _text_size(label: str, letter: float) -> np.ndarray:
    lines = [html.unescape(line) for line in label.split("<br>")]
    return np.array([letter * max(map(len, lines)), 15 * len(lines)])
