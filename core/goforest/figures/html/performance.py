"""The columns of the table of how well each class is predicted."""

from collections.abc import Mapping

import pandas as pd

from goforest.figures.html.columns import interval
from goforest.figures.html.markup import class_chip, html
from goforest.figures.html.tables import Column, Row
from goforest.figures.style import ACCENT, GREY
from goforest.phrases import Nouns

_MARKS = {
    "good": ("✓", ACCENT),
    "count": ("!", "#d98200"),
    "chance": ("✕", "#d9453d"),
    "unknown": ("?", GREY),
}


def performance_columns(
    table: pd.DataFrame,
    measure: str,
    titles: Mapping[str, str],
    colours: Mapping[str, str],
    names: Mapping[str, str],
    nouns: Nouns,
) -> dict[str, Column]:
    """The columns of a `measure`, auroc or average_precision, for which `table` has values.

    `titles` and `names` say what each class and model is called.
    """
    counted = "1s each row has"
    if nouns.is_go:
        counted = "terms annotate each gene. Well-studied genes have more, so this can beat chance without any biology"
    models = {
        "other": "The forest with under-sampling switched the other way.",
        "regression": f"Penalised logistic regression, which gives each {nouns.term} one weight and adds them up.",
        "prediction": f"The blend of the forest and the regression that gives each {nouns.gene} its probability.",
        "count": f"Knowing only how many {counted}.",
        "chance": "Guessing.",
    }
    columns = {
        "class": Column(
            "Class",
            f"Each class is told apart from all other {nouns.genes}. The row for all classes weights each by its "
            f"{nouns.genes}, so the largest class decides it.",
            lambda row: (
                class_chip(titles[row["class"]], colours[row["class"]]) if row["level"] else row["class"]
            ),
        ),
        "genes": Column(nouns.genes.capitalize(), f"The number of {nouns.genes} in the class.", ","),
        measure: Column("Forest", f"The forest's votes for {nouns.genes} that it did not learn from.", ".3f"),
        f"{measure}_low": Column(
            "95% interval",
            f"Where the forest's AUROC might lie with another sample of such {nouns.genes}. It is wide for a small "
            "class.",
            lambda row: interval(row, measure),
            numeric=True,
        ),
    }
    for model, about in models.items():
        columns[f"{measure}_{model}"] = Column(names.get(model, model.capitalize()), about, ".3f")
    if measure == "auroc":
        about = "Whether the forest's lead over each baseline is more than luck would give, by one-sided tests at 2.5%."
        columns["verdict"] = Column("Verdict on the forest", about, _verdict)
    return {name: column for name, column in columns.items() if name in table and table[name].notna().any()}


def _verdict(row: Row) -> str:
    if not row["level"]:
        return ""
    mark, colour = _MARKS[row["level"]]
    return html('<b style="color:{}">{}</b>&ensp;{}', colour, mark, row["verdict"])
