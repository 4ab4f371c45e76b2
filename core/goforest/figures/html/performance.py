"""The columns of the table of how well each class is predicted."""

from collections.abc import Mapping

import pandas as pd

from goforest.figures.html.markup import class_chip, html
from goforest.figures.html.tables import Column, Row
from goforest.figures.style import ACCENT, GREY

_MARKS = {
    "good": ("✓", ACCENT),
    "count": ("!", "#d98200"),
    "chance": ("✕", "#d9453d"),
    "unknown": ("?", GREY),
}


def performance_columns(
    table: pd.DataFrame, titles: Mapping[str, str], colours: Mapping[str, str], names: Mapping[str, str]
) -> dict[str, Column]:
    """The columns for which `table` has values. `titles` and `names` say what each class and model is called."""
    columns = {
        "class": Column(
            "Class",
            "Each class is told apart from all other genes. The row for all classes weights each by its genes, so "
            "the largest class decides it.",
            lambda row: (
                class_chip(titles[row["class"]], colours[row["class"]]) if row["level"] else row["class"]
            ),
        ),
        "genes": Column("Genes", "The number of genes in the class.", ","),
        "auroc": Column(
            "Forest AUROC",
            "The chance that the forest scores a gene of the class above a gene outside it, for genes that it did "
            "not learn from.",
            ".3f",
        ),
        "auroc_low": Column(
            "95% interval",
            "Where the forest's AUROC might lie with another sample of such genes. It is wide for a small class.",
            lambda row: (
                "" if pd.isna(row["auroc_low"]) else f"{row['auroc_low']:.2f}–{row['auroc_high']:.2f}"
            ),
            numeric=True,
        ),
        "auroc_other": Column(
            names.get("other", ""), "The forest's AUROC with under-sampling switched the other way.", ".3f"
        ),
        "auroc_count": Column(
            names["count"],
            "The AUROC of knowing only how many [terms annotate each gene. Well-studied genes have more, so this can "
            "beat chance without any biology|1s each row has].",
            ".3f",
        ),
        "auroc_chance": Column("Chance", "The AUROC of guessing.", ".3f"),
        "verdict": Column(
            "Verdict",
            "Whether the forest's lead over each baseline is more than luck would give, by one-sided tests at 2.5%.",
            _verdict,
        ),
    }
    return {name: column for name, column in columns.items() if name in table and table[name].notna().any()}


def _verdict(row: Row) -> str:
    if not row["level"]:
        return ""
    mark, colour = _MARKS[row["level"]]
    return html('<b style="color:{}">{}</b>&ensp;{}', colour, mark, row["verdict"])
