"""Plots of rankings. Each point's first customdata item is its term."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from goforest.enrichment.fdr import FDR_LEVEL
from goforest.figures.html.markup import probability
from goforest.figures.style import ACCENT, FAINT, FDR_SCALE, GREY, finish, plain
from goforest.importance.agreement import TOP
from goforest.phrases import Nouns

_OPAQUE = {"unselected": {"marker": {"opacity": 0.9}}, "selected": {"marker": {"opacity": 0.9}}}
_FDR_BAR = {
    "title": {"text": "FDR", "side": "top", "font": {"size": 12}},
    "tickvals": -np.log10([1, FDR_LEVEL, 0.001]),
    "ticktext": ["1", str(FDR_LEVEL), "≤0.001"],
    "len": 140,
    "lenmode": "pixels",
    "thickness": 9,
    "x": 1.03,
    "yanchor": "top",
}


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
        if pd.notna(row["annotated"]):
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


def _marker(rows: pd.DataFrame, size: Any, colour: str, selected: str | None) -> dict[str, Any]:
    """The rows' dots, with the selected term's outlined."""
    chosen = (rows["term"] == selected).to_numpy()
    line = {"width": np.where(chosen, 3.5, 0.6).tolist(), "color": np.where(chosen, ACCENT, GREY).tolist()}
    return {"size": size, "color": colour, "opacity": 0.9, "line": line}


def _by_term(
    rows: pd.DataFrame, x_axis: dict[str, Any], legend_height: int = 110
) -> tuple[go.Figure, np.ndarray]:
    """An empty figure with a line for each term, tall enough for its whole name. Returns the lines' places too."""
    labels = [plain(_title(row), 36, 5) for row in rows.to_dict("records")]
    room = np.array([max(25, 16 * label.count("<br>") + 22) for label in labels])
    places, height = np.cumsum(room) - room / 2, max(int(room.sum()), legend_height)
    fixed = {"showgrid": True, "fixedrange": True}
    figure = finish(
        go.Figure(),
        height + 70,
        yaxis=fixed | {"tickvals": places, "ticktext": labels, "range": [height, 0], "zeroline": False},
        xaxis=fixed | {"side": "top", "tickangle": 0} | x_axis,
        legend={"orientation": "v", "x": 1.03, "y": 1, "yanchor": "top"},
        margin={"l": 215, "r": 70, "t": 58, "b": 10},
    )
    return figure, places


def dot_plot(
    rows: pd.DataFrame, axis: Axis, colour: str, nouns: Nouns, selected: str | None = None
) -> go.Figure:
    """The first rows of a ranking: value on x, size for the term's genes, and colour for FDR once there is one."""
    rows = rows.head(TOP)
    x_axis = {"title": axis.title, "tickformat": ".2~%" if "%" in axis.spec else "", "nticks": 4}
    figure, places = _by_term(rows, x_axis, legend_height=260 if "fdr" in rows else 110)
    marker = _marker(rows, _diameter(rows["annotated"]), colour, selected)
    if "fdr" in rows:
        strength = -np.log10(rows["fdr"].clip(lower=1e-3))
        marker |= {"color": strength, "colorscale": FDR_SCALE, "cmin": 0, "cmax": 3}
        marker["colorbar"] = _FDR_BAR | {"y": 1 - 110 / (figure.layout.height - 68)}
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
    sizes = pd.Series([10, 100, 1000])
    for genes, size in zip(sizes, _diameter(sizes), strict=True):
        figure.add_scatter(
            x=[None], y=[None], mode="markers", name=f"{genes:,}", marker={"size": size, "color": FAINT}
        )
    return figure.update_legends(title=nouns.genes.capitalize(), itemclick=False, itemdoubleclick=False)


def rank_against_rank(
    rows: pd.DataFrame,
    x: Axis,
    y: Axis,
    colour: str,
    nouns: Nouns,
    selected: str | None = None,
    top: int = 150,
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
        marker = _marker(part, 0.8 * _diameter(part["annotated"]), fill, selected) | {"opacity": None}
        figure.add_scatter(
            x=part[x.rank],
            y=part[y.rank],
            marker=marker,
            name=name,
            **_dots(part, nouns, x, y),
        )
    for row in rows[rows["term"] == selected].to_dict("records"):
        at = np.log10([row[x.rank], row[y.rank]])
        side = -1 if at[0] < last / 2 else 1
        figure.add_annotation(
            x=at[0],
            y=at[1],
            text=plain(_title(row), 32),
            arrowcolor=ACCENT,
            arrowwidth=1.5,
            standoff=7,
            ax=60 * side,
            ay=45 if at[1] < last / 4 else -45,
            xanchor="left" if side > 0 else "right",
            bgcolor=ACCENT,
            font={"color": "#fff"},
            borderpad=4,
        )
    scale = {"type": "log", "range": [last, -0.12], "dtick": 1, "showgrid": True, "tickformat": ","}
    figure.update_xaxes(scale, title=f"Rank by {x.title}").update_yaxes(scale, title=f"Rank by {y.title}")
    return finish(figure, 420, showlegend="fdr" in rows)


def across_classes(
    rankings: pd.DataFrame,
    axis: Axis,
    colours: Mapping[str, str],
    nouns: Nouns,
    selected: str | None = None,
    per_class: int = 6,
) -> go.Figure:
    """Each class's top terms, and where every class ranks them."""
    tops = rankings[rankings[axis.rank] <= per_class].sort_values(axis.rank)
    terms = pd.concat([tops[tops["class"] == label] for label in colours]).drop_duplicates("term")
    span = [np.log10(max(10, rankings[axis.rank].max())) + 0.25, -0.25] if len(terms) else None
    x_axis = {"title": f"Rank by {axis.title}", "type": "log", "range": span, "dtick": 1, "tickformat": "~s"}
    figure, places = _by_term(terms, x_axis)
    place = pd.Series(places, terms["term"])
    for shift, (label, colour) in zip(np.linspace(-5, 5, len(colours)), colours.items(), strict=True):
        rows = rankings[(rankings["class"] == label) & rankings["term"].isin(terms["term"])].dropna(
            subset=axis.rank
        )
        marker = _marker(rows, 10, colour, selected)
        figure.add_scatter(
            x=rows[axis.rank],
            y=place[rows["term"]] + shift,
            name=plain(label, 12, 2),
            marker=marker,
            **_dots(rows, nouns, axis),
        )
    return figure


def shared_by_classes(rankings: pd.DataFrame, axis: Axis, n_classes: int, top: int) -> int:
    """How many terms are in the top of every class."""
    counts = rankings.loc[rankings[axis.rank] <= top, "term"].value_counts()
    return int((counts == n_classes).sum())
