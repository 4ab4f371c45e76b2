"""The matrix of how importance measures agree."""

import numpy as np
import plotly.graph_objects as go

from goforest.figures.style import SHARE_SCALE, finish, plain
from goforest.importance.agreement import Agreement
from goforest.phrases import Nouns, count

_OPPOSED_TO_ALIKE = ["#2166ac", "#92c5de", "#f7f7f7", "#f4a582", "#b2182b"]


def agreement_figure(agreement: Agreement, *, whole_ranking: bool = False) -> go.Figure:
    """The top features that each pair of measures shares, or with `whole_ranking` their rank correlation."""
    table = agreement.correlation if whole_ranking else agreement.shared
    is_slanted = len(table) > 5
    names = [plain(name, None if is_slanted else 14) for name in table]
    below_diagonal = np.where(np.tri(len(table), k=-1, dtype=bool), table, np.nan)
    heatmap = go.Heatmap(
        z=below_diagonal[1:, :-1],
        x=names[:-1],
        y=list(table)[1:],
        customdata=np.stack([agreement.shared, agreement.correlation], axis=-1)[1:, :-1],
        text=[[_cell(value, whole_ranking) for value in row] for row in below_diagonal[1:, :-1]],
        texttemplate="%{text}",
        zmin=-1 if whole_ranking else 0,
        zmax=1 if whole_ranking else agreement.top,
        colorscale=_OPPOSED_TO_ALIKE if whole_ranking else SHARE_SCALE,
        colorbar={
            "title": {
                "text": "Rank correlation" if whole_ranking else f"Shared of the top {agreement.top}",
                "side": "right",
            },
            "thickness": 12,
            "outlinewidth": 0,
        },
        xgap=3,
        ygap=3,
        hoverongaps=False,
        hovertemplate=f"%{{y}} and %{{x}}<br>share %{{customdata[0]}} of their top {agreement.top}"
        "<br>rank correlation %{customdata[1]:.2f}<extra></extra>",
    )
    bare = {"showgrid": False, "zeroline": False, "fixedrange": True}
    figure = finish(go.Figure(heatmap), height=max(260, 90 + 46 * (len(table) - 1)), margin={"t": 10})
    return figure.update_xaxes(tickangle=-35 if is_slanted else 0, **bare).update_yaxes(
        autorange="reversed", **bare
    )


def describe_pair(agreement: Agreement, nouns: Nouns) -> str:
    """How two measures agree, which is too little for a matrix."""
    (first, second), correlation = agreement.shared, agreement.correlation.iloc[0, 1]
    top = count(agreement.top, nouns.term)
    shared = f"{first} and {second} share {agreement.shared.iloc[0, 1]} of their top {top}."
    if not np.isnan(correlation):
        shared += f" Over all {nouns.terms}, their rank correlation is {correlation:.2f}."
    return f"{shared} Add a measure to compare it with both."


def _cell(value: float, is_correlation: bool) -> str:
    return "" if np.isnan(value) else f"{value:.{2 if is_correlation else 0}f}"
