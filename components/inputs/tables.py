"""A table of classes, or a differential-expression result."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from components.inputs.draft import kept, remember
from components.inputs.faults import GENE_CONTROLS
from components.inputs.given import Given
from components.widgets.text import md, show
from goforest.data.annotations.records import Annotations
from goforest.data.classes import MAX_CLASSES
from goforest.data.labels.differential import (
    NONE,
    Columns,
    choose_columns,
    survey,
)
from goforest.data.labels.formats.comparisons import read_parts
from goforest.data.labels.label_table import LabelOptions, LabelTable
from goforest.data.labels.markers import MARKER_LOG_FOLD, marker_columns
from goforest.data.labels.records import Labels
from goforest.data.labels.sources import open_labels
from goforest.data.labels.statistics import number_columns
from goforest.data.labels.tables import labels_from_table
from goforest.data.labels.thresholds import FDR, LOG_FOLD
from goforest.data.recognition.columns import usual_reading
from goforest.errors import InputError, Question
from goforest.figures.html.tables import Column, table_html
from goforest.io import headers
from goforest.io.tables import Condition, Table
from goforest.io.text import made_unique
from goforest.phrases import count, some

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


def label_table(everything: list[Given], annotations: Annotations) -> Labels:
    """Several tables are a group each, and share the choices."""
    about = tuple((given.file, given.sheet) for given in everything)
    whole = remember("table", about, lambda: _opened(everything))
    table = preview_and_filter(whole, "labels", _organism_filter(whole, about))
    genes, classes, by_statistics, usual, tool, has_markers = remember(
        "guesses", (table, annotations), lambda: usual_reading(table, annotations)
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
        options |= _result_options(table, about, has_markers)
    elif column := outcome or (classes[0] if len(classes) == 1 and not by_statistics else None):
        options |= {"outcome": outcome, "task": task_picker(table, column, about)}
    read = partial(
        _labels_of_files if len(everything) > 1 else labels_from_table,
        table,
        annotations,
        LabelOptions(**options),
    )
    return remember("labels", read.args, read, "Matching")


def _opened(everything: list[Given]) -> Table:
    tables = [open_labels(given.file, given.sheet) for given in everything]
    if len(tables) == 1:
        return tables[0]
    parts = dict(zip(made_unique([given.usual_name for given in everything]), tables, strict=True))
    return replace(max(tables, key=len), name=some(parts), sheets=parts)


def _labels_of_files(files: Table, annotations: Annotations, options: LabelOptions) -> Labels:
    parts = {name: LabelTable(table, annotations, options) for name, table in files.sheets.items()}
    return read_parts(
        parts, lambda part: labels_from_table(part.table, annotations, options), files.name, "a file each", []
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
                **kept("organism", about),
            )
            if species is None:
                raise Question(f"Which organism's genes do you want? The table has {len(sizes)}.")
            return [(column, "=", species)]
    return []


def _result_options(table: Table, about: Any, has_markers: bool) -> dict[str, Any]:
    """The effect, its scale, the FDR and the thresholds. The boxes are drawn before anything is asked."""
    keys = [kept(name, about) for name in ("effect-column", "fdr-column", "scale")]
    chosen = [st.session_state.get(key["key"]) for key in keys]
    contrasts = remember("contrasts", (table,), lambda: survey(table).contrasts)

    def choose() -> Columns:
        effect, fdr, scale = chosen
        if len(contrasts) > 1 and not (effect or fdr):  # the first stands for them all
            effect = contrasts[0].effects[0]
        read = partial(marker_columns if has_markers else choose_columns, table, effect, fdr, scale)
        return remember("result-columns", read.args, read)

    numbers = [*remember("number-columns", (table,), lambda: number_columns(table)), NONE]
    automatic = ["", "", ""]
    with suppress(InputError):
        columns = choose()
        automatic = [
            columns.effect or NONE,
            ", ".join(columns.fdrs or columns.p_values),
            _SCALES[columns.scale],
        ]
        if len(contrasts) > 1 and not any(chosen[:2]):
            automatic[:2] = ["each comparison's own"] * 2
    left, right = st.columns(2)
    offers = [(left, numbers, str), (right, numbers, str), (left, list(_SCALES), _SCALES.__getitem__)]
    for box, (option, help) in enumerate(_RESULT_HELP.items()):
        side, choices, wording = offers[box]
        hint = f"Automatic: {automatic[box]}" if automatic[box] else "Automatic"
        chosen[box] = side.selectbox(
            GENE_CONTROLS[option], choices, None, wording, placeholder=hint, help=help, **keys[box]
        )
    return dict(zip(_RESULT_HELP, chosen, strict=True)) | _thresholds(choose(), has_markers)


def _thresholds(columns: Columns, has_markers: bool) -> dict[str, float]:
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
            value=MARKER_LOG_FOLD if has_markers else LOG_FOLD,
            step=0.25,
            format="%g",
            help=help,
            **kept("marker-log-fold" if has_markers else "log-fold"),
        )
    return thresholds
