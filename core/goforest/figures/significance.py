"""A significance test's figures, table and words, for its page and the report."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup

from goforest.data import Dataset
from goforest.figures.decoy import decoy_figure
from goforest.figures.html.columns import columns
from goforest.figures.html.markup import MISSING, html, probability
from goforest.figures.html.tables import Column, Row, table_html
from goforest.figures.style import ACCENT, FAINT, GREY, class_colours, finish, plain
from goforest.importance.agreement import TOP
from goforest.result import Result
from goforest.stats.calibration import BINS, p_histogram
from goforest.stats.methods import CRITERION_NAMES, LEVEL, MEASURE_NAMES, METHODS
from goforest.stats.significance import significance_table, verdict

MEASURE_HELP = {
    "score": "How far the precision of the term's rules lies above that of decoys of its size, in standard deviations.",
    "air": "How much better the feature splits the trees' nodes than a shuffled shadow of it. About 0 if irrelevant.",
    "permutation": "How much a tree's error on unseen rows rises when the feature is shuffled. About 0 if irrelevant.",
    "tdni": "How much the splits on the feature purify a tree's nodes. It favours features with many values.",
}


def tested_classes(result: Result, dataset: Dataset) -> dict[str, str]:
    """The colour of each class that has rows of its own. A test that is not per class has the one class ""."""
    if result.meta["method"] != "decoy":
        return {"": ACCENT}
    if dataset.task == "classes":
        return class_colours(dataset.y)
    return dict(zip(result.meta["ends"], class_colours(np.arange(2)).values(), strict=True))


def class_rows(result: Result, dataset: Dataset, label: str) -> pd.DataFrame:
    """The tested features of one class, the best first."""
    table = significance_table(result, dataset)
    rows = table[table["class"] == label].dropna(subset="p")
    return rows.join(dataset.features.set_index("term")[["aspect", "retired"]], on="term")


def describe_run(result: Result) -> str:
    """The settings with which a test ran."""
    meta, settings = result.meta, result.meta["settings"]
    draws = "shuffled copies of each feature" if meta["method"] == "xforest" else "shuffles"
    parts = [
        f"{meta['permutations']:,} {draws}" * bool(meta["permutations"]),
        "pooled among like features" * meta["pooled"],
        f"{settings['trees']:,} trees a forest",
        f"{CRITERION_NAMES[settings['criterion']]} splits",
        "under-sampled" * settings["undersample"],
        f"seed {settings['seed']}",
        f"{meta['family'] or 'no'} curves fit the null values" if "family" in meta else "",
        f"smallest possible p-value {meta['smallest_p']:.2g}" * bool(meta["smallest_p"]),
    ]
    return ", ".join(filter(None, parts)) + "."


def significance_columns(result: Result) -> dict[str, Column]:
    measure, shared = METHODS[result.meta["method"]].measure, columns("name", "p", "fdr")
    if measure == "score":
        statistic = Column("Statistic", MEASURE_HELP[measure], ".2f")
        return {"name": shared["name"], "statistic": statistic, "p": shared["p"], "fdr": shared["fdr"]}
    label = "Importance" if measure == "permutation" else measure.upper()
    return {
        "name": shared["name"]._replace(label="Feature"),
        "statistic": Column(label, MEASURE_HELP[measure], ".3g"),
        "null_high": Column(
            "By chance", "Nine in ten of the feature's null values lie in this range.", _range, True
        ),
        "p": Column("p", "The chance of an importance this high if the null hypothesis is true.", _p, True),
        "fdr": shared["fdr"],
    }


def _range(row: Row) -> str:
    return MISSING if pd.isna(row["null_low"]) else f"{row['null_low']:.2g} to {row['null_high']:.2g}"


def _p(row: Row) -> Markup:
    return html(
        "{}<small>{}</small>", probability(row["p"]), "extrapolated" if row.get("extrapolated") else ""
    )


def _names(features: pd.DataFrame) -> list[str]:
    return features["name"].where(features["name"] != "", features["term"]).tolist()


def evidence_figure(result: Result, dataset: Dataset, label: str, rows: pd.DataFrame) -> go.Figure:
    """The real statistics against what chance gives. `rows` are the class's. Points carry their feature's index."""
    if result.meta["method"] == "decoy":
        return decoy_figure(
            result, label, tested_classes(result, dataset)[label], _names(dataset.features), dataset.words
        )
    top = rows.head(TOP).reset_index(drop=True)
    names = np.array(_names(top), object)
    features = pd.Index(dataset.features["term"]).get_indexer(top["term"])
    chance = go.Bar(
        x=top["null_high"] - top["null_low"],
        y=top.index,
        base=top["null_low"],
        orientation="h",
        width=0.5,
        marker={"color": FAINT, "line": {"color": GREY, "width": 1}},
        name="by chance (9 in 10)",
        hoverinfo="skip",
    )
    figure, passes, low = go.Figure(chance), top["fdr"] <= LEVEL, top["p"] <= LEVEL
    for name, these, colour, symbol in (
        (f"FDR ≤ {LEVEL}", passes, ACCENT, "circle"),
        (f"only p ≤ {LEVEL}", low & ~passes, ACCENT, "circle-open"),
        ("not significant", ~low, GREY, "diamond"),
    ):
        figure.add_scatter(
            x=top["statistic"][these],
            y=top.index[these],
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 10, "line": {"width": 2 * ("open" in symbol)}},
            name=name,
            customdata=list(zip(features[these].tolist(), top["p"][these], top["fdr"][these], strict=True)),
            text=[plain(text, 50) for text in names[these]],
            hovertemplate="%{text}<br>%{x:.3g}<br>p %{customdata[1]:.2g}, FDR %{customdata[2]:.2g}<extra></extra>",
        )
    ticks = {"tickvals": top.index, "ticktext": [plain(text, 42, 1) for text in names]}
    figure.update_yaxes(**ticks, range=[len(top) - 0.5, -0.5], zeroline=False, showgrid=True)
    figure.update_xaxes(title=MEASURE_NAMES[METHODS[result.meta["method"]].measure], zeroline=True)
    return finish(figure, 130 + 24 * len(top))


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


def significance_section(result: Result, dataset: Dataset) -> list[str | Markup | go.Figure]:
    """A test's part of the report: paragraphs, figures and tables, in order."""
    meta, say = result.meta, dataset.words
    parts: list[str | Markup | go.Figure] = [
        say(
            f"{METHODS[meta['method']].description} Null hypothesis: {meta['null_hypothesis']} {describe_run(result)}"
        ),
        *map(say, meta["cautions"]),
    ]
    for label in tested_classes(result, dataset):
        rows = class_rows(result, dataset, label)
        parts += [
            f"Class {label}: " * bool(label) + say(verdict(rows)),
            evidence_figure(result, dataset, label, rows),
            table_html(rows.head(TOP), significance_columns(result), say=say),
        ]
    return parts
