"""The figure and the table columns of the input report."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from goforest.data import Dataset
from goforest.data.report import GENE_STATUSES, TERM_STATUSES
from goforest.figures.html.markup import html, mix_bar
from goforest.figures.html.tables import Column, Row
from goforest.figures.style import ACCENT, FAINT, class_colours, finish, plain
from goforest.phrases import Nouns

_COUNT_COLUMNS = {
    "given": Column("Given", "Rows or identifiers in the input.", ",d"),
    "matched": Column("Matched", "Identifiers that name exactly one gene.", ",d"),
} | {status: Column(status.capitalize(), meaning, ",d") for status, meaning in GENE_STATUSES.items()}
_CLASS = Column("Class", "The class that your input gives.")
_QUANTILES = 401  # a class is drawn from this many values, however many genes it has
_TICKS = (0, 1, 3, 10, 30, 100, 300, 1000, 3000, 10000)


def gene_columns(nouns: Nouns) -> dict[str, Column]:
    """How to show `InputReport.genes`."""
    return {
        "gene": Column("Identifier", "As your input spells it."),
        "class": _CLASS,
        "status": _fate(GENE_STATUSES),
        "symbol": Column("Symbol", f"The symbol of the {nouns.gene} that it matched."),
        "id": Column(
            f"{nouns.gene.capitalize()} ID", f"That {nouns.gene}'s ID in the annotations or the matrix."
        ),
        "detail": Column("Detail", "How it matched, or why it did not."),
    }


def term_columns(nouns: Nouns) -> dict[str, Column]:
    """How to show `InputReport.terms`."""
    named = "Its GO ID, or the name of the set or column." if nouns.is_go else "The name of the column."
    counted = "after propagation" if nouns.is_go else "or a value other than 0"
    fates = (
        TERM_STATUSES if nouns.is_go else {fate: TERM_STATUSES[fate] for fate in ("kept", "not a feature")}
    )
    return {
        "term": Column(nouns.term.capitalize(), named),
        "name": Column("Name", f"The {nouns.term}'s name."),
        "genes": Column(
            nouns.genes.capitalize(), f"How many of the dataset's {nouns.genes} have it, {counted}.", ",d"
        ),
        "status": _fate(fates),
    }


def _fate(meanings: dict[str, str]) -> Column:
    return Column("Fate", " ".join(f"{status}: {meaning}" for status, meaning in meanings.items()))


def count_columns(counts: pd.DataFrame) -> dict[str, Column]:
    """How to show `InputReport.shown_counts()`, with its class as a column."""

    def share(row: Row) -> str:
        bar = mix_bar(
            {"used": row["used"], "left out": row["given"] - row["used"]}, {"used": ACCENT, "left out": FAINT}
        )
        layout = (
            '<div style="display:grid;grid-template-columns:1fr 3em;gap:.6em;align-items:center">{}{}</div>'
        )
        return html(layout, bar, f"{row['used'] / row['given']:.0%}")

    shown = {"class": _CLASS, "share": Column("Share used", "Used, out of given.", share)}
    return shown | {name: _COUNT_COLUMNS[name] for name in counts if name in _COUNT_COLUMNS}


def annotation_count_figure(dataset: Dataset) -> go.Figure:
    """How many terms the genes of each class have. A class of well-studied genes lies further right."""
    groups = dataset.counts_by_class()
    colours = class_colours(dataset.y) if dataset.task == "classes" else dict.fromkeys(groups, ACCENT)
    figure, labels = go.Figure(), []
    for row, (name, colour) in enumerate(colours.items()):
        counts = groups[name].clip(lower=0)
        values = np.quantile(counts, np.linspace(0, 1, min(_QUANTILES, len(counts))))
        low, median, high = counts.quantile([0.25, 0.5, 0.75])
        labels.append(plain(name, 22, 2))
        figure.add_violin(
            x=np.log10(1 + values).round(3),
            y0=row,
            orientation="h",
            width=0.8,
            line={"color": colour, "width": 1.5},
            box={"visible": True, "width": 0.18},
            points=False,
            spanmode="hard",
            hoverinfo="skip",
        )
        figure.add_scatter(
            x=[np.log10(1 + median)],
            y=[row],
            mode="markers",
            marker={"color": colour, "size": 11},
            hovertemplate=f"{labels[-1]}: median {median:g}; half have {low:g} to {high:g}<extra></extra>",
        )
        figure.add_annotation(
            x=1, xref="paper", xanchor="left", y=row, text=f"median {median:g}", showarrow=False
        )
    figure.update_xaxes(
        title=f"{'Terms per gene' if dataset.is_go_data else '1s per row'} (log scale)",
        tickvals=np.log10(1 + np.array(_TICKS)),
        ticktext=_TICKS,
        zeroline=False,
    )
    figure.update_yaxes(
        tickvals=list(range(len(labels))),
        ticktext=labels,
        autorange="reversed",
        showgrid=False,
        zeroline=False,
    )
    height = 70 + max(46, min(90, 240 // len(labels))) * len(labels)
    return finish(figure, height, showlegend=False, margin={"l": 10, "r": 90, "t": 10, "b": 10})
