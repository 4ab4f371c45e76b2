"""An uploaded table of classes, or a differential-expression result."""

from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from components.inputs.draft import kept, paste, remember, sheet_picker, upload
from components.inputs.faults import TABLE_CONTROLS
from components.widgets.text import md, show
from goforest.data.annotations.records import Annotations
from goforest.data.classes import MAX_CLASSES
from goforest.data.labels.columns import class_columns, column_identifiers, gene_columns
from goforest.data.labels.differential import (
    NONE,
    Columns,
    choose_columns,
    group_column,
    survey,
)
from goforest.data.labels.formats.results import is_result, rival_class_column
from goforest.data.labels.label_table import LabelOptions
from goforest.data.labels.records import Labels
from goforest.data.labels.statistics import number_columns
from goforest.data.labels.tables import labels_from_table
from goforest.data.labels.thresholds import FDR, LOG_FOLD
from goforest.errors import InputError, Question
from goforest.figures.html.tables import Column, table_html
from goforest.io import headers
from goforest.io.files import InputFile
from goforest.io.tables import Condition, Table, read_table
from goforest.phrases import count

MAX_OPTIONS = 2000
_ONE_LIST = "(none: all genes are one class)"
_BY_STATISTICS = "(up, down or unchanged)"
_SCALES = {"log2": "log2", "ln": "Natural log", "log10": "log10", "linear": "Linear"}
_RESULT_HELP = {
    "de_effect_column": "The fold change. With none, the FDR alone decides.",
    "de_fdr_column": "The adjusted p-value. With none, the effect alone decides.",
    "de_scale": "A doubling is 1 in log2, 0.69 as a natural log, 0.3 in log10, and 2 as a linear fold change.",
}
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
            if limit is not None:
                conditions = [*conditions, (column, sign, str(limit))]
        elif column:
            options = table.text(column).value_counts().index[:MAX_OPTIONS].tolist()
            values = right.multiselect("Values", options, **kept("values", (about, column)))
            conditions = conditions + [(column, sign, value) for value in values]
    return remember(f"filtered-{name}", (table, conditions), lambda: table.where(conditions))


def label_table(annotations: Annotations | None) -> Labels | None:
    file = upload(
        "A table of genes and classes, or a result of DESeq2, edgeR, limma, MAGeCK or the like",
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

    genes, classes, by_statistics, usual, tool = remember(
        "guesses", (table, annotations), lambda: _guess(table, annotations)
    )
    if tool:
        st.markdown(f":primary-badge[:material/check: Recognised as a result of {md(tool)}]")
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
    outcome = right.selectbox(
        "Class column",
        list(dict.fromkeys([*classes, _BY_STATISTICS, *table.columns[:MAX_OPTIONS], _ONE_LIST])),
        None,
        placeholder=f"Automatic: {usual}" if usual else "Choose a column",
        help="A column of class names. A column of numbers, such as a log fold change, is a numeric outcome.",
        **kept("class-column", about),
    )
    if outcome == _ONE_LIST:
        options["one_list"] = True
    elif outcome == _BY_STATISTICS or (not outcome and by_statistics and usual):
        table = _one_group(table, [options["gene_column"]] if options["gene_column"] else genes, about)
        options |= _result_options(table, about)
    elif column := outcome or (classes[0] if len(classes) == 1 and not by_statistics else None):
        options |= {"outcome": outcome, "task": task_picker(table, column, about)}
    read = partial(labels_from_table, table, annotations, LabelOptions(**options))
    return remember("labels", read.args, read, "Matching")


def _guess(
    table: Table, annotations: Annotations
) -> tuple[list[str], list[str], bool, str | None, str | None]:
    """The likely gene columns and class columns, whether the table is a result, the classes that it gets
    unasked, and the tool that made it."""
    genes, (tool, (first, *_)) = gene_columns(table, annotations), survey(table)
    classes, by_statistics = class_columns(table, genes), is_result(table, genes)
    if by_statistics:
        usual = None if rival_class_column(table, genes) else "up, down or unchanged"
    else:
        usual = classes[0] if len(classes) == 1 else None if classes else "one class"
    return (
        genes,
        classes,
        by_statistics,
        usual,
        tool if first.effects and (first.fdrs or first.p_values) else None,
    )


def task_picker(table: Table, column: str, about: Any) -> Any:
    """For a column of a few distinct numbers, whether they are classes or numbers; None for the default."""
    numbers = table.loose_numbers(column)
    if np.isnan(numbers).mean() > 0.5 or not 2 < len(np.unique(numbers)) <= MAX_CLASSES:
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
                raise Question(f"Which organism's genes do you want? The table has {len(sizes)}.")
            return [(column, "=", species)]
    return []


def _one_group(table: Table, genes: list[str], about: Any) -> Table:
    """The rows of the chosen comparison, if several are stacked."""

    def find() -> str | None:
        return group_column(table, column_identifiers(table, genes)[0])

    if not (column := remember("group-column", (table, genes), find)):
        return table
    groups = [name for name in table.text(column).unique() if name]
    group = st.selectbox(
        f"Group, from the column {md(column)}", groups, None, placeholder="Choose one", **kept("group", about)
    )
    if group is None:
        raise Question(f"Which group do you want? The column {column} has {len(groups)}.")
    return remember("group", (table, column, group), lambda: table.where([(column, "=", group)]))


def _result_options(table: Table, about: Any) -> dict[str, Any]:
    """The effect, its scale, the FDR and the thresholds. The boxes are drawn before anything is asked."""
    keys = [kept(name, about) for name in ("effect-column", "fdr-column", "scale")]
    chosen = [st.session_state.get(key["key"]) for key in keys]

    def choose() -> Columns:
        return remember("result-columns", (table, *chosen), lambda: choose_columns(table, *chosen))

    numbers = [*remember("number-columns", (table,), lambda: number_columns(table)), NONE]
    automatic = ["", "", ""]
    with suppress(InputError):
        columns = choose()
        automatic = [
            columns.effect or NONE,
            ", ".join(columns.fdrs or columns.p_values),
            _SCALES[columns.scale],
        ]
    left, right = st.columns(2)
    offers = [(left, numbers, str), (right, numbers, str), (left, list(_SCALES), _SCALES.__getitem__)]
    for box, (option, help) in enumerate(_RESULT_HELP.items()):
        side, choices, wording = offers[box]
        hint = f"Automatic: {automatic[box]}" if automatic[box] else "Automatic"
        chosen[box] = side.selectbox(
            TABLE_CONTROLS[option], choices, None, wording, placeholder=hint, help=help, **keys[box]
        )
    return dict(zip(_RESULT_HELP, chosen, strict=True)) | _thresholds(choose())


def _thresholds(columns: Columns) -> dict[str, float]:
    left, right = st.columns(2)
    thresholds = {}
    if columns.fdrs or columns.p_values:
        help = "The adjusted p-value that a hit needs."
        thresholds["de_fdr"] = left.number_input(
            "FDR below", value=FDR, step=0.01, format="%g", help=help, **kept("fdr")
        )
    if columns.effect:
        help = "In either direction, whatever the column's own scale. 1 is a doubling or a halving."
        thresholds["de_log_fold"] = right.number_input(
            "Log2 fold change of at least",
            value=LOG_FOLD,
            step=0.25,
            format="%g",
            help=help,
            **kept("log-fold"),
        )
    return thresholds
