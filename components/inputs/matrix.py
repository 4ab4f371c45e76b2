"""An uploaded ready matrix."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from components.inputs.annotations import own_ontology, smallest_class
from components.inputs.draft import kept, remember, sheet_picker, upload
from components.inputs.tables import MAX_OPTIONS, preview_and_filter, task_picker
from goforest.data import Dataset
from goforest.data.matrix.columns import TypedColumns
from goforest.data.matrix.reading import matrix_dataset, open_matrix
from goforest.data.matrix.roles import guess_outcome
from goforest.io.tables import Table

_MISSING = {"Fill in the median": "fill", "Leave out their rows": "drop-rows"}


def matrix_file() -> Table | TypedColumns | None:
    file = upload(
        "A table with a row for each gene or sample, a column for each feature, and one for the outcome",
        "matrix",
        "ARFF (dense or sparse), CSV, TSV, Excel or Parquet. Features may be 0/1, numbers or categories. "
        "Columns named by GO IDs get their names and hierarchy, but are never propagated.",
    )
    if file is None:
        return None
    sheet = sheet_picker(file, "matrix")
    matrix = remember("matrix", (file, sheet), lambda: open_matrix(file, sheet=sheet))
    return preview_and_filter(matrix, "matrix", []) if isinstance(matrix, Table) else matrix


def matrix_columns(matrix: Table | TypedColumns) -> Callable[[], Dataset]:
    """The roles of the columns. Returns what makes the dataset."""
    columns, about = matrix.columns, (matrix.name, *matrix.columns[:50])
    # The outcome of a very wide matrix is near one end; any other name can be typed.
    offered = list(dict.fromkeys(columns[: MAX_OPTIONS // 2] + columns[-MAX_OPTIONS // 2 :]))
    wide = len(offered) < len(columns)

    def pick(label: str, placeholder: str, help: str, name: str) -> str | None:
        return st.selectbox(
            label,
            offered,
            None,
            placeholder=placeholder,
            help=help,
            accept_new_options=wide,
            **kept(name, about),
        )

    guess = remember("outcome", (matrix,), lambda: guess_outcome(matrix))
    options: dict[str, Any] = {}
    options["outcome"] = outcome = pick(
        "Outcome",
        f"Automatic: {guess}" if guess else "Choose a column",
        "Classes, numbers or survival times.",
        "outcome",
    )
    event = pick(
        "Event, for survival", "None", "The column that says whether the event was observed.", "event"
    )
    if event:
        value = st.text_input(
            "Value that means an event",
            placeholder="Automatic: 1, yes, true or dead",
            **kept("event-value", about),
        )
        options["event"] = f"{event}={value}" if value else event
    elif isinstance(matrix, Table) and (outcome or guess) in columns:
        options["task"] = task_picker(matrix, str(outcome or guess), about)
    options["drop"] = st.multiselect(
        "Columns to leave out", offered, placeholder="None", accept_new_options=wide, **kept("drop", about)
    )
    with st.expander("More settings", icon=":material/tune:"):
        options["gene_column"] = pick(
            "Row names", "Automatic", "The column that names the rows.", "row-names"
        )
        missing = st.selectbox(
            "Missing cells",
            list(_MISSING),
            help="A missing category counts as one more category.",
            **kept("missing"),
        )
        options |= {"missing": _MISSING[missing], "min_class_size": smallest_class()}
        ontology = own_ontology()
    return lambda: remember(
        "dataset",
        (matrix, ontology, options),
        lambda: matrix_dataset(matrix, ontology, **options),
        "Reading the columns",
    )
