"""A significance test's figures, table and words, for its page and the report."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup

from goforest.data import Dataset
from goforest.enrichment.fdr import FDR_LEVEL
from goforest.figures.decoy import decoy_figure
from goforest.figures.html.columns import shared_columns
from goforest.figures.html.markup import MISSING, html, probability
from goforest.figures.html.tables import Column, Row, table_html
from goforest.figures.style import ACCENT, FAINT, GREY, class_colours, finish, plain
from goforest.importance.agreement import TOP
from goforest.phrases import Nouns
from goforest.stats.calibration import BINS, p_histogram
from goforest.stats.methods.base import Significance
from goforest.stats.options import CRITERION_NAMES


def tested_classes(test: Significance, dataset: Dataset) -> dict[str, str]:
    """The colour of each class that has rows of its own. A test that is not per class has the one class ""."""
    if test.ends:
        return dict(zip(test.ends, class_colours(np.arange(2)).values(), strict=True))
    return class_colours(dataset.y) if test.method.per_class else {"": ACCENT}


def class_rows(test: Significance, dataset: Dataset, label: str) -> pd.DataFrame:
    """The tested features of one class, the best first."""
    table = test.named(dataset.features)
    rows = table[table["class"] == label].dropna(subset="p")
    return rows.join(dataset.features.set_index("term")[["aspect", "retired"]], on="term")


def describe_run(test: Significance) -> str:
    """The settings with which a test ran, if it has any."""
    parts = test.method.describe_null(test)
    if forest := test.settings:
        parts += [f"{forest.trees:,} trees a forest", f"{CRITERION_NAMES[forest.criterion]} splits"]
        if forest.undersample:
            parts.append("under-sampled")
        parts.append(f"seed {forest.seed}")
    if test.family is not None:
        parts.append(f"{test.family or 'no'} curves fit the null values")
    if test.smallest_p:
        parts.append(f"smallest possible p-value {test.smallest_p:.2g}")
    return f"{', '.join(parts)}." if parts else ""


def significance_columns(test: Significance, nouns: Nouns) -> dict[str, Column]:
    method, shared = test.method.worded(nouns), shared_columns(nouns, "name", "p", "fdr")
    shown = {"name": shared["name"] if method.per_class else shared["name"]._replace(label="Feature")}
    for name, quantity in {"statistic": method.statistic, **method.columns}.items():
        shown[name] = Column(quantity.heading, quantity.help, quantity.format)
    if "null_high" in test.table:
        about = "Nine in ten of the feature's null values lie in this range."
        shown["null_high"] = Column("By chance", about, _range, True)
        about = "The chance of an importance this high if the null hypothesis is true."
        shared["p"] = Column("p", about, _p, True)
    return shown | {"p": shared["p"], "fdr": shared["fdr"]}


def _range(row: Row) -> str:
    return MISSING if pd.isna(row["null_low"]) else f"{row['null_low']:.2g} to {row['null_high']:.2g}"


def _p(row: Row) -> Markup:
    return html(
        "{}<small>{}</small>", probability(row["p"]), "extrapolated" if row.get("extrapolated") else ""
    )


def _names(features: pd.DataFrame) -> list[str]:
    return features["name"].where(features["name"] != "", features["term"]).tolist()


def evidence_figure(
    test: Significance, dataset: Dataset, label: str, rows: pd.DataFrame
) -> tuple[go.Figure, str]:
    """The real statistics against what chance gives, and a caption. `rows` are the class's.

    What the result holds decides the kind of figure. Points carry their feature's index.
    """
    nouns, accent = dataset.nouns, tested_classes(test, dataset)[label]
    if test.decoys is not None:
        return decoy_figure(test.table, test.decoys, label, accent, _names(dataset.features), nouns), (
            f"How many real {nouns.terms} reach each value, and how many decoys of one shuffle do. "
            f"The wider the gap, the fewer of those {nouns.terms} are chance."
        )
    top = rows.head(TOP).reset_index(drop=True)
    names = np.array(_names(top), object)
    features = pd.Index(dataset.features["term"]).get_indexer(top["term"])
    figure, passes, low = go.Figure(), top["fdr"] <= FDR_LEVEL, top["p"] <= FDR_LEVEL
    caption = f"The {nouns.terms} with the smallest p-values."
    if "null_high" in top:
        caption = "A feature is believable when its dot lies well to the right of its grey bar."
        figure.add_bar(
            x=top["null_high"] - top["null_low"],
            y=top.index,
            base=top["null_low"],
            orientation="h",
            width=0.5,
            marker={"color": FAINT, "line": {"color": GREY, "width": 1}},
            name="by chance (9 in 10)",
            hoverinfo="skip",
        )
    for name, these, colour, symbol in (
        (f"FDR ≤ {FDR_LEVEL}", passes, accent, "circle"),
        (f"only p ≤ {FDR_LEVEL}", low & ~passes, accent, "circle-open"),
        ("not significant", ~low, GREY, "diamond"),
    ):
        figure.add_scatter(
            x=top["statistic"][these],
            y=top.index[these],
            mode="markers",
            marker={
                "color": colour,
                "symbol": symbol,
                "size": 10,
                "line": {"width": 2 if "open" in symbol else 0},
            },
            name=name,
            customdata=list(zip(features[these].tolist(), top["p"][these], top["fdr"][these], strict=True)),
            text=[plain(text, 50) for text in names[these]],
            hovertemplate="%{text}<br>%{x:.3g}<br>p %{customdata[1]:.2g}, FDR %{customdata[2]:.2g}<extra></extra>",
        )
    ticks = {"tickvals": top.index, "ticktext": [plain(text, 42, 1) for text in names]}
    figure.update_yaxes(**ticks, range=[len(top) - 0.5, -0.5], zeroline=False, showgrid=True)
    figure.update_xaxes(title=test.method.worded(nouns).statistic.name, zeroline=True, rangemode="tozero")
    return finish(figure, 130 + 24 * len(top)), caption


def p_value_figure(rows: pd.DataFrame, colour: str) -> go.Figure:
    """A histogram of the p-values, with the height that it would have if no feature mattered."""
    bars = go.Bar(
        x=(np.arange(BINS) + 0.5) / BINS,
        y=p_histogram(rows["p"].to_numpy()),
        width=0.92 / BINS,
        marker_color=colour,
        hovertemplate="%{y:,} features<extra></extra>",
    )
    figure = go.Figure(bars).add_hline(len(rows) / BINS, line={"color": GREY, "dash": "dash"})
    return finish(figure, 300, xaxis={"title": "p-value", "range": [0, 1]}, yaxis_title="Features")


def significance_section(test: Significance, dataset: Dataset) -> list[str | Markup | go.Figure]:
    """A test's part of the report: paragraphs, figures and tables, in order."""
    nouns = dataset.nouns
    method = test.method.worded(nouns)
    parts: list[str | Markup | go.Figure] = [
        f"{method.description} Null hypothesis: {method.null_hypothesis} {describe_run(test)}".strip(),
        *test.cautions,
    ]
    for label in tested_classes(test, dataset):
        rows = class_rows(test, dataset, label)
        parts += [
            f"Class {label}: {test.verdict(rows, nouns)}" if label else test.verdict(rows, nouns),
            evidence_figure(test, dataset, label, rows)[0],
            table_html(rows.head(TOP), significance_columns(test, nouns)),
        ]
    return parts
