"""Figures of how significance tests behave on simulated outcomes."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from goforest.enrichment.fdr import FDR_LEVEL
from goforest.figures.html.markup import html
from goforest.figures.html.tables import Column, table_html
from goforest.figures.style import GREY, class_colours, finish, plain
from goforest.stats.calibration import BINS, Calibration
from goforest.stats.methods import METHODS

SYMBOLS = ["circle", "square", "diamond", "triangle-up", "triangle-down", "cross", "x", "star", "pentagon"]
DASHED = {"color": GREY, "dash": "dash", "width": 1.5}

RATE_COLUMNS = {
    "scenario": Column("Scenario", "How the outcomes were simulated."),
    "method": Column(
        "Test", "The significance test that was tried.", lambda row: METHODS[row["method"]].label
    ),
    "effect": Column("Effect", "The size of the planted effect. 0 stands for the irrelevant features.", "g"),
    "tested": Column("Tried", "How many such features were tested, over all replicates.", ","),
    "rate": Column(
        f"p ≤ {FDR_LEVEL}",
        "The share of them called significant, with a 95% interval. For irrelevant features this is the type I "
        "error, and should be at most 5%. For planted effects it is the power.",
        lambda row: html("{}<small>{}</small>", f"{row['rate']:.1%}", f"{row['low']:.1%}–{row['high']:.1%}"),
        numeric=True,
    ),
    "any_discovery": Column(
        "Any\u00a0at\u00a0FDR\u00a05%",
        "The share of replicates in which at least one of these features passed an FDR of 5%. If no feature "
        "matters, it should be at most about 5%. It is empty if the test has too few permutations for a "
        "lone feature to pass.",
        ".0%",
    ),
}


def captions(calibration: Calibration) -> list[tuple[str, str]]:
    """The title and caption of the error figure, the power figure and the histograms."""
    cautious = [METHODS[name].in_sentence for name in calibration.tests if not METHODS[name].uniform_p]
    by_design = (
        f", as {' and '.join(cautious)} {'is' if len(cautious) == 1 else 'are'} by design" if cautious else ""
    )
    return [
        (
            "False alarms (type I error)",
            "A valid test stays on or under the dashed line. "
            f"Bars are 95% intervals from {calibration.replicates:,} replicates.",
        ),
        (
            "Effects found (power)",
            "Higher is better, but only among the tests that keep their false alarms under the line.",
        ),
        (
            "The shape of the p-values",
            "For irrelevant features the bars should follow the dashed line. A pile on the left means false alarms, "
            f"and one on the right a cautious test{by_design}. For planted features, a pile on the left is good.",
        ),
    ]


def calibration_section(calibration: Calibration) -> list[str | go.Figure]:
    """The report's section: each figure followed by its caption, then the table as Markup."""
    rates = calibration.rates
    figures = error_figure(rates), power_figure(rates), histogram_figure(calibration.histograms)
    parts: list[str | go.Figure] = [
        "The tests were tried on the real features, with outcomes whose truth is known."
    ]
    for figure, (title, caption) in zip(figures, captions(calibration), strict=True):
        parts += [figure, f"{title}. {caption}"]
    return [*parts, table_html(rates, RATE_COLUMNS)]


def _colour(method: str) -> str:
    return list(class_colours(np.arange(len(METHODS))).values())[list(METHODS).index(method)]


def _points(rows: pd.DataFrame, method: str, **more: object) -> go.Scatter:
    """One test's rates, with their intervals."""
    reach = {"array": rows["high"] - rows["rate"], "arrayminus": rows["rate"] - rows["low"]}
    symbol = SYMBOLS[list(METHODS).index(method) % len(SYMBOLS)]
    return go.Scatter(
        y=rows["rate"],
        error_y={**reach, "thickness": 1, "width": 3, "color": _colour(method)},
        marker={"color": _colour(method), "symbol": symbol, "size": 9},
        line_color=_colour(method),
        name=METHODS[method].label,
        hovertemplate="%{y:.1%}",
        **more,
    )


def error_figure(rates: pd.DataFrame) -> go.Figure:
    """Type I error in each scenario, from `rejection_rates`."""
    figure, irrelevant = go.Figure(), rates[rates["effect"] == 0]
    for method, rows in irrelevant.groupby("method", sort=False):
        figure.add_trace(
            _points(rows, str(method), x=rows["scenario"].map(plain), mode="markers", offsetgroup=method)
        )
    figure.add_hline(FDR_LEVEL, line=DASHED)
    top = 1.05 * max(2 * FDR_LEVEL, irrelevant["high"].max())
    yaxis = {
        "title": f"Irrelevant features with p ≤ {FDR_LEVEL}",
        "tickformat": ".0%",
        "range": [-0.02 * top, top],
    }
    return finish(figure, _height(rates), scattermode="group", scattergap=0.5, showlegend=True, yaxis=yaxis)


def power_figure(rates: pd.DataFrame) -> go.Figure:
    """Power by effect size, from `rejection_rates`."""
    figure, planted = go.Figure(), rates[rates["effect"] > 0]
    for method, rows in planted.groupby("method", sort=False):
        rows = rows.sort_values("effect")
        figure.add_trace(_points(rows, str(method), x=rows["effect"], mode="lines+markers"))
    xaxis = {"title": "Planted effect", "tickvals": planted["effect"].unique()}
    yaxis = {"title": f"Planted features with p ≤ {FDR_LEVEL}", "tickformat": ".0%", "range": [-0.02, 1.03]}
    return finish(figure, _height(rates), showlegend=True, xaxis=xaxis, yaxis=yaxis)


def _height(rates: pd.DataFrame) -> int:
    return 320 + 18 * int(rates["method"].nunique())


def histogram_figure(histograms: pd.DataFrame) -> go.Figure:
    """A panel for each test (down) and kind of feature (across). The dashed line is where uniform p-values lie."""
    methods = list(histograms["method"].unique())
    kinds = list(histograms[["scenario", "relevant"]].drop_duplicates().itertuples(index=False, name=None))
    titles = [
        f"{plain(name)}<br>{'planted' if relevant else 'irrelevant'} features" for name, relevant in kinds
    ]
    height = 110 + 135 * len(methods)
    figure = make_subplots(
        len(methods), len(kinds), shared_xaxes=True, column_titles=titles, vertical_spacing=22 / height
    )
    for (method, *kind), rows in histograms.groupby(["method", "scenario", "relevant"], sort=False):
        panel = {"row": methods.index(method) + 1, "col": kinds.index(tuple(kind)) + 1}
        shares = rows["count"] / rows["count"].sum()
        figure.add_bar(
            x=rows["bin"] - 0.5 / BINS,
            y=shares,
            width=0.9 / BINS,
            marker_color=_colour(str(method)),
            hovertemplate="%{y:.1%}<extra></extra>",
            **panel,
        )
        figure.add_scatter(x=[0, 1], y=[1 / BINS] * 2, mode="lines", line=DASHED, hoverinfo="skip", **panel)
        figure.update_yaxes(range=[0, max(0.3, 1.05 * shares.max())], **panel)
    for row, method in enumerate(methods, 1):
        figure.update_yaxes(title={"text": plain(METHODS[method].label, 20), "font_size": 12}, row=row, col=1)
    figure.update_yaxes(tickformat=".0%", nticks=4).update_xaxes(range=[0, 1], tickvals=[0, 0.5, 1])
    figure.update_xaxes(title="p-value", row=len(methods)).update_annotations(font_size=13)
    return finish(figure, height, showlegend=False, margin_t=50)
