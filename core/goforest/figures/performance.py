"""Figures of how well a forest predicts: curves, the spread over folds, and the tuning grid."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from goforest.figures.style import GREY, SCORE_SCALE, finish, plain
from goforest.phrases import Nouns

_DASHES = {"forest": "solid", "other": "dashdot", "count": "dash", "regression": "dot", "prediction": "solid"}
_SYMBOLS = {
    "forest": "circle",
    "other": "diamond",
    "count": "circle-open",
    "regression": "x",
    "prediction": "square",
}
# One class's curves lie too close for dashes alone to tell them apart. No class has this colour.
_RIVAL_COLOURS = dict.fromkeys(("regression", "prediction"), "#7c6cf0")
_CHANCE: dict[str, Any] = {"color": GREY, "width": 1.2, "dash": "dot"}
_SHARE_AXIS = {"range": [-0.01, 1.01], "tickformat": ".0%", "zeroline": False}


def model_names(nouns: Nouns) -> dict[str, str]:
    alone = f"{nouns.annotation_count.capitalize()} alone"
    return {"forest": "Forest", "count": alone, "regression": "Regression", "prediction": "Shown prediction"}


def roc_figure(
    curves: pd.DataFrame, colours: Mapping[str, str], nouns: Nouns, names: Mapping[str, str]
) -> go.Figure:
    """The ROC curve of each class and model in `curves` (see `evaluation.curves`), and that of chance."""
    hover = "finds %{y:.0%} of the class<br>and takes in %{x:.1%} of the other " + nouns.genes
    figure = _curves(curves, "true_positive", colours, names, hover)
    figure.add_scatter(x=[0, 1], y=[0, 1], mode="lines", name="Chance", line=_CHANCE, hoverinfo="skip")
    figure.update_xaxes(title=f"Other {nouns.genes} taken in (false-positive rate)", **_SHARE_AXIS)
    return figure.update_yaxes(title=f"Class {nouns.genes} found (true-positive rate)", **_SHARE_AXIS)


def precision_recall_figure(
    curves: pd.DataFrame, share: float, colours: Mapping[str, str], nouns: Nouns, names: Mapping[str, str]
) -> go.Figure:
    """One class's precision-recall curves. Chance is the class's `share` of genes."""
    hover = f"to find %{{x:.0%}} of the class,<br>%{{y:.1%}} of the {nouns.genes} picked are right"
    curves = curves[curves["x"] >= 0.01]  # before that, precision rests on a gene or two
    figure = _curves(curves, "precision", colours, names, hover)
    figure.add_scatter(
        x=[0, 1], y=[share, share], mode="lines", name="Chance", line=_CHANCE, hovertemplate="%{y:.1%}"
    )
    figure.update_xaxes(title=f"Class {nouns.genes} found (recall)", **_SHARE_AXIS)
    return figure.update_yaxes(
        title=f"Picked {nouns.genes} that are right (precision)",
        tickformat=".1~%",
        rangemode="tozero" if share < 0.5 else "normal",
        zeroline=False,
    )


def _curves(
    curves: pd.DataFrame, column: str, colours: Mapping[str, str], names: Mapping[str, str], hover: str
) -> go.Figure:
    figure = go.Figure()
    labels = [label for label in colours if label in set(curves["class"])]
    for label in labels:
        for model, curve in curves[curves["class"] == label].groupby("model", sort=False):
            x, y = curve["x"].to_numpy(), curve[column].to_numpy()
            if column == "true_positive":
                x, y = np.append(0, x), np.append(0, y)
            figure.add_scatter(
                x=x.round(4),
                y=y.round(4),
                mode="lines",
                name=plain(label, 24, 1) if len(labels) > 1 and model == "forest" else names[model],
                showlegend=len(labels) == 1 or model == "forest",
                legendgroup=plain(label) if len(labels) > 1 else model,
                line={
                    "color": _RIVAL_COLOURS.get(model, colours[label]),
                    "dash": _DASHES[model],
                    "width": 3 if model == "forest" else 1.5,
                },
                hovertemplate=f"<b>{plain(label, 40, 1)}: {names[model]}</b><br>{hover}<extra></extra>",
            )
    for model in sorted(set(curves["model"]) - {"forest"}) if len(labels) > 1 else ():
        key = {"color": GREY, "dash": _DASHES[model], "width": 1.5}
        figure.add_scatter(x=[None], y=[None], mode="lines", name=names[model], line=key)
    return finish(figure, height=400)


def reliability_figure(bands: pd.DataFrame, colour: str, nouns: Nouns) -> go.Figure:
    """One class's `evaluation.reliability`. Calibrated probabilities lie on the diagonal."""
    figure, top = go.Figure(), min(1, 1.08 * bands[["predicted", "high"]].to_numpy().max())
    above, below = (bands["high"] - bands["observed"]).round(4), (bands["observed"] - bands["low"]).round(4)
    figure.add_scatter(
        x=bands["predicted"].round(4),
        y=bands["observed"].round(4),
        error_y={"array": above, "arrayminus": below, "thickness": 1.5},
        customdata=bands[["first", "last"]],
        mode="markers",
        marker={"color": colour, "size": 9},
        name=f"A band of {nouns.genes}, with its 95% interval",
        hovertemplate="ranks %{customdata[0]:,} to %{customdata[1]:,}<br>predicted %{x:.1%}, observed %{y:.1%}"
        "<extra></extra>",
    )
    figure.add_scatter(x=[0, top], y=[0, top], mode="lines", name="Exact", line=_CHANCE, hoverinfo="skip")
    axis = {"range": [-0.02 * top, 1.02 * top], "tickformat": ".1~%", "zeroline": False}
    figure.update_xaxes(title="Mean probability shown", **axis)
    return finish(figure, height=400).update_yaxes(title="Share that is in the class", **axis)


def spread_figure(folds: pd.DataFrame, colours: Mapping[str, str], names: Mapping[str, str]) -> go.Figure:
    """Each test fold's AUROC as a point, by class and model, with a bar at the mean."""
    figure, models = go.Figure(), list(folds["model"].unique())
    width, random = 0.8 / len(models), np.random.default_rng(0)
    for place, (label, colour) in enumerate(colours.items()):
        for k, model in enumerate(models):
            rows = folds[(folds["class"] == label) & (folds["model"] == model)]
            middle, mean, few = place - 0.4 + (k + 0.5) * width, rows["auroc"].mean(), len(rows) <= 50
            title = f"<b>{plain(label, 40, 1)}: {names[model]}</b><br>"
            figure.add_scatter(
                x=(middle + random.uniform(-0.22, 0.22, len(rows)) * width).round(3),
                y=rows["auroc"].round(4),
                customdata=rows[["repeat", "fold"]],
                mode="markers",
                marker={"color": colour, "symbol": _SYMBOLS[model], "size": 8 if few else 4},
                opacity=0.8 if few else 0.5,
                showlegend=False,
                hovertemplate=title
                + "repeat %{customdata[0]}, fold %{customdata[1]}: %{y:.3f}<extra></extra>",
            )
            figure.add_scatter(
                x=[middle - 0.38 * width, middle + 0.38 * width],
                y=[mean, mean],
                mode="lines",
                line={"color": colour, "width": 3},
                showlegend=False,
                hovertemplate=title + "mean %{y:.3f}<extra></extra>",
            )
    for model in models:
        key = {"color": GREY, "symbol": _SYMBOLS[model], "size": 8}
        figure.add_scatter(x=[None], y=[None], mode="markers", name=names[model], marker=key)
    ends = [-0.5, len(colours) - 0.5]
    figure.add_scatter(x=ends, y=[0.5, 0.5], mode="lines", name="Chance", line=_CHANCE, hoverinfo="skip")
    ticks = {"tickvals": list(range(len(colours))), "ticktext": [plain(label, 16, 2) for label in colours]}
    figure.update_xaxes(range=ends, showgrid=False, zeroline=False, **ticks)
    return finish(figure).update_yaxes(title="AUROC of a test fold", zeroline=False)


def tuning_figure(tuning: pd.DataFrame) -> go.Figure:
    """One model's mean inner AUROC for each mtry and number of trees, and how often each pair was chosen."""
    areas, chosen = (tuning.pivot(index="mtry", columns="trees", values=name) for name in ("auroc", "chosen"))
    cells = (
        "<b>" + areas.map("{:.3f}".format) + "</b><br>" + chosen.map(lambda n: f"chosen {n}×" if n else " ")
    )
    top = tuning["auroc"].max()
    heatmap = go.Heatmap(
        z=areas,
        x=areas.columns.astype(str),
        y=areas.index.astype(str),
        text=cells,
        texttemplate="%{text}",
        zmin=min(tuning["auroc"].min(), top - 0.02),  # so that a trifling difference does not look large
        zmax=top,
        colorscale=SCORE_SCALE[:4],
        showscale=False,
        xgap=3,
        ygap=3,
        hovertemplate="mtry %{y}, %{x} trees<br>mean inner AUROC %{z:.4f}<extra></extra>",
    )
    bare = {"type": "category", "showgrid": False, "fixedrange": True}
    figure = finish(go.Figure(heatmap)).update_xaxes(title="Trees", **bare)
    return figure.update_yaxes(title="Features tried at each split (mtry)", **bare)
