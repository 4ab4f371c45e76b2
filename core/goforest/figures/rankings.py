"""Plots of rankings. Each point's first customdata item is its term."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from goforest.enrichment.fdr import FDR_LEVEL
from goforest.figures.html.markup import probability
from goforest.figures.style import ACCENT, FAINT, FDR_SCALE, GREY, SELECTION, finish, plain
from goforest.phrases import Nouns

_OPAQUE = {"unselected": {"marker": {"opacity": 0.9}}, "selected": {"marker": {"opacity": 0.9}}}
_FAILED = 0.16  # the part of the FDR's colour bar that is grey, for terms that do not pass
_LARGEST_DOT = 16  # pixels; plotly draws no larger dot in a legend


class Axis(NamedTuple):
    """A measure: its title, the columns of its value and its rank, and its number format."""

    title: str
    value: str
    rank: str
    spec: str

    @property
    def short_title(self) -> str:
        return self.title.removeprefix("COMPACT+FV ")


SCORE = Axis("COMPACT+FV score", "score", "rank", ".3f")
PRECISION = Axis("COMPACT+FV precision", "precision", "precision_rank", ".2f")
IPM = Axis("IPM", "ipm", "ipm_rank", ".3%")


def _title(row: Mapping[str, Any]) -> str:
    return row["name"] or row["term"]


def _dots(rows: pd.DataFrame, nouns: Nouns, *axes: Axis) -> dict[str, Any]:
    texts = []
    for row in rows.to_dict("records"):
        lines = [f"<b>{plain(_title(row), 50)}</b>", plain(row["term"])]
        lines += [
            f"{a.title} {row[a.value]:{a.spec}} (rank {row[a.rank]:,.0f})"
            for a in axes
            if pd.notna(row[a.rank])
        ]
        if pd.notna(row.get("annotated_in_class")):
            lines.append(
                f"{row['annotated_in_class']:,} of its {row['annotated']:,} {nouns.genes} are in the class"
            )
        elif pd.notna(row["annotated"]):
            lines.append(f"{row['annotated']:,} {'genes annotated' if nouns.is_go else 'rows have it'}")
        if pd.notna(row.get("fdr")):
            lines.append(f"FDR {probability(row['fdr'])}")
        texts.append("<br>".join(lines))
    return {
        "mode": "markers",
        "hovertext": texts,
        "hoverinfo": "text",
        "customdata": rows[["term"]].to_numpy().tolist(),
        **_OPAQUE,
    }


def _diameter(genes: pd.Series) -> np.ndarray:
    """Dots grow with the logarithm of a term's size, on one scale in every figure."""
    return 3 + 4.2 * np.log10(genes.to_numpy(float, na_value=5).clip(5))


def _marker(size: Any, colour: str) -> dict[str, Any]:
    return {"size": size, "color": colour, "opacity": 0.9, "line": {"width": 0.6, "color": GREY}}


def _ring_selected(figure: go.Figure, selected: str | None) -> go.Figure:
    """Ring the selected term's dots, in traces of their own that downloads leave out."""
    for dots in [trace for trace in figure.data if trace.customdata]:
        if at := [place for place, (term,) in enumerate(dots.customdata) if term == selected]:
            size = np.broadcast_to(dots.marker.size, len(dots.x))[at] + 6
            figure.add_scatter(
                x=np.asarray(dots.x)[at],
                y=np.asarray(dots.y)[at],
                mode="markers",
                marker={"symbol": "circle-open", "size": size, "color": ACCENT, "line": {"width": 2.5}},
                name=SELECTION,
                hoverinfo="skip",
                showlegend=False,
                cliponaxis=False,
                **_OPAQUE,
            )
    return figure


def _fdr_colours(fdr: pd.Series) -> dict[str, Any]:
    """A marker's colours: grey if a term does not pass, else on a log scale that reaches the smallest FDR."""
    strength, level = -np.log10(fdr.to_numpy(float, na_value=1).clip(1e-300)), -np.log10(FDR_LEVEL)
    most = max(3, int(np.ceil(strength.max(initial=0))))
    least = level - (most - level) * _FAILED / (1 - _FAILED)
    grey, *colours = FDR_SCALE
    powers = [round((level + most) / 2), most]
    return {
        "color": np.where(strength >= level, strength, least),
        "colorscale": [
            (0, grey),
            (_FAILED, grey),
            *zip(np.linspace(_FAILED, 1, len(colours)), colours, strict=True),
        ],
        "cmin": least,
        "cmax": most,
        "colorbar": {
            "title": {"text": "FDR", "side": "top", "font": {"size": 12}},
            "tickvals": [level, *powers],
            "ticktext": [str(FDR_LEVEL), *(f"1e-{power:02}" for power in powers)],
            "len": 130,
            "lenmode": "pixels",
            "thickness": 9,
            "x": 1.08,
            "y": 0,
            "yanchor": "bottom",
        },
    }


def _by_term(
    rows: pd.DataFrame, x_axis: dict[str, Any], legend_height: int = 110
) -> tuple[go.Figure, np.ndarray]:
    """An empty figure with a line for each term, tall enough for its whole name. Returns the lines' places too."""
    labels = [plain(_title(row), 36, 5) for row in rows.to_dict("records")]
    room = np.array([max(25, 16 * label.count("<br>") + 22) for label in labels])
    places, height = np.cumsum(room) - room / 2, max(int(room.sum()), legend_height)
    fixed = {"showgrid": True, "fixedrange": True, "ticklabelstandoff": 4}
    figure = finish(
        go.Figure(),
        height + 70,
        yaxis=fixed | {"tickvals": places, "ticktext": labels, "range": [height, 0], "zeroline": False},
        xaxis=fixed | {"side": "top", "tickangle": 0} | x_axis,
        legend={"orientation": "v", "x": 1.08, "y": 1, "yanchor": "top"},
        margin={"l": 215, "r": 80, "t": 58, "b": 10},
    )
    return figure, places


def dot_plot(
    rows: pd.DataFrame, axis: Axis, colour: str, nouns: Nouns, selected: str | None = None
) -> go.Figure:
    """Rows of one class's rankings: value on x, a dot's area for the class's genes, and colour for FDR."""
    x_axis = {"title": axis.title, "tickformat": ".2~%" if "%" in axis.spec else "", "nticks": 4}
    figure, places = _by_term(rows, x_axis, legend_height=250 if "fdr" in rows else 110)
    genes = rows["annotated_in_class"].to_numpy(float, na_value=0)
    most = max(genes.max(initial=0), 1)

    def diameter(n_genes: np.ndarray) -> np.ndarray:
        return np.maximum(_LARGEST_DOT * np.sqrt(n_genes / most), 4)

    # A numeric feature has no genes of its own.
    marker = _marker(np.where(rows["annotated"].isna(), 10, diameter(genes)), colour)
    if "fdr" in rows:
        marker |= _fdr_colours(rows["fdr"])
    bars = None
    if axis == PRECISION:
        above, below = rows["precision_high"] - rows["precision"], rows["precision"] - rows["precision_low"]
        bars = {"array": above.clip(lower=0), "arrayminus": below.clip(lower=0), "color": FAINT, "width": 0}
    figure.add_scatter(
        x=rows[axis.value],
        y=places,
        marker=marker,
        error_x=bars,
        showlegend=False,
        cliponaxis=False,
        **_dots(rows, nouns, axis),
    )
    sizes = np.unique([float(f"{max(1, most * share):.1g}") for share in (0.1, 0.4)] + [most]).round()
    for n_genes, size in zip(sizes, diameter(sizes), strict=True):
        figure.add_scatter(
            x=[None], y=[None], mode="markers", name=f"{n_genes:,.0f}", marker={"size": size, "color": FAINT}
        )
    title = {"text": plain(f"Class {''.join(rows['class'].head(1))}", 28, 2), "font": {"size": 14}}
    figure.update_layout(
        title=title | {"x": 0.01, "xanchor": "left", "y": 1, "yanchor": "top", "pad": {"t": 24}}
    )
    figure.update_legends(
        title_text=f"{nouns.genes.capitalize()}<br>in class", itemclick=False, itemdoubleclick=False
    )
    return _ring_selected(figure, selected)


def rank_against_rank(
    rows: pd.DataFrame,
    x: Axis,
    y: Axis,
    colour: str,
    nouns: Nouns,
    selected: str | None = None,
    top: int = 150,
) -> go.Figure:
    """The `top` best of these rows by either measure. The best of both is at the top right."""
    rows = rows.dropna(subset=[x.rank, y.rank])
    is_top = rows[[x.rank, y.rank]].astype(float).rank(method="first").min(axis=1) <= top
    rows = rows[is_top | (rows["term"] == selected)]
    passes = (rows["fdr"] <= FDR_LEVEL).to_numpy() if "fdr" in rows else np.ones(len(rows), bool)
    last = np.log10(max([10, *rows[x.rank], *rows[y.rank]])) + 0.12
    first = np.floor(
        np.log10(min([*rows[x.rank], *rows[y.rank]], default=1))
    )  # a search may leave no top rank
    figure = go.Figure()
    figure.add_shape(
        type="line", x0=1, y0=1, x1=10**last, y1=10**last, line={"color": FAINT, "dash": "dot"}, layer="below"
    )
    for name, part, fill in (
        (f"FDR above {FDR_LEVEL}", rows[~passes], FAINT),
        (f"FDR at most {FDR_LEVEL}", rows[passes], colour),
    ):
        marker = _marker(0.8 * _diameter(part["annotated"]), fill) | {"opacity": None}
        figure.add_scatter(
            x=part[x.rank],
            y=part[y.rank],
            marker=marker,
            name=name,
            **_dots(part, nouns, x, y),
        )
    for row in rows[rows["term"] == selected].to_dict("records"):
        at = np.log10([row[x.rank], row[y.rank]])
        side = -1 if at[0] < (first + last) / 2 else 1
        figure.add_annotation(
            x=at[0],
            y=at[1],
            text=plain(_title(row), 32),
            name=SELECTION,
            arrowcolor=ACCENT,
            arrowwidth=1.5,
            standoff=7,
            ax=60 * side,
            ay=45 if at[1] < first + (last - first) / 4 else -45,
            xanchor="left" if side > 0 else "right",
            bgcolor=ACCENT,
            font={"color": "#fff"},
            borderpad=4,
        )
    scale = {"type": "log", "range": [last, first - 0.12], "dtick": 1, "showgrid": True, "tickformat": ","}
    if last - first < 1.12:  # there would be only one power of ten on the axis
        scale["dtick"] = "D2"
    figure.update_xaxes(scale, title=f"Rank by {x.title}").update_yaxes(scale, title=f"Rank by {y.title}")
    return finish(_ring_selected(figure, selected), 420, showlegend="fdr" in rows)


def across_classes(
    rankings: pd.DataFrame,
    terms: pd.DataFrame,
    axis: Axis,
    colours: Mapping[str, str],
    nouns: Nouns,
    selected: str | None = None,
) -> go.Figure:
    """Where every class ranks the `terms`, which are rows of `rankings`."""
    terms = terms.drop_duplicates("term")
    span = [np.log10(max(10, rankings[axis.rank].max())) + 0.25, -0.25] if len(terms) else None
    x_axis = {"title": f"Rank by {axis.title}", "type": "log", "range": span, "dtick": 1, "tickformat": "~s"}
    figure, places = _by_term(terms, x_axis)
    place = pd.Series(places, terms["term"])
    for shift, (label, colour) in zip(np.linspace(-5, 5, len(colours)), colours.items(), strict=True):
        rows = rankings[(rankings["class"] == label) & rankings["term"].isin(terms["term"])].dropna(
            subset=axis.rank
        )
        marker = _marker(10, colour)
        figure.add_scatter(
            x=rows[axis.rank],
            y=place[rows["term"]] + shift,
            name=plain(label, 12, 2),
            marker=marker,
            **_dots(rows, nouns, axis),
        )
    return _ring_selected(figure, selected)


def shared_by_classes(rankings: pd.DataFrame, axis: Axis, n_classes: int, top: int) -> int:
    """How many terms are in the top of every class."""
    counts = rankings.loc[rankings[axis.rank] <= top, "term"].value_counts()
    return int((counts == n_classes).sum())
