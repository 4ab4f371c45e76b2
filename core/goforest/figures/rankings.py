"""Plots of rankings. Each point's first customdata item is its term."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from goforest.figures.markup import probability
from goforest.figures.style import ACCENT, FAINT, FDR_LEVEL, GREY, SCORE_SCALE, finish, plain

ROWS = 20
_OPAQUE = {"unselected": {"marker": {"opacity": 0.9}}, "selected": {"marker": {"opacity": 0.9}}}
_FDR_TICKS = [1, 0.05, 0.001]


class Axis(NamedTuple):
    """A measure: its title, the columns of its value and its rank, and its number format."""

    title: str
    value: str
    rank: str
    spec: str


SCORE = Axis("COMPACT+FV score", "score", "rank", ".3f")
PRECISION = Axis("COMPACT+FV precision", "precision", "precision_rank", ".2f")
IPM = Axis("IPM", "ipm", "ipm_rank", ".3%")


def _title(row: Mapping[str, Any]) -> str:
    return row["name"] or row["term"]


def _hover(rows: pd.DataFrame, *axes: Axis) -> dict[str, Any]:
    texts = []
    for row in rows.to_dict("records"):
        lines = [f"<b>{plain(_title(row), 50)}</b>", plain(row["term"])]
        lines += [
            f"{a.title} {row[a.value]:{a.spec}} (rank {row[a.rank]:,.0f})"
            for a in axes
            if pd.notna(row[a.rank])
        ]
        lines += [f"{row['annotated']:,} genes annotated"] if pd.notna(row["annotated"]) else []
        texts.append(
            "<br>".join(lines + ([f"FDR {probability(row['fdr'])}"] if pd.notna(row.get("fdr")) else []))
        )
    return {
        "hovertext": texts,
        "hoverinfo": "text",
        "customdata": [[term] for term in rows["term"]],
        **_OPAQUE,
    }


def _diameter(genes: Any) -> Any:
    """Dots grow with the logarithm of a term's size, on one scale in every figure."""
    return 3 + 4.2 * np.log10(np.maximum(genes, 5))


def _outline(rows: pd.DataFrame, selected: str | None) -> dict[str, Any]:
    chosen = (rows["term"] == selected).to_numpy()
    return {"width": np.where(chosen, 3.5, 0.6).tolist(), "color": np.where(chosen, ACCENT, GREY).tolist()}


def _term_axis(rows: pd.DataFrame, letters: int) -> tuple[dict[str, Any], np.ndarray, int]:
    """A y axis that gives each term the room for its whole name. Returns it, the terms' places and its pixels."""
    labels = [plain(_title(row), letters, 4) for row in rows.to_dict("records")]
    room = np.array([max(25, 15 * label.count("<br>") + 21) for label in labels])
    places = np.cumsum(room) - room / 2
    axis = {
        "tickvals": places,
        "ticktext": labels,
        "range": [room.sum(), 0],
        "zeroline": False,
        "showgrid": True,
        "fixedrange": True,
    }
    return axis, places, int(room.sum())


def dot_plot(
    rows: pd.DataFrame, axis: Axis, colour: str, selected: str | None = None, letters: int = 38
) -> go.Figure:
    """The first rows of a ranking: value on x, size for the term's genes, and colour for FDR once there is one."""
    rows = rows.head(ROWS)
    y_axis, places, height = _term_axis(rows, letters)
    sizes = _diameter(rows["annotated"].astype(float).fillna(5))
    marker = {"size": sizes, "color": colour, "opacity": 0.9, "line": _outline(rows, selected)}
    if "fdr" in rows:
        bar = {
            "title": {"text": "FDR", "side": "top"},
            "tickvals": -np.log10(_FDR_TICKS),
            "ticktext": _FDR_TICKS,
            "len": 150,
            "lenmode": "pixels",
        }
        marker |= {
            "color": -np.log10(rows["fdr"].fillna(1).clip(lower=1e-3)),
            "colorscale": SCORE_SCALE,
            "cmin": 0,
            "cmax": 3,
        }
        marker["colorbar"] = bar | {"thickness": 9, "y": 0, "yanchor": "bottom", "xpad": 4}
    trace = go.Scatter(
        x=rows[axis.value],
        y=places,
        mode="markers",
        marker=marker,
        showlegend=False,
        cliponaxis=False,
        **_hover(rows, axis),
    )
    if axis == PRECISION:
        above, below = rows["precision_high"] - rows["precision"], rows["precision"] - rows["precision_low"]
        trace.error_x = {
            "array": above.clip(lower=0),
            "arrayminus": below.clip(lower=0),
            "color": FAINT,
            "width": 0,
        }
    figure = go.Figure(trace)
    for genes in (10, 100, 1000):
        figure.add_scatter(
            x=[None],
            y=[None],
            mode="markers",
            name=f"{genes:,} genes",
            marker={"size": _diameter(genes), "color": FAINT},
        )
    x_axis = {
        "title": axis.title,
        "tickformat": ".2~%" if "%" in axis.spec else None,
        "showgrid": True,
        "nticks": 5,
        "fixedrange": True,
    }
    legend = {
        "x": 1,
        "xanchor": "right",
        "xref": "container",
        "y": 1,
        "itemclick": False,
        "itemdoubleclick": False,
    }
    return finish(figure, height + 100, yaxis=y_axis, xaxis=x_axis, legend=legend)


def rank_against_rank(
    rows: pd.DataFrame, x: Axis, y: Axis, colour: str, selected: str | None = None, top: int = 150
) -> go.Figure:
    """Each term that is in the `top` of either measure. The best of both is at the top right."""
    rows = rows.dropna(subset=[x.rank, y.rank])
    rows = rows[(rows[x.rank] <= top) | (rows[y.rank] <= top) | (rows["term"] == selected)]
    passes = (rows["fdr"] <= FDR_LEVEL).to_numpy() if "fdr" in rows else np.ones(len(rows), bool)
    last = np.log10(max([10, *rows[x.rank], *rows[y.rank]])) + 0.12
    figure = go.Figure()
    figure.add_shape(
        type="line", x0=1, y0=1, x1=10**last, y1=10**last, line={"color": FAINT, "dash": "dot"}, layer="below"
    )
    for name, part, fill in (
        (f"FDR above {FDR_LEVEL}", rows[~passes], FAINT),
        (f"FDR at most {FDR_LEVEL}", rows[passes], colour),
    ):
        marker = {
            "size": 0.8 * _diameter(part["annotated"].astype(float).fillna(5)),
            "color": fill,
            "line": _outline(part, selected),
        }
        figure.add_scatter(
            x=part[x.rank], y=part[y.rank], mode="markers", marker=marker, name=name, **_hover(part, x, y)
        )
    for row in rows[rows["term"] == selected].to_dict("records"):
        at = np.log10([row[x.rank], row[y.rank]])
        side = -1 if at[0] < last / 2 else 1
        figure.add_annotation(
            x=at[0], y=at[1], text=plain(_title(row), 32), arrowcolor=ACCENT, arrowwidth=1.5, standoff=7, ax=60 * side, ay=45 if at[1] < last / 4 else -45,
            xanchor="left" if side > 0 else "right", bgcolor=ACCENT, font={"color": "#fff"}, borderpad=4,
        )  # fmt: skip
    scale = {"type": "log", "range": [last, -0.12], "dtick": 1, "showgrid": True, "tickformat": ","}
    axes = {
        "xaxis": scale | {"title": f"Rank by {x.title}"},
        "yaxis": scale | {"title": f"Rank by {y.title}"},
    }
    return finish(figure, 500, showlegend="fdr" in rows, **axes)


def across_classes(
    rankings: pd.DataFrame,
    axis: Axis,
    colours: Mapping[str, str],
    selected: str | None = None,
    per_class: int = 6,
) -> go.Figure:
    """Each class's top terms, and where every class ranks them."""
    tops = rankings[rankings[axis.rank] <= per_class].sort_values(axis.rank)
    terms = pd.concat([tops[tops["class"] == label] for label in colours]).drop_duplicates("term")
    y_axis, places, height = _term_axis(terms, 38)
    place = pd.Series(places, terms["term"])
    figure = go.Figure()
    for shift, (label, colour) in zip(np.linspace(-5, 5, len(colours)), colours.items(), strict=True):
        rows = rankings[(rankings["class"] == label) & rankings["term"].isin(terms["term"])].dropna(
            subset=axis.rank
        )
        marker = {"size": 10, "color": colour, "opacity": 0.9, "line": _outline(rows, selected)}
        figure.add_scatter(
            x=rows[axis.rank],
            y=place[rows["term"]] + shift,
            mode="markers",
            name=plain(label, 18, 1),
            marker=marker,
            **_hover(rows, axis),
        )
    span = [np.log10(max(10, rankings["term"].nunique())) + 0.2, -0.2]
    x_axis = {
        "title": f"Rank by {axis.title}",
        "type": "log",
        "range": span,
        "dtick": 1,
        "showgrid": True,
        "tickformat": "~s",
        "fixedrange": True,
    }
    return finish(
        figure,
        height + 100,
        yaxis=y_axis,
        xaxis=x_axis,
        legend={"x": 1, "xanchor": "right", "xref": "container", "y": 1},
    )


def shared_by_classes(rankings: pd.DataFrame, axis: Axis, top: int = ROWS) -> int:
    """How many terms are in the top of every class."""
    counts = rankings.loc[rankings[axis.rank] <= top, "term"].value_counts()
    return int((counts == rankings["class"].nunique()).sum())
