"""Real terms against decoys."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from goforest.enrichment.fdr import FDR_LEVEL
from goforest.figures.style import ACCENT, GREY, finish, plain
from goforest.phrases import GO_NOUNS, Nouns

BAND = "rgba(138, 147, 155, 0.2)"
MOST_TERMS = 2000  # markers; the terms left out have the lowest statistics
LOWEST_COUNT = 0.1


def decoy_figure(
    terms: pd.DataFrame,
    decoys: pd.DataFrame,
    class_name: str,
    colour: str = ACCENT,
    names: Sequence[str] | None = None,
    nouns: Nouns = GO_NOUNS,
) -> go.Figure:
    """How many real terms, and how many decoys of one shuffle, reach each value of the statistic.

    The gap between the two is the evidence: decoys over real terms estimates the share of false discoveries.
    `terms` and `decoys` are the tables of `decoy_test`. `names` has a label for each feature.
    """
    terms = terms[(terms["class"] == class_name) & (terms["statistic"] > 0)]
    terms = terms.assign(reaching=terms["statistic"].rank(method="max", ascending=False))
    terms, decoys = terms.nlargest(MOST_TERMS, "statistic"), decoys[decoys["class"] == class_name]
    labels, passed = None if names is None else np.asarray(names), terms["fdr"] <= FDR_LEVEL

    floor = LOWEST_COUNT / 10  # below the axis: a log scale has no 0
    figure = go.Figure()
    figure.add_scatter(
        x=np.r_[decoys["statistic"], decoys["statistic"][::-1]],
        y=np.r_[decoys["high"], decoys["low"][::-1]].clip(floor),
        mode="none",
        fill="toself",
        fillcolor=BAND,
        hoverinfo="skip",
        legendgroup="decoys",
        showlegend=False,
    )
    figure.add_scatter(
        x=decoys["statistic"],
        y=decoys["mean"].clip(floor),
        mode="lines",
        line={"color": GREY, "width": 2, "dash": "dash"},
        name="Decoys (mean, 90% range)",
        legendgroup="decoys",
        hovertemplate="%{y:.3~r} decoys a shuffle reach %{x:.2f}<extra></extra>",
        legendrank=3,
    )
    kinds: list[tuple[pd.DataFrame, str, dict[str, float], int]] = [
        (terms[~passed], f"{'Other' if passed.any() else 'Real'} {nouns.terms}", {"size": 4}, 2),
        (terms[passed], f"{passed.sum():,} significant", {"size": 9, "opacity": 0.8}, 1),
    ]
    for part, name, marker, legend_rank in kinds:
        figure.add_scatter(
            x=part["statistic"],
            y=part["reaching"],
            mode="markers",
            marker={"color": colour, **marker},
            name=name,
            legendrank=legend_rank,
            text=[plain(f"Feature {j}" if labels is None else labels[j], 50) for j in part["feature"]],
            customdata=part[["feature", "p", "fdr"]].to_numpy(np.float64),
            hovertemplate="<b>%{text}</b><br>Statistic %{x:.2f}, rank %{y:,}<br>"
            "p %{customdata[1]:.2~g}, FDR %{customdata[2]:.2~g}<extra></extra>",
        )
    if passed.any():
        figure.add_vline(
            terms["statistic"][passed].min(),
            line={"color": GREY, "width": 1, "dash": "dot"},
            annotation_text=f" FDR {FDR_LEVEL:.0%}",
        )
    most = max(len(terms), decoys["mean"].max(), 5)
    figure.update_xaxes(
        title="Precision above that of like-sized decoys (z)", rangemode="tozero", zeroline=False
    )
    figure.update_yaxes(
        title=f"{nouns.terms.capitalize()} at or above this z",
        type="log",
        range=np.log10([LOWEST_COUNT, 1.5 * most]),
        dtick=1,
        tickformat=",~r",
    )
    return finish(figure, 400, hovermode="closest").update_layout(legend_traceorder="normal")
