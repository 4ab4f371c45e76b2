"""An uploaded table of classes, or a differential-expression result."""

from typing import Any

import numpy as np
import streamlit as st

from components.inputs.draft import kept, paste, remember, sheet_picker, upload
from components.text import md, show
from goforest.data import headers
from goforest.data.annotations import Annotations
from goforest.data.differential import FDR, LOG_FOLD, Differential, recognise_differential
from goforest.data.files import InputFile
from goforest.data.label_columns import class_columns, gene_columns, stated_class_column
from goforest.data.label_tables import labels_from_table
from goforest.data.labels import Labels
from goforest.data.report import count
from goforest.data.tables import Condition, Table, read_table
from goforest.errors import InputError
from goforest.figures.tables import Column, table_html

MAX_OPTIONS = 2000
_ONE_LIST = "(none: all genes are one class)"
_SIGNS = {"is": "=", "is not": "!=", "is below": "<", "is above": ">"}


def preview_and_filter(table: Table, name: str, conditions: list[Condition]) -> Table:
    """The first rows and a row filter, folded away. Returns the rows that pass."""
    about = (name, table.name, *table.columns[:50])
    with st.expander(f"Preview and filter rows ({count(len(table), 'row')})", icon=":material/table:"):
        top = table.preview().apply(lambda cells: cells.str.slice(0, 40))
        columns = {column: Column(column, f"Column {i} of your file") for i, column in enumerate(top, 1)}
        show(table_html(top, columns))
        left, middle, right = st.columns([3, 2, 4])
        column = left.selectbox(
            "Keep rows where",
            table.columns[:MAX_OPTIONS],
            None,
            placeholder="Column",
            **kept("filter", about),
        )
        sign = _SIGNS[
            middle.selectbox("Comparison", list(_SIGNS), disabled=not column, **kept("sign", about))
        ]
        if column and sign in ("<", ">"):
            limit = right.number_input("Number", value=None, format="%g", **kept("limit", (about, column)))
            conditions = conditions + [(column, sign, str(limit))] * (limit is not None)
        elif column:
            options = table.text(column).value_counts().index[:MAX_OPTIONS].tolist()
            values = right.multiselect("Values", options, **kept("values", (about, column)))
            conditions = conditions + [(column, sign, value) for value in values]
    return remember(f"filtered-{name}", (table, conditions), lambda: table.where(conditions))


def label_table(annotations: Annotations | None) -> Labels | None:
    file = upload(
        "A table of genes and classes, or a DESeq2, edgeR or limma result",
        "labels",
        "CSV, TSV, Excel or Parquet, as you have it: title rows and extra columns do no harm.",
    )
    if file is None:
        text = paste("Or paste it", "table", "TP53, up\nEGFR, down", "Copy the cells from a spreadsheet.")
        if not text.strip():
            return None
        file = remember("pasted", (text,), lambda: InputFile("pasted table", text.encode(errors="replace")))
    sheet = sheet_picker(file, "labels")
    whole = remember("table", (file, sheet), lambda: read_table(file, sheet=sheet))
    about = (file, sheet)
    table = preview_and_filter(whole, "labels", _organism_filter(whole, about))
    if annotations is None:
        return None

    def guess() -> tuple[list[str], list[str]]:
        genes = gene_columns(table, annotations)
        return genes, class_columns(table, genes)

    genes, classes = remember("guesses", (table, annotations), guess)
    result = None if stated_class_column(table) else recognise_differential(table)
    if result:
        st.markdown(f":primary-badge[:material/check: Recognised as a result of {md(result.tool)}]")
    left, right = st.columns(2)
    options: dict[str, Any] = {}
    options["gene_column"] = left.selectbox(
        "Gene column",
        table.columns[:MAX_OPTIONS],
        None,
        placeholder=f"Automatic: {genes[0]}",
        help="By default, the column whose identifiers match the most genes.",
        **kept("gene-column", about),
    )
    usual = "up, down or unchanged" if result else classes[0] if len(classes) == 1 else "one class"
    outcome = right.selectbox(
        "Class column",
        list(dict.fromkeys([*classes, *table.columns[:MAX_OPTIONS], _ONE_LIST])),
        None,
        placeholder="Choose a column" if len(classes) > 1 and not result else f"Automatic: {usual}",
        help="A column of class names. A column of numbers, such as a log fold change, is a numeric outcome.",
        **kept("class-column", about),
    )
    if outcome == _ONE_LIST:
        options["one_list"] = True
    elif outcome:
        options |= {"outcome": outcome, "task": task_picker(table, outcome, about)}
    elif result:
        options |= _thresholds(result)
    return remember(
        "labels",
        (table, annotations, options),
        lambda: labels_from_table(table, annotations, **options),
        "Matching",
    )


def task_picker(table: Table, column: str, about: Any) -> Any:
    """For a column of a few distinct numbers, whether they are classes or numbers; None for the default."""
    numbers = table.loose_numbers(column)
    if np.isnan(numbers).mean() > 0.5 or not 2 < len(np.unique(numbers)) <= 50:
        return None
    choice = st.segmented_control(
        "Read its values as",
        ["Automatic", "Classes", "Numbers"],
        default="Automatic",
        required=True,
        **kept("task", about),
    )
    return None if choice == "Automatic" else choice.lower()


def _organism_filter(table: Table, about: Any) -> list[Condition]:
    if column := next(iter(headers.named(table.columns, headers.ORGANISM)), None):
        sizes = table.text(column).value_counts().drop("", errors="ignore")[:MAX_OPTIONS]
        if len(sizes) > 1:
            species = st.selectbox(
                "Organism",
                sizes.index.tolist(),
                None,
                format_func=lambda name: f"{name} ({count(sizes[name], 'row')})",
                placeholder="Choose one",
                **kept("species", about),
            )
            if species is None:
                raise InputError(f"Which organism's genes do you want? The table has {len(sizes)}.")
            return [(column, "=", species)]
    return []


def _thresholds(result: Differential) -> dict[str, float]:
    left, right = st.columns(2)
    fdr = left.number_input(
        "FDR below",
        0.0,
        1.0,
        FDR,
        0.01,
        "%g",
        help="The adjusted p-value that up and down need.",
        **kept("fdr"),
    )
    log_fold = right.number_input(
        "Log2 fold change of at least",
        0.0,
        None,
        LOG_FOLD,
        0.25,
        "%g",
        help=f"In either direction, from the column {md(result.log_fold)}. 1 is a doubling or a halving.",
        **kept("log-fold"),
    )
    return {"fdr": fdr, "log_fold": log_fold}
