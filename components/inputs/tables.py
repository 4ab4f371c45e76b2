"""An uploaded table of classes, or a differential-expression result."""

from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import streamlit as st

from components.inputs.draft import kept, paste, remember, sheet_picker, upload
from components.inputs.faults import TABLE_CONTROLS
from components.inputs.lists import lists_as_picker
from components.widgets.text import md, show
from goforest.data.annotations.records import Annotations
from goforest.data.classes import MAX_CLASSES
from goforest.data.labels.columns import class_columns, gene_columns
from goforest.data.labels.differential import (
    NONE,
    Columns,
    choose_columns,
    survey,
)
from goforest.data.labels.formats.comparisons import stacking_columns
from goforest.data.labels.formats.results import is_result, rival_class_column
from goforest.data.labels.label_table import LabelOptions, LabelTable
from goforest.data.labels.markers import MARKER_LOG_FOLD, is_marker_table, marker_columns
from goforest.data.labels.records import Labels
from goforest.data.labels.sources import like_sheets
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
        "A table of genes and classes, a ranked list, or a result of DESeq2, edgeR, limma, Seurat, scanpy or the like",
        "labels",
        "CSV, TSV, Excel or Parquet, as you have it: title rows and extra columns do no harm.",
    )
    if file is None:
        text = paste("Or paste it", "table", "TP53, up\nEGFR, down", "Copy the cells from a spreadsheet.")
        if not text.strip():
            return None
        file = remember("pasted", (text,), lambda: InputFile("pasted table", text.encode(errors="replace")))
    book = None
    with suppress(InputError):  # one sheet's fault must not keep the user from choosing another
        book = remember("like-sheets", (file,), lambda: like_sheets(file))
    sheet = sheet_picker(file, "labels", together=book is not None)
    whole = (
        book
        if book and not sheet
        else remember("table", (file, sheet), lambda: read_table(file, sheet=sheet))
    )
    about = (file, sheet)
    table = preview_and_filter(whole, "labels", _organism_filter(whole, about))
    if annotations is None:
        return None

    genes, classes, by_statistics, usual, tool, has_markers = remember(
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
        options |= _result_options(table, about, has_markers)
    elif column := outcome or (classes[0] if len(classes) == 1 and not by_statistics else None):
        options |= {"outcome": outcome, "task": task_picker(table, column, about)}
    read = partial(labels_from_table, table, annotations, LabelOptions(**options))
    return lists_as_picker(remember("labels", read.args, read, "Matching"), annotations)


class _Guess(NamedTuple):
    """The likely gene columns and class columns, whether the table is a result, the classes that it gets
    unasked, the tool that made it, and whether it holds the markers of several clusters."""

    genes: list[str]
    classes: list[str]
    by_statistics: bool
    usual: str | None
    tool: str | None
    has_markers: bool


def _guess(table: Table, annotations: Annotations) -> _Guess:
    genes, (tool, (first, *_)) = gene_columns(table, annotations), survey(table)
    stacking = stacking_columns(LabelTable(table, annotations, LabelOptions()))
    has_markers = bool(stacking or table.sheets) and is_marker_table(table, *stacking[:1])
    one = table.take(np.arange(len(table)), stacking) if stacking else table
    classes, by_statistics = class_columns(one, genes), has_markers or is_result(one, genes)
    if by_statistics:
        usual = "up, down or unchanged" if has_markers or not rival_class_column(one, genes) else None
    else:
        usual = classes[0] if len(classes) == 1 else None if classes else "one class"
    is_whole = first.effects and (first.fdrs or first.p_values)
    return _Guess(genes, classes, by_statistics, usual, tool if is_whole else None, has_markers)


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
            TABLE_CONTROLS[option], choices, None, wording, placeholder=hint, help=help, **keys[box]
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
